"""The lexicon as a graph over the vocabulary, and the final pull along its edges."""

import unicodedata
from array import array
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from keras_models.embeddings.metrics import unit_rows

_ROUNDS = 5
_OUTSIDE_SHARE = 0.5
_PAIRS = 512
_COLUMNS = 32  # Worked on together: few enough for the cache, and to need little memory.


class Lexicon:
    """Which words are relatives of which.

    Args:
        words: The vocabulary.
        records: Pairs of words, in lower case. Any further fields are ignored.

    Attributes:
        pairs: The distinct pairs within the vocabulary as ids `[pairs, 2]`, in both directions.
        size: How many distinct pairs there are in all, each counted once.
        outsiders: The words that are not in the vocabulary but have a relative in it.
        outside_pairs: A place in `outsiders` and the id of a relative, `[pairs, 2]`.
    """

    def __init__(self, words: Sequence[str], records: Iterable[Sequence[Any]]) -> None:
        index, ids = {word: place for place, word in enumerate(words)}, array("i")
        for record in records:
            for word in record[:2]:
                ids.append(index.setdefault(unicodedata.normalize("NFKC", word), len(index)))
        first, second = np.frombuffer(ids, np.int32).reshape(-1, 2).T
        edges = (first[first != second], second[first != second])
        graph = sparse.csr_array((np.ones(len(edges[0]), bool), edges), (len(index),) * 2)
        graph = (graph + graph.T).astype(np.float32)
        self._graph, outside = graph[: len(words), : len(words)], graph[len(words) :, : len(words)]
        reached, names = np.flatnonzero(np.diff(outside.indptr)), list(index)
        self._outside = outside[reached]
        self.pairs = np.stack(self._graph.nonzero(), axis=1)
        self.outside_pairs = np.stack(self._outside.nonzero(), axis=1)
        self.size = graph.nnz // 2
        self._names, self._every_pair = np.array(names, object), sparse.triu(graph).coords
        self.outsiders = [names[len(words) + place] for place in reached]

    def named_pairs(self) -> list[tuple[str, str]]:
        """Each distinct pair once, also those outside the vocabulary."""
        return list(zip(*(self._names[ids].tolist() for ids in self._every_pair), strict=True))

    def relatives(self, word: int) -> np.ndarray:
        """The ids of a word's relatives, lowest first."""
        return np.sort(self._graph.indices[self._graph.indptr[word] : self._graph.indptr[word + 1]])

    def pull(self, vectors: np.ndarray, strength: float) -> None:
        """Retrofits the vectors in place (Faruqui et al. 2015), and scales them to length 1.

        Against 1 for its own vector, a word gives its n relatives `strength × n ** 0.4` in all,
        times each pair's `_need`. Weighting this pull by the paper's scores gained nothing. Then
        its outsiders get `strength / 2`, which joins the words that share one.
        """
        units, (words, relatives) = unit_rows(vectors), self.pairs.T
        parts = np.array_split(self.pairs, len(words) // _PAIRS + 1)
        cosines = np.concatenate([np.einsum("ij,ij->i", *units[part.T]) for part in parts])
        del units
        weights = strength * _need(cosines) * np.bincount(words)[words] ** -0.6
        graph = sparse.csr_array((weights, (words, relatives)), self._graph.shape, np.float32)
        totals = 1 + graph.sum(axis=1)[:, None]
        for start in range(0, vectors.shape[1], _COLUMNS):
            own = pulled = vectors[:, start : start + _COLUMNS].copy()
            for _ in range(_ROUNDS):
                pulled = (own + graph @ pulled) / totals
            vectors[:, start : start + _COLUMNS] = pulled
        vectors[:] = unit_rows(vectors)
        vectors += (
            _OUTSIDE_SHARE * strength * unit_rows(self._outside.T @ self.outsider_means(vectors))
        )
        vectors[:] = unit_rows(vectors)

    def outsider_means(self, values: np.ndarray) -> np.ndarray:
        """For each of `outsiders`, the mean of its relatives' rows."""
        return self._outside @ values / self._outside.sum(axis=1)[:, None]


def _need(cosines: np.ndarray) -> np.ndarray:
    """Less for a pair that is close already, and for one so far apart that it may be wrong here."""
    return np.interp(cosines, [0.08, 0.4, 0.55, 0.9], [0.5, 2.5, 2.5, 0.4])
