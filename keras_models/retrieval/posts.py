"""The posts that an index holds, and which of them a query may see."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import tensorflow as tf
from scipy import sparse

from keras_models.retrieval.keys import is_from, keys_of
from keras_models.retrieval.records import flat
from keras_models.tables import Bag, SparseTable, find, owners, rows, stored
from keras_models.text.tokenizer import as_token

TAG_SEPARATOR = "\t"


class PostIndex(tf.Module):
    """Has each post's `ids`, `titles`, `urls` and `tags`.

    Args:
        posts: Each post's first row in a table of `records.PASSAGES`.
        synonyms: The tag that each of some other names stands for.
    """

    def __init__(self, posts: pa.Table, synonyms: Mapping[str, str]) -> None:
        super().__init__()
        self.size = len(posts)
        self.ids, self.urls = (stored(posts[name].to_numpy(), tf.string) for name in ("id", "url"))
        self.titles = stored(_titles(posts), tf.string)
        self.tags = stored(list(map(TAG_SEPARATOR.join, posts["tags"].to_pylist())), tf.string)
        self.threads = stored(keys_of(posts["thread"].to_numpy()), tf.int64)
        keys, firsts = np.unique(keys_of(posts["id"].to_numpy()), return_index=True)
        self.id_keys = stored(np.append(keys, tf.int64.max), tf.int64)
        self.id_posts = stored(np.append(firsts, -1), tf.int32)

        tags, splits = flat(posts["tags"])
        names, column = np.unique(tags, return_inverse=True)
        tagged = sparse.csr_matrix((np.ones(len(tags)), column, splits), (self.size, len(names)))
        numbers = {name: number for number, name in enumerate(names)}
        numbers = {
            other: numbers[tag] for other, tag in synonyms.items() if tag in numbers
        } | numbers
        keys, firsts = np.unique(_tag_keys(tf.constant([*numbers], tf.string)), return_index=True)
        self.tagged = SparseTable(
            tagged.T.tocsr()[np.array([*numbers.values()], int)[firsts]], keys
        )

    def named(self, ids: tf.Tensor) -> tf.Tensor:
        """The number of the post with each id, or -1."""
        return rows(self.id_posts, find(self.id_keys, keys_of(ids)))

    def describe(self, posts: tf.Tensor) -> dict[str, tf.Tensor]:
        return {
            name: rows(getattr(self, name), posts) for name in ("ids", "titles", "urls", "tags")
        }

    def hidden(self, thread: tf.Tensor, tags: tf.Tensor, under: tf.Tensor) -> tf.Tensor:
        """Which posts each query must not see, `[batch, posts]`. An empty string hides none.

        Args:
            thread: The one that the query was made from.
            tags: Those that a post must have, joined by `TAG_SEPARATOR`.
            under: What its id must start with.
        """
        hidden = is_from(self.threads, thread)
        for is_left_out, wanted in ((self._lacks, tags), (self._is_outside, under)):
            hidden = tf.cond(
                tf.reduce_any(wanted != ""),
                lambda: hidden | is_left_out(wanted),  # noqa: B023
                lambda: hidden,  # noqa: B023
            )
        return tf.ensure_shape(hidden, [None, self.size])

    def _lacks(self, tags: tf.Tensor) -> tf.Tensor:
        names = tf.strings.split(tags, TAG_SEPARATOR)
        row = tf.cast(owners(names), tf.int32)
        counts = tf.cast(tf.strings.strip(names.values) != "", tf.float32)
        had = self.tagged.times(
            Bag(row, self.tagged.find(_tag_keys(names.values)), counts, tf.size(tags))
        )
        return had < tf.math.unsorted_segment_sum(counts, row, tf.size(tags))[:, None]

    def _is_outside(self, under: tf.Tensor) -> tf.Tensor:
        def of_row(prefix: tf.Tensor) -> tf.Tensor:
            return tf.strings.substr(self.ids, 0, tf.strings.length(prefix)) != prefix

        return tf.map_fn(of_row, under, fn_output_signature=tf.bool, parallel_iterations=1)


def _tag_keys(tags: tf.Tensor) -> tf.Tensor:
    return keys_of(as_token(tags))


def _titles(posts: pa.Table) -> list[str]:
    """A reply goes by the title of its thread."""
    pairs = list(zip(posts["thread"].to_pylist(), posts["title"].to_pylist(), strict=True))
    of_thread = {thread: title for thread, title in reversed(pairs) if title}
    return [title or of_thread.get(thread, "") for thread, title in pairs]
