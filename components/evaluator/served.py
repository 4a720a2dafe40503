"""Finds the model now served, as the Evaluator's baseline.

TFX does this with a Resolver, which open-source Kubeflow cannot run, and which knows what was
last blessed, not what a rollback has since put in its place.
"""

import os
import uuid
from typing import Any

from tfx import types
from tfx.dsl.components.base import base_component, base_executor, executor_spec
from tfx.types import standard_artifacts
from tfx.types.component_spec import ChannelParameter, ExecutionParameter

from components.task import Task
from corpora.storage import read_json, write_json
from serving.store import Store

_POINTER = "served.json"


def read_served(uri: str) -> tuple[Store, int | None]:
    """The task's store, and the version that it serves, if any."""
    pointer = read_json(os.path.join(uri, _POINTER))
    return Store(pointer["output"], pointer["kind"]), pointer["version"]


class Executor(base_executor.BaseExecutor):
    """Writes a pointer to the newest version."""

    def Do(
        self,
        input_dict: dict[str, list[types.Artifact]],
        output_dict: dict[str, list[types.Artifact]],
        exec_properties: dict[str, Any],
    ) -> None:
        pointer = {key: exec_properties[key] for key in ("output", "kind")}
        pointer["version"] = Store(**pointer).checked_newest()
        write_json(os.path.join(output_dict["model"][0].uri, _POINTER), pointer)


class ServedModelSpec(types.ComponentSpec):
    PARAMETERS = {
        "output": ExecutionParameter(type=str),
        "kind": ExecutionParameter(type=str),
        "nonce": ExecutionParameter(type=str),
    }
    INPUTS: dict[str, ChannelParameter] = {}
    OUTPUTS = {"model": ChannelParameter(type=standard_artifacts.Model)}


class ServedModel(base_component.BaseComponent):
    """Looks in `output/serving/<kind>/` on every run, so the nodes after it are never cached."""

    SPEC_CLASS = ServedModelSpec
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(Executor)

    def __init__(self, output: str, task: Task) -> None:
        model = types.Channel(type=standard_artifacts.Model)
        # TFX cannot turn the cache off for one node, but a new parameter always misses it.
        nonce = uuid.uuid4().hex
        super().__init__(ServedModelSpec(output=output, kind=task.name, nonce=nonce, model=model))
        self.with_id(f"Served{task.step_name}")
