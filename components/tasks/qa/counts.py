"""The analyzer that counts which answers go with which tags, entities and words."""

from collections.abc import Iterable

import apache_beam as beam
import numpy as np

from components.corpus.corpus import Corpus
from keras_models.qa.features import cooccurrences
from keras_models.qa.features.cooccurrences import Cooccurrences
from keras_models.qa.features.windows import Documents


def counts(corpus: Corpus) -> beam.CombineFn:
    return CountingFn(len(corpus.catalogue))


class CountingFn(beam.CombineFn):
    """Batches of documents in, the arrays of a `Cooccurrences` out, however they are shared out."""

    def __init__(self, answer_count: int) -> None:
        super().__init__()
        self._answer_count = answer_count

    def create_accumulator(self) -> list[Cooccurrences]:
        return [cooccurrences.empty(self._answer_count)]

    def add_input(self, parts: list[Cooccurrences], documents: Documents) -> list[Cooccurrences]:
        return _push(parts, cooccurrences.count(documents, self._answer_count))

    def merge_accumulators(
        self, accumulators: Iterable[list[Cooccurrences]]
    ) -> list[Cooccurrences]:
        merged = self.create_accumulator()
        for parts in accumulators:
            for part in parts:
                _push(merged, part)
        return merged

    def compact(self, parts: list[Cooccurrences]) -> list[Cooccurrences]:
        return [cooccurrences.merge(parts)]

    def extract_output(self, parts: list[Cooccurrences]) -> dict[str, np.ndarray]:
        return cooccurrences.merge(parts)._asdict()


def _push(parts: list[Cooccurrences], part: Cooccurrences) -> list[Cooccurrences]:
    """Merges only parts of like size, so that a cell is sorted a logarithmic number of times."""
    parts.append(part)
    while len(parts) > 1 and 2 * len(parts[-1].cells) >= len(parts[-2].cells):
        parts[-2:] = [cooccurrences.merge(parts[-2:])]
    return parts
