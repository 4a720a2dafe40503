"""Runs one task in its container: TFX's own entry point, adapted to open-source Kubeflow.

TFX's was written for Vertex AI. Kubeflow's launcher differs in that it drops the types of input
artifacts, adds an output for its logs, and copies artifacts between the bucket and the pod.
"""

import argparse
import json
import logging
import os
import pkgutil
import re
import sys
from typing import Any

from components.task import tasks
from corpora import storage
from corpora.errors import DamagedExport, InputError
from keras_models.cores import limit_library_threads
from serving.store import publishing
from tfx_pipeline.device import use_device
from tfx_pipeline.kubeflow.fingerprints import fill_in
from tfx_pipeline.kubeflow.markers import remove_folder_markers
from tfx_pipeline.layout import Layout
from tfx_pipeline.workers import local_worker_processes

BAD_INPUT, REFUSED = 2, 3
_REPORT = "components.report.executor.Executor"
# Where the launcher's copies are, for the stores that TensorFlow cannot read.
COPIES = {"minio": "/minio", "s3": "/s3"}

Json = dict[str, Any]


def pod_path(uri: str) -> str:
    """Where a step finds an artifact. `gs://` is used in place, so that Beam's workers see it."""
    scheme = re.match(r"(\w+)://([^?]*)", uri)
    return os.path.join(COPIES[scheme[1]], scheme[2]) if scheme and scheme[1] in COPIES else uri


def adapt_invocation(invocation: Json, declared: Json) -> dict[str, str]:
    """Rewrites the launcher's `ExecutorInput` for TFX. Returns each output's own address."""
    inputs, outputs = invocation.setdefault("inputs", {}), invocation["outputs"]
    inputs["parameterValues"] = fill_in(inputs.get("parameterValues", {}))
    for name, given in inputs.get("artifacts", {}).items():
        for artifact in given["artifacts"]:
            artifact["type"] = declared["artifacts"][name]["artifactType"]
            artifact.setdefault("name", artifact["uri"])
            artifact["uri"] = pod_path(artifact["uri"])
    outputs.setdefault("artifacts", {}).pop("executor-logs", None)
    addresses = {}
    for name, wanted in outputs["artifacts"].items():
        (artifact,) = wanted["artifacts"]
        addresses[name] = artifact["uri"]
        artifact["uri"] = pod_path(artifact["uri"])
    return addresses


def register_artifacts() -> None:
    """Tells TFX where our artifacts' classes are. It would take a type's name for their path."""
    from tfx.orchestration.kubeflow.v2.compiler_utils import TITLE_TO_CLASS_PATH
    from tfx.types import Artifact

    steps = (step for task in tasks().values() for step in task.steps)
    for name in ("components.example_gen.component", *steps):
        pkgutil.resolve_name(name)
    for kind in Artifact.__subclasses__():
        if kind.__module__.startswith("components."):
            TITLE_TO_CLASS_PATH[kind.TYPE_NAME] = f"{kind.__module__}.{kind.__name__}"


def run_task(executor: str, invocation: Json, declared: Json, beam_args: list[str]) -> int:
    """Runs a component's executor, and returns the exit status."""
    from tfx.orchestration.kubeflow.v2.container import kubeflow_v2_run_executor

    register_artifacts()
    addresses = adapt_invocation(invocation, declared)
    for address in addresses.values():
        storage.make_folder(pod_path(address))
    flags = argparse.Namespace(
        executor_class_path=executor,
        json_serialized_invocation_args=json.dumps(invocation),
        json_serialized_inputs_spec_args=json.dumps(declared),
    )
    kubeflow_v2_run_executor.main((flags, beam_args))

    remove_folder_markers(addresses.values())

    # The launcher uploads to the address that it finds here, and passes that on.
    result = storage.read_json(invocation["outputs"]["outputFile"])
    for name, address in addresses.items():
        result["artifacts"][name]["artifacts"][0]["uri"] = address
    storage.write_json(invocation["outputs"]["outputFile"], result)

    if executor != _REPORT:
        return 0
    output = invocation["inputs"]["parameterValues"]["output"]
    if copy := publishing.linked(output):
        publishing.publish(output, copy)
    return _conclude(storage.read_json(Layout(output).metrics))


def _conclude(metrics: Json) -> int:
    """A refusal fails the run, as it does locally; Kubeflow would otherwise show a success."""
    results = {kind: metrics[kind] for kind in tasks() if kind in metrics}
    for kind, result in results.items():
        print(f"{kind}: {result['verdict']}. {result['reason']}")
    return REFUSED if any(result["verdict"] == "refused" for result in results.values()) else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--executor_class_path", dest="executor", required=True)
    for flag, name in (("invocation", "invocation"), ("inputs_spec", "declared")):
        parser.add_argument(f"--json_serialized_{flag}_args", dest=name, type=json.loads)
    parser.add_argument("--device", default="auto")
    args, beam_args = parser.parse_known_args()
    logging.basicConfig(level=logging.INFO)
    limit_library_threads()
    storage.use_options(beam_args)
    try:
        use_device(args.device)
        with local_worker_processes(beam_args):
            return run_task(args.executor, args.invocation, args.declared, beam_args)
    except InputError as error:
        print(error, file=sys.stderr)
        return REFUSED if isinstance(error, DamagedExport) else BAD_INPUT


if __name__ == "__main__":
    sys.exit(main())
