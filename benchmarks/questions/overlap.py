"""Keeps the questions that we tune on apart from those that we report."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from keras_models.retrieval.languages import RULES

Row = Mapping[str, Any]

_STOP_WORDS = frozenset(RULES["english"].stop_words.split())
# The share of their words that two questions must have in common, with one answer and without.
_WITH_ANSWER, _WITHOUT = 0.25, 0.5


def twins(tuned_on: Sequence[Row], reported: Sequence[Row]) -> list[Row]:
    """Those of the first questions that ask what one of the second does.

    >>> asked = [{"question": "Where do I log my hours?"}, {"question": "Who approves leave?"}]
    >>> twins(asked, [{"question": "Where are hours logged, and where do I log in?"}])
    [{'question': 'Where do I log my hours?'}]
    """
    return [row for row in tuned_on if any(_are_twins(row, other) for other in reported)]


def _are_twins(first: Row, second: Row) -> bool:
    words, others = (
        {
            word[:5]
            for word in re.findall(r"\w+", row["question"].lower())
            if word not in _STOP_WORDS
        }
        for row in (first, second)
    )
    answers = [{name.lower() for name in row.get("answers", ())} for row in (first, second)]
    least = _WITH_ANSWER if answers[0] & answers[1] else _WITHOUT
    return len(words & others) >= least * len(words | others)
