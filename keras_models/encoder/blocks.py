"""A layer of BERT (Devlin et al. 2019) and MPNet, or of ModernBERT (Warner et al. 2024)."""

from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import tensorflow as tf

Weights = list[keras.Variable]
"""A kernel or a scale, and its bias if it has one."""


def dense(x: tf.Tensor, weights: Weights) -> tf.Tensor:
    product = tf.matmul(x, weights[0].value)
    return tf.nn.bias_add(product, weights[1].value) if weights[1:] else product


class Packing(NamedTuple):
    """Where tokens lie that come without padding. Only attention then works on any.

    Attributes:
        tokens: The token in each cell of `[batch × length]`. Any will do for padding.
        cells: Each token's cell.
        firsts: The token of each text that `first_only` gives.
    """

    tokens: tf.Tensor
    cells: tf.Tensor
    firsts: tf.Tensor


class Layout(NamedTuple):
    """How the rows of `[batch × length, width]` make up texts, and how they are computed."""

    batch: int | tf.Tensor
    length: int | tf.Tensor
    bulk: bool
    """Whether the rows are many. Either value gives the same result, and the right one sooner."""

    project: Callable[[tf.Tensor, Weights], tf.Tensor] = dense
    packing: Packing | None = None


class TransformerBlock(keras.layers.Layer):
    """`x ← norm(x + attention(x))`, then `x ← norm(x + dense(gelu(dense(x))))`.

    Tokens arrive as one matrix, `[batch × length, width]`, so that each projection is one
    product into which TensorFlow fuses the bias and the GELU. `terms` may hold a `bias` for the
    attention's logits, which broadcasts to `[batch, heads, length, length]`, and the `cos` and
    `sin` of rotary positions. With `first_only`, only each text's first token comes out.
    """

    has_biases, expansions = True, 1

    def __init__(
        self,
        width: int,
        inner_width: int,
        heads: int,
        epsilon: float,
        attention_norm: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.width, self.heads, self.epsilon = width, heads, epsilon
        self.query_key_value = self._weights("query_key_value", [width, 3 * width])
        self.merge = self._weights("merge", [width, width])
        self.attention_norm = self._weights("attention_norm", [width]) if attention_norm else []
        self.expand = self._weights("expand", [width, self.expansions * inner_width])
        self.contract = self._weights("contract", [inner_width, width])
        self.output_norm = self._weights("output_norm", [width])
        self.built = True

    def _weights(self, name: str, shape: list[int]) -> Weights:
        weights = [self.add_weight(shape, "zeros", name=f"{name}_weight")]
        if self.has_biases:
            weights.append(self.add_weight(shape[-1:], "zeros", name=f"{name}_bias"))
        return weights

    def call(
        self, tokens: tf.Tensor, terms: dict[str, tf.Tensor], layout: Layout, first_only: bool
    ) -> tf.Tensor:
        read = self._attend(tokens, terms, layout, first_only)
        tokens = self._firsts(tokens, layout) if first_only else tokens
        tokens = layer_norm(read + tokens, self.attention_norm, self.epsilon, layout.bulk)
        change = layout.project(_gelu(layout.project(tokens, self.expand)), self.contract)
        return layer_norm(change + tokens, self.output_norm, self.epsilon, layout.bulk)

    def _firsts(self, tokens: tf.Tensor, layout: Layout) -> tf.Tensor:
        if layout.packing:
            return _taken(tokens, layout.packing.firsts)
        return tf.reshape(tokens, [layout.batch, layout.length, self.width])[:, 0]

    def _attend(
        self, tokens: tf.Tensor, terms: dict[str, tf.Tensor], layout: Layout, first_only: bool
    ) -> tf.Tensor:
        size, shape = self.width // self.heads, [layout.batch, layout.length, 3 * self.heads]
        projected = layout.project(tokens, self.query_key_value)
        if packing := layout.packing:
            projected = _taken(projected, packing.tokens)
            cells = tf.gather(packing.cells, packing.firsts) if first_only else packing.cells
            first_only = False
        projected = tf.reshape(projected, [*shape, size])
        query, key, value = tf.split(tf.transpose(projected, [0, 2, 1, 3]), 3, axis=1)
        if "cos" in terms:
            query, key = _rotate(query, terms), _rotate(key, terms)
        query = query[:, :, :1] if first_only else query
        logits = tf.matmul(query * size**-0.5, key, transpose_b=True)
        if "bias" in terms:
            logits += terms["bias"][:, :, :1] if first_only else terms["bias"]
        read = tf.reshape(
            tf.transpose(tf.nn.softmax(logits) @ value, [0, 2, 1, 3]), [-1, self.width]
        )
        return layout.project(_taken(read, cells) if packing else read, self.merge)


class GatedBlock(TransformerBlock):
    """`x ← x + attention(norm(x))`, then `x ← x + dense(gelu(a) · b)`; `a, b = dense(norm(x))`.

    The first block's tokens are normed already, so it has no `attention_norm`.
    """

    has_biases, expansions = False, 2

    def call(
        self, tokens: tf.Tensor, terms: dict[str, tf.Tensor], layout: Layout, first_only: bool
    ) -> tf.Tensor:
        normed = tokens
        if self.attention_norm:
            normed = layer_norm(tokens, self.attention_norm, self.epsilon, layout.bulk)
        read = self._attend(normed, terms, layout, first_only)
        tokens = read + (self._firsts(tokens, layout) if first_only else tokens)
        normed = layer_norm(tokens, self.output_norm, self.epsilon, layout.bulk)
        inner, gate = tf.split(layout.project(normed, self.expand), 2, axis=1)
        return tokens + layout.project(_gelu(inner) * gate, self.contract)


def layer_norm(x: tf.Tensor, weights: Weights, epsilon: float, bulk: bool) -> tf.Tensor:
    """With `bulk`, in one kernel, which is the faster for many rows but is slow to start."""
    if bulk:
        shape = tf.shape(x)
        count = shape[0]  # Each row is a channel of a batch norm: the form that TensorFlow fuses.
        normed, _, _ = tf.compat.v1.nn.fused_batch_norm(
            tf.reshape(x, [1, count, weights[0].shape[0], 1]),
            tf.fill([count], 1.0),
            tf.fill([count], 0.0),
            epsilon=epsilon,
            data_format="NCHW",
        )
        normed = tf.reshape(normed, shape)
    else:
        centred = x - tf.reduce_mean(x, 1, keepdims=True)
        variance = tf.reduce_mean(centred * centred, 1, keepdims=True)
        normed = centred * tf.math.rsqrt(variance + epsilon)
    scaled = normed * weights[0].value
    return scaled + weights[1].value if weights[1:] else scaled


def _taken(x: tf.Tensor, places: tf.Tensor) -> tf.Tensor:
    return tf.gather_nd(x, places[:, None])  # The gradient of `tf.gather` would be sparse.


def _gelu(x: tf.Tensor) -> tf.Tensor:
    # TensorFlow fuses this spelling into the product before it. `tf.nn.gelu` is spelt otherwise.
    return (0.5 * x) * (1.0 + tf.math.erf(x * 0.5**0.5))


def _rotate(x: tf.Tensor, terms: dict[str, tf.Tensor]) -> tf.Tensor:
    first, second = tf.split(x, 2, axis=3)
    return x * terms["cos"] + tf.concat([second, first], axis=3) * terms["sin"]
