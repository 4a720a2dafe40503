"""Has a task look into its trained model, for its section of the report."""

import os
import pkgutil
from typing import Any, NamedTuple

from tfx import types
from tfx.dsl.components.base import base_executor
from tfx.utils import path_utils

from components.corpus.corpus import Corpus
from components.evaluator.executor import has_finite_weights
from components.task import tasks
from components.trainer.lineage import DETAILS, read_summary
from corpora.storage import write_json

ANALYSIS = "analysis.json"


class Trained(NamedTuple):
    """What a task's `analyse` is given: its `Job`'s folders, `inputs` and `summary.json`."""

    model_dir: str
    details_dir: str
    summary: dict[str, Any]
    corpus: Corpus
    inputs: dict[str, str]


class Executor(base_executor.BaseExecutor):
    """Writes `analysis.json`, which also holds the Trainer's summary as `training`."""

    def Do(
        self,
        input_dict: dict[str, list[types.Artifact]],
        output_dict: dict[str, list[types.Artifact]],
        exec_properties: dict[str, Any],
    ) -> None:
        task, model = tasks()[exec_properties["kind"]], input_dict["model"][0].uri
        trained = Trained(
            path_utils.serving_model_path(model),
            os.path.join(model, DETAILS),
            read_summary(model),
            Corpus(input_dict["corpus"][0].uri),
            {name: input_dict[name][0].uri for name in task.needs if name in input_dict},
        )
        analysis = {"training": trained.summary}
        if task.analyse and has_finite_weights(trained.model_dir):
            analysis |= pkgutil.resolve_name(task.analyse)(trained)
        write_json(os.path.join(output_dict["analysis"][0].uri, ANALYSIS), analysis)
