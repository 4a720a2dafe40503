"""A GRU over rows that hold several sequences end to end."""

from typing import Any

import keras
from keras import ops

from keras_models.qa.layers import gru_compiled

Tensor = Any


@keras.saving.register_keras_serializable("clozeflow")
class PackedGRU(keras.layers.Layer):
    """A GRU whose state is cleared wherever a sequence starts, so that rows need no padding.

        z, r = sigmoid(x·W + b + h·U),  c = tanh(x·W + b + r * (h·U)),  h = z * h + (1 - z) * c

    This is Keras's GRU (Cho et al. 2014) with one bias. The inputs are projected before the
    loop, and no cuDNN op is used, so a model trained on a GPU runs without one.

    >>> states = PackedGRU(4)(ops.ones((5, 7, 3)), ops.zeros((5, 7), "bool"))
    >>> tuple(states.shape)
    (5, 7, 4)

    Args:
        units: The width of the state.

    Call arguments:
        inputs: `[rows, steps, features]`.
        starts: `[rows, steps]`, true at the first step of each sequence.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if units < 1:
            raise ValueError(f"`units` must be positive. Received: units={units}")
        self.units = units

    def build(self, inputs_shape: tuple[int | None, ...]) -> None:
        if len(inputs_shape) != 3:
            raise ValueError(
                f"`inputs` must have the shape [rows, steps, features]. Received: {inputs_shape}"
            )
        gates = 3 * self.units
        self.kernel = self.add_weight((inputs_shape[-1], gates), name="kernel")
        self.recurrent_kernel = self.add_weight((self.units, gates), name="recurrent_kernel")
        self.bias = self.add_weight((gates,), "zeros", name="bias")

    def call(self, inputs: Tensor, starts: Tensor, training: bool = False) -> Tensor:
        rows, steps, features = ops.shape(inputs)
        # Only TensorFlow's two-dimensional product uses the processor's widest instructions.
        flat = ops.reshape(ops.transpose(inputs, (1, 0, 2)), (-1, features))
        projected = ops.matmul(flat, self.kernel) + self.bias
        projected = ops.reshape(projected, (steps, rows, 3 * self.units))
        return ops.transpose(self._states(projected, starts, training), (1, 0, 2))

    def states_at(
        self, ends: Tensor, table: Tensor, ids: Tensor, starts: Tensor, training: bool = False
    ) -> Tensor:
        """Some of a call's states, for the inputs `table[ids]`, each of which is projected once.

        Args:
            ends: The flat places, in `[rows, steps]`, of the states that are wanted.
        """
        projected = ops.matmul(table, self.kernel) + self.bias
        states = self._states(ops.take(projected, ops.transpose(ids), 0), starts, training)
        rows, steps = (ops.cast(size, ends.dtype) for size in ops.shape(ids))
        return ops.take(
            ops.reshape(states, (-1, self.units)), ends % steps * rows + ends // steps, 0
        )

    def _states(self, projected: Tensor, starts: Tensor, training: bool) -> Tensor:
        """From `[steps, rows, 3 * units]` to `[steps, rows, units]`."""
        keep = 1 - ops.cast(ops.transpose(starts), projected.dtype)[..., None]
        recurrent_kernel = ops.convert_to_tensor(self.recurrent_kernel)
        if training and self.compute_dtype == "float32":
            return gru_compiled.states(projected, keep, recurrent_kernel)

        def step(state: Tensor, current: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
            state = state * current[1]
            x_z, x_r, x_c = ops.split(current[0], 3, axis=1)
            h_z, h_r, h_c = ops.split(ops.matmul(state, recurrent_kernel), 3, axis=1)
            candidate = ops.tanh(x_c + ops.sigmoid(x_r + h_r) * h_c)
            state = candidate + ops.sigmoid(x_z + h_z) * (state - candidate)
            return state, state

        first = ops.zeros((ops.shape(projected)[1], self.units), projected.dtype)
        return ops.scan(step, first, (projected, keep))[1]

    def compute_output_shape(self, inputs_shape: tuple[int | None, ...]) -> tuple[int | None, ...]:
        return (*inputs_shape[:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
