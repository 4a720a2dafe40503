"""What the parts of a model share."""

import inspect
from typing import Any, NamedTuple, Self

import keras
import tensorflow as tf
from keras import ops

from keras_models.lookup import rows
from keras_models.qa.features.windows import UNKNOWN
from keras_models.qa.settings import QASettings
from keras_models.scoring import Tensor

serializable = keras.saving.register_keras_serializable("clozeflow")


class Sizes(NamedTuple):
    """How many words, entities and answers a model knows, and what its memories hold.

    Attributes:
        subjects: How many entities the training text has. Those that only facts name follow.
        spelt_words: How many words a pretrained encoder has the pieces of.
    """

    words: int
    entities: int
    answers: int
    relations: int = 0
    subjects: int = 0
    kb_slots: int = 0
    sentences: int = 0
    text_slots: int = 0
    spelt_words: int = 0


class Part(keras.layers.Layer):
    """A layer that makes its weights in `__init__`, which spares Keras a trial call.

    It keeps each argument as an attribute of the same name, and those are its config.
    """

    def build(self, *_: Any) -> None:
        pass

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        for name in inspect.signature(type(self).__init__).parameters.keys() - {"self", "kwargs"}:
            value = getattr(self, name)
            if isinstance(value, QASettings):
                value = value.model_dump()
            elif isinstance(value, keras.Layer):
                value = keras.saving.serialize_keras_object(value)
            config[name] = list(value) if isinstance(value, Sizes) else value
        return config

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        readers: dict[str, Any] = {"settings": QASettings.model_validate, "sizes": Sizes._make}
        read = keras.saving.deserialize_keras_object
        return cls(**{name: readers.get(name, read)(value) for name, value in config.items()})


@serializable
class WordVectors(Part):
    """Looks words up. Those past the vocabulary's end are the unknown word.

    Args:
        hides_context: Whether `@context` replaces the name of a context entity, as in the paper,
            or is added to it.
    """

    def __init__(self, count: int, dim: int, hides_context: bool, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.count, self.dim, self.hides_context = count, dim, hides_context
        self.table = self.add_weight((count, dim), small(), name="table")
        self.context_token = self.add_weight((dim,), small(), name="context_token")

    def call(self, words: Tensor, in_context: Tensor = None) -> Tensor:
        vectors = rows(self.table, ops.where(words < self.count, words, UNKNOWN))
        if in_context is None:
            return vectors
        marked = ops.cast(in_context, vectors.dtype)[..., None]
        if self.hides_context:
            vectors = vectors * (1 - marked)
        return vectors + marked * self.context_token

    def mean(self, words: Tensor) -> Tensor:
        """The mean vector of each row of ids, padding left out."""
        return masked_mean(self(words), words > 0)


def small() -> keras.Initializer:
    """How embeddings start."""
    return keras.initializers.RandomNormal(stddev=0.1)


def tag_vectors(layer: keras.Layer, settings: QASettings, sizes: Sizes) -> keras.Variable:
    """Gives the layer an embedding for each entity as context, by id + 1."""
    return layer.add_weight((sizes.entities + 1, settings.dim), small(), name="tags")


def dense(inputs: int, outputs: int, **kwargs: Any) -> keras.layers.Dense:
    """A Dense layer, built."""
    layer = keras.layers.Dense(outputs, **kwargs)
    layer.build((None, inputs))
    return layer


def products(vectors: Tensor, table: Tensor) -> Tensor:
    """Each vector's product with each of the table's rows, `[vectors, rows]`."""
    return tf.matmul(vectors, table, transpose_b=True)  # Nor is the gradient then transposed.


def sparse_product(values: Tensor, cells: Tensor, size: Tensor, vector: Tensor) -> Tensor:
    """A sparse matrix of `size` rows, given by its cells, times a vector."""

    # This op and its gradient are plain loops, several times faster than a gather and a sum.
    @tf.custom_gradient
    def product(vector: Tensor) -> tuple[Tensor, Any]:
        shape = tf.cast(tf.stack([size, tf.size(vector)]), tf.int64)

        def times(dense: Tensor, transposed: bool) -> Tensor:
            return tf.raw_ops.SparseTensorDenseMatMul(
                a_indices=cells, a_values=values, a_shape=shape, b=dense, adjoint_a=transposed
            )

        return times(vector, False), lambda upstream: times(upstream, True)

    return product(vector[:, None])[:, 0]


def weighted_sum(vectors: Tensor, weights: Tensor) -> Tensor:
    """`[batch, n, dim]` and `[batch, n]` to `[batch, dim]`."""
    return ops.squeeze(ops.matmul(weights[:, None], vectors), 1)


def masked_mean(vectors: Tensor, mask: Tensor) -> Tensor:
    """The mean of the vectors where `mask` is true, or zero."""
    weights = ops.cast(mask, vectors.dtype)
    return weighted_sum(vectors, weights / ops.maximum(ops.sum(weights, 1, keepdims=True), 1))


def attention(query: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
    """`softmax(keys · query)` over the keys where `mask` is true, and zero elsewhere."""
    scores = ops.squeeze(ops.matmul(keys, query[..., None]), 2)
    return ops.softmax(ops.where(mask, scores, -1e9)) * ops.cast(mask, scores.dtype)
