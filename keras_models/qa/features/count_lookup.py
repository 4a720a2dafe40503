"""Looks the counts up with TensorFlow ops, as a SavedModel must."""

from collections.abc import Mapping, Sequence

import numpy as np
import tensorflow as tf

from keras_models.qa.features import triggers
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.features.triggers import Channel
from keras_models.tables import Bag, SparseTable


class CountLookup(tf.Module):
    """`CountTables.evidence` in TensorFlow ops, with no fold left out."""

    def __init__(self, counts: CountTables, channels: Sequence[Channel]) -> None:
        super().__init__()
        self.table = SparseTable(*counts.whole_rows(channels), chunk=8)

    def evidence(
        self, channels: Sequence[Channel], blanks: Mapping[str, tf.Tensor]
    ) -> dict[str, tf.Tensor]:
        """The support, and the ratios as a dense `[batch, channels, answers]`."""
        found = [channel.triggers(blanks) for channel in channels]
        channel = np.repeat(np.arange(len(channels)), [f.shape[1] for f in found])
        offsets = np.array([triggers.key(c.table, 0) for c in channels])[channel]
        keys = tf.concat(found, 1) + offsets
        batch = tf.shape(keys)[0]
        size = batch * len(channels)
        source = tf.reshape(tf.range(batch)[:, None] * len(channels) + channel.tolist(), [-1])
        rows = self.table.find(tf.reshape(keys, [-1]))  # A trigger of 0 is padding, and has no row.
        is_seen = tf.cast(rows < self.table.height, tf.float32)
        support = tf.math.unsorted_segment_sum(is_seen, source, size)
        weights = tf.gather(1 / tf.maximum(support, 1), source)
        ratios = self.table.times(Bag(source, rows, weights, size))
        return {
            "ratios": tf.reshape(ratios, [-1, len(channels), self.table.width]),
            "support": tf.reshape(support, [-1, len(channels)]),
        }
