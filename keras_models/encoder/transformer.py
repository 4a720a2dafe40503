"""A pretrained transformer, which the sentence encoder and the reranker each give a head."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import keras
import tensorflow as tf
from safetensors import SafetensorError

from keras_models.encoder.architecture import Architecture
from keras_models.encoder.blocks import GatedBlock, Layout, Packing, TransformerBlock, layer_norm
from keras_models.encoder.positions import DISTANCE_BUCKETS, distance_buckets, rotations
from keras_models.encoder.pretrained import describe
from keras_models.encoder.repository import WEIGHTS
from keras_models.encoder.settings import PretrainedSettings
from keras_models.encoder.tokenizer import Tokenizer
from keras_models.encoder.weights import published_weights
from keras_models.lookup import rows

Terms = list[dict[str, tf.Tensor]]
"""What the global blocks' attention is given, and then the local blocks' if there are any."""

NEVER = -1e9
# A bucket is a group of texts of about one length that go through the transformer together.
_BUCKET_TOKENS = 2048
_BUCKET_FILL = 0.95


class Transformer(keras.Model):
    """Token ids in, their states out: `states(embed(ids), lengths)`."""

    settings_class: ClassVar[type[PretrainedSettings]]

    def __init__(self, architecture: Architecture | dict[str, Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.architecture = shape = Architecture.model_validate(architecture)
        self.width = width = shape.width
        self.tokenizer = Tokenizer(shape)
        sizes = width, shape.inner_width, shape.heads, shape.epsilon
        self.words = self.add_weight([shape.token_count, width], "zeros", name="words")
        if shape.family == "modernbert":
            self.norm = [self.add_weight([width], "zeros", name="scale")]
            self.last_norm = [self.add_weight([width], "zeros", name="last_scale")]
            self.blocks = [GatedBlock(*sizes, attention_norm=n > 0) for n in range(shape.layers)]
        else:
            self.positions = self.add_weight([shape.max_tokens, width], "zeros", name="positions")
            self.norm = [self.add_weight([width], "zeros", name=n) for n in ("scale", "shift")]
            self.blocks = [TransformerBlock(*sizes) for _ in range(shape.layers)]
        if shape.family == "mpnet":
            self.distances = self.add_weight(
                [DISTANCE_BUCKETS, shape.heads], "zeros", name="distances"
            )
        self.built = True

    @classmethod
    def from_pretrained(cls, model: PretrainedSettings | str) -> Self:
        """A frozen model from a hub name or a folder. Raises `EncoderError`."""
        settings = cls.settings_class(model=model) if isinstance(model, str) else model
        architecture, files = describe(settings)
        path = files.weights()
        transformer = cls(architecture)
        try:
            values = published_weights(path, architecture, settings.section == "reranker")
            for weight, value in zip(transformer.weights, values, strict=True):
                weight.assign(value)
        except (KeyError, SafetensorError, ValueError) as error:
            raise files.error(
                f"{WEIGHTS} is damaged or does not fit config.json ({str(error)[:200]})",
                "Download the model again",
            ) from None
        transformer.trainable = False
        return transformer

    def limit(self, max_tokens: int | None) -> int:
        return min(max_tokens or self.architecture.max_tokens, self.architecture.max_tokens)

    def embed(self, ids: tf.Tensor, places: tf.Tensor | None = None) -> tf.Tensor:
        """`[batch, length]` to `[batch, length, width]`; or any ids, given their `places`."""
        tokens = rows(self.words, ids)
        if self.architecture.family == "modernbert":
            return tokens
        places = tf.range(tf.shape(ids)[1]) if places is None else places
        return tokens + rows(self.positions, places)

    def states(
        self, tokens: tf.Tensor, lengths: tf.Tensor, bulk: bool = True, first_only: bool = False
    ) -> tf.Tensor:
        """The last block's states, `[batch, length, width]`, or the first token's alone."""
        batch, length, _ = tf.unstack(tf.shape(tokens), 3)
        tokens, terms = tf.reshape(tokens, [-1, self.width]), self._padded_terms(lengths, length)
        tokens = self.apply_blocks(tokens, terms, Layout(batch, length, bulk), first_only)
        return tf.reshape(tokens, [batch, -1, self.width])

    def states_at(self, ids: tf.Tensor, lengths: tf.Tensor, places: tf.Tensor) -> tf.Tensor:
        """The state at one place of each text, `[batch, width]`. The texts' ids are end to end."""
        length, starts = tf.reduce_max(lengths), tf.cumsum(lengths, exclusive=True)
        is_there = tf.reshape(tf.range(length) < lengths[:, None], [-1])
        cells = tf.cast(tf.where(is_there)[:, 0], tf.int32)
        packing = Packing(tf.cumsum(tf.cast(is_there, tf.int32)) - 1, cells, starts + places)
        layout = Layout(tf.size(lengths), length, bulk=True, packing=packing)
        terms = self._padded_terms(lengths, length)
        states = self.apply_blocks(self.embed(ids, cells % length), terms, layout, first_only=True)
        return tf.reshape(states, [-1, self.width])

    def _padded_terms(self, lengths: tf.Tensor, length: tf.Tensor) -> Terms:
        padding = tf.where(tf.range(length) < lengths[:, None], 0.0, NEVER)[:, None, None]
        return [
            own | {"bias": own["bias"] + padding if "bias" in own else padding}
            for own in self.attention_terms(length)
        ]

    def attention_terms(self, length: tf.Tensor) -> Terms:
        """All that attention needs to know of a text of this length, if it has no padding."""
        shape, position = self.architecture, tf.range(length)
        if shape.family == "bert":
            return [{}]
        offsets = (position - position[:, None])[None]
        if shape.family == "mpnet":
            by_offset = rows(self.distances, distance_buckets(shape.max_tokens))
            bias = tf.gather(tf.transpose(by_offset), offsets[0] + shape.max_tokens - 1, axis=1)
            return [{"bias": bias[None]}]
        size = shape.width // shape.heads
        overall, local = (rotations(position, size, base) for base in shape.rotary_bases)
        return [overall, local | {"bias": tf.where(abs(offsets) > shape.reach, NEVER, 0.0)[None]}]

    def apply_blocks(
        self, tokens: tf.Tensor, terms: Terms, layout: Layout, first_only: bool
    ) -> tf.Tensor:
        shape = self.architecture
        tokens = layer_norm(tokens, self.norm, shape.epsilon, layout.bulk)
        for place, block in enumerate(self.blocks):
            own, is_last = terms[place % shape.global_every > 0], place == shape.layers - 1
            tokens = block.call(tokens, own, layout, first_only and is_last)
        if shape.family == "modernbert":
            return layer_norm(tokens, self.last_norm, shape.epsilon, layout.bulk)
        return tokens

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"architecture": self.architecture.model_dump()}


def in_buckets(
    function: Callable[[tf.Tensor], tf.Tensor], lengths: tf.Tensor, width: int
) -> tf.Tensor:
    """Calls `function` with the numbers of rows of about one length, and gives `[batch, width]`.

    So little is padding, and a batch of any size needs the memory of one bucket.
    """
    lengths, order = tf.math.top_k(lengths, tf.size(lengths))

    def add_bucket(start: tf.Tensor, results: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        longest = lengths[start]
        alike = tf.cast(lengths, tf.float32) >= _BUCKET_FILL * tf.cast(longest, tf.float32) - 2
        stop = tf.minimum(
            start + tf.maximum(_BUCKET_TOKENS // longest, 1),
            tf.reduce_sum(tf.cast(alike, tf.int32)),
        )
        return stop, tf.concat([results, function(order[start:stop])], axis=0)

    _, results = tf.while_loop(
        lambda start, _: start < tf.size(lengths),
        add_bucket,
        (tf.constant(0), tf.zeros([0, width])),
        shape_invariants=(tf.TensorShape([]), tf.TensorShape([None, width])),
        parallel_iterations=1,
    )
    return tf.gather(results, tf.math.invert_permutation(order))
