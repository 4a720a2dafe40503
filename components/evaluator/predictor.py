"""A model under evaluation, which never answers the same example twice."""

import os
import zlib
from collections.abc import Iterable
from typing import Self

from components.corpus.tf_examples import read_examples
from components.evaluator.exam import Exam, SavedModel
from components.evaluator.predictions import PREDICTIONS, Predictions, Row, example_key
from components.task import Task
from corpora import storage
from serving.store import Store
from serving.store.record import Record

OUTCOME = "outcome.json"


class Predictor:
    """A candidate, or a pushed version.

    Attributes:
        test_set: The examples on which a version was judged when it was pushed, if they were kept.
    """

    def __init__(self, exam: Exam, path: str) -> None:
        self.exam, self.model = exam, SavedModel(path)
        self.test_set: list[Row] | None = None
        self._results: dict[str, Row] = {}

    @classmethod
    def of_version(cls, task: Task, store: Store, version: int, now: Iterable[Row] = ()) -> Self:
        """A pushed version, with its predictions of then. `now` is today's test set."""
        predictor, record = cls(task.load_exam(), store.path(version)), store.record(version)
        features = predictor.exam.features
        if not record:
            return predictor
        kept = os.path.join(store.notes(record["evaluation"]["model_hash"]), PREDICTIONS)
        if storage.is_file(kept):
            try:
                predictions, marking = Predictions.load(kept)
            except (OSError, EOFError, ValueError, zlib.error):  # The gate does without it.
                return predictor
            predictor.test_set = [{**features, **example} for example in predictions.examples]
            if marking == predictor.exam.marking:
                predictor._results = dict(
                    zip(map(example_key, predictor.test_set), predictions.results, strict=True)
                )
        elif split := _split_in_artifacts(task, store.output, record):
            predictor.test_set = _filled_in(list(read_examples(split, features)), now)
        return predictor

    def predict(self, examples: list[Row]) -> Predictions:
        keys = list(map(example_key, examples))
        new = {
            key: row for key, row in zip(keys, examples, strict=True) if key not in self._results
        }
        if new:
            self._results.update(zip(new, self.exam.mark(self.model, [*new.values()]), strict=True))
        return Predictions(examples, [self._results[key] for key in keys])


def _filled_in(old: list[Row], now: Iterable[Row]) -> list[Row]:
    """Gives the first release's examples the features that they lack, such as their thread."""
    kept = {key for example in old for key, value in example.items() if value}
    same = {example_key({key: example[key] for key in kept}): example for example in now}
    return [same.get(example_key({key: example[key] for key in kept}), example) for example in old]


def _split_in_artifacts(task: Task, output: str, record: Record) -> str | None:
    """The exam of a version that has none in `history/`, as those of the first release have not.

    An artifact's folder is named by its execution's number, so the exam is the last that
    ExampleGen wrote before the Evaluator first gave this outcome.
    """
    blessings = os.path.join(output, "tfx/artifacts", f"{task.step_name}Evaluator/blessing")
    # That release had these two kinds of test set.
    kind = "questions" if "question" in task.load_exam().features else "word_tests"
    exams = os.path.join(output, "tfx/artifacts/ExampleGen", kind)
    for execution in _executions(blessings):
        outcome = os.path.join(blessings, str(execution), OUTCOME)
        key = storage.read_json(outcome)["key"] if storage.is_file(outcome) else None
        if key and key == record["evaluation"].get("key"):
            for earlier in reversed(_executions(exams)):
                split = os.path.join(exams, str(earlier), "Split-eval")
                if earlier < execution and storage.names(split):
                    return split
    return None


def _executions(folder: str) -> list[int]:
    return sorted(int(name) for name in storage.subfolders(folder) if name.isdecimal())
