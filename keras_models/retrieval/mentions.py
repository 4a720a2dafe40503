"""Which entities each passage names."""

import numpy as np
import pyarrow as pa
import tensorflow as tf
from scipy import sparse

from keras_models.retrieval.records import flat
from keras_models.tables import Bag, SparseTable, ranges, rows, stored

_VOTERS = 128


class MentionIndex(tf.Module):
    """The mentions in a table of `records.PASSAGES`.

    Args:
        quote: Whether to hold how the text writes each.
    """

    def __init__(self, table: pa.Table, entity_count: int, quote: bool) -> None:
        super().__init__()
        (entities, splits), strengths = flat(table["entities"]), flat(table["strengths"])[0]
        mentions = sparse.csr_matrix((strengths, entities, splits), (len(table), entity_count))
        self.mentions = SparseTable(mentions)
        spellings = np.append(flat(table["spellings"])[0], "") if quote else [""]
        self.written = stored(spellings, tf.string)
        self.crowding = stored(np.maximum(np.diff(splits), 1) ** -0.5, tf.float32)
        self.counts = stored(np.bincount(entities, strengths, entity_count), tf.float32)

    def votes(self, scores: tf.Tensor, scale: float, unrelated: float = 0.0) -> tf.Tensor:
        """The softmax of the best passages' `scores / scale`, shared among the entities in each.

        A passage that names n entities gives each of them 1 / √n of its weight. One more, which
        names none, has the score `unrelated`, so that passages far from the query count for little.
        """
        best, voters = tf.math.top_k(scores, min(_VOTERS, self.mentions.height))
        best = tf.where(best == 0, -np.inf, best)  # It has none of the query's words.
        best = tf.pad(best, [[0, 0], [0, 1]], constant_values=unrelated)
        weights = tf.nn.softmax(best / scale)[:, :-1]
        return self.sums(voters, weights * rows(self.crowding, voters))

    def sums(self, passages: tf.Tensor, weights: tf.Tensor) -> tf.Tensor:
        """For each entity, the sum of the weights of those of a row's passages that name it."""
        return self.mentions.times(Bag.at(passages, weights))

    def passage_counts(self, hidden: tf.Tensor) -> tf.Tensor:
        """How many passages that are not `hidden` name each entity, `[batch, entities]`."""
        row, passage = tf.unstack(tf.cast(tf.where(hidden), tf.int32), 2, axis=1)
        ones = tf.ones_like(row, tf.float32)
        return self.counts - self.mentions.times(Bag(row, passage, ones, tf.shape(hidden)[0]))

    def spellings(self, entity: tf.Tensor, passages: tf.Tensor) -> tf.Tensor:
        """How each of a row's passages writes that row's entity, if it does."""
        asked, splits = tf.reshape(passages, [-1]), self.mentions.splits
        owners, places = ranges(rows(splits, asked), rows(splits, asked + 1))
        is_it = rows(self.mentions.columns, places) == tf.gather(
            entity, owners // passages.shape[1]
        )
        written = rows(self.written, tf.minimum(places, self.written.shape[0] - 1))
        found = tf.strings.unsorted_segment_join(
            tf.where(is_it, written, ""), owners, tf.size(asked)
        )
        return tf.reshape(found, [-1, passages.shape[1]])
