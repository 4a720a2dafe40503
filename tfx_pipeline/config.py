"""The config's schema. `config_file.load_config` reads it from TOML."""

import os
import re
from collections.abc import Callable
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationInfo, create_model, field_validator

from components.evaluator.settings import GateSettings
from components.example_gen.settings import DataSettings, Section
from components.task import Task, tasks
from keras_models.devices import Device
from keras_models.encoder.settings import EncoderSettings, RerankerSettings
from tfx_pipeline import beam_options

_CREDENTIALS = ("TOKEN", "SECRET", "PASSWORD", "_KEY")
_SECRET_AND_KEY = r"[a-z0-9]([a-z0-9.-]*[a-z0-9])?(/[A-Za-z0-9_.-]+)?"


def _with_a_section_a_task(base: type[Section], section: Callable[[Task], type[BaseModel]]) -> Any:
    fields: dict[str, Any] = {
        name: (section(task), Field(section(task)(), validate_default=True))
        for name, task in tasks().items()
    }
    return create_model(base.__name__, __base__=base, **fields)


class BeamSection(Section):
    args: list[str] = Field(
        [], description="Beam's options, such as `--runner=FlinkRunner`. Default: one process."
    )

    @field_validator("args")
    @classmethod
    def _can_work(cls, args: list[str]) -> list[str]:
        return beam_options.check(args)


class Resources(Section):
    cpu: float | None = Field(None, gt=0, description="The cores of the Trainer's pod.")
    memory_gb: float | None = Field(None, gt=0, description="Its memory, in gigabytes.")
    gpu: int = Field(0, ge=0, description="Its number of GPUs.")
    gpu_type: str = Field("nvidia.com/gpu", description="The cluster's name for that resource.")


class _Cluster(Section):
    image: str = Field(
        "clozeflow:latest", min_length=1, description="The image built from the Dockerfile."
    )
    pipeline_root: str | None = Field(
        None,
        description="The artifacts' bucket. Default: under a remote `output`, else the cluster's.",
    )
    volume_claim: str | None = Field(
        None, description="A PersistentVolumeClaim with the data and output, for every step."
    )
    mount_path: str = Field("/data", pattern="^/.", description="Where that volume is mounted.")
    env: dict[str, str] = Field({}, description="Environment variables for every step.")
    secrets: dict[str, str] = Field(
        {},
        description="Variables from Kubernetes Secrets: `SECRET/KEY`, or `SECRET` for its key of "
        "the variable's name.",
    )
    secret_files: dict[str, str] = Field(
        {}, description="The same, but the variable gets the path of a file with that value."
    )

    @field_validator("env", "secrets", "secret_files")
    @classmethod
    def _are_variables(cls, given: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        for name, value in given.items():
            if not re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name):
                raise ValueError(f"{name!r} cannot be the name of an environment variable")
            if info.field_name == "env" and name.upper().endswith(_CREDENTIALS):
                raise ValueError(
                    f"the compiled file and every pushed version would show {name}. Put it in a "
                    "Kubernetes Secret, and name that in kubeflow.secrets"
                )
            if info.field_name != "env" and not re.fullmatch(_SECRET_AND_KEY, value):
                raise ValueError(f'{name} must name a Secret, as "my-secret" or "my-secret/key" do')
        return given


_ClusterAndTasks: Any = _with_a_section_a_task(_Cluster, lambda _: Resources)


class KubeflowSection(_ClusterAndTasks):
    """Where a cluster runs the steps, and what each task's Trainer asks for."""


_TaskName: Any = Literal[*tasks()]


class _Run(Section):
    format_version: Literal[1] = Field(1, description="The version of this file's format.")
    name: str | None = Field(
        None, min_length=1, description="The pipeline's name. Default: the output folder's."
    )
    output: str = Field(min_length=1, description="The folder for models, reports and artifacts.")
    publish: str | None = Field(
        None,
        min_length=1,
        description="Where to copy the versions and scores: `s3://…`, `gs://…` or a folder.",
    )
    seed: int = Field(0, ge=0, lt=2**31, description="Seeds the training, but not the split.")
    models: list[_TaskName] | None = Field(
        None,
        description=f"What to train, among {', '.join(f'`{name}`' for name in tasks())}. "
        "Default: `embeddings`, and `qa` too if the data has entities.",
    )
    device: Device = Field(
        "auto",
        description="Where to train. `auto` takes a GPU if TensorFlow sees one; `gpu` requires it.",
    )
    cold: bool = Field(
        False,
        description="Train from nothing, not from the served models. For one run: `run --cold`.",
    )
    forget: bool = Field(
        False,
        description="Train cold, then delete all that earlier runs kept. For one run: "
        "`run --forget`.",
    )
    keep: int | None = Field(
        None, ge=1, description="How many versions of each task stay. Default: all."
    )
    data: DataSettings
    encoder: EncoderSettings | None = None
    reranker: RerankerSettings | None = None

    @property
    def pretrained(self) -> list[EncoderSettings | RerankerSettings]:
        return [model for model in (self.encoder, self.reranker) if model]


_RunAndTasks: Any = _with_a_section_a_task(_Run, lambda task: task.settings)


class Config(_RunAndTasks):
    """Everything about a run. `load_config` makes its paths absolute."""

    gate: GateSettings = GateSettings()
    beam: BeamSection = BeamSection()
    kubeflow: KubeflowSection = KubeflowSection()

    @field_validator("models")
    @classmethod
    def _is_not_empty(cls, models: list[str] | None) -> list[str] | None:
        if models == []:
            raise ValueError(f"is empty. Choose among {', '.join(tasks())}")
        return models

    @field_validator("output")
    @classmethod
    def _tensorflow_can_write(cls, output: str) -> str:
        if "://" in output and not output.startswith("gs://"):
            raise ValueError(
                f"TensorFlow cannot write to {output.partition('://')[0]}://. Set `output` to a "
                f'folder, and add publish = "{output}" to copy the versions there'
            )
        return output

    @field_validator("publish")
    @classmethod
    def _is_a_bucket_or_folder(cls, address: str | None) -> str | None:
        if address and "://" in address and not re.match("(s3|gs)://[^/]", address):
            raise ValueError("must be s3://BUCKET/FOLDER, gs://BUCKET/FOLDER or a folder's path")
        return address

    @field_validator("data")
    @classmethod
    def _has_data(cls, data: DataSettings) -> DataSettings:
        if not (data.posts or data.questions.train):
            raise ValueError('names nothing to train on. Add posts = ["FILE"], or questions.train')
        return data

    @field_validator(*tasks())
    @classmethod
    def _fits_the_data(cls, settings: BaseModel, info: ValidationInfo) -> BaseModel:
        if "data" in info.data:
            tasks()[str(info.field_name)].check(settings, info.data["data"])
        return settings

    @property
    def title(self) -> str:
        return self.name or os.path.basename(self.output.rstrip("/"))

    @property
    def pipeline_name(self) -> str:
        """The title as Kubeflow accepts it: lower-case letters, digits and hyphens."""
        return re.sub("[^a-z0-9]+", "-", self.title.lower())[:50].strip("-") or "clozeflow"
