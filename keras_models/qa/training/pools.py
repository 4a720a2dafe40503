"""Streams the blanks of a corpus, and shuffles them into batches."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Self

import numpy as np
import tensorflow as tf

from keras_models.qa.features import windows
from keras_models.qa.features.windows import Arrays, Columns, Documents

POOL = 250_000
"""How many blanks are shuffled together. This, and not the corpus, is what training holds."""


def take(blanks: Arrays, index: np.ndarray | slice) -> Arrays:
    """Some rows, with integers as wide as the keys of the counts need them."""
    return {
        name: column[index] if column.dtype == bool else column[index].astype(np.int64)
        for name, column in blanks.items()
    }


def join(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def made_up_blank() -> Arrays:
    """One row with the shapes and types of the real ones."""
    columns = windows.find_blanks.get_concrete_function().structured_outputs
    return {n: np.zeros([1, *c.shape[1:]], c.dtype.as_numpy_dtype) for n, c in columns.items()}


class Pools:
    """Passes over the documents' blanks, about `POOL` at a time.

    A corpus that fits in one pool is read only once.

    Args:
        documents: Batches, each with the features of `windows.Documents`.
    """

    def __init__(self, documents: tf.data.Dataset, answer_count: int) -> None:
        def blanks(batch: Documents) -> Columns:
            found = windows.blanks_in(batch, answer_count)
            return {n: c if c.dtype == tf.bool else tf.cast(c, tf.int32) for n, c in found.items()}

        # A pass may start inside an op, which holds one of TensorFlow's shared threads.
        options = tf.data.Options()
        options.threading.private_threadpool_size = 1
        questions = documents.filter(lambda batch: tf.reduce_any(batch["is_question"] > 0))
        self._sources = [
            source.map(blanks).with_options(options) for source in (documents, questions)
        ]
        self._kept: dict[bool, Arrays] = {}
        self._wanted: Callable[[Arrays], np.ndarray] | None = None

    def narrowed(self, wanted: Callable[[Arrays], np.ndarray]) -> Self:
        """Passes over some of the blanks. If those fit in one pool, they are read only once."""
        narrow = copy.copy(self)
        narrow._wanted, narrow._kept = wanted, {}
        return narrow

    def __call__(self, only_questions: bool = False) -> Iterator[Arrays]:
        """One pass. With `only_questions`, it may skip the blanks of posts."""
        for kept in (False, only_questions):
            if kept in self._kept:
                yield self._kept[kept]
                return
        parts, size, sentences, is_first = [], 0, 0, True
        for columns in self._sources[only_questions]:
            part = windows.as_arrays(columns)
            if self._wanted:
                rows = self._wanted(part)
                part = {name: column[rows] for name, column in part.items()}
            part["sentence"] = part["sentence"] + sentences
            parts.append(part)
            size, sentences = size + len(part["answer"]), part["sentence"].max(initial=sentences)
            if size >= POOL:
                pool, parts, size, sentences, is_first = join(parts), [], 0, 0, False
                yield pool
        if size:
            pool, parts = join(parts), []
            if is_first:
                self._kept[only_questions] = pool
            yield pool


def shuffled(
    source: Callable[[], Iterable[Arrays]],
    wanted: Callable[[Arrays], np.ndarray],
    size: int,
    random: np.random.Generator,
) -> Iterator[Arrays]:
    """Endless batches of `size` wanted blanks, in a random order of sentences.

    Args:
        source: Makes one pass over the data.
        wanted: The chance with which each of a pool's blanks is taken in a pass.
    """
    parts: list[Arrays] = []
    missing = size
    while True:
        possible = False
        for blanks in source():
            chance = wanted(blanks)
            possible = possible or bool(chance.any())
            index = np.flatnonzero(random.random(len(chance)) < chance)
            sentences, sentence = np.unique(blanks["sentence"][index], return_inverse=True)
            index = index[np.argsort(random.permutation(len(sentences))[sentence], kind="stable")]
            while len(index):
                parts.append(take(blanks, index[:missing]))
                index, missing = index[missing:], max(missing - len(index), 0)
                if not missing:
                    yield join(parts)
                    parts, missing = [], size
        if not possible:
            raise ValueError("The documents have no blanks of the wanted kind.")
