"""Raw text in; how like it each passage and each entity is, out. In ops that TF Serving links."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import tensorflow as tf

from keras_models.catalogue import Catalogue
from keras_models.encoder.model import SentenceEncoder
from keras_models.retrieval.entities import EntityIndex
from keras_models.retrieval.naming import answer_spellings
from keras_models.retrieval.passages import PassageIndex
from keras_models.retrieval.query_encoder import QueryEncoder
from keras_models.retrieval.records import Use
from keras_models.retrieval.terms import terms_of, words_of
from keras_models.retrieval.threads import is_hidden, thread_keys
from keras_models.tables import stored, sums
from keras_models.text.names import NameFinder

Columns = dict[str, tf.Tensor]

# How far behind the best passage one must be for its vote to count 1 / e as much.
_WORDS_BEHIND, _MEANING_BEHIND = 2.0, 0.067
_WORDS_SHARE = 0.2  # Of a passage's relevance, where there is an encoder.
_FEW_TERMS, _MANY_TERMS = 10, 40  # Between these, a search turns from a query into a whole post.
_CELLS = 2**23


class Retriever(tf.Module):
    """Searches by words and, if there is an encoder, by meaning.

    Args:
        passages: A table of `records.PASSAGES`.
        vectors: Those of the passages and those of the uses, as `encoder` made them. They are
            changed in place.
        quote: Whether to hold the passages' text.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        passages: pa.Table,
        uses: Sequence[Use],
        encoder: SentenceEncoder | None = None,
        vectors: tuple[np.ndarray | None, np.ndarray | None] = (None, None),
        quote: bool = False,
    ) -> None:
        super().__init__()
        self._entity_count = len(catalogue)
        self.finder = NameFinder(answer_spellings(catalogue))
        self.encoder = QueryEncoder(encoder) if encoder else None
        for own in vectors:
            if self.encoder and own is not None:
                self.encoder.centre(own)
        self.passages = PassageIndex(passages, vectors[0], len(catalogue), quote)
        self.entities = EntityIndex(catalogue, uses, vectors[1])
        self.termhood = stored([entity.termhood for entity in catalogue.entities], tf.float32)
        self.rows_at_once = max(_CELLS // (len(passages) + len(uses)), 1)

    def __call__(self, text: tf.Tensor, thread: tf.Tensor) -> Columns:
        """Features of `string[batch]`, without all that comes from each row's own `thread`.

        Returns:
            `relevance`, `[batch, passages]`, which is 0 for one that is no match; and for
            each row, `closeness`: how like it the nearest passage is. The others, which the
            scorers read, are `[batch, entities]`.
        """
        words, threads = words_of(text), thread_keys(thread)
        terms, query = terms_of(words), self.encoder(text) if self.encoder else None
        hidden, hidden_uses = (
            is_hidden(i.threads, threads) for i in (self.passages, self.entities)
        )
        found = self._match(terms, *self.passages.words(terms), query, hidden)
        by_words = found["by_words"]
        has_match = tf.cast(tf.reduce_any(by_words > 0, 1, keepdims=True), tf.float32)
        unmatched = tf.where(by_words > 0, 0.0, -1e4)
        found |= {
            "word_votes": has_match * self.passages.votes(by_words / _WORDS_BEHIND + unmatched),
            **self.entities.by_words(terms, hidden_uses),
            "passage_counts": self.passages.passage_counts(hidden),
            "named": self._named(words),
            "termhood": tf.tile(self.termhood[None], [tf.size(text), 1]),
        }
        if self.encoder:
            found |= self.entities.by_meaning(query, hidden_uses)
            found["meaning_votes"] = self.passages.votes(found["by_meaning"] / _MEANING_BEHIND)
        return found

    def relevance(self, text: tf.Tensor) -> tf.Tensor:
        """That feature alone, for a search.

        Most of a whole post's words are beside its point, so there the idf is squared. And no one
        passage has all the others, so half of a passage's score is its post's mean.
        """
        terms = terms_of(words_of(text))
        query = self.encoder(text) if self.encoder else None
        length = tf.cast(terms.row_lengths(), tf.float32)
        is_post = tf.clip_by_value((length - _FEW_TERMS) / (_MANY_TERMS - _FEW_TERMS), 0, 1)
        by_words, idf = self.passages.words(terms, 1 + is_post)
        by_words += is_post[:, None] / 2 * (self.passages.post_means(by_words) - by_words)
        return self._match(terms, by_words, idf, query, tf.constant(False))["relevance"]

    def _match(
        self,
        terms: tf.RaggedTensor,
        by_words: tf.Tensor,
        idf: tf.Tensor,
        query: tf.Tensor | None,
        hidden: tf.Tensor,
    ) -> Columns:
        by_words = tf.where(hidden, 0.0, by_words)
        best = tf.reduce_max(by_words, axis=1)
        covered = best / tf.maximum(idf, 1e-6)
        found = {"by_words": by_words}
        relative = tf.math.divide_no_nan(by_words, best[:, None])
        if not self.encoder:
            # A good match has most of a short question, or as much as one very rare word is worth.
            match = tf.maximum(covered, best / self.passages.words.idf[-1])
            closeness = tf.minimum(match, 1) * self.passages.words.known_share(terms)
            return found | {"relevance": relative * covered[:, None], "closeness": closeness}
        cosines = tf.matmul(query, self.passages.vectors, transpose_b=True)
        by_meaning = tf.where(hidden, -1e3, cosines)
        relevance = tf.maximum(by_meaning + _WORDS_SHARE * (relative - by_meaning), 1e-6)
        return found | {
            "by_meaning": by_meaning,
            "relevance": tf.where(hidden, 0.0, relevance),
            "closeness": tf.reduce_max(by_meaning, axis=1),
        }

    def _named(self, words: tf.RaggedTensor) -> tf.Tensor:
        _, entities = self.finder(words)
        places = tf.where(entities.values != "")[:, 0]
        row = tf.cast(tf.gather(entities.value_rowids(), places), tf.int32)
        entity = tf.strings.to_number(tf.gather(entities.values, places), tf.int32)
        shape = [tf.cast(words.nrows(), tf.int32), self._entity_count]
        return tf.minimum(sums(tf.ones_like(row, tf.float32), row, entity, shape), 1)
