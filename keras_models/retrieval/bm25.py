"""Search by words: an inverted index with Okapi BM25's weights (Robertson & Zaragoza 2009)."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import tensorflow as tf
from scipy import sparse

from keras_models.integer_sets import distinct
from keras_models.retrieval.terms import TERM_LIMIT
from keras_models.tables import Bag, SparseTable, at, owners, rows, stored, sums

_SATURATION, _LENGTH_SHARE = 1.2, 0.75
_RAREST = 96
"""How many of a query's terms are looked up, which bounds the work for a long one."""
_COMMON_SHARE = 1 / 16
"""A term that more of the documents have gets a whole row, which is far quicker to add up."""


class BM25(tf.Module):
    """`score = Σ idf(t) · n / (n + k · (1 − b + b · length / mean length))` over a query's terms.

    `n` is how often the document has the term `t`.

    Args:
        terms: Those of all the documents, one after another.
        splits: Where each document's terms start, and where the last one's end.
    """

    def __init__(self, terms: np.ndarray, splits: np.ndarray) -> None:
        super().__init__()
        known = distinct(terms)
        self.size, lengths = len(splits) - 1, np.diff(splits)
        columns = pc.index_in(terms, pa.array(known)).to_numpy()
        ones = np.ones(len(terms), np.float32)
        counts = sparse.csr_matrix((ones, columns, splits), (self.size, len(known))).T.tocsr()
        counts.sum_duplicates()
        length = lengths / max(lengths.mean(), 1)
        damping = (_SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * length)).astype(np.float32)
        counts.data /= counts.data + damping[counts.indices]
        frequency = np.append(np.diff(counts.indptr), 0)  # The last is an unknown term's.
        self.idf = stored(np.log1p((self.size - frequency + 0.5) / (frequency + 0.5)), tf.float32)
        is_common = frequency > _COMMON_SHARE * self.size
        common = np.zeros((is_common.sum(), self.size), np.float16)
        for row, term in zip(common, np.flatnonzero(is_common), strict=True):
            own = slice(*counts.indptr[term : term + 2])
            row[counts.indices[own]], counts.data[own] = counts.data[own], 0
        counts.eliminate_zeros()
        self.common = stored(common, tf.float16)
        self.common_rows = stored(np.where(is_common, np.cumsum(is_common) - 1, -1), tf.int32)
        self.postings = SparseTable(counts, known.astype(np.int32), tf.float16)

    def own_scores(self) -> tf.Variable:
        """Each document's score for a query that has each of its terms once. None is 0."""
        idf = self.idf.numpy()
        common = idf[self.common_rows.numpy() >= 0] @ self.common.numpy()
        return stored(np.maximum(common + idf[:-1] @ self.postings.to_scipy(), 1e-6), tf.float32)

    def known_share(self, terms: tf.RaggedTensor) -> tf.Tensor:
        """How much of each query, by idf, is terms that some document has."""
        places = self.postings.find(terms.values)
        weights, row = rows(self.idf, places), owners(terms)
        known, whole = (
            tf.math.unsorted_segment_sum(values, row, terms.nrows())
            for values in (tf.where(places < self.postings.height, weights, 0.0), weights)
        )
        return tf.math.divide_no_nan(known, whole)

    def __call__(
        self, terms: tf.RaggedTensor, power: tf.Tensor | None = None, among: tf.Tensor | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """Each query's scores, `[batch, documents]`, and the sum of its terms' idf, `[batch]`.

        Args:
            power: For each query, the power to which the idf is raised.
            among: For each query, the few documents to score, if not all.
        """
        batch = tf.cast(terms.nrows(), tf.int32)
        keys, _, counts = tf.unique_with_counts(
            owners(terms) * TERM_LIMIT + tf.cast(terms.values, tf.int64)
        )
        row, wanted = tf.cast(keys // TERM_LIMIT, tf.int32), tf.cast(keys % TERM_LIMIT, tf.int32)
        places = self.postings.find(wanted)
        idf = rows(self.idf, places)
        idf = idf if power is None else idf ** tf.gather(power, row)
        weights = idf * tf.sqrt(tf.cast(counts, tf.float32))
        kept = _best_of_each_row(tf.where(places < self.postings.height, weights, 0.0), row, batch)
        queries = Bag._make([*(tf.gather(c, kept) for c in (row, places, weights)), batch])
        scores = self.postings.times(queries)
        scores = (scores if among is None else at(scores, among)) + self._of_common(queries, among)
        return scores, tf.math.unsorted_segment_sum(weights, row, batch)

    def _of_common(self, queries: Bag, among: tf.Tensor | None) -> tf.Tensor:
        wanted = rows(self.common_rows, queries.column)
        kept, batch = tf.where(wanted >= 0)[:, 0], queries.height
        row, wanted, weights = (
            tf.gather(own, kept) for own in (queries.row, wanted, queries.value)
        )
        if among is not None:
            cells = wanted[:, None] * self.size + tf.gather(among, row)
            found = tf.cast(tf.gather(tf.reshape(self.common, [-1]), cells), tf.float32)
            return tf.math.unsorted_segment_sum(weights[:, None] * found, row, batch)
        used, column = tf.unique(wanted)
        dense = sums(weights, row, column, [batch, tf.size(used)])
        return tf.matmul(dense, tf.cast(rows(self.common, used), tf.float32))


def _best_of_each_row(weights: tf.Tensor, row: tf.Tensor, batch: tf.Tensor) -> tf.Tensor:
    """The places of the `_RAREST` greatest weights in each row. `row` is in order."""
    by_row_first = tf.cast(weights, tf.float64) - 1e6 * tf.cast(row, tf.float64)
    _, order = tf.math.top_k(by_row_first, tf.size(row))
    place = tf.range(tf.size(row)) - tf.gather(tf.searchsorted(row, tf.range(batch)), row)
    return tf.gather(order, tf.where(place < _RAREST)[:, 0])
