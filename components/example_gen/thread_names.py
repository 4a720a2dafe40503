"""Keeping a thread's name, and so its side of the split, when its first post is edited.

The readers name a thread by a hash of that post's words. An id cannot take the place of that, since
ids change when a folder is renamed, and two files may share them. So each run leaves a table by
which the next one knows an edited post. It holds only hashes.
"""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from components.corpus.splits import group
from corpora import storage


class ThreadNames(NamedTuple):
    """For each first post: a hash of its `id`, its thread's name as `read`, and the one `kept`."""

    id: np.ndarray
    read: np.ndarray
    kept: np.ndarray

    @classmethod
    def of(cls, posts: Iterable[tuple[str, str]]) -> Self:
        """From each post's id and its thread's name, which is 16 hexadecimal digits."""
        rows = ((group(post), int(thread, 16)) for post, thread in posts)
        ids, read = np.fromiter(rows, np.dtype((np.uint64, 2))).reshape(-1, 2).T
        return cls(ids, read, read)

    @classmethod
    def load(cls, path: str) -> Self:
        return cls(**storage.read_arrays(path)) if path and storage.is_file(path) else cls.of([])

    def save(self, path: str) -> None:
        storage.write_arrays(path, self._asdict())

    def after(self, earlier: "ThreadNames") -> Self:
        """A thread is known by its words, or else by the id of one whose words are gone."""
        is_free = ~np.isin(earlier.read, self.read)
        is_free &= ~np.isin(earlier.kept, np.append(earlier.kept[~is_free], self.read))
        kept = _looked_up(self.id, earlier.id[is_free], earlier.kept[is_free], self.read)
        return self._replace(kept=_looked_up(self.read, earlier.read, earlier.kept, kept))

    def renamed(self) -> dict[str, str]:
        """The name to keep, for each thread that was read under another."""
        pairs = np.stack([self.read, self.kept], axis=1)[self.read != self.kept]
        return {f"{read:016x}": f"{kept:016x}" for read, kept in pairs.tolist()}


def _looked_up(
    wanted: np.ndarray, keys: np.ndarray, values: np.ndarray, default: np.ndarray
) -> np.ndarray:
    if not len(keys):
        return default
    order = np.argsort(keys, kind="stable")
    places = order[np.minimum(np.searchsorted(keys, wanted, sorter=order), len(keys) - 1)]
    return np.where(keys[places] == wanted, values[places], default)
