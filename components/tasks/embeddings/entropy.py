"""The entropy of each word's contexts, for the `entropy` score (Wang & Ma, eq. 16 to 18)."""

from collections.abc import Iterable, Sequence

import apache_beam as beam
import numpy as np

from components.corpus.corpus import Corpus
from keras_models.qa.features.windows import Documents

END, UNKNOWN = 0, 1

# Distinct pairs of words, each packed as lower id << 32 | higher id, and how often each occurs.
PairCounts = tuple[np.ndarray, np.ndarray]


def entropy(corpus: Corpus, window: int) -> beam.CombineFn:
    return Entropy(window)


class Entropy(beam.CombineFn):
    """Turns batches of documents into `{"entropy": array}`, indexed by word id.

    A word's context is the known words of its sentence at most `window` places away. The
    accumulator is a list of tables that are merged as they come to be of one size, so that each
    pair is sorted a logarithmic number of times.
    """

    def __init__(self, window: int) -> None:
        self._window = window

    def create_accumulator(self) -> list[PairCounts]:
        return []

    def add_input(self, tables: list[PairCounts], documents: Documents) -> list[PairCounts]:
        words = np.append(END, documents["words"].values)
        sentences, known = np.cumsum(words == END), words > UNKNOWN
        keys = []
        for gap in range(1, self._window + 1):
            near = (sentences[gap:] == sentences[:-gap]) & known[gap:] & known[:-gap]
            left, right = words[:-gap][near], words[gap:][near]
            keys.append(np.minimum(left, right) << 32 | np.maximum(left, right))
        tables.append(np.unique(np.concatenate(keys), return_counts=True))
        while len(tables) > 1 and 2 * len(tables[-1][0]) >= len(tables[-2][0]):
            tables[-2:] = [_merge(tables[-2:])]
        return tables

    def merge_accumulators(self, accumulators: Iterable[list[PairCounts]]) -> list[PairCounts]:
        merged = _merge([])
        for tables in accumulators:
            merged = _merge([merged, *tables])
        return [merged]

    def extract_output(self, tables: list[PairCounts]) -> dict[str, np.ndarray]:
        keys, counts = _merge(tables)
        low, high = keys >> 32, keys & 0xFFFFFFFF
        size = high.max(initial=UNKNOWN) + 1
        # Each word of a pair is the other's context, and a word beside itself is its own twice.
        same = low == high
        sides = [(low, counts * (1 + same)), (high[~same], counts[~same])]
        totals = np.sum([np.bincount(words, seen, size) for words, seen in sides], axis=0)
        entropy = sum(
            np.bincount(words, seen * np.log(totals[words] / seen), size) for words, seen in sides
        )
        return {"entropy": np.divide(entropy, max(totals.sum(), 1))}


def _merge(tables: Sequence[PairCounts]) -> PairCounts:
    none = np.zeros(0, np.int64)
    keys = np.concatenate([none, *(keys for keys, _ in tables)])
    counts = np.concatenate([none, *(counts for _, counts in tables)])
    order = np.argsort(keys, kind="stable")  # Merges the sorted runs in linear time.
    keys = keys[order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[firsts], np.add.reduceat(counts[order], firsts)
