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
_TEXTS_AND_ROLES = [tf.TensorSpec([None], tf.string), tf.TensorSpec([None], tf.bool)]


class QueryEncoder(tf.Module):
    """Encodes queries so that cosines are on one scale: 0 is unrelated, and 1 is the same.

    Encoders differ in that: unrelated texts have a cosine near 0 with MiniLM, and of 0.7 with E5.
    So the direction that all of an encoder's vectors share is taken out of each.
    """

    def __init__(self, encoder: SentenceEncoder) -> None:
        super().__init__()
        self._encoder, self.width = Exported(encoder), encoder.width
        means = (encoder.encode(UNRELATED, role).mean(0) for role in ("query", "passage"))
        self._of_queries, self._of_passages = (mean / np.linalg.norm(mean) for mean in means)

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        return _without(self.vectors(texts, tf.ones_like(texts, tf.bool)), self._of_queries)

    @tf.function(input_signature=_TEXTS_AND_ROLES, autograph=False)
    def vectors(self, texts: tf.Tensor, is_query: tf.Tensor) -> tf.Tensor:
        """The encoder's own. It is a function, so that a graph holds the transformer once."""
        encoder = self._encoder()
        shape = encoder.architecture
        prefixes = tf.where(is_query, shape.query_prefix, shape.passage_prefix)
        return encoder.vectors(*encoder.tokenizer(texts, prefixes, shape.max_tokens), bulk=False)

    def centre(self, vectors: np.ndarray) -> None:
        """Puts passages' vectors on the same scale, in place."""
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            part = vectors[start : start + _ROWS_AT_ONCE]
            part[:] = _without(part, self._of_passages)


def _without(vectors: tf.Tensor | np.ndarray, direction: np.ndarray) -> tf.Tensor:
    along = tf.reduce_sum(vectors * direction, axis=1, keepdims=True)
    return tf.math.l2_normalize(vectors - along * direction, axis=1)
