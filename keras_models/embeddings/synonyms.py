"""Pairs of words whose vectors are so close that they may mean the same."""

from collections.abc import Container, Sequence

import numpy as np

from keras_models.embeddings.metrics import unit_rows

_MOST_WORDS, _ROWS = 30_000, 512


def close_pairs(
    words: Sequence[str], vectors: np.ndarray, threshold: float, among: Container[str] | None = None
) -> list[tuple[str, str, float]]:
    """The words that are each other's nearest, with a cosine of `threshold` or more; best first.

    Numbers are left out, as are two names that differ only in their digits, and a phrase with a
    part of itself: all are close, and never the same.

    Args:
        among: The words whose pairs are wanted, if not all. Any word may be nearer to them.
    """
    kept = [n for n, word in enumerate(words) if any(map(str.isalpha, word))][:_MOST_WORDS]
    units = unit_rows(vectors[kept])
    nearest, cosines = np.full(len(kept), -1), np.zeros(len(kept))
    wanted = np.flatnonzero([among is None or words[n] in among for n in kept])
    for start in range(0, len(wanted), _ROWS):
        table = units[rows := wanted[start : start + _ROWS]] @ units.T
        table[np.arange(len(rows)), rows] = -np.inf
        nearest[rows], cosines[rows] = table.argmax(axis=1), table.max(axis=1)
    pairs = [
        (words[kept[n]], words[kept[other]], float(cosines[n]))
        for n, other in enumerate(nearest)
        if n < other and nearest[other] == n and cosines[n] >= threshold
    ]
    return sorted((pair for pair in pairs if _may_be_same(*pair[:2])), key=lambda pair: -pair[2])


def _may_be_same(first: str, second: str) -> bool:
    one, other = ("".join(c for c in word if not c.isdigit()) for word in (first, second))
    parts, other_parts = set(first.split("-")), set(second.split("-"))
    return one != other and not (parts <= other_parts or other_parts <= parts)
