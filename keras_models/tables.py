"""The arrays and sparse tables that a SavedModel holds, and look-ups in them."""

from typing import Any, NamedTuple, Self

import numpy as np
import tensorflow as tf
from scipy import sparse


def stored(values: Any, dtype: tf.DType) -> tf.Variable:
    """A variable, since constants count toward the 2 GB that a graph may have."""
    return tf.Variable(np.asarray(values, dtype.as_numpy_dtype), dtype=dtype, trainable=False)


def rows(table: tf.Variable, wanted: tf.Tensor) -> tf.Tensor:
    """After a gather from the variable itself, each read of all of it would make a copy."""
    return tf.gather(tf.convert_to_tensor(table), wanted)


def at(values: tf.Tensor, places: tf.Tensor) -> tf.Tensor:
    """Each row's values at its own places."""
    return tf.gather(values, places, batch_dims=1)


def find(keys: tf.Variable, wanted: tf.Tensor) -> tf.Tensor:
    """The place of each among sorted `keys`. The last key is above all, and a miss lands there."""
    places = tf.searchsorted(keys, wanted)
    return tf.where(rows(keys, places) == wanted, places, keys.shape[0] - 1)


def ranges(starts: Any, limits: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Some ranges laid end to end: the range that each number is from, and the numbers.

    >>> [part.numpy().tolist() for part in ranges([5, 0, 1], tf.constant([7, 0, 2]))]
    [[0, 0, 2], [5, 6, 1]]
    """
    one = limits.dtype.as_numpy_dtype(1)
    bounds, numbers = tf.raw_ops.RaggedRange(starts=starts, limits=limits, deltas=one)
    ends = tf.math.unsorted_segment_sum(tf.ones_like(limits, tf.int32), bounds[1:], bounds[-1] + 1)
    return tf.cumsum(ends)[:-1], numbers


def owners(lists: tf.RaggedTensor) -> tf.Tensor:
    """The row of each value. `value_rowids` takes five times the ops, which every load pays for."""
    places = tf.range(tf.size(lists.values, tf.int64))
    return tf.searchsorted(lists.row_splits[1:], places, "right", tf.int64)


class Bag(NamedTuple):
    """A batch of `height` sparse vectors: the row, column and value of each cell that is set."""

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


class SparseTable(tf.Module):
    """A sparse matrix in variables, by compressed rows.

    >>> table = SparseTable(sparse.csr_matrix([[1.0, 0, 2], [0, 3, 4]]))
    >>> table.times(Bag.of(tf.constant([[2.0, 1]]))).numpy().tolist()
    [[2.0, 3.0, 8.0]]

    Args:
        matrix: SciPy's. The cells of a compressed row keep their order.
        keys: A rising integer for each row, for `find`. One more row, which is empty, is added.
        dtype: That in which the values are stored.
        chunk: How many cells are stored and read as one, padded with zeros. A gather costs about
            as much for eight cells as for one, so this speeds up long rows and enlarges short ones.
    """

    def __init__(
        self,
        matrix: Any,
        keys: np.ndarray | None = None,
        dtype: tf.DType = tf.float32,
        chunk: int = 1,
    ) -> None:
        super().__init__()
        matrix = matrix.tocsr()
        (self.height, self.width), self._chunk = matrix.shape, chunk
        splits, columns, values = matrix.indptr, matrix.indices, matrix.data
        if chunk > 1:
            splits, columns, values = _in_chunks(matrix, chunk)
        if keys is not None:
            self.keys = stored(np.append(keys, np.iinfo(keys.dtype).max), tf.as_dtype(keys.dtype))
            splits = np.append(splits, splits[-1])
        self.splits = stored(splits, tf.int32 if splits[-1] < 2**31 else tf.int64)
        self.columns, self.values = stored(columns, tf.int32), stored(values, dtype)

    def find(self, keys: tf.Tensor) -> tf.Tensor:
        """The row of each key. That of an unknown one is number `height`."""
        return find(self.keys, keys)

    def cells(self, wanted: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """For each cell of some rows: the place in `wanted` that asked, its column, its value."""
        owners, places = ranges(rows(self.splits, wanted), rows(self.splits, wanted + 1))
        return owners, rows(self.columns, places), rows(self.values, places)

    def products(self, bag: Bag) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """The terms of `bag @ table`: for each, its cell of the bag, its column and its value."""
        owners, columns, values = self.cells(bag.column)
        return owners, columns, tf.cast(values, tf.float32) * self._by_cell(bag.value, owners)

    def times(self, bag: Bag) -> tf.Tensor:
        """`bag @ table`, as a dense matrix."""
        owners, columns, values = self.products(bag)
        places = self._by_cell(bag.row * self.width, owners) + columns
        flat = tf.math.unsorted_segment_sum(values, places, bag.height * self.width)
        return tf.reshape(flat, [bag.height, self.width])

    def to_scipy(self) -> sparse.csr_matrix:
        values, columns = self.values.numpy().ravel(), self.columns.numpy().ravel()
        splits = self.splits.numpy()[: self.height + 1].astype(np.int64) * self._chunk
        matrix = values.astype(np.float32, copy=False), columns, splits
        return sparse.csr_matrix(matrix, (self.height, self.width))

    def _by_cell(self, values: tf.Tensor, owners: tf.Tensor) -> tf.Tensor:
        if self._chunk > 1:  # Faster than broadcasting along so short an axis.
            values = tf.tile(values[:, None], [1, self._chunk])
        return tf.gather(values, owners)


def _in_chunks(matrix: sparse.csr_matrix, chunk: int) -> list[np.ndarray]:
    """Where each row's chunks start, and the columns and values, both `[chunks, chunk]`."""
    sizes = np.diff(matrix.indptr).astype(np.int64)
    splits = np.append(0, np.cumsum(-(-sizes // chunk)))
    left = np.repeat(splits[:-1] * chunk + sizes, np.diff(splits)) - np.arange(splits[-1]) * chunk
    filled = np.arange(chunk) < left[:, None]
    columns, values = np.zeros(filled.shape, np.int32), np.zeros(filled.shape, matrix.dtype)
    columns[filled], values[filled] = matrix.indices, matrix.data
    return [splits, columns, values]


def sums(values: tf.Tensor, row: tf.Tensor, column: tf.Tensor, shape: list[Any]) -> tf.Tensor:
    """A matrix of zeros to which each value is added at its row and column."""
    flat = tf.math.unsorted_segment_sum(values, row * shape[1] + column, shape[0] * shape[1])
    return tf.reshape(flat, shape)


def greatest(scores: tf.Tensor, groups: tf.Variable, count: int) -> tf.Tensor:
    """The greatest score in each group of columns, `[batch, groups]`."""
    return tf.transpose(tf.math.unsorted_segment_max(tf.transpose(scores), groups, count))


def widened(values: tf.Tensor, kept: tf.Tensor, width: int) -> tf.Tensor:
    """`[batch, width, …]`: the values that are kept, and zeros or empty strings for the rest.

    Args:
        kept: Has the first axis of `values`, or its first two.
    """
    empty, rank = tf.zeros([], values.dtype), values.shape.rank
    kept = kept[(..., *[None] * (rank - kept.shape.rank))]
    missing = [[0, 0], [0, width - tf.shape(values)[1]], *[[0, 0]] * (rank - 2)]
    padded = tf.pad(tf.where(kept, values, empty), missing, constant_values=empty)
    return tf.ensure_shape(padded, [None, width, *values.shape[2:]])
