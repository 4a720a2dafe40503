"""The corpus as one file of word ids, so that an epoch neither parses it nor holds it in memory."""

import os
import tempfile
from typing import Self

import numpy as np

from components.corpus.tokens import owners
from components.transform.transformed import Transformed
from corpora.errors import InputError
from keras_models.embeddings.batches import END

RESERVED = 2  # Transform's first ids, `@end` and `@unknown`, get no vectors.


class TextFile:
    """The words that occur `min_count` times or more, and the text in their ids. It slices.

    The file takes 4 bytes a word in the temporary folder, and has no name, so that not even a
    killed run leaves it behind.

    Attributes:
        groups: The hash of each sentence's thread.
    """

    def __init__(self, corpus: Transformed, min_count: int) -> None:
        counts = corpus.word_counts[RESERVED:]
        self.counts = counts[counts >= min_count]
        self.words = corpus.words[RESERVED : RESERVED + len(self.counts)]
        if len(self.words) < 2:
            raise InputError(
                f"The vocabulary is empty: {'only one' if self.words else 'no'} word of the "
                f"training text occurs {min_count} times or more.\n"
                "Give more text, or lower min_count under [embeddings]."
            )
        self._file, self._length = tempfile.TemporaryFile(), 0  # noqa: SIM115
        groups = []
        columns = corpus.batches().map(
            lambda b: (b["words"].values, b["words"].row_splits, b["group"])
        )
        for words, splits, group in columns.as_numpy_iterator():
            ids = words - RESERVED
            is_end = ids == -RESERVED
            groups.append(group[owners(splits, np.flatnonzero(is_end))])
            kept = np.where(is_end, END, ids)[is_end | ((ids >= 0) & (ids < len(self.words)))]
            self._file.write(kept.astype(np.int32))
            self._length += len(kept)
        self._file.flush()
        self.groups = np.concatenate(groups)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> np.ndarray:
        start, stop, _ = part.indices(self._length)
        return np.frombuffer(os.pread(self._file.fileno(), 4 * (stop - start), 4 * start), np.int32)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
