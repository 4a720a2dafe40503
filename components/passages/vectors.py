"""Texts' vectors in files, where a later run finds those that it need not compute again.

A text's file follows from its length. So it stays the same between runs, and the texts that are
encoded together need little padding.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pyarrow as pa

from components import progress
from components.corpus.cache import Cache, key_of, name_of, read_table, rows_for, write_table
from keras_models.encoder.model import SentenceEncoder

_CHARACTERS_A_FILE = 16
_TEXTS_A_STEP = 128


def file_of(text: str) -> str:
    return f"{len(text) // _CHARACTERS_A_FILE:04}"


class Vectors:
    """The vectors in some files, by their texts' `key_of`."""

    def __init__(self, paths: Sequence[str]) -> None:
        table = pa.concat_tables(read_table(path, ["made_from", "vector"]) for path in paths)
        self._keys = table["made_from"].to_numpy()
        self._order = np.argsort(self._keys)
        packed, width = table["vector"].combine_chunks(), len(table["vector"][0].as_py()) // 2
        self._vectors = np.ndarray((len(table), width), np.float16, packed.buffers()[-1])

    def of(self, keys: np.ndarray) -> np.ndarray:
        rows = self._order[np.searchsorted(self._keys, keys, sorter=self._order)]
        return self._vectors[rows].astype(np.float32)

    def of_texts(self, texts: Iterable[str]) -> np.ndarray:
        return self.of(np.array(list(map(key_of, texts)), np.int64))


def encode(
    stem: str,
    texts: Iterable[str],
    encoder: Callable[[], SentenceEncoder],
    cache: Cache,
    reuse: bool,
) -> str:
    """Gives the name of the cache's file of these texts' vectors.

    Args:
        stem: Its folder, whose last file has vectors to `reuse`.
    """
    by_key = dict(sorted((key_of(text), text) for text in texts))
    keys, name = np.array(list(by_key), np.int64), f"{stem}/{name_of(list(by_key))}.parquet"

    def encoded(is_new: np.ndarray) -> pa.Table:
        new, vectors = [by_key[key] for key in keys[is_new].tolist()], list[bytes]()
        progress.advance(len(keys) - len(new))
        for start in range(0, len(new), _TEXTS_A_STEP):
            found = encoder().encode(new[start : start + _TEXTS_A_STEP])
            vectors += map(np.ndarray.tobytes, found.astype(np.float16))
            progress.advance(len(vectors) - start)
        # Parquet writes bytes over ten times as fast as lists of numbers.
        return pa.table({"vector": pa.array(vectors, pa.large_binary())})

    if reuse and cache.has(name):
        progress.advance(len(keys))
    else:
        write_table(
            cache.path(name), rows_for(keys, cache.before(name) if reuse else None, encoded)
        )
    return name
