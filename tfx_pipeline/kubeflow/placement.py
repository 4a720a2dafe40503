"""Whether a cluster's pods will find what a config names."""

import logging
from collections.abc import Iterator
from pathlib import PurePosixPath

from components.example_gen.settings import sources_in
from corpora.errors import InputError
from corpora.storage import is_remote
from tfx_pipeline import beam_options
from tfx_pipeline.config import Config
from tfx_pipeline.inputs import inputs_of, tasks_of
from tfx_pipeline.layout import Layout

LOGGER = logging.getLogger("clozeflow")
_ROOT_SCHEMES = ("gs://", "s3://", "minio://")


def pipeline_root(config: Config) -> str:
    """The bucket for the artifacts. Kubeflow takes no folder, and an empty root means its own."""
    beside_output = Layout(config.output).artifacts if is_remote(config.output) else ""
    return config.kubeflow.pipeline_root or beside_output


def check_placement(config: Config) -> None:
    """Raises `InputError` if the graph cannot be built here, and warns of what pods will miss."""
    if config.models is None:
        try:
            inputs_of(config)
        except InputError as error:
            raise InputError(
                f"{error}\nIf only the cluster can see the data, say in the config what to train: "
                'models = ["embeddings", "qa"].'
            ) from None
    _check_device(config)
    if (root := pipeline_root(config)) and not root.startswith(_ROOT_SCHEMES):
        raise InputError(
            f"{root}: Kubeflow takes only a bucket as the pipeline root.\nSet "
            f"kubeflow.pipeline_root to an address that starts with {' or '.join(_ROOT_SCHEMES)}."
        )
    if beam_options.without_secrets(config.beam.args) != config.beam.args:
        raise InputError(
            "beam.args holds a secret key, which the compiled file would show to all who can see "
            "the pipeline.\nPut it in a Kubernetes Secret, and name that under [kubeflow.secrets]: "
            'AWS_SECRET_ACCESS_KEY = "my-secret".'
        )
    paths = [config.output, *(source.path for source in sources_in(config))]
    if engine := beam_options.engine(config.beam.args):
        if not root.startswith("gs://") and (root or engine == "dataflow"):
            raise InputError(
                f"With the pipeline root {root or 'of the cluster'}, a step works on copies in its "
                f"own pod, which the {engine} runner's workers cannot see.\n"
                "Set kubeflow.pipeline_root to a gs:// address, or take the runner from beam.args."
            )
        if engine == "dataflow" and (folders := [path for path in paths if not is_remote(path)]):
            raise InputError(
                f"{folders[0]}: Dataflow's workers mount no volume.\n"
                "Put the data and `output` under gs://."
            )
    if config.publish and _is_shared(config.output, config):
        _check_publish(config.publish, config)
    named = [*paths, *_paths_in(config.model_dump(exclude={"name", "beam", "kubeflow"}))]
    # Not an error, since the image may hold what is only read.
    if unseen := [path for path in dict.fromkeys(named) if not _is_shared(path, config)]:
        LOGGER.warning(
            "Warning: a cluster's pods will not share %s. Use a bucket, or set "
            "kubeflow.volume_claim and use paths under %s.",
            *(", ".join(unseen), config.kubeflow.mount_path),
        )


def _check_device(config: Config) -> None:
    names = [task.name for task in tasks_of(config)]
    given = [name for name in names if getattr(config.kubeflow, name).gpu]
    if config.device == "gpu" and not given:
        raise InputError(
            'The config has device = "gpu", but no Trainer\'s pod asks for one.\n'
            f"Set gpu = 1 under [kubeflow.{names[-1]}]."
        )
    if config.device == "cpu" and given:
        raise InputError(
            f'The config has device = "cpu", so the GPU of [kubeflow.{given[0]}] would be idle.\n'
            "Remove one of the two."
        )


def _check_publish(address: str, config: Config) -> None:
    if not _is_shared(address, config):
        raise InputError(
            f"{address}: `publish` would copy the models to a pod's own disk, which ends with it.\n"
            "Name a bucket, or a folder on the volume."
        )


def _paths_in(value: object) -> Iterator[str]:
    """Every path on a disk in a loaded config, such as an encoder's folder. They are absolute."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(item)
    elif isinstance(value, str) and value.startswith("/") and value != "/":
        yield value


def _is_shared(path: str, config: Config) -> bool:
    on_volume = PurePosixPath(path).is_relative_to(config.kubeflow.mount_path)
    return is_remote(path) or bool(config.kubeflow.volume_claim and on_volume)
