"""Compiles the pipeline to a KFP v2 YAML file."""

import json
import os
from pathlib import Path
from typing import Any

import yaml
from google.protobuf import json_format
from kfp.pipeline_spec import pipeline_spec_pb2 as kfp_pb2
from tfx.orchestration.kubeflow.v2 import kubeflow_v2_dag_runner as stock
from tfx.orchestration.pipeline import Pipeline

from components.evaluator.served import ServedModel
from corpora.errors import InputError
from tfx_pipeline.config import Config, Resources
from tfx_pipeline.inputs import tasks_of
from tfx_pipeline.kubeflow import fingerprints, pods
from tfx_pipeline.kubeflow.placement import pipeline_root
from tfx_pipeline.pipeline import create_pipeline

Json = dict[str, Any]
# Without the P, a `serving.py` in the image's working folder would hide our package.
_PYTHON = ["python", "-Pm"]


def compile_pipeline(config: Config, path: str | os.PathLike[str]) -> None:
    """Writes the file that Kubeflow's upload page, kfp's client and `clozeflow tfx` take."""
    if config.forget:
        raise InputError(
            "`forget` cannot be compiled: a step cannot delete what the cluster keeps.\n"
            "Take it out of the config. To forget there, run with a new `output` and pipeline "
            "root, and delete the old ones."
        )
    Runner(config, Path(path)).run(create_pipeline(config, fingerprints.DEFERRED))


class Runner(stock.KubeflowV2DagRunner):
    """TFX's compiler, which is written for Vertex AI, completed for open-source Kubeflow."""

    def __init__(self, config: Config, path: Path) -> None:
        options = stock.KubeflowV2DagRunnerConfig(
            default_image=config.kubeflow.image,
            default_commands=[*_PYTHON, "tfx_pipeline.kubeflow.entrypoint"],
            use_pipeline_spec_2_1=True,
        )
        super().__init__(options, output_dir=str(path.parent), output_filename=path.name)
        self._settings, self._path = config, path

    def run(self, pipeline: Pipeline) -> None:
        config = self._settings
        spec = super().run(pipeline, write_out=False)["pipelineSpec"]
        tasks, executors = spec["root"]["dag"]["tasks"], spec["deploymentSpec"]["executors"]
        if root := pipeline_root(config):
            spec["defaultPipelineRoot"] = root
        for node in pipeline.components:
            if isinstance(node, ServedModel):
                # Its nonce is the same at every run of this file.
                tasks[node.id]["cachingOptions"] = {"enableCache": False}
                tasks[node.id]["inputs"]["parameters"]["nonce"] = {
                    "runtimeValue": {"constant": "-"}
                }
        for task in tasks_of(config):
            container = executors[_executor(f"{task.step_name}Trainer")]["container"]
            wanted = getattr(config.kubeflow, task.name)
            if resources := _resources(wanted):
                container["resources"] = resources
            if wanted.gpu:
                container["args"].append("--device=gpu")
        if config.device == "cpu":
            for executor in executors.values():
                executor["container"]["args"].append("--device=cpu")
        _add_fingerprints_task(spec, config)
        if variables := pods.environment(config.kubeflow):
            for executor in executors.values():
                executor["container"]["env"] = variables

        json_format.ParseDict(spec, kfp_pb2.PipelineSpec())
        documents = [spec, *pods.platform_spec(config.kubeflow, executors)]
        documents = json.loads(json.dumps(documents))  # Or YAML would abbreviate what is repeated.
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_text(yaml.safe_dump_all(documents), encoding="utf-8")


def _executor(task: str) -> str:
    return f"{task}_executor"


def _resources(wanted: Resources) -> Json:
    """Requests equal to limits, in both the newer and the older fields, as kfp writes them."""
    resources: Json = {}
    for bound in ("Request", "Limit"):
        if wanted.cpu:
            resources[f"cpu{bound}"] = wanted.cpu
            resources[f"resourceCpu{bound}"] = f"{wanted.cpu:g}"
        if wanted.memory_gb:
            resources[f"memory{bound}"] = wanted.memory_gb
            resources[f"resourceMemory{bound}"] = f"{wanted.memory_gb:g}G"
    if wanted.gpu:
        kind, count = wanted.gpu_type, str(wanted.gpu)
        resources["accelerator"] = {
            "type": kind,
            "count": count,
            "resourceType": kind,
            "resourceCount": count,
        }
    return resources


def _add_fingerprints_task(spec: Json, config: Config) -> None:
    """Adds that task, and gives its results to each task whose parameters hold their marks."""
    first, tasks = fingerprints.TASK, spec["root"]["dag"]["tasks"]
    for name, task in tasks.items():
        parameters = task["inputs"].get("parameters", {})
        text = repr(parameters)
        for key in [key for key, mark in fingerprints.MARKS.items() if mark in text]:
            source = {"producerTask": first, "outputParameterKey": key}
            parameters[key] = {"taskOutputParameter": source}
            declared = spec["components"][name]["inputDefinitions"]["parameters"]
            declared[key] = {"parameterType": "STRING"}
            task["dependentTasks"] = sorted({first, *task.get("dependentTasks", [])})

    tasks[first] = {
        "taskInfo": {"name": first},
        "componentRef": {"name": first},
        "cachingOptions": {"enableCache": False},
    }
    outputs = {key: {"parameterType": "STRING"} for key in fingerprints.MARKS}
    spec["components"][first] = {
        "executorLabel": _executor(first),
        "outputDefinitions": {"parameters": outputs},
    }
    args = ["--config", config.model_dump_json(exclude_unset=True)]
    for key in outputs:
        args += [f"--{key}", "{{$.outputs.parameters['" + key + "'].output_file}}"]
    command = [*_PYTHON, fingerprints.__name__]
    spec["deploymentSpec"]["executors"][_executor(first)] = {
        "container": {"image": config.kubeflow.image, "command": command, "args": args}
    }
