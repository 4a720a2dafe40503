"""What differs between two models of one task: for `diff`, the report and a refusal."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from components.evaluator.exam import Exam
from components.evaluator.predictions import Predictions, Row, union
from components.evaluator.predictor import Predictor

Changes = dict[str, Any]
_LISTS = ("gained", "lost", "newly_right", "newly_wrong", "slices", "neighbors")
_NOT_QUOTED = "(another answer)"
_LEAST_MOVE = 0.001  # A smaller one need not show in the three digits that are printed.


def find_changes(old: Predictor, new: Predictor, examples: list[Row]) -> Changes:
    """Has both answer the examples, and lists the differences. `counts` has each list's length."""
    examples = union(examples)
    exam, before, after = new.exam, old.predict(examples), new.predict(examples)
    had, has = (dict.fromkeys(exam.names(each.model)) for each in (old, new))
    compared = exam.compare(before, after)
    changes: Changes = {
        "metric": exam.metric(after),
        "old_score": compared.score,
        "new_score": compared.candidate_score,
        "low": compared.low,
        "high": compared.high,
        "examples": compared.examples,
        "unit": exam.unit,
        "names_are": exam.names_are,
        "gained": [name for name in has if name not in had],
        "lost": [name for name in had if name not in has],
        "newly_right": [],
        "newly_wrong": [],
        "slices": _moved_slices(exam, before, after),
        "neighbors": exam.neighbors(old.model, new.model),
    }
    for was, now in zip(before.rows(), after.rows(), strict=True):
        if (then := exam.describe(was)) and (shown := exam.describe(now)):
            row = {"text": shown[0], "answer": shown[1], "old": then[2], "new": shown[2]}
            if (was["points"] == 1) != (now["points"] == 1):
                changes["newly_right" if now["points"] == 1 else "newly_wrong"].append(row)
    return changes | {"counts": {key: len(changes[key]) for key in _LISTS}}


def without_old_text(changes: Changes, names: Iterable[str]) -> Changes:
    """Leaves out what only the old model says, which may come from a deleted post. Counts stay.

    Args:
        names: The new model's.
    """
    known = set(names)

    def cleared(row: Row) -> Row:
        is_known = row["old"] == row["answer"] or known.issuperset(row["old"].split())
        return row if is_known else row | {"old": _NOT_QUOTED}

    rows = {key: list(map(cleared, changes[key])) for key in ("newly_right", "newly_wrong")}
    return changes | rows | {"lost": []}


def shortened(changes: Changes, length: int = 20) -> Changes:
    """The changes with only the start of each list."""
    return changes | {key: changes[key][:length] for key in _LISTS}


def _moved_slices(exam: Exam, before: Predictions, after: Predictions) -> list[Row]:
    """The slices whose score changed, those that explain most of the whole change first."""
    moved = []
    for feature, values in exam.slices(after).items():
        for value in filter(str, np.unique(values)):
            found = exam.compare(before.where(values == value), after.where(values == value))
            scores = {"old": found.score, "new": found.candidate_score}
            if abs(scores["new"] - scores["old"]) >= _LEAST_MOVE:
                moved.append({"slice": f"{feature} = {value}", "count": found.examples, **scores})
    return sorted(moved, key=lambda row: -abs(row["new"] - row["old"]) * row["count"])
