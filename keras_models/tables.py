"""Arrays that a SavedModel holds, and look-ups in those whose rows differ in length."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

NO_THREAD = -1


def stored(values: Any, dtype: tf.DType) -> tf.Variable:
    """A variable, since constants count toward the 2 GB that a graph may have."""
    return tf.Variable(np.asarray(values, dtype.as_numpy_dtype), dtype=dtype, trainable=False)


def rows(table: tf.Variable, wanted: tf.Tensor) -> tf.Tensor:
    """After a gather from the variable itself, each read of all of it would make a copy."""
    return tf.gather(tf.convert_to_tensor(table), wanted)


def thread_keys(threads: tf.Tensor | Sequence[str] | np.ndarray) -> tf.Tensor:
    """A number for each thread, or `NO_THREAD` for an empty one."""
    threads = tf.convert_to_tensor(threads, tf.string)
    keys = tf.strings.to_hash_bucket_fast(threads, 2**63 - 1)
    return tf.where(threads == "", np.int64(NO_THREAD), keys)


def is_hidden(owners: tf.Variable, asked: tf.Tensor) -> tf.Tensor:
    """Which things come from each query's own thread, `[batch, things]`."""
    return tf.where(asked == NO_THREAD, asked - 1, asked)[:, None] == owners


def cells(splits: tf.Variable, wanted: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Where the cells of some rows are, and for each cell the place in `wanted` that asked for it.

    Args:
        splits: Row `i` has the cells from `splits[i]` up to `splits[i + 1]`.
    """
    bounds, places = tf.raw_ops.RaggedRange(
        starts=rows(splits, wanted), limits=rows(splits, wanted + 1), deltas=np.int64(1)
    )
    ends = tf.math.unsorted_segment_sum(tf.ones_like(wanted, tf.int32), bounds[1:], bounds[-1] + 1)
    return places, tf.cumsum(ends)[:-1]


def sums(values: tf.Tensor, row: tf.Tensor, column: tf.Tensor, shape: list[Any]) -> tf.Tensor:
    """A matrix of zeros to which each value is added at its row and column."""
    flat = tf.math.unsorted_segment_sum(values, row * shape[1] + column, shape[0] * shape[1])
    return tf.reshape(flat, shape)


def greatest(scores: tf.Tensor, groups: tf.Variable, count: int) -> tf.Tensor:
    """The greatest score in each group of columns, `[batch, groups]`."""
    return tf.transpose(tf.math.unsorted_segment_max(tf.transpose(scores), groups, count))


def widened(values: tf.Tensor, kept: tf.Tensor, width: int) -> tf.Tensor:
    """`[batch, width, …]`: the values that are kept, and zeros or empty strings for the rest.

    Args:
        kept: Has the first axis of `values`, or its first two.
    """
    empty, rank = tf.zeros([], values.dtype), values.shape.rank
    kept = kept[(..., *[None] * (rank - kept.shape.rank))]
    missing = [[0, 0], [0, width - tf.shape(values)[1]], *[[0, 0]] * (rank - 2)]
    padded = tf.pad(tf.where(kept, values, empty), missing, constant_values=empty)
    return tf.ensure_shape(padded, [None, width, *values.shape[2:]])
