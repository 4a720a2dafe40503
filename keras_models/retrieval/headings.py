"""How nearly a query is the heading above a passage."""

import pyarrow as pa
import pyarrow.compute as pc
import tensorflow as tf

from keras_models.retrieval.bm25 import BM25
from keras_models.retrieval.languages import Language
from keras_models.retrieval.records import LEVEL
from keras_models.retrieval.terms import terms_of, without_stop_words, words_of
from keras_models.tables import rows, stored


class HeadingIndex(tf.Module):
    """The terms of each passage's nearest heading, which may be its post's title."""

    def __init__(self, headings: pa.ChunkedArray, language: Language) -> None:
        super().__init__()
        nearest = pc.replace_substring_regex(headings, f"(?s)^.*{LEVEL}", "")
        coded = nearest.combine_chunks().dictionary_encode()
        # The last is no passage's. It keeps the index from being empty.
        words = words_of(tf.constant([*coded.dictionary.to_pylist(), "0"]))
        terms = terms_of(without_stop_words(words, language), language)
        self.words = BM25(terms.values.numpy(), terms.row_splits.numpy())
        self.heading_of = stored(coded.indices.to_numpy(), tf.int32)
        self.own_scores = self.words.own_scores()
        self.lengths = stored(terms.row_lengths().numpy(), tf.float32)

    def __call__(self, terms: tf.RaggedTensor, passages: tf.Tensor) -> tf.Tensor:
        """The share of the heading that is in the query, times that of the query in the heading."""
        heading = rows(self.heading_of, passages)
        scores = self.words(terms, among=heading)[0]
        share = tf.minimum(scores / rows(self.own_scores, heading), 1)
        asked = tf.maximum(tf.cast(terms.row_lengths(), tf.float32), 1)[:, None]
        return share * tf.minimum(share * rows(self.lengths, heading) / asked, 1)
