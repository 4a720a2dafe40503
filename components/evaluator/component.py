"""The Evaluator: the gate of one task. Its artifacts are those of TFX's Evaluator."""

import json
from collections.abc import Mapping

from tfx import types
from tfx.dsl.components.base import base_beam_component, executor_spec
from tfx.types import standard_artifacts as standard
from tfx.types.component_spec import ChannelParameter, ExecutionParameter

from components.evaluator import executor
from components.evaluator.served import ServedModel
from components.evaluator.settings import GateSettings, rules_of
from components.example_gen.component import CorpusArtifact
from components.task import Task


class EvaluatorSpec(types.ComponentSpec):
    PARAMETERS = {"rules": ExecutionParameter(type=str)}
    INPUTS = {
        "corpus": ChannelParameter(type=CorpusArtifact),
        "model": ChannelParameter(type=standard.Model),
        "baseline_model": ChannelParameter(type=standard.Model),
    }
    OUTPUTS = {
        "evaluation": ChannelParameter(type=standard.ModelEvaluation),
        "blessing": ChannelParameter(type=standard.ModelBlessing),
    }


class Evaluator(base_beam_component.BaseBeamComponent):
    """Blesses a task's model, or else one with today's text and the served weights.

    TFX's own compares two models on one set of examples, and takes no account of noise.

    Args:
        artifacts: What the steps before it have made, by name.
        facts: The other fields of `gate.Rules`.
    """

    SPEC_CLASS = EvaluatorSpec
    EXECUTOR_SPEC = executor_spec.BeamExecutorSpec(executor.Executor)

    def __init__(
        self,
        task: Task,
        artifacts: Mapping[str, types.BaseChannel],
        served: ServedModel,
        settings: GateSettings,
        **facts: bool,
    ) -> None:
        spec = EvaluatorSpec(
            rules=json.dumps(rules_of(task, settings) | facts),
            corpus=artifacts["corpus"],
            model=artifacts[task.name],
            baseline_model=served.outputs["model"],
            **{name: types.Channel(type=port.type) for name, port in EvaluatorSpec.OUTPUTS.items()},
        )
        super().__init__(spec)
        self.with_id(f"{task.step_name}Evaluator")
