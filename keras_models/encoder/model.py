"""The sentence encoder: raw text in, unit vectors out."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import keras
import numpy as np
import tensorflow as tf

from keras_models.encoder.architecture import Architecture
from keras_models.encoder.engine import Engine
from keras_models.encoder.settings import EncoderSettings
from keras_models.encoder.transformer import NEVER, Transformer, in_buckets

Role = Literal["query", "passage"]

_TEXTS_A_CALL = 512


@keras.saving.register_keras_serializable("clozeflow")
class SentenceEncoder(Transformer):
    """Maps `string[batch]` to unit vectors, `[batch, width]`, whose dot product is likeness.

    >>> encoder = SentenceEncoder.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    >>> encoder.encode(["Where do I log my hours?"], "query").shape
    (1, 384)

    Some models read a question and a passage differently, so each call names the texts' `role`.
    A text is read up to `max_tokens`, and a batch of any size needs the memory of one bucket.
    """

    settings_class = EncoderSettings

    def __init__(self, architecture: Architecture | dict[str, Any], **kwargs: Any) -> None:
        super().__init__(architecture, **kwargs)
        self._engine: Engine | None = None

    def tokenize(
        self, texts: tf.Tensor, role: Role = "passage", max_tokens: int | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The texts' padded ids, `[batch, max_tokens]`, and their lengths."""
        shape = self.architecture
        prefix = {"query": shape.query_prefix, "passage": shape.passage_prefix}[role]
        return self.tokenizer(texts, prefix, self.limit(max_tokens))

    def transform(self, ids: tf.Tensor, lengths: tf.Tensor, bulk: bool = True) -> tf.Tensor:
        """The vectors of what `tokenize` gave, in one pass that is padded to the longest row."""
        tokens = self.embed(ids[:, : tf.reduce_max(lengths)])
        first_only = self.architecture.pooling == "cls"
        return self.pool(self.states(tokens, lengths, bulk, first_only), lengths)

    def pool(self, states: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
        present = tf.cast(tf.range(tf.shape(states)[1]) < lengths[:, None], tf.float32)
        if self.architecture.pooling == "cls":
            pooled = states[:, 0]
        elif self.architecture.pooling == "max":
            pooled = tf.reduce_max(states + (1 - present[..., None]) * NEVER, axis=1)
        else:
            pooled = tf.matmul(present[:, None, :], states)[:, 0]
        return tf.math.l2_normalize(pooled, axis=-1)

    def vectors(self, ids: tf.Tensor, lengths: tf.Tensor, bulk: bool) -> tf.Tensor:
        """As `transform`, for any number of rows."""
        return in_buckets(
            lambda rows: self.transform(tf.gather(ids, rows), tf.gather(lengths, rows), bulk),
            lengths,
            self.width,
        )

    def call(
        self, texts: tf.Tensor, role: Role = "passage", max_tokens: int | None = None
    ) -> tf.Tensor:
        ids, lengths = self.tokenize(texts, role, max_tokens)
        return self.vectors(ids, lengths, role == "passage")

    def encode(
        self,
        texts: Sequence[str | bytes],
        role: Role = "passage",
        max_tokens: int | None = None,
        progress: Callable[[int], object] | None = None,
        exact: bool = False,
    ) -> np.ndarray:
        """The vectors of any number of texts. `progress` is told how many are done so far.

        Once a CPU has had a few hundred passages, the products are in int8 where that is faster
        and hardly moves the vectors. With `exact`, they are always in float32.
        """
        if not (self._engine and self._engine.is_current()):
            self._engine = Engine(self)
        if not exact:
            self._engine.expect(texts, max_tokens)
        vectors = np.empty((len(texts), self.width), np.float32)
        order = np.argsort([len(text) for text in texts], kind="stable")
        for start in range(0, len(texts), _TEXTS_A_CALL):
            chosen = order[start : start + _TEXTS_A_CALL]
            vectors[chosen] = self._engine([texts[i] for i in chosen], role, max_tokens, exact)
            if progress:
                progress(start + len(chosen))
        return vectors

    def compute_output_shape(self, texts_shape: tuple[int | None]) -> tuple[int | None, int]:
        return (texts_shape[0], self.width)
