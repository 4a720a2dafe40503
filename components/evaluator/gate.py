"""Whether a candidate is worse than what has been served, and the verdict in words."""

import math
from collections.abc import Collection
from contextlib import closing
from typing import NamedTuple

from components.evaluator.best import best_version
from components.evaluator.intervals import Z
from components.evaluator.predictions import Predictions, Row
from components.evaluator.predictor import Predictor, are_same
from components.task import Task
from serving.store import Store

_ROUNDING = 1e-9  # Keeps a fall of exactly the tolerance from failing.
_HIDDEN_LOSS = 0.05  # An exam is too small if it could hide this much more than the tolerance.
_NEW_SCOPE = "If the loss is meant, as after a change of scope, run once with --new-scope."


class Rules(NamedTuple):
    """The `[gate]` section, as it bears on one task."""

    tolerance: float
    floor: float | None
    new_scope: bool


class Gate:
    """Judges one candidate, given its predictions on this run's test set.

    Attributes:
        comparisons: Each comparison: its `version`, `exam` ("this run's" or "its own"), `metric`,
            the fields of a `Comparison`, and its `result`: "passed", "undecided", "failed", or
            "not counted".
    """

    def __init__(
        self, task: Task, rules: Rules, candidate: Predictor, predictions: Predictions
    ) -> None:
        self._task, self._rules, self._candidate, self._sheet = task, rules, candidate, predictions
        self._exam = exam = candidate.exam
        self._metric, self._score = (
            exam.metric(predictions),
            exam.figures(predictions)[exam.score_name],
        )
        self._warnings = exam.warnings(predictions)
        self._cautions: list[str] = []
        self._losses: list[str] = []
        self.comparisons: list[Row] = []
        self._compare_with_chance()

    def compare(
        self, store: Store, version: int, served: Predictor, unfair: Collection[int]
    ) -> None:
        """Compares with the served version on both exams, and with the best on the best's own.

        Args:
            unfair: The versions that may have been trained on this run's exam.
        """
        here = self._add(version, served, None)
        if served is self._candidate:
            here["result"] = "passed"
            return
        is_new_exam = served.test_set is None or not are_same(served.test_set, self._sheet.examples)
        if is_new_exam and served.test_set:
            self._add(version, served, served.test_set)
        if self._rules.new_scope or self._rules.tolerance >= 1:
            self._waive()
            return
        record = store.record(version)
        if record and served.test_set is None:
            self._compare_names(version, served)
        if record and is_new_exam and here["result"] == "failed":
            then = record["evaluation"]
            # The first release, whose records list no comparisons, held out other threads.
            if "comparisons" not in then or record.get("restores", version) in unfair:
                self._discount(here, then, is_kept=bool(served.test_set))
        if (best := best_version(store.records(), version)) != version:
            earlier = Predictor.of_version(self._task, store, best, self._sheet.examples)
            with closing(earlier.model):
                if earlier.test_set and store.is_intact(best):
                    self._add(best, earlier, earlier.test_set)
        undecided = [row for row in self.comparisons if row["result"] == "undecided"]
        if undecided and not self._reasons():
            row = min(undecided, key=lambda row: row["candidate_score"] - row["score"])
            self._cautions.append(f"too few {self._exam.unit} to tell whether it is worse")
            self._warn(
                f"{row['examples']:,} {self._exam.unit} are too few to tell whether this model is "
                f"worse. {self._in_words(row)}."
            )

    def verdict(self, reaches_floor: bool) -> Row:
        """Whether the model is `blessed`, and the `reason`: why not, or else how it compares."""
        metric, floor = self._task.metrics[self._metric], self._task.floor
        own, refusals = f"The {metric.title} is {metric.show(self._score)}", self._reasons()
        if refusals:
            refusals.append(_NEW_SCOPE)
        if not reaches_floor and floor and self._rules.floor is not None:
            refusals.insert(0, f"{own}, below gate.{floor.key} = {self._rules.floor:g}.")
        elif not reaches_floor:  # TFMA fails a score that is not a number.
            refusals.insert(0, f"{own}.")
        compared = [f"{self._in_words(row)}." for row in self.comparisons]
        return {
            "blessed": not refusals,
            "reason": " ".join(refusals or compared)
            or f"{own}, and there is no earlier version to compare with.",
            "metric": self._metric,
            "score": self._score,
            "comparisons": self.comparisons,
            "new_scope": self._rules.new_scope,
            "warnings": self._warnings,
            "cautions": self._cautions,
        }

    def _reasons(self) -> list[str]:
        limit = f"a fall of over gate.tolerance = {self._rules.tolerance:g}"
        failed = (row for row in self.comparisons if row["result"] == "failed")
        return [*(f"{self._in_words(row)}: {limit}." for row in failed), *self._losses]

    def _add(self, version: int, earlier: Predictor, own: list[Row] | None) -> Row:
        examples = self._sheet.examples if own is None else own
        predictions = self._candidate.predict(examples)
        found = self._exam.compare(earlier.predict(examples), predictions)
        allowed = -self._rules.tolerance - _ROUNDING
        if found.candidate_score - found.score < allowed:
            result = "failed" if found.high < 0 else "undecided"
        else:
            result = "undecided" if found.low < allowed - _HIDDEN_LOSS else "passed"
        exam = "this run's" if own is None else "its own"
        row = {"version": version, "exam": exam, "metric": self._exam.metric(predictions)}
        self.comparisons.append(row | found._asdict() | {"result": result})
        return self.comparisons[-1]

    def _compare_with_chance(self) -> None:
        chance, metric = self._exam.chance(self._sheet), self._task.metrics[self._metric]
        if self._sheet and self._score <= chance + _ROUNDING:
            self._cautions.append("no better than chance")
            self._warn(
                f"the {metric.title} of {metric.show(self._score)} is no better than chance "
                f"({metric.show(chance)}), so do not rely on this model. "
                "`clozeflow check` shows what was read."
            )

    def _compare_names(self, version: int, served: Predictor) -> None:
        """Stands in for an exam that is gone: a model must keep half of what was known."""
        had = set(self._exam.names(served.model))
        lost = len(had.difference(self._exam.names(self._candidate.model)))
        self._warn(
            f"the exam of version {version} is not in the output folder, so this model could not "
            "be judged on it."
        )
        if 2 * lost > len(had):
            known = f"{len(had):,} {self._exam.names_are} of version {version}"
            self._losses.append(f"It has lost {lost:,} of the {known}.")

    def _discount(self, here: Row, then: Row, is_kept: bool) -> None:
        """Takes away a lead that may come from having been trained on the exam."""
        counts = here["examples"], then["metrics"].get("count", 0)
        # No score's standard error is much over 0.5/√n, and the two exams are independent.
        noise = Z * math.hypot(*(0.5 / math.sqrt(max(count, 1)) for count in counts))
        fall = then["score"] - self._score if self._metric == then["metric"] else 0
        if is_kept or fall <= max(self._rules.tolerance, noise):
            here["result"] = "not counted"
            instead = "its own exam" if is_kept else "the score that it had on its own exam"
            self._warn(
                f"version {here['version']} may have been trained on this run's exam, so its lead "
                f"there does not count, and {instead} decides."
            )

    def _waive(self) -> None:
        for row in self.comparisons:
            row["result"] = "not counted"
        if self._rules.new_scope:
            self._warn(
                "gate.new_scope is on, so no earlier version can refuse this model. "
                "Leave it off for the next run."
            )

    def _warn(self, text: str) -> None:
        self._warnings.append(f"{self._task.title}: {text}")

    def _in_words(self, row: Row) -> str:
        metric, unit = self._task.metrics[row["metric"]], self._exam.unit
        examples = f"the same {unit}" if row["exam"] == "this run's" else f"that version's {unit}"
        return (
            f"The {metric.title} is {metric.show(row['candidate_score'])}, against "
            f"{metric.show(row['score'])} for version {row['version']} on {examples} (95% interval "
            f"of the change: {metric.show_change(row['low'])} to {metric.show_change(row['high'])})"
        )
