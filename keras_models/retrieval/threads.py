"""Hides from a question all that comes from the thread that it was made from."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

NO_THREAD = -1


def thread_keys(threads: tf.Tensor | Sequence[str] | np.ndarray) -> tf.Tensor:
    """A number for each thread, or `NO_THREAD` for an empty one."""
    threads = tf.convert_to_tensor(threads, tf.string)
    keys = tf.strings.to_hash_bucket_fast(threads, 2**63 - 1)
    return tf.where(threads == "", np.int64(NO_THREAD), keys)


def is_hidden(owners: tf.Variable, asked: tf.Tensor) -> tf.Tensor:
    """Which things come from each query's own thread, `[batch, things]`."""
    return tf.where(asked == NO_THREAD, asked - 1, asked)[:, None] == owners
