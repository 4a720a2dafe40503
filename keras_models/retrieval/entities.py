"""The index of entities: each is known by its name, its description and a few of its uses."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from keras_models.catalogue import Catalogue
from keras_models.retrieval.bm25 import BM25
from keras_models.retrieval.keys import keys_of
from keras_models.retrieval.languages import Language
from keras_models.retrieval.records import Use
from keras_models.retrieval.terms import pairs_of, terms_of, words_of
from keras_models.tables import greatest, stored

_SHORT_QUERY = 10  # Terms.
_PAIR_WEIGHT = 0.3  # Of two words in a row, beside a single word.
# How much of its name's direction is taken out of a use's vector. Otherwise "Security Hours" is
# like any question about hours, whatever the text says of it.
_NAME_TAKEN = 0.75


class EntityIndex(tf.Module):
    """Compares queries with entities. Each method's `hidden` says which uses a row must not see.

    Args:
        uses: In the catalogue's order. Each entity's first is its name alone.
        vectors: The uses' unit vectors, if there is an encoder.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        uses: Sequence[Use],
        vectors: np.ndarray | None,
        language: Language = "english",
    ) -> None:
        super().__init__()
        self._count = len(catalogue)
        entity_of = np.array([use.entity for use in uses])
        self.entity_of = stored(entity_of, tf.int32)
        self.threads = stored(keys_of([use.thread for use in uses]), tf.int64)
        phrases = [entity.phrase for entity in catalogue.entities]
        terms = _terms(
            [f"{u.heading} {'' if u.spelling else phrases[u.entity]} {u.text}" for u in uses],
            language,
        )
        self.words, self.pairs, self.names = (
            BM25(found.values.numpy(), found.row_splits.numpy())
            for found in (terms, pairs_of(terms), _terms(phrases, language))
        )
        self.name_scores = self.names.own_scores()
        if vectors is not None:
            firsts = np.searchsorted(entity_of, np.arange(self._count))
            vectors = _without_names(vectors, vectors[firsts][entity_of], uses)
            self.vectors = stored(vectors, tf.float32)
            means = np.add.reduceat(vectors, firsts) / np.bincount(entity_of)[:, None]
            self.lengths = stored(np.linalg.norm(means, axis=1), tf.float32)
            self.is_description = stored([use.is_description for use in uses], tf.bool)

    def by_words(self, terms: tf.RaggedTensor, hidden: tf.Tensor) -> dict[str, tf.Tensor]:
        """Two shares from 0 to 1, each `[batch, entities]`.

        `use_words` is how much of the query is in the likest use, and `name_words` how much of
        the name is in the query. That counts for less in a long query, which has many words.
        """
        (words, idf), (pairs, _) = self.words(terms), self.pairs(pairs_of(terms))
        shared = self._greatest(tf.where(hidden, 0.0, words + _PAIR_WEIGHT * pairs))
        length = tf.maximum(tf.cast(terms.row_lengths(), tf.float32) / _SHORT_QUERY, 1)[:, None]
        return {
            "use_words": shared / tf.maximum(idf, 1)[:, None],
            "name_words": tf.minimum(self.names(terms)[0] / self.name_scores, 1) / length**2,
        }

    def by_meaning(self, query: tf.Tensor, hidden: tf.Tensor) -> dict[str, tf.Tensor]:
        """Cosines with each entity's `mean_use`, `best_use` and `description` (or -1)."""
        cosines = tf.matmul(query, self.vectors, transpose_b=True)
        seen = tf.cast(~hidden, tf.float32)
        shown = tf.where(hidden, -1.0, cosines)
        return {
            "mean_use": self._sum(cosines * seen) / self._sum(seen) / self.lengths,
            "best_use": self._greatest(shown),
            "description": self._greatest(tf.where(self.is_description, shown, -1.0)),
        }

    def _greatest(self, scores: tf.Tensor) -> tf.Tensor:
        return greatest(scores, self.entity_of, self._count)

    def _sum(self, scores: tf.Tensor) -> tf.Tensor:
        sums = tf.math.unsorted_segment_sum(tf.transpose(scores), self.entity_of, self._count)
        return tf.transpose(sums)


def _terms(texts: Sequence[str], language: Language) -> tf.RaggedTensor:
    words = words_of(tf.constant([text.encode(errors="replace") for text in texts]))
    return terms_of(words, language)


def _without_names(vectors: np.ndarray, names: np.ndarray, uses: Sequence[Use]) -> np.ndarray:
    """A name alone, and a description, stay as they are."""
    is_sentence = np.array([bool(use.text) and not use.is_description for use in uses])
    along = _NAME_TAKEN * is_sentence * np.einsum("ij,ij->i", vectors, names)
    rest = vectors - along[:, None].astype(np.float32) * names
    return rest / np.linalg.norm(rest, axis=1, keepdims=True)
