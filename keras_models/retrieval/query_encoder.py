"""Texts as vectors that mean the same whichever encoder made them."""

import numpy as np
import tensorflow as tf

from keras_models.encoder.model import SentenceEncoder
from keras_models.exported import Exported

UNRELATED = (
    "How long should the bread rest before it is baked?",
    "The goalkeeper saved a penalty in the last minute.",
    "Which form do I need to renew a passport?",
    "Glaciers carved these valleys during the ice age.",
    "The compiler rejects the call because the types differ.",
    "Who wrote the second violin concerto?",
    "Interest rates fell for the third month in a row.",
    "A puppy needs its first vaccination at eight weeks.",
)
_ROWS_AT_ONCE = 2**14


class QueryEncoder(tf.Module):
    """Encodes queries so that cosines are on one scale: 0 is unrelated, and 1 is the same.

    Encoders differ in that: unrelated texts have a cosine near 0 with MiniLM, and of 0.7 with E5.
    So the direction that all of an encoder's vectors share is taken out of each.
    """

    def __init__(self, encoder: SentenceEncoder) -> None:
        super().__init__()
        self._encoder = Exported(encoder)
        means = (encoder.encode(UNRELATED, role).mean(0) for role in ("query", "passage"))
        self._of_queries, self._of_passages = (mean / np.linalg.norm(mean) for mean in means)

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        return _without(self._encoder().call(texts, "query"), self._of_queries)

    def centre(self, vectors: np.ndarray) -> None:
        """Puts passages' vectors on the same scale, in place."""
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            part = vectors[start : start + _ROWS_AT_ONCE]
            part[:] = _without(part, self._of_passages)


def _without(vectors: tf.Tensor | np.ndarray, direction: np.ndarray) -> tf.Tensor:
    along = tf.reduce_sum(vectors * direction, axis=1, keepdims=True)
    return tf.math.l2_normalize(vectors - along * direction, axis=1)
