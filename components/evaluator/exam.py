"""How a task's models are scored. The gate, `evaluate` and `diff` all go through this."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from components.evaluator.intervals import Interval, mean, paired_interval, wilson_interval
from components.evaluator.predictions import Predictions, Row
from corpora import storage
from corpora.source import Source
from keras_models.cores import usable_cores
from serving.clients.local import plain
from serving.runtime import Runtime
from serving.startup import tensorflow

Figures = dict[str, float]
_ROWS_AT_ONCE = 256
_MOST_THREADS = 4  # Each holds a batch's scores for every passage.


class SavedModel:
    """A model under examination. It is loaded on first use, as TF Serving loads it."""

    def __init__(self, address: str | Path) -> None:
        self._address = address

    @cached_property
    def path(self) -> Path:
        """Its folder on this machine."""
        path = storage.address(self._address)
        return storage.local(path) if "://" in path else Path(path)

    @cached_property
    def _runtime(self) -> Runtime:
        return Runtime(self.path)

    @property
    def signatures(self) -> set[str]:
        return set(self._runtime.signatures)

    def call(
        self, signature: str, rows: Sequence[Mapping[str, Any]], only: Collection[str] = ()
    ) -> list[Row]:
        """A signature's outputs for each row. It is given those of a row's keys that it takes.

        Args:
            only: The outputs to keep, if not all.
        """
        if not rows:
            return []
        runtime = self._runtime

        def answer(start: int) -> list[Row]:
            batch, inputs = (
                rows[start : start + _ROWS_AT_ONCE],
                runtime.signatures[signature].inputs,
            )
            fed = {name: [row[name].encode(errors="replace") for row in batch] for name in inputs}
            outputs = runtime.run(signature, fed)
            kept = {name: plain(own) for name, own in outputs.items() if name in only or not only}
            return [{name: own[row] for name, own in kept.items()} for row in range(len(batch))]

        first, *others = range(0, len(rows), _ROWS_AT_ONCE)
        found = answer(first)  # Alone, or each thread would optimise the graph for itself.
        with ThreadPoolExecutor(min(usable_cores(), _MOST_THREADS)) as pool:
            return found + [row for batch in pool.map(answer, others) for row in batch]

    def variable(self, name: str) -> np.ndarray:
        """The variable that the exported module holds under `name`, read without the graph."""
        checkpoint = str(storage.local(self.path) / "variables/variables")
        return tensorflow().train.load_variable(checkpoint, f"{name}/.ATTRIBUTES/VARIABLE_VALUE")

    def close(self) -> None:
        if runtime := vars(self).pop("_runtime", None):
            runtime.close()


class Comparison(NamedTuple):
    """Two models' scores on the `examples` that they share, and the 95% interval of the change."""

    score: float
    candidate_score: float
    low: float
    high: float
    examples: int


class Exam(ABC):
    """A subclass names its `features` and gives each example `points`, in `mark`.

    The score is the mean of the points. Override the other methods to say more.

    Attributes:
        features: Each feature of an example with its default: a string, a float, or `[]` for a
            list of strings.
        unit: What an example is called, in the plural.
        names_are: What `names` lists, in the plural.
        score_name: Which of the `figures` is the score.
        marking: Raised when `mark` changes, so that a version's stored predictions are not reused.
        abilities: What users can do with a model whatever its weights are, such as "search", and
            the test of each. A new model must keep them. Quoting is none: it may be turned off.
    """

    features: Mapping[str, Any]
    unit = "examples"
    names_are = "answers"
    score_name = "accuracy"
    marking = 1
    abilities: Mapping[str, Callable[[SavedModel], bool]] = {}

    @abstractmethod
    def mark(self, model: SavedModel, examples: Sequence[Row]) -> list[Row]:
        """Each example's result: the model's prediction, and `points` from 0 (wrong) to 1 (right).

        An example's result depends on no other. An answer that the model lacks earns no points.
        """

    def metric(self, predictions: Predictions) -> str:
        """Which of the task's metrics the score is."""
        return self.score_name

    def scored(self, predictions: Predictions) -> Predictions:
        """Those that the main figures are over, of which the report shows a few."""
        return predictions

    def figures(self, predictions: Predictions) -> Figures:
        """The `count`, the score and any other figures. The predictions may be empty."""
        return {"count": len(predictions), self.score_name: mean(predictions["points"])}

    def figures_beside(self, predictions: Predictions, served: Predictions) -> Figures:
        """Any figures that depend on how the served version did, on these or some of them."""
        return {}

    def slices(self, predictions: Predictions) -> dict[str, np.ndarray]:
        """Each way of grouping the examples, with each example's group, or "" for none."""
        return {}

    def compare(self, earlier: Predictions, candidate: Predictions) -> Comparison:
        """Sets two models' predictions on the same examples against each other."""
        old, new = earlier["points"].astype(float), candidate["points"].astype(float)
        return Comparison(mean(old), mean(new), *paired_interval(new - old), len(old))

    def chance(self, predictions: Predictions) -> float:
        """The score that can be had without looking at the examples."""
        return 0.0

    def interval(self, predictions: Predictions) -> Interval:
        """The 95% interval of the score."""
        figures = self.figures(predictions)
        return wilson_interval(figures[self.score_name], int(figures["count"]))

    def summary(self, predictions: Predictions, figures: Figures) -> str:
        """The line that ends a run."""
        return (
            f"{self.score_name} {figures[self.score_name]:.1%} on {len(predictions):,} {self.unit}"
        )

    def warnings(self, predictions: Predictions) -> list[str]:
        """What makes the score unreliable."""
        return (
            []
            if predictions
            else [f"There are no evaluation {self.unit}, so the model is untested."]
        )

    def findings(self, model: SavedModel, predictions: Predictions) -> dict[str, Any]:
        """What the task's section of the report shows of the examples, such as mistakes."""
        return {}

    def names(self, model: SavedModel) -> list[str]:
        """What the model can answer with, for `diff`."""
        return []

    def describe(self, row: Row) -> tuple[str, str, str] | None:
        """For `diff`: an example's text, its right answer and the model's, if it has such."""
        return None

    def neighbors(self, old: SavedModel, new: SavedModel) -> list[Row]:
        """For `diff`: the `word`s whose neighbours changed most, with the `old` and `new` ones."""
        return []

    def read(self, kind: str, source: Source) -> Iterator[Row]:
        """For `evaluate`: the examples in a file of one of the kinds in `Task.test_files`."""
        raise NotImplementedError(kind)

    def evaluate(
        self, kind: str, model: SavedModel, examples: list[Row]
    ) -> tuple[Figures, Predictions]:
        """For `evaluate`: one file's figures, and its predictions."""
        predictions = Predictions(examples, self.mark(model, examples))
        return self.figures(predictions), predictions

    def overall(self, kind: str, files: Sequence[tuple[Figures, Predictions]]) -> Figures:
        """For `evaluate`: the figures over all the files of one kind."""
        return self.figures(Predictions.joined(predictions for _, predictions in files))
