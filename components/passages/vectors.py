"""Texts' vectors in files, where a later run finds those that it need not compute again.

A text's file follows from its length. So it stays the same between runs, and the texts that are
encoded together need little padding.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from components import progress
from components.corpus.cache import Cache, name_of
from components.passages.cutting import key_of
from corpora import storage
from keras_models.encoder.model import SentenceEncoder

_CHARACTERS_A_FILE = 16
_TEXTS_A_STEP = 128


def file_of(text: str) -> str:
    return f"{len(text) // _CHARACTERS_A_FILE:04}"


class Vectors:
    """The vectors in some files, by their texts' `key_of`."""

    def __init__(self, paths: Sequence[str]) -> None:
        files = [dict(storage.read_arrays(path)) for path in paths]
        self._keys = np.concatenate([file["keys"] for file in files])
        self._vectors = np.concatenate([file["vectors"] for file in files])
        self._order = np.argsort(self._keys)

    def has(self, keys: np.ndarray) -> np.ndarray:
        return np.isin(keys, self._keys)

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
        stem: What that name starts with. An earlier file with that stem has vectors to `reuse`.
    """
    by_key = dict(sorted((key_of(text), text) for text in texts))
    keys, name = np.array(list(by_key), np.int64), f"{stem}/{name_of(list(by_key))}.npz"
    if reuse and cache.has(name):
        progress.advance(len(keys))
        return name
    is_new, parts = np.ones(len(keys), bool), []
    if reuse and (files := storage.listed(cache.path(stem))):
        earlier = Vectors(files)
        is_new = ~earlier.has(keys)
        parts.append(earlier.of(keys[~is_new]))
    new = [by_key[key] for key in keys[is_new].tolist()]
    progress.advance(len(keys) - len(new))
    for start in range(0, len(new), _TEXTS_A_STEP):
        parts.append(encoder().encode(new[start : start + _TEXTS_A_STEP]))
        progress.advance(len(parts[-1]))
    vectors = np.empty((len(keys), parts[0].shape[1]), np.float16)
    vectors[np.argsort(is_new, kind="stable")] = np.concatenate(parts)
    storage.write_arrays(cache.path(name), {"keys": keys, "vectors": vectors})
    return name
