"""Looks the counts up with TensorFlow ops, as a SavedModel must."""

from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from keras_models.qa.features import triggers
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.features.triggers import Channel

_CHUNK = 8  # A gather costs about as much for eight cells as for one.


class CountLookup(tf.Module):
    """`CountTables.evidence` in TensorFlow ops, with no fold left out. The tables stay sparse.

    A trigger's row is stored in chunks of `_CHUNK` cells, the last of them padded with ratios of 0.
    """

    def __init__(self, counts: CountTables, channels: Sequence[Channel]) -> None:
        super().__init__()
        keys, matrix = counts.whole_rows(channels)
        self._answer_count = matrix.shape[1]
        sizes = np.diff(matrix.indptr).astype(np.int64)
        splits = np.append(0, np.cumsum(-(-sizes // _CHUNK)))
        left = np.repeat(splits[:-1] * _CHUNK + sizes, np.diff(splits))
        filled = np.arange(_CHUNK) < (left - np.arange(splits[-1]) * _CHUNK)[:, None]

        def chunked(values: np.ndarray, dtype: type) -> tf.Variable:
            table: np.ndarray = np.zeros(filled.shape, dtype)
            table[filled] = values
            return tf.Variable(table, trainable=False)

        self.keys = tf.Variable(keys, trainable=False)
        self.row_splits = tf.Variable(splits, trainable=False)
        self.answers = chunked(matrix.indices, np.int32)
        self.ratios = chunked(matrix.data, np.float32)

    def evidence(
        self, channels: Sequence[Channel], blanks: Mapping[str, tf.Tensor]
    ) -> dict[str, tf.Tensor]:
        """The support, and the ratios as a dense `[batch, channels, answers]`."""
        found = [channel.triggers(blanks) for channel in channels]
        channel = np.repeat(np.arange(len(channels)), [f.shape[1] for f in found])
        offsets = np.array([triggers.key(c.table, 0) for c in channels])[channel]
        keys = tf.concat(found, 1) + offsets
        # A trigger of 0 is padding, and has no row.
        rows = tf.searchsorted(self.keys, tf.reshape(keys, [-1]), out_type=tf.int64)
        rows = tf.reshape(rows, tf.shape(keys))
        seen = tf.where(tf.equal(tf.gather(self.keys, rows), keys))
        rows = tf.gather_nd(rows, seen)
        source = seen[:, 0] * len(channels) + tf.gather(channel, seen[:, 1])
        size = tf.shape(keys, tf.int64)[0] * len(channels)
        support = tf.math.unsorted_segment_sum(tf.ones_like(source, tf.float32), source, size)
        starts, ends = tf.gather(self.row_splits, rows), tf.gather(self.row_splits, rows + 1)
        one = tf.constant(1, tf.int64)
        splits, chunks = tf.raw_ops.RaggedRange(starts=starts, limits=ends, deltas=one)
        # Each chunk's source, as a running sum of the steps between triggers.
        steps = source - tf.pad(source, [[1, 0]])[:-1]
        source = tf.cumsum(tf.math.unsorted_segment_sum(steps, splits[:-1], splits[-1] + 1))[:-1]

        def by_cell(by_source: tf.Tensor) -> tf.Tensor:
            """Faster than broadcasting along so short an axis."""
            return tf.gather(tf.tile(by_source[:, None], [1, _CHUNK]), source)

        # Summing into a dense table is several times faster than finding the distinct places.
        first_places = tf.range(tf.cast(size, tf.int32)) * self._answer_count
        sums = tf.math.unsorted_segment_sum(
            tf.gather(self.ratios, chunks) * by_cell(1 / tf.maximum(support, 1)),
            tf.gather(self.answers, chunks) + by_cell(first_places),
            size * self._answer_count,
        )
        return {
            "ratios": tf.reshape(sums, [-1, len(channels), self._answer_count]),
            "support": tf.reshape(support, [-1, len(channels)]),
        }
