"""Sets of integers as sorted arrays. NumPy's `unique` and `isin` hash, and take far longer."""

import numpy as np


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return np.flatnonzero(changes)


def distinct(values: np.ndarray) -> np.ndarray:
    """In order.

    >>> distinct(np.array([5, 2, 5])).tolist()
    [2, 5]
    """
    values = np.sort(values)
    return values[run_starts(values)]


def are_among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Which of the values a sorted array has.

    >>> are_among(np.array([9, 2, 3]), np.array([2, 5])).tolist()
    [False, True, False]
    """
    if not len(ordered):
        return np.zeros(len(values), bool)
    return ordered.take(np.searchsorted(ordered, values), mode="clip") == values


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The numbers of several ranges, one after another.

    >>> ranges(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    return np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
