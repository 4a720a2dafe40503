"""How attention learns where tokens stand: MPNet's distances and ModernBERT's rotations."""

import numpy as np
import tensorflow as tf

DISTANCE_BUCKETS = 32
_FAR = 128


def distance_buckets(length: int) -> np.ndarray:
    """MPNet's bucket for each offset from a token to the one it reads, `1 - length … length - 1`.

    Each direction has half of the buckets: one for each near offset, then logarithmically wider.
    """
    offset = np.arange(1 - length, length)
    half, near = DISTANCE_BUCKETS // 2, DISTANCE_BUCKETS // 4
    distance = np.abs(offset)
    spread = np.log2(np.maximum(distance, near) / near) / np.log2(_FAR / near)
    far = np.minimum(near + (spread * (half - near)).astype(int), half - 1)
    return (np.where(distance < near, distance, far) + half * (offset > 0)).astype(np.int32)


def rotations(position: tf.Tensor, size: int, base: float) -> dict[str, tf.Tensor]:
    """Turns a head's numbers `i` and `i + size / 2` by `position / base^(2i / size)` (Su 2021).

    Both are `[length, size]`, and `sin` has the signs that the two halves need.
    """
    speeds = (base ** -(np.arange(0, size, 2) / size)).astype(np.float32)
    angles = tf.cast(position, tf.float32)[:, None] * np.concatenate([-speeds, speeds])
    return {"cos": tf.cos(angles), "sin": tf.sin(angles)}
