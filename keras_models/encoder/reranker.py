"""The reranker: a query and a passage in, how well they match out."""

from typing import Any

import keras
import tensorflow as tf

from keras_models.encoder.architecture import Architecture
from keras_models.encoder.blocks import dense
from keras_models.encoder.settings import RerankerSettings
from keras_models.encoder.transformer import Transformer, in_buckets


@keras.saving.register_keras_serializable("clozeflow")
class Reranker(Transformer):
    """A cross-encoder (Nogueira & Cho 2019): maps two `string[batch]` to logits, `[batch]`.

    >>> reranker = Reranker.from_pretrained("cross-encoder/ms-marco-MiniLM-L6-v2")
    >>> reranker(tf.constant(["When is lunch?"]), tf.constant(["Lunch is at noon."])).shape
    TensorShape([1])

    It reads each query with its passage, up to `max_tokens` for both, and so judges better than
    an encoder's vectors do, at the cost of a pass for each pair.
    """

    settings_class = RerankerSettings

    def __init__(self, architecture: Architecture | dict[str, Any], **kwargs: Any) -> None:
        super().__init__(architecture, **kwargs)
        width = self.width
        self.passage_type = self.add_weight([width], "zeros", name="passage_type")
        self.pooler, self.classifier = (
            [
                self.add_weight([width, outputs], "zeros", name=f"{name}_weight"),
                self.add_weight([outputs], "zeros", name=f"{name}_bias"),
            ]
            for name, outputs in (("pooler", width), ("classifier", 1))
        )

    def call(
        self, queries: tf.Tensor, passages: tf.Tensor, max_tokens: int | None = None
    ) -> tf.Tensor:
        ids, lengths, borders = self.tokenizer.pairs(queries, passages, self.limit(max_tokens))

        def logits(rows: tf.Tensor) -> tf.Tensor:
            own = tf.gather(lengths, rows)
            length = tf.reduce_max(own)
            is_passage = tf.cast(tf.range(length) >= tf.gather(borders, rows)[:, None], tf.float32)
            tokens = self.embed(tf.gather(ids, rows)[:, :length])
            tokens += is_passage[..., None] * self.passage_type.value
            first = self.states(tokens, own, first_only=True)[:, 0]
            return dense(tf.tanh(dense(first, self.pooler)), self.classifier)

        return in_buckets(logits, lengths, 1)[:, 0]

    def compute_output_shape(self, queries_shape: tuple[int | None]) -> tuple[int | None]:
        return queries_shape
