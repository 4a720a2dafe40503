"""What is new, edited and gone since a version was trained. Every update goes by this."""

import os
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from corpora import storage

if TYPE_CHECKING:  # `rollback` reads fingerprints, and has no need of TensorFlow.
    from components.corpus.corpus import Corpus

_FILE = "posts.npz"
_COLUMNS = ["key", "digest", "group"]


class Fingerprints(NamedTuple):
    """Hashes of each post and training question, which hold none of their text.

    `records.as_shard` says what the first three are. `trained` is false for a held-out one.
    """

    key: np.ndarray
    digest: np.ndarray
    group: np.ndarray
    trained: np.ndarray

    @classmethod
    def of(cls, corpus: "Corpus") -> Self:
        parts = [[shard[name] for name in cls._fields] for shard in corpus.read(_COLUMNS, None)]
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def read(cls, details: str | None) -> Self | None:
        """Those that a version's training left among its details, if it did."""
        if not (details and storage.is_file(path := os.path.join(details, _FILE))):
            return None
        return cls(**storage.read_arrays(path))

    def write(self, details: str) -> None:
        storage.write_arrays(os.path.join(details, _FILE), self._asdict())

    def with_weights_of(self, then: "Fingerprints") -> Self:
        """These posts, of which only those that an earlier training saw count as trained."""
        return self._replace(trained=self.trained & np.isin(self.digest, then.digest[then.trained]))


class Delta(NamedTuple):
    """A post is known by its id, or by its content if the data gives it none.

    One that has only changed its id, as in a renamed folder, is unchanged.

    Attributes:
        new, edited, gone, unchanged: How many posts are each.
        groups: Sorted, those of the threads with text that the earlier version did not train on.
    """

    new: int
    edited: int
    gone: int
    unchanged: int
    groups: np.ndarray

    @classmethod
    def between(cls, then: Fingerprints, now: Fingerprints) -> Self:
        # An id that two unrelated files share is told apart by its content.
        old, new = (own.key * 31 + own.digest for own in (then, now))
        is_same, stays = np.isin(new, old), np.isin(old, new)
        left, come = then.digest[~stays], now.digest[~is_same]
        is_same, stays = is_same | np.isin(now.digest, left), stays | np.isin(then.digest, come)
        is_edited = ~is_same & np.isin(now.key, then.key[~stays])
        is_gone = ~stays & ~np.isin(then.key, now.key[~is_same])
        is_unseen = now.trained & ~np.isin(now.digest, then.digest[then.trained])
        counts = (int(own.sum()) for own in (~is_same & ~is_edited, is_edited, is_gone, is_same))
        return cls._make([*counts, np.unique(now.group[is_unseen])])

    @property
    def share(self) -> float:
        """How much of the two corpora, taken together, differs."""
        changed = self.new + self.edited + self.gone
        return changed / max(changed + self.unchanged, 1)
