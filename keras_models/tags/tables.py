"""What the tagger counts or solves, as opposed to what it learns by gradient."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import tensorflow as tf
from scipy import sparse

from keras_models.tables import cells, rows, stored, sums


class Bag(NamedTuple):
    """A sparse matrix with `height` rows: the row, column and value of each cell that is set."""

    row: tf.Tensor
    column: tf.Tensor
    value: tf.Tensor
    height: tf.Tensor

    @classmethod
    def of(cls, matrix: tf.Tensor) -> Self:
        places = tf.where(matrix != 0)
        row, column = tf.unstack(tf.cast(places, tf.int32), axis=1)
        return cls(row, column, tf.gather_nd(matrix, places), tf.shape(matrix)[0])

    @classmethod
    def at(cls, columns: tf.Tensor, values: tf.Tensor) -> Self:
        """From a few columns of each row and their values, both `[height, few]`."""
        height, few = tf.unstack(tf.shape(columns))
        row = tf.range(height * few) // few
        return cls(row, tf.reshape(columns, [-1]), tf.reshape(values, [-1]), height)

    def to_scipy(self, width: int) -> sparse.csr_matrix:
        row, column, value, height = (part.numpy() for part in self)
        return sparse.csr_matrix((value, (row, column)), (height, width))


class Tables:
    """Named arrays and sparse matrices, in variables."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._widths = {n: int(array) for n, array in arrays.items() if n.endswith(".width")}
        self.variables = {n: stored(array, tf.as_dtype(array.dtype)) for n, array in arrays.items()}

    @classmethod
    def of(cls, **tables: Any) -> Self:
        arrays = {}
        for name, table in tables.items():
            if sparse.issparse(table):
                table = table.tocsr()
                arrays[f"{name}.splits"] = table.indptr.astype(np.int64)
                arrays[f"{name}.columns"] = table.indices.astype(np.int32)
                arrays[f"{name}.width"] = np.array(table.shape[1])
                table = table.data.astype(np.float32)
            arrays[name] = table.astype(np.float32) if table.dtype.kind == "f" else table
        return cls(arrays)

    def __getitem__(self, name: str) -> tf.Tensor:
        return tf.convert_to_tensor(self.variables[name])

    def products(self, bag: Bag, name: str) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """The terms of `bag @ matrix`: for each, its cell of the bag, its column and its value."""
        found, owners = cells(self.variables[f"{name}.splits"], bag.column)
        values = rows(self.variables[name], found) * tf.gather(bag.value, owners)
        return owners, rows(self.variables[f"{name}.columns"], found), values

    def times(self, bag: Bag, name: str) -> tf.Tensor:
        """`bag @ matrix`, as a dense matrix."""
        owners, columns, values = self.products(bag, name)
        shape = [bag.height, self._widths[f"{name}.width"]]
        return sums(values, tf.gather(bag.row, owners), columns, shape)


def heaviest(matrix: Any, most: int) -> sparse.csr_matrix:
    """The matrix with only the `most` cells of each row that are furthest from 0."""
    matrix = sparse.csr_matrix(matrix, copy=True)
    for row in np.flatnonzero(np.diff(matrix.indptr) > most):
        values = matrix.data[matrix.indptr[row] : matrix.indptr[row + 1]]
        values[np.argpartition(np.abs(values), -most)[:-most]] = 0
    matrix.eliminate_zeros()
    return matrix


def unit_rows(matrix: Any, power: int = 2) -> sparse.csr_matrix:
    """Scales each row that is not empty to a length of 1, or with `power=1` to a sum of 1."""
    lengths = totals(matrix.power(power).T) ** (1 / power)
    return sparse.csr_matrix(sparse.diags(1 / np.maximum(lengths, 1e-12)) @ matrix)


def totals(matrix: Any) -> np.ndarray:
    """The sum of each column."""
    return np.asarray(matrix.sum(axis=0), np.float32).ravel()
