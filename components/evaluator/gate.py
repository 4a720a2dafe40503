"""Which weights go out with today's text, if any do, and the verdict in words."""

import math
from collections.abc import Collection
from typing import NamedTuple

from components.evaluator.baselines import Baselines
from components.evaluator.best import best_version
from components.evaluator.exam import Comparison
from components.evaluator.intervals import Z
from components.evaluator.predictions import Predictions, Row
from components.evaluator.predictor import Predictor
from components.task import Metric, Task
from serving.store.withdrawal import quotes

_ROUNDING = 1e-9  # Keeps a fall of exactly the tolerance from failing.
_LARGE_LOSS = 0.08  # This far past the tolerance, a loss fails however wide its interval is.
_HIDDEN_LOSS = 0.05  # An exam is too small if it could hide this much more than the tolerance.
_FEWEST, _ENOUGH_SHARED = 10, 200
_MUCH_NEW_TEXT = 0.2
# First weights are shown to be no better than chance if they lead it by no more than the first
# figure, and their interval rules out a lead of the second.
_NO_LEAD, _USEFUL_LEAD = 0.02, 0.1
_EXAMS = {
    "this run's": "version {version} on the same {unit}",
    "the shared": "version {version} on the {unit} that both exams have",
    "today's text": "the weights of version {version} on the same text and {unit}",
    "its own": "version {version} on that version's {unit}",
}


class Rules(NamedTuple):
    """The config, as it bears on one task's gate.

    Attributes:
        forgets: Whether the served weights are to be deleted, and so must not be kept.
        quotes: Whether the new model holds the text of posts.
        is_needed: Whether another task starts from it. A small wiki's first run should not fail
            for the sake of a by-product.
    """

    tolerance: float
    floor: float | None
    new_scope: bool
    forgets: bool = False
    quotes: bool = False
    is_needed: bool = False

    @property
    def compares(self) -> bool:
        return not self.new_scope and self.tolerance < 1


class _Score(NamedTuple):
    predictions: Predictions
    metric: Metric
    value: float
    chance: float

    def __str__(self) -> str:
        return f"The {self.metric.title} is {self.metric.show(self.value)}"

    @property
    def beside_chance(self) -> str:
        return f"no better than chance ({self.metric.show(self.chance)})"


def result_of(found: Comparison, tolerance: float) -> str:
    """Whether a comparison has "passed" or "failed", or is "undecided"."""
    change, allowed = found.candidate_score - found.score, -tolerance - _ROUNDING
    if change >= allowed:
        return "undecided" if found.low < allowed - _HIDDEN_LOSS else "passed"
    is_large = change <= -tolerance - _LARGE_LOSS + _ROUNDING
    # One example, or two of a handful of ratings that change places, is no evidence.
    is_large &= found.examples >= _FEWEST and -change * found.examples > 1 + _ROUNDING
    return "failed" if found.high < 0 or is_large else "undecided"


