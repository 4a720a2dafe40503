import numpy as np
import pytest
import tensorflow as tf
from scipy import sparse

from keras_models.tables import Bag, SparseTable


@pytest.mark.parametrize("chunk", [1, 8])
def test_a_bag_times_a_table_is_the_matrix_product(chunk):
    random = np.random.default_rng(0)
    matrix = np.tril(random.normal(size=(20, 19)), -1).astype(np.float32)  # Rows of every length.
    bags = random.integers(3, size=(4, 20)).astype(np.float32) * [[1], [0], [1], [1]]
    table = SparseTable(sparse.csr_matrix(matrix), chunk=chunk)
    product = table.times(Bag.of(tf.constant(bags, tf.float32)))
    np.testing.assert_allclose(product, bags @ matrix, atol=1e-5)
    np.testing.assert_array_equal(table.to_scipy().toarray(), matrix)


def test_an_unknown_key_finds_an_empty_row():
    table = SparseTable(sparse.csr_matrix([[1.0, 0, 2], [0, 3, 0]]), np.array([10, 30]))
    rows = table.find(tf.constant([30, 5, 10, 20, 99], tf.int64))
    assert rows.numpy().tolist() == [1, 2, 0, 2, 2]
    assert [c.numpy().tolist() for c in table.cells(rows)] == [[0, 2, 2], [1, 0, 2], [3, 1, 2]]
