"""A transformer's blocks in LiteRT, with dynamic-range int8 products.

A SavedModel cannot hold them, so they serve for a run's encoding and not for TF Serving.
"""

import queue
from typing import Any

import numpy as np
import tensorflow as tf
from absl import logging

from keras_models.encoder.blocks import Layout, Weights, dense
from keras_models.encoder.transformer import Terms, Transformer


class Int8Blocks:
    """`Transformer.apply_blocks` on a padded batch, text by text. Threads may share it.

    `tokens` is an embedded sample without padding, `[batch, length, width]`.
    """

    def __init__(self, transformer: Transformer, tokens: tf.Tensor, first_only: bool) -> None:
        project = _Smoothed(transformer, tokens)
        terms_of = tf.function(transformer.attention_terms, autograph=False)
        terms = terms_of.get_concrete_function(tf.TensorSpec([], tf.int32)).structured_outputs

        @tf.function(autograph=False)
        def blocks(tokens: tf.Tensor, *flat: tf.Tensor) -> tf.Tensor:
            # With one text a call, no shape is computed, and XNNPACK can take the whole graph.
            layout = Layout(1, -1, False, project)
            own = tf.nest.pack_sequence_as(terms, flat)
            return transformer.apply_blocks(tokens, own, layout, first_only)

        shapes = [[None, transformer.width], *(term.shape for term in tf.nest.flatten(terms))]
        self._model = _converted(blocks.get_concrete_function(*map(tf.TensorSpec, shapes)))
        self._shapes = shapes
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def __call__(self, tokens: tf.Tensor, lengths: np.ndarray, terms: Terms) -> np.ndarray:
        from ai_edge_litert.interpreter import Interpreter

        try:
            interpreter = self._idle.get_nowait()
        except queue.Empty:
            interpreter = Interpreter(model_content=self._model, num_threads=1)
        places = [each["index"] for each in interpreter.get_input_details()]
        [output], flat = (
            interpreter.get_output_details(),
            [*map(np.asarray, tf.nest.flatten(terms))],
        )
        states = np.zeros(tokens.shape, np.float32)
        for text, length, own in zip(np.asarray(tokens), lengths, states, strict=True):
            # The sizes that are not fixed are all the text's length.
            values = [
                value[tuple(slice(size or length) for size in shape)]
                for value, shape in zip([text, *flat], self._shapes, strict=True)
            ]
            for place, value in zip(places, values, strict=True):
                interpreter.resize_tensor_input(place, value.shape)
            interpreter.allocate_tensors()
            for place, value in zip(places, values, strict=True):
                interpreter.set_tensor(place, np.ascontiguousarray(value))
            interpreter.invoke()
            result = interpreter.get_tensor(output["index"])
            own[: len(result)] = result
        self._idle.put(interpreter)
        return states


class _Smoothed:
    """`dense`, as `(x - mean) / scale @ (scale · kernel) + mean @ kernel` after each norm.

    A few of a norm's outputs are huge, and leave the others only a few of the 256 levels. This
    shares their range with the kernel (SmoothQuant, Xiao et al. 2023), which halves the error.
    """

    def __init__(self, transformer: Transformer, tokens: tf.Tensor) -> None:
        blocks = transformer.blocks
        chosen = {id(each) for block in blocks for each in (block.query_key_value, block.expand)}
        self._moments: dict[int, tuple[np.ndarray, np.ndarray]] = {}

        def observed(x: tf.Tensor, weights: Weights) -> tf.Tensor:
            if id(weights) in chosen:
                self._moments[id(weights)] = np.mean(x, 0), np.std(x, 0)
            return dense(x, weights)

        batch, length, width = tokens.shape
        terms, layout = transformer.attention_terms(length), Layout(batch, length, False, observed)
        transformer.apply_blocks(tf.reshape(tokens, [-1, width]), terms, layout, False)

    def __call__(self, x: tf.Tensor, weights: Weights) -> tf.Tensor:
        if id(weights) not in self._moments:
            return dense(x, weights)
        with tf.init_scope():
            kernel, *bias = (weight.numpy() for weight in weights)
        mean, spread = self._moments[id(weights)]
        scale = np.sqrt((spread + 1e-3) / (kernel.std(1) + 1e-6))
        # A division that came last would be folded back into the kernel by the converter.
        product = tf.matmul(x / scale - mean / scale, scale[:, None] * kernel)
        return tf.nn.bias_add(product, mean @ kernel + sum(bias))


def _converted(function: Any) -> bytes:
    # It asks for an object to save first, which would write every weight to disk.
    logger = logging.get_absl_logger()
    logger.addFilter(quiet := lambda record: "trackable_obj" not in record.getMessage())
    converter = tf.lite.TFLiteConverter.from_concrete_functions([function])
    logger.removeFilter(quiet)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    return converter.convert()