class Gate:
    """Judges one candidate on this run's examples. It is None if its weights are not finite.

    Attributes:
        comparisons: Each comparison: its `version`, `exam` (a key of `_EXAMS`), `metric`, the
            fields of a `Comparison`, and its `result`, which may also be "not counted".
        chosen: After `verdict`, the model that it is about: the candidate, or the refreshed one.
    """

    def __init__(
        self, task: Task, rules: Rules, candidate: Predictor | None, examples: list[Row]
    ) -> None:
        self._task, self._rules, self._examples = task, rules, examples
        self._exam, self.chosen = task.load_exam(), candidate
        self._scores: dict[Predictor, _Score] = {}
        self._warnings: list[str] = []
        self._cautions: list[str] = []
        self._losses: list[str] = []  # What other weights would not mend.
        self.comparisons: list[Row] = []

    def verdict(
        self,
        baselines: Baselines,
        version: int | None,
        new_text: float = 0.0,
        unfair: Collection[int] = (),
    ) -> Row:
        """Whether a model is `blessed`, the `reason`, and if it is refreshed, its `weights_of`.

        Args:
            version: The one that is served.
            new_text: The share of the posts that differs from that version's.
            unfair: The versions that may have been trained on this run's examples.
        """
        candidate, rules = self.chosen, self._rules
        if candidate and version:
            self._compare(candidate, baselines, version, new_text, unfair)
        faults, weights_of = self._faults(candidate, is_first=not version), None
        if faults and version and not self._losses and not rules.forgets:
            record = baselines.store.record(version)
            stops_quoting = quotes(self._task.name, record) and not rules.quotes
            if stops_quoting or baselines.is_outdated(version):
                refreshed = baselines.refreshed(version)
                if refreshed and not self._below_floor(refreshed):
                    self.chosen = refreshed
                    weights_of = record.get("evaluation", {}).get("weights_of") or version
                elif stops_quoting and candidate and not self._below_floor(candidate):
                    self._warn("it is pushed whatever it scores, since it stops quoting.")
                    self._waive()
                    faults = []
                elif obstacle := baselines.obstacles.get(version):
                    faults.append(f"The served weights do not fit the new text: {obstacle}.")
        refusals = [] if weights_of else [*self._losses, *faults]
        outcome = self._scored(is_pushed=not refusals and not weights_of)
        if weights_of:
            kept = f"So the new text is served with the weights of version {weights_of}."
            reasons = ["The new weights did not pass.", *faults, kept]
        elif refusals:
            reasons = [*refusals, *self._ways_on()]
        elif candidate and not version:
            reasons = [
                f"{self._score(candidate)}, and there is no earlier version to compare with."
            ]
        else:
            reasons = [f"{self._in_words(row)}." for row in self.comparisons]
        return outcome | {
            "blessed": not refusals,
            "reason": " ".join(reasons),
            "weights_of": weights_of,
            "comparisons": self.comparisons,
            "new_scope": rules.new_scope,
        }

    def _compare(
        self,
        candidate: Predictor,
        baselines: Baselines,
        version: int,
        new_text: float,
        unfair: Collection[int],
    ) -> None:
        """With the served version and with the best, against which small losses cannot add up."""
        store, served = baselines.store, baselines.as_pushed(version)
        if served is candidate or not self._rules.compares:
            self.comparisons.append(self._row(candidate, version, served, self._examples))
            if served is candidate:
                self.comparisons[0]["result"] = "passed"
            else:
                self._waive()
            return
        able = self._exam.abilities.items()  # The served model is loaded only if it must be.
        if lost := [name for name, can in able if not can(candidate.model) and can(served.model)]:
            self._losses.append(f"It can no longer {' or '.join(lost)}, as version {version} can.")
        then = (record := store.record(version)).get("evaluation", {})
        if then and "text" not in then:
            self._compare_names(candidate, version, served)
        row = self._against(candidate, baselines, version, new_text > _MUCH_NEW_TEXT)
        self.comparisons.append(row)
        # The first release, whose records list no comparisons, held out other threads.
        if then and ("comparisons" not in then or record.get("restores", version) in unfair):
            self._discount(candidate, row, then, served)
        best = best_version(store.records(), version)
        if best != version and best not in unfair and store.is_intact(best):
            self.comparisons.append(self._against(candidate, baselines, best))

    def _against(
        self, candidate: Predictor, baselines: Baselines, version: int, is_far: bool = False
    ) -> Row:
        """Sets two versions' weights against each other, over the same text.

        Most updates plainly pass on the examples that both exams have, and that costs nothing.
        A loss there may come from the text, so the earlier weights are then given today's.
        """
        earlier = baselines.as_pushed(version)
        if not baselines.is_outdated(version):
            return self._row(candidate, version, earlier, self._examples)
        quick = None
        if (both := self.shared_examples(candidate, earlier)) is not None:
            quick = self._row(candidate, version, earlier, both, "the shared")
            if not is_far and quick["score"] - quick["candidate_score"] <= self._rules.tolerance:
                return quick
        if refreshed := baselines.refreshed(version):
            return self._row(candidate, version, refreshed, self._examples, "today's text")
        return quick or self._row(candidate, version, earlier, self._examples)

    def shared_examples(self, model: Predictor, earlier: Predictor) -> list[Row] | None:
        """Today's examples that an earlier version has answered, if they are enough to go by."""
        now = model.predict(self._examples)
        both = now.where(now.are_among(earlier.test_set or [])).examples
        scored = self._exam.scored(now)
        return (
            both if scored.are_among(both).sum() >= min(len(scored) / 2, _ENOUGH_SHARED) else None
        )

    def _row(
        self,
        candidate: Predictor,
        version: int,
        earlier: Predictor,
        examples: list[Row],
        exam: str = "this run's",
    ) -> Row:
        predictions = candidate.predict(examples)
        found = self._exam.compare(earlier.predict(examples), predictions)
        row = {"version": version, "exam": exam, "metric": self._exam.metric(predictions)}
        return row | found._asdict() | {"result": result_of(found, self._rules.tolerance)}

    def _compare_names(self, candidate: Predictor, version: int, served: Predictor) -> None:
        """Formats 1 and 2 have no inventory, by which ExampleGen would see such damage."""
        had = dict.fromkeys(self._exam.names(served.model))
        has = set(self._exam.names(candidate.model))
        if 2 * len(lost := [name for name in had if name not in has]) > len(had):
            known = f"{len(had):,} {self._exam.names_are} of version {version}"
            self._losses.append(f"It has lost {len(lost):,} of the {known}.")

    def _discount(self, candidate: Predictor, here: Row, then: Row, served: Predictor) -> None:
        """Takes away a lead that may come from having been trained on the examples."""
        own, now = served.test_set or [], candidate.predict(self._examples)
        if here["result"] != "failed" or now.are_among(own).all():
            return
        counts = here["examples"], then["metrics"].get("count", 0)
        # No score's standard error is much over 0.5/√n, and the two exams are independent.
        noise = Z * math.hypot(*(0.5 / math.sqrt(max(count, 1)) for count in counts))
        fall = (
            then["score"] - self._score(candidate).value if here["metric"] == then["metric"] else 0
        )
        if own or fall <= max(self._rules.tolerance, noise):
            here["result"] = "not counted"
            instead = "its own exam" if own else "the score that it had on its own exam"
            self._warn(
                f"version {here['version']} may have been trained on this run's exam, so its lead "
                f"there does not count, and {instead} decides."
            )
        if own:
            self.comparisons.append(self._row(candidate, here["version"], served, own, "its own"))

    def _waive(self) -> None:
        for row in self.comparisons:
            row["result"] = "not counted"
        if self._rules.new_scope:
            self._warn(
                "gate.new_scope is on, so no earlier version can refuse this model. "
                "Leave it off for the next run."
            )

    def _faults(self, candidate: Predictor | None, is_first: bool) -> list[str]:
        """Why the new weights do not pass."""
        if not candidate:
            return [
                "Some weights are NaN or infinite, so training diverged. "
                f"Lower the learning rate in [{self._task.name}]."
            ]
        limit = f"a fall of over gate.tolerance = {self._rules.tolerance:g}"
        faults = [f"{self._in_words(row)}: {limit}." for row in self._with_result("failed")]
        if is_first and self._is_useless(candidate):
            faults.append(
                f"{self._score(candidate)}, which is {self._score(candidate).beside_chance}. "
                "`clozeflow check` shows what was read. To serve it all the same, run once with "
                "--set gate.tolerance=1."
            )
        return [*self._below_floor(candidate), *faults]

    def _is_useless(self, model: Predictor) -> bool:
        if self._rules.tolerance >= 1 or self._rules.is_needed:
            return False
        predictions, _, score, chance = self._score(model)
        low, high = self._exam.interval(predictions)
        is_level = low <= chance and score <= chance + _NO_LEAD + _ROUNDING
        is_level &= high < chance + _USEFUL_LEAD
        return is_level and not any(can(model.model) for can in self._exam.abilities.values())

    def _below_floor(self, model: Predictor) -> list[str]:
        score, floor = self._score(model), self._task.floor
        if floor and self._rules.floor is not None and score.value < self._rules.floor - _ROUNDING:
            return [f"{score}, below gate.{floor.key} = {self._rules.floor:g}."]
        return [f"{score}."] if math.isnan(score.value) else []

    def _ways_on(self) -> list[str]:
        if not (self._losses or self._with_result("failed")):
            return []
        switches = "--forget --new-scope" if self._rules.forgets else "--new-scope"
        return [f"If the loss is meant, or worth it, run once with {switches}."]

    def _scored(self, is_pushed: bool) -> Row:
        """The chosen model's score, and what makes it unreliable."""
        if not (model := self.chosen):
            return dict.fromkeys(("metric", "score", "chance")) | {"warnings": [], "cautions": []}
        predictions, metric, score, chance = found = self._score(model)
        if predictions and score <= chance + _ROUNDING:
            self._cautions.append("no better than chance")
            self._warn(
                f"the {metric.title} of {metric.show(score)} is {found.beside_chance}, so do not "
                "rely on it. `clozeflow check` shows what was read."
            )
        if is_pushed and (undecided := self._with_result("undecided")):
            row = min(undecided, key=lambda row: row["candidate_score"] - row["score"])
            self._cautions.append(f"too few {self._exam.unit} to tell whether it is worse")
            self._warn(
                f"{row['examples']:,} {self._exam.unit} are too few to tell whether this model is "
                f"worse. {self._in_words(row)}."
            )
        return {
            "metric": self._exam.metric(predictions),
            "score": score,
            "chance": chance,
            "warnings": [*self._exam.warnings(predictions), *self._warnings],
            "cautions": self._cautions,
        }

    def _with_result(self, result: str) -> list[Row]:
        return [row for row in self.comparisons if row["result"] == result]

    def _score(self, model: Predictor) -> _Score:
        if model not in self._scores:
            exam, predictions = self._exam, model.predict(self._examples)
            metric = self._task.metrics[exam.metric(predictions)]
            value = exam.figures(predictions)[exam.score_name]
            self._scores[model] = _Score(predictions, metric, value, exam.chance(predictions))
        return self._scores[model]

    def _warn(self, text: str) -> None:
        self._warnings.append(f"{self._task.title}: {text}")

    def _in_words(self, row: Row) -> str:
        metric = self._task.metrics[row["metric"]]
        other = _EXAMS[row["exam"]].format(version=row["version"], unit=self._exam.unit)
        return (
            f"The {metric.title} is {metric.show(row['candidate_score'])}, against "
            f"{metric.show(row['score'])} for {other} (95% interval of the change: "
            f"{metric.show_change(row['low'])} to {metric.show_change(row['high'])})"
        )
