"""Evaluates a candidate, and stores the outcome in the blessing."""

import contextlib
import hashlib
import json
import logging
import os
from typing import Any

import numpy as np
import tensorflow as tf
from tfx import types
from tfx.components.evaluator import constants
from tfx.dsl.components.base.base_beam_executor import BaseBeamExecutor
from tfx.utils import path_utils

from components.corpus.corpus import Corpus
from components.corpus.delta import Delta, Fingerprints
from components.evaluator import slicing
from components.evaluator.baselines import Baselines
from components.evaluator.changes import find_changes, shortened, without_old_text
from components.evaluator.exam import Exam
from components.evaluator.gate import Gate, Rules
from components.evaluator.predictions import PREDICTIONS, Predictions, Row
from components.evaluator.predictor import OUTCOME, Predictor
from components.evaluator.served import read_served
from components.task import tasks
from components.trainer.job import CannotKeepWeights
from components.trainer.lineage import DETAILS, Lineage, read_summary
from components.trainer.refresh import has_other_text, refresh
from corpora import storage
from serving.store import model_hash

# What quotes the user's text stays out of the outcome, which travels with the model.
FINDINGS = "findings.json"
_REFRESHED = "refreshed"
_SHOWN = 3
_LOG = logging.getLogger("clozeflow")


def refreshed_in(blessing: str, version: int) -> str:
    """The model artifact that has today's text and a version's weights."""
    return os.path.join(blessing, _REFRESHED, str(version))


