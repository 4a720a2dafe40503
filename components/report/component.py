"""The nodes that explain a run: an analysis of each model, and the report."""

import json
from typing import Any

from tfx import types
from tfx.dsl.components.base import base_component, executor_spec
from tfx.types import standard_artifacts as standard
from tfx.types.component_spec import ChannelParameter, ExecutionParameter

from components.example_gen.component import CorpusArtifact
from components.report import analysis, executor
from components.task import Task, tasks
from corpora.errors import DamagedExport


def _with_inputs(spec: Any, channels: dict[str, types.BaseChannel]) -> Any:
    ports = {name: ChannelParameter(type=channel.type) for name, channel in channels.items()}
    return type(spec.__name__, (spec,), {"INPUTS": ports | spec.INPUTS})


class AnalysisSpec(types.ComponentSpec):
    PARAMETERS = {"kind": ExecutionParameter(type=str)}
    INPUTS = {
        "model": ChannelParameter(type=standard.Model),
        "corpus": ChannelParameter(type=CorpusArtifact),
    }
    OUTPUTS = {"analysis": ChannelParameter(type=standard.ModelEvaluation)}


class Analysis(base_component.BaseComponent):
    """The slow part of the report. It does not depend on what is served, so TFX caches it."""

    SPEC_CLASS = AnalysisSpec
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(analysis.Executor)

    def __init__(
        self,
        task: Task,
        model: types.BaseChannel,
        corpus: types.BaseChannel,
        **needs: types.BaseChannel,
    ) -> None:
        found = types.Channel(type=standard.ModelEvaluation)
        spec = _with_inputs(AnalysisSpec, needs)
        super().__init__(spec(kind=task.name, model=model, corpus=corpus, analysis=found, **needs))
        self.with_id(f"{task.step_name}Analysis")


class ReportSpec(types.ComponentSpec):
    PARAMETERS = {
        "output": ExecutionParameter(type=str),
        "provenance": ExecutionParameter(type=str),
    }
    INPUTS = {
        "corpus": ChannelParameter(type=CorpusArtifact),
        "anomalies": ChannelParameter(type=standard.ExampleAnomalies),
    }
    OUTPUTS: dict[str, ChannelParameter] = {}


class Report(base_component.BaseComponent):
    """Writes `metrics.json` and `report.html` into `output`, whatever the gates decided.

    Args:
        provenance: The run's `name`, `config`, `config_fingerprint`, `data_fingerprint` and
            `code_hash`.
        channels: The inputs that `ReportSpec` names, and `<task>_pushed` and `<task>_analysis`
            for each task that is trained.
    """

    SPEC_CLASS = ReportSpec
    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(executor.Executor)

    def __init__(
        self, output: str, provenance: dict[str, Any], **channels: types.BaseChannel
    ) -> None:
        spec = _with_inputs(ReportSpec, channels)
        super().__init__(spec(output=output, provenance=json.dumps(provenance), **channels))

    def refuse(self, error: DamagedExport) -> None:
        """Writes the two files at once, for a run that will not reach this step."""
        output, provenance = (self.exec_properties[key] for key in ("output", "provenance"))
        trained = (name for name in tasks() if f"{name}_pushed" in self.inputs)
        executor.report_damage(output, json.loads(provenance), trained, error)
