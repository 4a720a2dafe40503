"""What a corpus holds, in hashes, so that a later one can be searched for what has vanished."""

import hashlib
import os
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import tensorflow as tf

from components.corpus.corpus import Corpus
from components.corpus.shard import Shard
from components.corpus.splits import group
from components.corpus.tokens import owners
from corpora import storage
from keras_models.integer_sets import are_among

HASHES = "inventory.npz"
_TABLE = "inventory"
NAMES = f"{_TABLE}.jsonl"
_COLUMNS = ["key", "digest", "group", "tokens", "tags", "mentions"]
_SAMPLES, _SPAN = 4, 3
_PRIME = np.uint32(16_777_619)


class Inventory(NamedTuple):
    """It holds no text, so it is published with a version. The file of `NAMES` is not.

    Attributes:
        key, digest, group: Of each post, as in `records.as_shard`.
        trigrams: A few from all over each post. They are 32 bits, too few to give the words away.
        is_tagged: Whether each post has a tag.
        entities, tags: A row for each: its hash, and the place of a post that names it, or −1.
        private: How many records were left out as private.
    """

    key: np.ndarray
    digest: np.ndarray
    group: np.ndarray
    trigrams: np.ndarray
    is_tagged: np.ndarray
    entities: np.ndarray
    tags: np.ndarray
    private: np.ndarray

    @classmethod
    def take(cls, corpus: Corpus, private: int = 0) -> Self:
        """Writes both files into the corpus's folder."""
        parts, count = [], 0
        tagged, named = dict[str, int](), dict[str, int]()
        for shard in _shards(corpus):
            (tags, splits), (links, ends) = shard.lists("tags"), shard.lists("mentions")
            for found, names, bounds in (
                (tagged, tags, splits),
                (named, links.field("entity"), ends),
                (named, shard.table["defines"], np.arange(len(shard) + 1)),
            ):
                rows = count + owners(bounds, np.arange(len(names)))
                found.update(zip(names.to_pylist(), rows.tolist(), strict=True))
            count += len(shard)
            hashes = (shard[name] for name in cls._fields[:3])
            parts.append([*hashes, _sampled(shard), np.diff(splits) > 0])
        named = {name: named.get(name, tagged.get(name, -1)) for name in corpus.catalogue.answers}
        tables = (
            np.array([(group(name), row) for name, row in each.items()], np.int64).reshape(-1, 2)
            for each in (named, tagged)
        )
        columns = map(np.concatenate, zip(*parts, strict=True))
        inventory = cls._make([*columns, *tables, np.array(private)])
        storage.write_arrays(os.path.join(corpus.uri, HASHES), inventory._asdict())
        ids = (own for shard in _shards(corpus, ["id"]) for own in shard["id"])
        kinds = {"posts": ids, "entities": named, "tags": tagged}
        corpus.write(_TABLE, ((kind, name) for kind, own in kinds.items() for name in own))
        return inventory

    @classmethod
    def read(cls, folder: str) -> Self | None:
        path = os.path.join(folder, HASHES)
        return cls(**storage.read_arrays(path)) if storage.is_file(path) else None

    def text_hash(self) -> str:
        """The same for the same posts and entities, in whatever order or files they come."""
        hashes = np.append(self.key * 31 + self.digest, self.entities[:, 0])
        return hashlib.sha256(np.sort(hashes).tobytes()).hexdigest()[:16]


def read_names(folder: str, kind: str) -> list[str]:
    """The `posts`' ids, the `entities` or the `tags`, in the inventory's order, if kept."""
    if not storage.is_file(os.path.join(folder, NAMES)):
        return []
    return [name for own, name in Corpus(folder).rows(_TABLE) if own == kind]


def occur(trigrams: np.ndarray, corpus: Corpus, unchanged: np.ndarray) -> np.ndarray:
    """Which of these stand in a post whose digest is not among the `unchanged`, which is sorted."""
    wanted, places = np.unique(trigrams, return_inverse=True)
    is_found = np.zeros(len(wanted), bool)
    for shard in _shards(corpus) if len(wanted) else ():
        own = _trigrams(shard.where(~are_among(shard["digest"], unchanged)))
        at = np.minimum(np.searchsorted(wanted, own), len(wanted) - 1)
        is_found[at[wanted[at] == own]] = True
    return is_found[places].reshape(trigrams.shape)


def _shards(corpus: Corpus, columns: list[str] = _COLUMNS) -> Iterator[Shard]:
    """Where the data has no posts, its training questions stand for them."""
    has_posts = any(entry.kind == "posts" for entry in corpus.entries)
    return corpus.read(columns, "posts" if has_posts else "questions")


def _trigrams(shard: Shard) -> np.ndarray:
    """A hash of the tokens that start at each token, within its post. A last 0 is for no token."""
    tokens, rows = shard.lists("tokens")
    words = tf.constant(tokens.dictionary.to_pylist(), tf.string)
    hashes = tf.strings.to_hash_bucket_fast(words, 2**32).numpy().astype(np.uint32)
    hashes = hashes[tokens.indices.to_numpy()]
    left = np.repeat(rows[1:], np.diff(rows)) - np.arange(len(hashes))
    found = np.zeros_like(hashes)
    for step in range(_SPAN):
        found = found * _PRIME + np.roll(hashes, -step) * (step < left)
    return np.append(found, np.uint32(0))


def _sampled(shard: Shard) -> np.ndarray:
    rows = shard.lists("tokens")[1]
    sizes = np.diff(rows)[:, None]
    steps = np.maximum(sizes - _SPAN + 1, 0) * (2 * np.arange(_SAMPLES) + 1) // (2 * _SAMPLES)
    return _trigrams(shard)[np.where(sizes > 0, rows[:-1, None] + steps, -1)]
