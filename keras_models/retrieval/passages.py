"""The index of passages: which are like a query, what they name, and where they come from."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import tensorflow as tf
from scipy import sparse

from keras_models.retrieval.bm25 import BM25
from keras_models.retrieval.threads import thread_keys
from keras_models.tables import Bag, SparseTable, greatest, rows, stored, sums

_VOTERS = 128
_POST_SHARE = 1 / 3  # Of a passage's vector. A passage often leaves unsaid what its post is about.
_ROWS_AT_ONCE = 2**16


class PassageIndex(tf.Module):
    """The arrays of a table of `records.PASSAGES`.

    Args:
        vectors: The passages' unit vectors, if there is an encoder. They are changed in place.
        quote: Whether to hold the passages' text.
    """

    def __init__(
        self, table: pa.Table, vectors: np.ndarray | None, entity_count: int, quote: bool
    ) -> None:
        super().__init__()
        self.size = len(table)
        is_first = table["place"].to_numpy() == 0
        posts = table.select(["id", "title", "url", "thread"]).filter(is_first)
        post_of = np.cumsum(is_first) - 1
        self.post_of = stored(post_of, tf.int32)
        self.ids, self.urls = (stored(posts[name].to_numpy(), tf.string) for name in ("id", "url"))
        self.titles = stored(_titles(posts), tf.string)
        self.threads = stored(thread_keys(table["thread"].to_numpy()), tf.int64)
        self.texts = stored(table["text"].to_numpy(), tf.string) if quote else None
        self.words = BM25(*_flat(table["terms"]))
        self.vectors = None if vectors is None else stored(_in_post(vectors, post_of), tf.float32)

        entities, splits = _flat(table["entities"])
        strengths, named = _flat(table["strengths"])[0], np.diff(splits)
        mentions = sparse.csr_matrix((strengths, entities, splits), (self.size, entity_count))
        self.mentions = SparseTable(mentions)
        self.mention_spellings = stored(_flat(table["spellings"])[0], tf.string) if quote else None
        self.crowding = stored(np.maximum(named, 1) ** -0.5, tf.float32)
        self.counts = stored(np.bincount(entities, strengths, entity_count), tf.float32)

    def votes(self, scores: tf.Tensor) -> tf.Tensor:
        """The softmax of the best passages' `scores`, shared among the entities in each.

        A passage that names n entities gives each of them 1 / √n of its weight.
        """
        best, voters = tf.math.top_k(scores, min(_VOTERS, self.size))
        return self.mentions.times(
            Bag.at(voters, tf.nn.softmax(best) * rows(self.crowding, voters))
        )

    def passage_counts(self, hidden: tf.Tensor) -> tf.Tensor:
        """How many passages that are not `hidden` name each entity, `[batch, entities]`."""
        row, passage = tf.unstack(tf.cast(tf.where(hidden), tf.int32), 2, axis=1)
        ones = tf.ones_like(row, tf.float32)
        return self.counts - self.mentions.times(Bag(row, passage, ones, tf.shape(hidden)[0]))

    def mentions_of(self, entity: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """How strongly each passage names each row's entity, and that mention's place + 1 or 0."""
        found = tf.cast(tf.where(entity[:, None] == self.mentions.columns), tf.int32)
        row, mention = tf.unstack(found, 2, axis=1)
        splits = tf.convert_to_tensor(self.mentions.splits)
        at = row, tf.searchsorted(splits, mention, "right") - 1, [tf.size(entity), self.size]
        return sums(rows(self.mentions.values, mention), *at), sums(mention + 1, *at)

    def post_means(self, scores: tf.Tensor) -> tf.Tensor:
        """For each passage, the mean of the `scores` of its post's passages."""
        means = tf.math.unsorted_segment_mean(tf.transpose(scores), self.post_of, self.ids.shape[0])
        return tf.transpose(tf.gather(means, self.post_of))

    def best_of_posts(self, scores: tf.Tensor, count: int) -> tuple[tf.Tensor, tf.Tensor]:
        """The scores and the numbers of the `count` best passages, one a post, best first."""
        posts = self.ids.shape[0]
        best = greatest(scores, self.post_of, posts)
        is_best = scores >= tf.gather(best, self.post_of, axis=1)
        first = -greatest(
            tf.where(is_best, -tf.range(self.size), 1 - self.size), self.post_of, posts
        )
        top, chosen = tf.math.top_k(best, min(count, posts))
        return top, tf.gather(first, chosen, batch_dims=1)

    def describe(self, passages: tf.Tensor) -> dict[str, tf.Tensor]:
        """The `ids`, `titles` and `urls` of some passages' posts, and the `passages`' text."""
        post = rows(self.post_of, passages)
        found = {name: rows(getattr(self, name), post) for name in ("ids", "titles", "urls")}
        text = tf.zeros_like(found["ids"]) if self.texts is None else rows(self.texts, passages)
        return found | {"passages": text}

    def spellings(self, mentions: tf.Tensor) -> tf.Tensor:
        """How the text writes each of `mentions_of`'s mentions, or nothing for 0."""
        if self.mention_spellings is None or not self.mention_spellings.shape[0]:
            return tf.zeros_like(mentions, tf.string)
        return tf.where(mentions > 0, rows(self.mention_spellings, tf.maximum(mentions - 1, 0)), "")


def _flat(lists: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """A column of lists as all their values, and where each list starts."""
    lengths = pc.list_value_length(lists).to_numpy()
    return pc.list_flatten(lists).to_numpy(), np.append(0, np.cumsum(lengths))


def _titles(posts: pa.Table) -> list[str]:
    """A reply goes by the title of its thread."""
    pairs = list(zip(posts["thread"].to_pylist(), posts["title"].to_pylist(), strict=True))
    of_thread = {thread: title for thread, title in reversed(pairs) if title}
    return [title or of_thread.get(thread, "") for thread, title in pairs]


def _in_post(vectors: np.ndarray, post_of: np.ndarray) -> np.ndarray:
    """Each vector, moved toward the mean direction of its post's."""
    count = len(vectors)
    members = sparse.csr_matrix((np.ones(count, np.float32), (post_of, np.arange(count))))
    for start in range(0, members.shape[0], _ROWS_AT_ONCE):
        part = members[start : start + _ROWS_AT_ONCE]
        means, own = part @ vectors, slice(part.indices.min(), part.indices.max() + 1)
        means /= np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-9)
        vectors[own] += _POST_SHARE * (means[post_of[own] - start] - vectors[own])
    return vectors
