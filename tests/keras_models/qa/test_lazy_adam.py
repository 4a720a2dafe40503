import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_models.qa.lazy_adam import LazyAdam


def after(optimizer, gradients, width=1):
    variable = keras.Variable(np.zeros((3, width), "float32"))
    for gradient in gradients:
        optimizer.apply([gradient], [variable])
    return variable.numpy()[:, 0]


def rows(values, indices):
    return tf.IndexedSlices(tf.constant(values)[:, None], tf.constant(indices), tf.constant([3, 1]))


@pytest.mark.parametrize("width", [1, 20_000], ids=["small", "compiled"])
def test_dense_gradients_get_plain_adam(width):
    gradients = [tf.tile(g, [1, width]) for g in ([[1.0], [-2.0], [0.5]], [[3.0], [1.0], [0.0]])]
    expected = after(keras.optimizers.Adam(0.1), gradients, width)
    np.testing.assert_allclose(after(LazyAdam(0.1), gradients, width), expected, rtol=1e-4)


def test_only_the_rows_read_move_and_repeats_add_up():
    moved = after(LazyAdam(0.1), [rows([1.0, 3.0, -1.0], [0, 1, 1]), rows([-1.0], [1])])
    plain = after(keras.optimizers.Adam(0.1), [tf.fill([3, 1], 2.0), tf.fill([3, 1], -1.0)])
    # Adam's first step is the rate. Its momentum would have carried row 0 on in the second.
    np.testing.assert_allclose(moved, [-0.1, plain[1], 0], rtol=1e-4)


def test_a_pretrained_weight_warms_up_to_a_fifth_of_the_rate():
    fresh, pretrained = keras.Variable([0.0]), keras.Variable([0.0])
    pretrained.is_pretrained = True
    LazyAdam(0.1).apply([tf.ones([1])] * 2, [fresh, pretrained])
    moved = [fresh.numpy()[0], pretrained.numpy()[0]]
    np.testing.assert_allclose(moved, [-0.1, -0.1 / 5 / 100], rtol=1e-4)  # The first of 100 steps.
