"""Evaluates a candidate, and stores the outcome in the blessing."""

import contextlib
import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import tensorflow as tf
from tfx import types
from tfx.components.evaluator import constants
from tfx.dsl.components.base.base_beam_executor import BaseBeamExecutor
from tfx.utils import path_utils

from components.corpus.corpus import Corpus
from components.evaluator import slicing
from components.evaluator.changes import find_changes, shortened
from components.evaluator.gate import Gate, Rules
from components.evaluator.predictions import PREDICTIONS, Row
from components.evaluator.predictor import OUTCOME, Predictor
from components.evaluator.served import read_served
from components.task import Task, tasks
from components.trainer.lineage import Lineage, read_summary
from corpora import storage
from serving.store import Store, model_hash

# What quotes the user's text stays out of the outcome, which travels with the model.
FINDINGS = "findings.json"


class Executor(BaseBeamExecutor):
    """Writes the outcome, the findings and the predictions beside TFX's BLESSED or NOT_BLESSED."""

    def Do(
        self,
        input_dict: dict[str, list[types.Artifact]],
        output_dict: dict[str, list[types.Artifact]],
        exec_properties: dict[str, Any],
    ) -> None:
        (model,), (blessing,) = input_dict["model"], output_dict["blessing"]
        self._blessing, self._evaluation = blessing.uri, output_dict["evaluation"][0].uri
        store, version = read_served(input_dict["baseline_model"][0].uri)
        task, rules = tasks()[store.kind], Rules(**json.loads(exec_properties["rules"]))
        corpus = Corpus(input_dict["corpus"][0].uri)
        self._unfair = corpus.summary.get("unfair_versions", {}).get(task.name, [])
        served = store.record(version).get("evaluation", {}) if version else {}
        path, lineage = path_utils.serving_model_path(model.uri), Lineage.read(model.uri)
        figures = read_summary(model.uri).get("figures", {})
        if version and lineage.repeats(served):
            path, figures = store.path(version), served["figures"]
        features = task.load_exam().features
        examples = [
            {key: row.get(key, features[key]) for key in features}
            for row in corpus.test_set(task.name)
        ]
        content = model_hash(path)
        # The artifact's address changes with our code, even if the weights do not.
        inputs = [content, model.uri, examples, rules]
        key = hashlib.sha256(json.dumps(inputs).encode()).hexdigest()

        kept = os.path.join(store.notes(content), FINDINGS)
        if served.get("key") == key and storage.is_file(kept):
            outcome, findings = served, storage.read_json(kept)
        elif not has_finite_weights(path):
            outcome, findings = _not_finite(task), {}
        else:
            with contextlib.ExitStack() as loaded:
                earlier = Predictor.of_version(task, store, version, examples) if version else None
                is_served = served.get("model_hash") == content
                candidate = earlier if earlier and is_served else Predictor(task.load_exam(), path)
                for each in filter(None, (earlier, candidate)):
                    loaded.callback(each.model.close)
                outcome, findings = self._judge(store, version, earlier, candidate, examples, rules)
        outcome |= {"key": key, "model_hash": content, "training": lineage.key, "figures": figures}
        storage.write_json(os.path.join(blessing.uri, OUTCOME), outcome)
        storage.write_json(os.path.join(blessing.uri, FINDINGS), findings)
        _bless(blessing, outcome["blessed"])

    def _judge(
        self,
        store: Store,
        version: int | None,
        served: Predictor | None,
        candidate: Predictor,
        examples: list[Row],
        rules: Rules,
    ) -> tuple[Row, Row]:
        task, exam = tasks()[store.kind], candidate.exam
        with ThreadPoolExecutor(1) as pool:  # Loading a model keeps only one core busy.
            if served and served is not candidate:
                pool.submit(served.predict, examples)  # If this fails, so does the next call.
            predictions = candidate.predict(examples)
        predictions.save(own := os.path.join(self._blessing, PREDICTIONS), exam.marking)
        beside = None
        if served:
            beside = os.path.join(self._evaluation, PREDICTIONS)
            served.predict(examples).save(beside, exam.marking)
        with self._make_beam_pipeline() as pipeline:
            slicing.analyse(pipeline, task.name, own, beside, rules.floor, self._evaluation)
        figures = slicing.read_figures(self._evaluation)

        gate, previous = Gate(task, rules, candidate, predictions), None
        findings = exam.findings(candidate.model, predictions)
        if version and served:
            gate.compare(store, version, served, self._unfair)
            previous = gate.comparisons[0] | slicing.read_figures(self._evaluation, True)._asdict()
            if served is not candidate:
                changes = shortened(
                    find_changes(served, candidate, examples, served.test_set or [])
                )
                findings["changes"] = {"old": version, **changes}
        summary = (
            exam.summary(predictions, figures.metrics) if figures.metrics["count"] else "not scored"
        )
        outcome = gate.verdict(slicing.reaches_floor(self._evaluation))
        return outcome | {"summary": summary, "previous": previous, **figures._asdict()}, findings


def has_finite_weights(saved_model: str) -> bool:
    """Whether no variable holds NaN or infinity."""
    checkpoint = tf.train.load_checkpoint(str(storage.local(saved_model) / "variables/variables"))
    return all(
        np.isfinite(checkpoint.get_tensor(name)).all()
        for name, dtype in checkpoint.get_variable_to_dtype_map().items()
        if dtype.is_floating
    )


def _not_finite(task: Task) -> Row:
    """The outcome of a model whose figures would mean nothing: NaN can rank every answer first."""
    return {
        "blessed": False,
        "reason": "Some weights are NaN or infinite, so training diverged. "
        f"Lower the learning rate in [{task.name}].",
        "summary": "not scored",
        **dict.fromkeys(("metric", "score", "previous")),
        "comparisons": [],
        "metrics": {},
        "slices": {},
        "warnings": [],
        "cautions": [],
    }


def _bless(blessing: types.Artifact, blessed: bool) -> None:
    name = constants.BLESSED_FILE_NAME if blessed else constants.NOT_BLESSED_FILE_NAME
    storage.write_text(os.path.join(blessing.uri, name), "")
    blessing.set_int_custom_property(constants.ARTIFACT_PROPERTY_BLESSED_KEY, int(blessed))
