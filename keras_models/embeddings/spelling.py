"""What a word's spelling says about its vector.

fastText learns vectors for character n-grams along with the words', at many times the cost of an
epoch. Here they are fitted afterwards, by ridge regression from the n-grams to the trained vectors.
"""

from array import array
from collections.abc import Sequence

import numpy as np
from scipy import sparse

_LENGTHS = (4, 5, 6)
_LONGEST_WORD = 40  # Anything longer is a hash or a path, whose n-grams mean nothing.
_RIDGE = 3.0
_STEPS = 5
_COLUMNS = 32
_TRUSTED_COUNT = 100


def predict(
    words: Sequence[str], counts: np.ndarray, vectors: np.ndarray, others: Sequence[str] = ()
) -> np.ndarray:
    """What their n-grams predict for the words, and then for `others`, which have no vectors."""
    every_gram = _grams([*words, *others])
    every_gram = every_gram[:, np.flatnonzero(every_gram[: len(words)].sum(axis=0) > 1)]
    grams = every_gram[: len(words)]
    guesses = np.empty((len(words) + len(others), vectors.shape[1]), np.float32)
    trust = (counts / (counts + _TRUSTED_COUNT)).astype(np.float32)
    weighted = sparse.csr_array(grams.T * trust)
    diagonal = weighted.sum(axis=1)[:, None] + _RIDGE
    for start in range(0, vectors.shape[1], _COLUMNS):
        columns = vectors[:, start : start + _COLUMNS]
        # Conjugate gradients on the normal equations, preconditioned by their diagonal. The
        # columns take each step together, which SciPy's solvers cannot do.
        residual = weighted @ columns
        direction = residual / diagonal
        size, fitted = np.vdot(residual, direction), np.zeros_like(residual)
        for _ in range(_STEPS):
            if size < 1e-12:
                break
            effect = weighted @ (grams @ direction) + _RIDGE * direction
            length = size / np.vdot(direction, effect)
            fitted += length * direction
            residual -= length * effect
            scaled = residual / diagonal
            size, previous = np.vdot(residual, scaled), size
            direction = scaled + size / previous * direction
        guesses[:, start : start + _COLUMNS] = every_gram @ fitted
    return guesses


def _grams(words: Sequence[str]) -> sparse.csr_array:
    """Which word holds which n-gram."""
    index: dict[str, int] = {}
    ids, ends = array("i"), [0]
    for word in words:
        marked = f"<{word}>" if len(word) <= _LONGEST_WORD else ""
        found = [marked[i : i + n] for n in _LENGTHS for i in range(len(marked) - n + 1)]
        ids.extend({index.setdefault(gram, len(index)) for gram in found})
        ends.append(len(ids))
    return sparse.csr_array((np.ones(len(ids), np.float32), ids, ends), (len(words), len(index)))
