"""Adam that moves only the rows of an embedding that a batch has read."""

from typing import Any

import keras
import tensorflow as tf

_WORTH_COMPILING = 40_000
_PRETRAINED_RATE, _WARM_UP_STEPS = 0.2, 100


@tf.function(jit_compile=True, autograph=False)
def _compiled(**arguments: Any) -> None:
    """XLA uses the processor's widest instructions, and TensorFlow's own kernel does not."""
    tf.raw_ops.ResourceApplyAdam(**arguments)


@keras.saving.register_keras_serializable("clozeflow")
class LazyAdam(keras.optimizers.Adam):
    """Adam for the TensorFlow backend, whose step does not grow with the vocabulary.

    A row's moments decay only in the steps that touch it, as in PyTorch's SparseAdam. Dense
    gradients get plain Adam, in one fused op. `amsgrad` is not supported.

    A weight that `is_pretrained` warms up to a fifth of the rate, so that it keeps what it knows.
    """

    def __init__(self, *args: Any, global_clipnorm: float | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.norm_limit = global_clipnorm  # Keras's own clipping makes sparse gradients dense.

    def build(self, variables: list[Any]) -> None:
        if not self.built:
            keras.Optimizer.build(self, variables)  # Adam keeps its own moments to itself.
            self.moments = self.add_optimizer_variables(variables, ["momentum", "velocity"])
            self._is_pretrained = tuple(hasattr(own, "is_pretrained") for own in variables)

    def apply(self, grads: list[Any], trainable_variables: list[Any] | None = None) -> None:
        if self.norm_limit:
            grads = tf.clip_by_global_norm(list(grads), self.norm_limit)[0]
        super().apply(grads, trainable_variables)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"global_clipnorm": self.norm_limit}

    def update_step(self, gradient: Any, variable: tf.Variable, learning_rate: Any) -> None:
        # Despite its underscore, this is how Keras's guide to writing an optimizer finds a slot.
        index = self._get_variable_index(variable)
        first, second = (moment[index].value for moment in self.moments)
        step = tf.cast(self.iterations + 1, variable.dtype)
        powers = tf.pow(self.beta_1, step), tf.pow(self.beta_2, step)
        rate = tf.cast(learning_rate, variable.dtype)
        if self._is_pretrained[index]:
            rate *= _PRETRAINED_RATE * tf.minimum(step / _WARM_UP_STEPS, 1)
        if not isinstance(gradient, tf.IndexedSlices):
            large = variable.shape.num_elements() >= _WORTH_COMPILING
            (_compiled if large else tf.raw_ops.ResourceApplyAdam)(
                var=variable.handle,
                m=first.handle,
                v=second.handle,
                beta1_power=powers[0],
                beta2_power=powers[1],
                lr=rate,
                beta1=self.beta_1,
                beta2=self.beta_2,
                epsilon=self.epsilon,
                grad=gradient,
            )
            return
        rows, places = tf.unique(gradient.indices)
        summed = tf.math.unsorted_segment_sum(gradient.values, places, tf.size(rows))
        m = self.beta_1 * tf.gather(first, rows) + (1 - self.beta_1) * summed
        v = self.beta_2 * tf.gather(second, rows) + (1 - self.beta_2) * tf.square(summed)
        first.scatter_update(tf.IndexedSlices(m, rows))
        second.scatter_update(tf.IndexedSlices(v, rows))
        rate *= tf.sqrt(1 - powers[1]) / (1 - powers[0])
        variable.scatter_sub(tf.IndexedSlices(rate * m / (tf.sqrt(v) + self.epsilon), rows))