class Executor(BaseBeamExecutor):
    """Writes the outcome, the findings and the predictions beside TFX's BLESSED or NOT_BLESSED."""

    def Do(
        self,
        input_dict: dict[str, list[types.Artifact]],
        output_dict: dict[str, list[types.Artifact]],
        exec_properties: dict[str, Any],
    ) -> None:
        (blessing,), self._trained = output_dict["blessing"], input_dict["model"][0].uri
        self._blessing, self._evaluation = blessing.uri, output_dict["evaluation"][0].uri
        self._store, self._version = store, version = read_served(
            input_dict["baseline_model"][0].uri
        )
        self._task, self._rules = tasks()[store.kind], Rules(**json.loads(exec_properties["rules"]))
        self._corpus, self._lineage = (
            Corpus(input_dict["corpus"][0].uri),
            Lineage.read(self._trained),
        )
        features = self._task.load_exam().features
        self._examples = [
            {key: row.get(key, features[key]) for key in features}
            for row in self._corpus.test_set(store.kind)
        ]
        self._served = store.record(version) if version else {}
        served, (path, figures) = self._served.get("evaluation", {}), self._candidate()
        content = model_hash(path)
        kept = os.path.join(store.notes(content), FINDINGS)
        if served.get("key") == self._key(content) and storage.is_file(kept):
            outcome, findings = served, storage.read_json(kept)
        else:
            outcome, findings = self._judge(path, content)
            if version and outcome["weights_of"]:
                artifact = refreshed_in(blessing.uri, version)
                content = model_hash(path_utils.serving_model_dir(artifact))
                figures = read_summary(artifact).get("figures", {})
        outcome |= {
            "key": self._key(content),
            "model_hash": content,
            "training": self._lineage.key,
            "text": self._corpus.summary.get("text"),
            "figures": figures,
        }
        storage.write_json(os.path.join(blessing.uri, OUTCOME), outcome)
        storage.write_json(os.path.join(blessing.uri, FINDINGS), findings)
        _bless(blessing, outcome["blessed"])

    def _key(self, content: str) -> str:
        # The artifact's address changes with our code, even if the weights do not.
        inputs = [content, self._trained, self._examples, self._rules]
        return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()

    def _candidate(self) -> tuple[str, Row]:
        """Its folder and figures. A training that is served or was rolled back is that version."""
        for version, record in reversed(self._store.records().items()):
            then = record.get("evaluation", {})
            is_overruled = then.get("weights_of") and not self._rules.compares
            is_known = version == self._version or self._is_withdrawn(then.get("model_hash"))
            if is_known and self._lineage.repeats(then) and not is_overruled:
                return self._store.path(version), then["figures"]
        figures = read_summary(self._trained).get("figures", {})
        return path_utils.serving_model_path(self._trained), figures

    def _is_withdrawn(self, content: str | None) -> bool:
        return content in self._served.get("withdrawn", {})

    def _judge(self, path: str, content: str) -> tuple[Row, Row]:
        task, store, version, examples = self._task, self._store, self._version, self._examples

        def refreshed(earlier: int) -> str:
            if self._is_withdrawn(content):
                raise CannotKeepWeights("a version with that text was rolled back")
            _LOG.info(f"Trying the weights of version {earlier} on the new text.")
            refresh(
                self._trained, store, earlier, artifact := refreshed_in(self._blessing, earlier)
            )
            if not has_finite_weights(model := path_utils.serving_model_dir(artifact)):
                raise CannotKeepWeights("together they give numbers that are not finite")
            return str(model)

        def is_outdated(earlier: int) -> bool:
            return has_other_text(store.record(earlier), self._corpus)

        with contextlib.ExitStack() as loaded:
            baselines = Baselines(task, store, examples, is_outdated, refreshed)
            loaded.callback(baselines.close)
            served, candidate = baselines.as_pushed(version) if version else None, None
            if self._served.get("evaluation", {}).get("model_hash") == content:
                candidate = served
            # NaN can rank every answer first, so such a model's figures would mean nothing.
            elif not self._lineage.diverged and has_finite_weights(path):
                candidate = Predictor(task.load_exam(), path)
                loaded.callback(candidate.model.close)
            gate = Gate(task, self._rules, candidate, examples)
            unfair = self._corpus.summary.get("unfair_versions", {}).get(task.name, [])
            delta = self._delta()
            outcome = gate.verdict(baselines, version, delta.share if delta else 0, unfair)
            outcome["delta"] = delta and dict(zip(Delta._fields[:4], delta, strict=False))
            if not (chosen := gate.chosen):
                return outcome | NOT_SCORED, {}
            findings = chosen.exam.findings(chosen.model, predictions := chosen.predict(examples))
            findings["shown"] = _some_answers(chosen.exam, predictions)
            both = examples
            if version and served and served is not chosen:
                if is_outdated(version):  # It has not read the text of the new examples.
                    both = gate.shared_examples(chosen, served) or examples
                changes = find_changes(served, chosen, both)
                if is_outdated(version):
                    changes = without_old_text(changes, chosen.exam.names(chosen.model))
                findings["changes"] = {"old": version, **shortened(changes)}
            return outcome | self._figures(chosen, served, both), findings

    def _delta(self) -> Delta | None:
        then = Fingerprints.read(self._store.details(self._version)) if self._version else None
        now = Fingerprints.read(os.path.join(self._trained, DETAILS))
        return Delta.between(then, now) if then and now else None

    def _figures(self, chosen: Predictor, served: Predictor | None, both: list[Row]) -> Row:
        """The served version's are over the examples that `both` are compared on."""
        exam, predictions, beside = chosen.exam, chosen.predict(self._examples), None
        predictions.save(own := os.path.join(self._blessing, PREDICTIONS), exam.marking)
        if served:
            beside = os.path.join(self._evaluation, PREDICTIONS)
            served.predict(both).save(beside, exam.marking)
        with self._make_beam_pipeline() as pipeline:
            task, floor = self._task.name, self._rules.floor
            slicing.analyse(pipeline, task, own, beside, floor, self._evaluation)
        figures = slicing.read_figures(self._evaluation)
        found = NOT_SCORED | figures._asdict()
        if figures.metrics["count"]:
            found["summary"] = exam.summary(predictions, figures.metrics)
        if served:
            found["previous"] = {
                "version": self._version,
                **exam.compare(served.predict(both), chosen.predict(both))._asdict(),
                **slicing.read_figures(self._evaluation, True)._asdict(),
            }
        return found


NOT_SCORED: Row = {"summary": "not scored", "previous": None, "metrics": {}, "slices": {}}


def _some_answers(exam: Exam, predictions: Predictions) -> dict[str, list[tuple[str, str, str]]]:
    """A few examples that the model got right and wrong, from all over the test set."""
    found: dict[str, list[tuple[str, str, str]]] = {"right": [], "wrong": []}
    for row in exam.scored(predictions).rows():
        if described := exam.describe(row):
            found["right" if row["points"] == 1 else "wrong"].append(described)
    return {key: rows[:: len(rows) // _SHOWN or 1][:_SHOWN] for key, rows in found.items()}


def has_finite_weights(saved_model: str) -> bool:
    """Whether no variable holds NaN or infinity."""
    checkpoint = tf.train.load_checkpoint(str(storage.local(saved_model) / "variables/variables"))
    return all(
        np.isfinite(checkpoint.get_tensor(name)).all()
        for name, dtype in checkpoint.get_variable_to_dtype_map().items()
        if dtype.is_floating
    )


def _bless(blessing: types.Artifact, blessed: bool) -> None:
    name = constants.BLESSED_FILE_NAME if blessed else constants.NOT_BLESSED_FILE_NAME
    storage.write_text(os.path.join(blessing.uri, name), "")
    blessing.set_int_custom_property(constants.ARTIFACT_PROPERTY_BLESSED_KEY, int(blessed))
