"""What the tagger counts or solves, as opposed to what it learns by gradient."""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from scipy import sparse

from keras_models.tables import SparseTable, stored

Tables = dict[str, Any]
"""Each a variable or a `SparseTable`."""


def as_tables(**arrays: Any) -> Tables:
    """From NumPy's arrays and SciPy's matrices."""
    return {
        name: SparseTable(array)
        if sparse.issparse(array)
        else stored(array, tf.float32 if array.dtype.kind == "f" else tf.as_dtype(array.dtype))
        for name, array in arrays.items()
    }


def save(tables: Tables, path: Path) -> None:
    arrays: dict[str, Any] = {}
    for name, table in tables.items():
        if isinstance(table, SparseTable):
            parts = {"splits": table.splits, "columns": table.columns, "width": table.width}
            arrays |= {f"{name}.{part}": array for part, array in parts.items()}
            table = table.values
        arrays[name] = table
    np.savez(path, **arrays)


def load(path: Path) -> Tables:
    with np.load(path) as file:
        arrays = {name: file[name] for name in file if "." not in name}
        for name in [name for name in arrays if f"{name}.splits" in file]:
            columns, splits, width = (file[f"{name}.{p}"] for p in ("columns", "splits", "width"))
            shape = len(splits) - 1, int(width)
            arrays[name] = sparse.csr_matrix((arrays[name], columns, splits), shape)
    if "rarity" in arrays:  # Its name in format 2.
        arrays["idf"] = arrays.pop("rarity")
    return as_tables(**arrays)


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
