"""How a Keras layer gets into a SavedModel."""

from typing import Generic, TypeVar

import keras
import tensorflow as tf

_Layer = TypeVar("_Layer", bound=keras.Layer)


class Exported(tf.Module, Generic[_Layer]):
    """Tracks a layer's variables and nothing else of it. A call gives the layer.

    TF Serving's loader finds only the variables that a module tracks. Tracking the layer itself
    would export its own functions too.
    """

    def __init__(self, layer: _Layer) -> None:
        super().__init__()
        self.weights = [weight.value for weight in layer.weights]
        self._layer = lambda: layer

    def __call__(self) -> _Layer:
        return self._layer()
