"""Strings as numbers, by which threads, posts, tags and words are looked up in a graph."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

NO_KEY = -1


def keys_of(texts: tf.Tensor | Sequence[str] | np.ndarray) -> tf.Tensor:
    """A number for each text, or `NO_KEY` for an empty one."""
    texts = tf.convert_to_tensor(texts, tf.string)
    keys = tf.strings.to_hash_bucket_fast(texts, 2**63 - 1)
    return tf.where(texts == "", np.int64(NO_KEY), keys)


def is_from(threads: tf.Variable, asked: tf.Tensor) -> tf.Tensor:
    """Which things come from each query's own thread, `[batch, things]`."""
    keys = keys_of(asked)
    return tf.where(keys == NO_KEY, keys - 1, keys)[:, None] == threads
