"""Reading rows of an embedding table without touching the others."""

from typing import Any

import keras
import tensorflow as tf


def rows(table: keras.Variable, ids: Any) -> Any:
    """An embedding look-up, whose gradient holds only the rows that it read."""
    # `ops.take`, or a gather from the Keras variable itself, would first copy the whole table.
    return tf.gather(table.value, ids)
