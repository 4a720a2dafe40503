"""Reads the best few passages, and finds the lines in them that answer."""

import numpy as np
import tensorflow as tf

from keras_models.answering import kinds
from keras_models.answering.statement_scorers import StatementScorer
from keras_models.encoder.reranker import Reranker
from keras_models.exported import Exported
from keras_models.retrieval.records import LEVEL, STATEMENTS
from keras_models.retrieval.retriever import NEVER, Columns, Retriever
from keras_models.retrieval.terms import TERM_LIMIT, terms_of, words_of
from keras_models.tables import owners, rows
from keras_models.text.tokenizer import first_characters

_JUDGED = 16  # How many statements the reranker reads.
_PAIR_TOKENS, _QUESTION_CHARACTERS = 192, 300
_COSTLY = {True: 105, False: 96}
"""An excerpt of n words costs `(n / this)²` of its probability, with a reranker and without. Each
keeps the mean under 50 words."""


class Reader(tf.Module):
    """`P(statement answers | question) = softmax(Σ weight · scorer)`, over those passages.

    Args:
        retriever: One that quotes.
    """

    def __init__(self, retriever: Retriever, reranker: Reranker | None = None) -> None:
        super().__init__()
        self.retriever, self.reranker = retriever, Exported(reranker) if reranker else None
        self.total = Exported(StatementScorer.sum_of(bool(retriever.encoder), bool(reranker)))
        if reranker:  # A function, so that the graph holds the transformer once.
            strings = [tf.TensorSpec([None], tf.string)] * 2
            self._rerank = tf.function(self._pairs, input_signature=strings, autograph=False)

    def features(
        self, question: tf.Tensor, terms: tf.RaggedTensor, best: Columns, reranks: tf.Tensor
    ) -> Columns:
        """The scorers', each `[batch, passages · STATEMENTS]`, with the statements' `texts`.

        Args:
            best: The retriever's features of the passages to read: those that are `is_seen`.
            reranks: Which questions are worth the reranker's time.
        """
        quotes, passages = self.retriever.passages.quotes, best["candidates"]
        assert quotes
        count = passages.shape[1] * STATEMENTS
        bounds, whole = rows(quotes.statements, passages), rows(quotes.texts, passages)
        starts, sizes = (
            tf.reshape(own, [-1, count])
            for own in (bounds[..., :-1], bounds[..., 1:] - bounds[..., :-1])
        )
        # A manual may repeat a paragraph on many pages.
        is_copy = (whole[:, :, None] == whole[:, None]) & np.tri(whole.shape[1], k=-1, dtype=bool)
        is_seen = best["is_seen"] & ~tf.reduce_any(is_copy, axis=2)
        is_there = (sizes > 0) & _each(is_seen)
        at = tf.where(is_there)
        texts = tf.strings.substr(
            tf.gather_nd(whole, at // [1, STATEMENTS]),
            *(tf.gather_nd(own, at) for own in (starts, sizes)),
        )
        texts = tf.tensor_scatter_nd_update(tf.zeros_like(sizes, tf.string), at, texts)
        # As the encoder reads them: the title, and the nearest heading.
        headings = tf.strings.regex_replace(
            rows(quotes.headings, passages), f"(?s){LEVEL}.*{LEVEL}", LEVEL
        )
        headings = tf.where(is_seen & (headings != ""), headings + ": ", "")
        place = tf.broadcast_to(kinds.value_asked_for(question)[:, None], tf.shape(texts))
        words = tf.strings.split(tf.reshape(texts, [-1])).row_lengths()
        found = {
            "texts": texts,
            "is_there": is_there,
            "retrieved": _each(best["scores"] - best["scores"][:, :1]),
            "opens_post": _each(best["opens_post"]),
            "is_first": tf.cast(
                tf.ones_like(sizes) * (tf.range(count) % STATEMENTS) == 0, tf.float32
            ),
            "lengths": tf.cast(tf.reshape(words, [-1, count]), tf.float32),
            "has_value": tf.cast(kinds.has(kinds.marked_values(texts, place), "\n"), tf.float32),
            "has_code": tf.cast(kinds.has(texts, r"\S\n+\s*\S"), tf.float32),
            "asks_how": tf.cast(kinds.has(question, r"(?i)^\s*how (?:do|can|to)\b"), tf.float32)[
                :, None
            ],
            "covered": self._coverage(terms, texts, headings),
        }
        if not self.reranker:
            return found
        question = first_characters(question, _QUESTION_CHARACTERS)
        is_read = is_seen & reranks[:, None]
        of_passages = self._logits(question, headings + whole, is_read)
        found |= {"passage_logits": _each(of_passages), "logits": _each(of_passages)}
        # A passage's only statement has been read already.
        is_open = is_there & _each(_by_passage(tf.cast(is_there, tf.int32)) > 1) & reranks[:, None]
        so_far = _each(tf.reduce_logsumexp(_grouped(self.scores(found)), axis=2))
        order = tf.math.top_k(tf.where(is_open, so_far, 2 * NEVER), min(_JUDGED, count)).indices
        is_read = is_open & tf.reduce_any(order[:, :, None] == tf.range(count), axis=1)
        logits = self._logits(question, _each(headings) + texts, is_read)
        return found | {"logits": tf.where(is_read, logits, found["logits"])}

    def scores(self, features: Columns) -> tf.Tensor:
        return tf.where(features["is_there"], self.total()(features), NEVER)

    def __call__(self, features: Columns, passages: tf.Tensor) -> Columns:
        """Chooses the likeliest passage, and the run of its statements that is worth its words.

        Returns:
            The `probabilities` of the statements and of the `passages`; the place of the passage
            that is `chosen`; its `excerpt`, with `excerpt_kinds` and `excerpt_probability`; which
            statements are `in_excerpt`; and the place of the `likeliest` of them.
        """
        is_there, quotes = features["is_there"], self.retriever.passages.quotes
        assert quotes
        probabilities = tf.where(is_there, tf.nn.softmax(self.scores(features)) + 1e-20, 0.0)
        first, last = np.array(np.triu_indices(STATEMENTS), np.int32)
        place = np.arange(STATEMENTS)[:, None]
        runs = np.float32((first <= place) & (place <= last))
        of_passages = _by_passage(probabilities)
        chosen = tf.argmax(of_passages, 1, tf.int32)
        shares, lengths, gaps = (
            tf.matmul(tf.gather(_grouped(tf.cast(own, tf.float32)), chosen, batch_dims=1), runs)
            for own in (probabilities, features["lengths"], ~is_there)
        )
        gains = tf.math.divide_no_nan(shares, tf.reduce_max(of_passages, axis=1, keepdims=True))
        gains -= tf.square(lengths / _COSTLY[bool(self.reranker)])
        run = tf.argmax(tf.where(gaps > 0, NEVER, gains), 1, tf.int32)
        start, end = tf.gather(first, run), tf.gather(last, run)
        excerpt, lines = quotes.parts(tf.gather(passages, chosen, batch_dims=1), start, end)
        own = tf.range(passages.shape[1] * STATEMENTS) - STATEMENTS * chosen[:, None]
        in_excerpt = (start[:, None] <= own) & (own <= end[:, None]) & is_there
        is_read, shares = tf.reduce_any(is_there, axis=1), tf.where(in_excerpt, probabilities, 0.0)
        return {
            "probabilities": probabilities,
            "passages": of_passages,
            "chosen": chosen,
            "excerpt": tf.where(is_read, excerpt, ""),
            "excerpt_kinds": tf.where(is_read, lines, ""),
            "excerpt_probability": tf.reduce_sum(shares, axis=1),
            "in_excerpt": in_excerpt,
            "likeliest": tf.argmax(shares, 1, tf.int32),
        }

    def _coverage(self, terms: tf.RaggedTensor, texts: tf.Tensor, headings: tf.Tensor) -> tf.Tensor:
        """How much of the question, by idf, is in each statement or its heading."""
        index, count = self.retriever.passages.words, headings.shape[1]
        keys = tf.unique(owners(terms) * TERM_LIMIT + tf.cast(terms.values, tf.int64)).y
        row, batch = tf.cast(keys // TERM_LIMIT, tf.int32), tf.shape(texts)[0]
        idf = rows(index.idf, index.postings.find(tf.cast(keys % TERM_LIMIT, tf.int32)))
        shares = idf / tf.gather(tf.math.unsorted_segment_sum(idf, row, batch), row)
        parts = tf.concat([_grouped(texts), headings[..., None]], 2)
        written = terms_of(words_of(tf.reshape(parts, [-1])), self.retriever.language)
        part, width = owners(written), count * (STATEMENTS + 1)
        written_keys = part // width * TERM_LIMIT + tf.cast(written.values, tf.int64)
        # The question's keys are distinct and come first, so they keep their places.
        term = tf.unique(tf.concat([keys, written_keys], 0)).idx[tf.size(keys) :]
        cells = tf.minimum(term, tf.size(keys)) * width + tf.cast(part % width, tf.int32)
        counts = tf.math.unsorted_segment_sum(
            tf.ones_like(cells), cells, (tf.size(keys) + 1) * width
        )
        has = tf.reshape(counts, [-1, count, STATEMENTS + 1])[:-1] > 0
        has = tf.reshape(has[..., :-1] | has[..., -1:], [-1, count * STATEMENTS])
        return tf.math.unsorted_segment_sum(tf.cast(has, tf.float32) * shares[:, None], row, batch)

    def _logits(self, question: tf.Tensor, texts: tf.Tensor, is_read: tf.Tensor) -> tf.Tensor:
        at = tf.where(is_read)
        logits = self._rerank(tf.gather(question, at[:, 0]), tf.gather_nd(texts, at))
        return tf.tensor_scatter_nd_update(tf.zeros_like(texts, tf.float32), at, logits)

    def _pairs(self, questions: tf.Tensor, texts: tf.Tensor) -> tf.Tensor:
        assert self.reranker
        return self.reranker().call(questions, texts, _PAIR_TOKENS)


def _each(of_passages: tf.Tensor) -> tf.Tensor:
    """A passage's value for each of its statements."""
    return tf.gather(of_passages, np.arange(of_passages.shape[1]).repeat(STATEMENTS), axis=1)


def _grouped(values: tf.Tensor) -> tf.Tensor:
    return tf.reshape(values, [-1, values.shape[1] // STATEMENTS, STATEMENTS])


def _by_passage(values: tf.Tensor) -> tf.Tensor:
    return tf.reduce_sum(_grouped(values), axis=2)
