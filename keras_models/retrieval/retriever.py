"""Raw text in; the best passages out. In ops that TF Serving links."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import tensorflow as tf

from keras_models.encoder.model import SentenceEncoder
from keras_models.exported import Exported
from keras_models.retrieval.headings import HeadingIndex
from keras_models.retrieval.languages import Language
from keras_models.retrieval.passages import PassageIndex
from keras_models.retrieval.query_encoder import QueryEncoder
from keras_models.retrieval.scorers import PassageScorer
from keras_models.retrieval.spelling import Speller, Wording
from keras_models.retrieval.terms import (
    identifiers_among,
    phrases_of,
    terms_of,
    token_hashes,
    without_stop_words,
    words_of,
)
from keras_models.tables import at, rows, widened
from keras_models.text.tokenizer import tokenize

Columns = dict[str, tf.Tensor]

NEVER = -1e4
"""The score of what must not be chosen."""
RESULTS = 100

_CANDIDATES = 192
_WORDS_SHARE = 0.5  # Of the rough score by which the candidates are chosen.
_FEW_TERMS, _MANY_TERMS = 10, 40  # Between these, a search turns from a query into a whole post.
_LONGEST_MENDED = 400  # Bytes. A longer text has words to spare.
# With an encoder and without: how close one passage must be for a search to give any results, and
# how close each result.
_LEAST_CLOSENESS = {True: (0.42, 0.28), False: (0.08, 0.0)}
_SCORE_SCALE = 6.0  # Spreads the results' scores over 0 to 1.
_CELLS, _MOST_ROWS = 2**23, 64


class Retriever(tf.Module):
    """Picks candidates by words and by meaning, and ranks them by a sum of `PassageScorer`s.

    Args:
        passages: A table of `records.PASSAGES`, whose terms are those of the `language`.
        vectors: Those of the passages, as `encoder` made them. They are changed in place.
        quote: Whether to hold the passages' text.
        wording: Without it, a query is taken as it is.
        synonyms: The tag that each of some other names stands for.
    """

    def __init__(
        self,
        passages: pa.Table,
        encoder: SentenceEncoder | None = None,
        vectors: np.ndarray | None = None,
        *,
        quote: bool = False,
        language: Language = "english",
        wording: Wording | None = None,
        synonyms: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__()
        self.language, self.encoder = language, QueryEncoder(encoder) if encoder else None
        if self.encoder and vectors is not None:
            self.encoder.centre(vectors)
        self.passages = PassageIndex(passages, vectors, quote, synonyms or {})
        self.headings = HeadingIndex(passages["heading"], language)
        self.speller = Speller(wording, language) if wording else None
        self.total = Exported(PassageScorer.sum_of(has_encoder=bool(encoder)))
        self.rows_at_once = min(max(_CELLS // len(passages), 1), _MOST_ROWS)
        # A function, so that the graph holds it once for searches and questions.
        shapes = ([None], tf.string), ([None, self.passages.posts.size], tf.bool), ([None], tf.bool)
        specs = [tf.TensorSpec(*own) for own in shapes]
        self._find = tf.function(self._found, input_signature=specs, autograph=False)

    def mended(self, text: tf.Tensor) -> tf.Tensor:
        if not self.speller:
            return text
        is_short = tf.strings.length(text) <= _LONGEST_MENDED
        return tf.where(is_short, self.speller(tf.where(is_short, text, "")), text)

    def __call__(
        self, text: tf.Tensor, hidden: tf.Tensor, is_sentence: tf.Tensor | bool = False
    ) -> tuple[Columns, Columns]:
        """Searches for `string[batch]` among the posts that are not `hidden`, `[batch, posts]`.

        Args:
            is_sentence: Which texts are no whole posts, however long they are.

        Returns:
            The scorers' features, with the `candidates` that they are of, their `scores` and
            `closeness`, and which `is_seen`. And what was found on the way: the query's `words`,
            `terms` and `vector`, and every passage's `by_words`, `cosines` and whether `hidden`.
        """
        return self._find(text, hidden, tf.broadcast_to(is_sentence, tf.shape(text)))

    def _found(
        self, text: tf.Tensor, hidden: tf.Tensor, is_sentence: tf.Tensor
    ) -> tuple[Columns, Columns]:
        index, words = self.passages, words_of(text)
        terms = terms_of(without_stop_words(words, self.language), self.language)
        length = tf.cast(terms.row_lengths(), tf.float32)
        # Most of a whole post's words are beside its point, so there the idf is squared.
        is_post = tf.clip_by_value((length - _FEW_TERMS) / (_MANY_TERMS - _FEW_TERMS), 0, 1)
        is_post = tf.where(is_sentence, 0.0, is_post)
        (by_words, idf), is_hidden = index.words(terms, 1 + is_post), index.of_posts(hidden)
        by_words = tf.where(is_hidden, 0.0, by_words)
        best = tf.reduce_max(by_words, axis=1, keepdims=True)
        rough = by_words * tf.math.divide_no_nan(_WORDS_SHARE, best)
        found = {"words": words, "terms": terms, "by_words": by_words, "hidden": is_hidden}
        if self.encoder:
            found["vector"] = self.encoder(text)
            cosines = tf.matmul(found["vector"], index.vectors, transpose_b=True)
            post_cosines, rough = index.post_cosines(cosines), rough + cosines
            found |= {"cosines": cosines, "post_cosines": post_cosines}
        candidates = self._candidates(tf.where(is_hidden, NEVER, rough))
        posts = rows(index.post_of, candidates)

        def of(scores: tf.Tensor, places: tf.Tensor = candidates) -> tf.Tensor:
            return at(scores, places)

        firsts, is_seen = rows(index.firsts, posts), ~of(hidden, posts)
        features = {
            "candidates": candidates,
            "posts": posts,
            "is_seen": is_seen,
            "is_post": tf.broadcast_to(is_post[:, None], tf.shape(posts)),
            "words": of(by_words) / tf.maximum(idf, 1e-6)[:, None],
            "post_words": tf.where(is_seen, index.post_words(terms, 1 + is_post, posts)[0], 0.0),
            "heading": self.headings(terms, candidates),
            "lengths": rows(index.lengths, candidates),
            "opens_post": tf.cast(candidates == firsts, tf.float32),
            "post_size": tf.cast(rows(index.firsts, posts + 1) - firsts, tf.float32),
            **self._phrases(text, candidates),
        }
        # Phrases are hashed to few bits, so a plain word alone may match by chance.
        features["is_verbatim"] = (features["verbatim"] > 1 - 1e-4) & (features["words"] > 0)
        closeness = features["words"]
        if self.encoder:
            features |= {"meaning": of(cosines), "post_meaning": of(post_cosines, posts)}
            closeness += features["meaning"]
        is_seen &= (tf.strings.strip(text) != "")[:, None] & ((closeness > 0) | bool(self.encoder))
        return features | {
            "is_seen": is_seen,
            "closeness": tf.where(is_seen, closeness, 0.0),
            "scores": tf.where(is_seen, self.total()(features), NEVER),
        }, found

    def search(self, text: tf.Tensor, hidden: tf.Tensor) -> Columns:
        """The `FIELDS` and `scores` of the `RESULTS` best posts, each with its best passage."""
        found = best_of(self(text, hidden)[0], _CANDIDATES)
        closeness, posts = found["closeness"], found["posts"]
        for_any, for_each = _LEAST_CLOSENESS[bool(self.encoder)]
        for_any += found["is_post"] * (for_each - for_any)  # No passage has much of a whole post.
        is_match = (closeness > for_each) & tf.reduce_any(closeness > for_any, 1, keepdims=True)
        is_match |= found["is_verbatim"]
        is_earlier = is_match[:, None] & np.tri(posts.shape[1], k=-1, dtype=bool)
        is_match &= ~tf.reduce_any((posts[:, :, None] == posts[:, None]) & is_earlier, axis=2)
        scores = tf.where(is_match, tf.sigmoid(found["scores"] / _SCORE_SCALE - 2), 0.0)
        found = best_of({"scores": scores, "candidates": found["candidates"]}, RESULTS)
        results = self.passages.describe(found["candidates"]) | {"scores": found["scores"]}
        return {name: widened(own, found["scores"] > 0, RESULTS) for name, own in results.items()}

    def _candidates(self, rough: tf.Tensor) -> tf.Tensor:
        """The best passages, among which are enough posts to fill a search's results."""
        count = min(_CANDIDATES, self.passages.size)
        own, best = self.passages.best_of_posts(rough, RESULTS), tf.math.top_k(rough, count).indices
        is_own = tf.reduce_any(best[:, :, None] == own[:, None], axis=2)
        others = tf.math.top_k(tf.cast(~is_own, tf.int32), count - own.shape[1]).indices
        return tf.ensure_shape(tf.concat([own, at(best, others)], 1), [None, count])

    def _phrases(self, text: tf.Tensor, candidates: tf.Tensor) -> Columns:
        tokens = tokenize(tf.strings.regex_replace(text, r"""^[\s"'`]+|[\s"'`?]+$""", ""))
        sets = {
            "verbatim": tokens,
            "phrases": without_stop_words(tokens, self.language),
            "identifiers": identifiers_among(tokens),
        }
        wanted = [
            phrases_of(own.with_values(token_hashes(own.values)), with_pairs=name != "identifiers")
            for name, own in sets.items()
        ]
        shares = self.passages.phrase_shares(wanted, candidates)
        return dict(zip(sets, tf.unstack(shares), strict=True))


def best_of(features: Columns, count: int) -> Columns:
    """The features of the candidates with the best `scores`, best first."""
    order = tf.math.top_k(features["scores"], min(count, features["scores"].shape[1])).indices
    return {name: at(own, order) for name, own in features.items()}
