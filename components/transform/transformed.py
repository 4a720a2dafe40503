"""What Transform wrote, as the Trainers read it."""

import os
from collections.abc import Mapping
from functools import cached_property

import numpy as np
import tensorflow as tf

from components.corpus.corpus import Corpus
from corpora import storage

_DOCUMENTS_AT_ONCE = 256
_LISTS = ("words", "entities", "link_start", "link_end", "link_entity", "context")
FEATURES = {
    **{name: tf.io.RaggedFeature(tf.int64, row_splits_dtype=tf.int64) for name in _LISTS},
    "is_question": tf.io.FixedLenFeature([], tf.int64),
    "group": tf.io.FixedLenFeature([], tf.int64),
    "thread": tf.io.FixedLenFeature([], tf.string),
}


class Transformed(Corpus):
    """The corpus, with the vocabularies, the counts and the documents of its training text.

    Word 0 is `@end`, which closes each sentence, and word 1 is `@unknown`. The others follow by
    falling count. The first `answer_count` entities are the answers, and all can be context.

    Args:
        uri, transform_graph, examples: The folders of those artifacts.
    """

    def __init__(self, uri: str, transform_graph: str, examples: str) -> None:
        super().__init__(uri)
        self._graph, self._examples = transform_graph, examples

    def _lines(self, name: str) -> list[str]:
        path = os.path.join(self._graph, "transform_fn", "assets", name)
        return storage.read_bytes(path).decode().split("\n")[:-1]

    @cached_property
    def words(self) -> list[str]:
        return [line.split(" ", 1)[1] for line in self._lines("words")]

    @cached_property
    def word_counts(self) -> np.ndarray:
        """How often each word occurs; 0 for the two reserved ones."""
        counts = np.array([int(float(line.split(" ", 1)[0])) for line in self._lines("words")])
        counts[:2] = 0
        return counts

    @cached_property
    def entities(self) -> list[str]:
        return self._lines("entities") if self.catalogue.entities or self.catalogue.others else []

    @property
    def answer_count(self) -> int:
        return len(self.catalogue)

    def arrays(self, name: str) -> Mapping[str, np.ndarray]:
        """The result of one of the tasks' `analyzers`. Each array is read when it is asked for."""
        return storage.read_arrays(os.path.join(self._graph, f"{name}.npz"))

    def dataset(self) -> tf.data.Dataset:
        """The documents one by one, which takes several times as long as `batches`."""
        return self._records().map(lambda record: tf.io.parse_single_example(record, FEATURES))

    def batches(self) -> tf.data.Dataset:
        """The documents in ragged batches, always in the same order.

        Each has `words[n]`; `entities[n]`, the entity that each token names or -1; the token spans
        `link_start[k]`, `link_end[k]` and their `link_entity[k]`; `context[m]`; `is_question`;
        `thread`, its thread's key; and `group`, a hash of that, or of the text if it has none.
        """
        records = self._records().batch(_DOCUMENTS_AT_ONCE)
        return records.map(lambda batch: tf.io.parse_example(batch, FEATURES))

    def _records(self) -> tf.data.Dataset:
        files = storage.listed(os.path.join(self._examples, "Split-train"))
        return tf.data.TFRecordDataset(files, compression_type="GZIP")
