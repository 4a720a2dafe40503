"""Reads the best few passages, and finds the lines in them that answer."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import tensorflow as tf

from keras_models.answering import kinds
from keras_models.answering.source_scorers import SourceScorer
from keras_models.answering.statement_scorers import StatementScorer
from keras_models.encoder.reranker import Reranker
from keras_models.exported import Exported
from keras_models.retrieval.records import LEVEL, STATEMENTS
from keras_models.retrieval.retriever import NEVER, Columns, Retriever
from keras_models.retrieval.terms import TERM_LIMIT, terms_of, words_of
from keras_models.scoring import ScoreSum
from keras_models.tables import at, owners, rows
from keras_models.text.tokenizer import first_characters

# Passages. The reranker is most of a question's time, and seldom prefers a later one.
_RERANKED = 6
_PAIR_TOKENS, _QUESTION_CHARACTERS = 192, 300
_COSTLY = {True: 105, False: 96}
"""An excerpt of n words costs `(n / this)³` of its probability, with a reranker and without. Each
keeps the mean under 50 words."""
# Each run of a passage's statements: its first, its last, and which it has, `[statements, runs]`.
_FIRST, _LAST = np.array(np.triu_indices(STATEMENTS), np.int32)
_RUNS = np.array([(place >= _FIRST) & (place <= _LAST) for place in range(STATEMENTS)], np.float32)


class Reading(NamedTuple):
    """The scorers' features, with the `texts` that they are of, and which of those `is_there`.

    Attributes:
        sources: Each `[batch, passages]`.
        statements: Each `[batch, passages · STATEMENTS]`.
    """

    sources: Columns
    statements: Columns

    def with_naming(self, naming: tf.Tensor) -> Self:
        """Given the probability that each statement names the entity that is asked for."""
        return type(self)(
            self.sources | {"naming": _most(naming)}, self.statements | {"naming": naming}
        )


class Reader(tf.Module):
    """`P(statement answers) = P(passage) · P(statement | passage)`. Each is a softmax of a sum.

    Args:
        retriever: One that quotes.
    """

    def __init__(self, retriever: Retriever, reranker: Reranker | None = None) -> None:
        super().__init__()
        self.retriever, self.reranker = retriever, Exported(reranker) if reranker else None
        self.sources, self.statements = (
            Exported(family.sum_of(bool(retriever.encoder), bool(reranker)))
            for family in (SourceScorer, StatementScorer)
        )
        if reranker:  # A function, so that the graph holds the transformer once.
            strings = [tf.TensorSpec([None], tf.string)] * 2
            self._rerank = tf.function(self._pairs, input_signature=strings, autograph=False)

    def read(
        self, question: tf.Tensor, terms: tf.RaggedTensor, best: Columns, reranks: tf.Tensor
    ) -> Reading:
        """The reranker reads the first few passages, and as yet none of their statements.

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
        cells = tf.where(is_there)
        texts = tf.strings.substr(
            tf.gather_nd(whole, cells // [1, STATEMENTS]),
            *(tf.gather_nd(own, cells) for own in (starts, sizes)),
        )
        texts = tf.tensor_scatter_nd_update(tf.zeros_like(sizes, tf.string), cells, texts)
        # As the encoder reads them: the title, and the nearest heading.
        headings = tf.strings.regex_replace(
            rows(quotes.headings, passages), f"(?s){LEVEL}.*{LEVEL}", LEVEL
        )
        headings = tf.where(is_seen & (headings != ""), headings + ": ", "")
        place = tf.broadcast_to(kinds.value_asked_for(question)[:, None], tf.shape(texts))
        words = tf.strings.split(tf.reshape(texts, [-1])).row_lengths()
        asks_how = kinds.has(question, r"(?i)^\s*how (?:do|can|to)\b")
        signs = {
            "is_first": tf.ones_like(sizes) * (tf.range(count) % STATEMENTS) == 0,
            "lengths": tf.reshape(words, [-1, count]),
            "has_value": kinds.has(kinds.marked_values(texts, place), "\n"),
            "has_code": kinds.has(texts, r"\S\n+\s*\S"),
            "asks_how": tf.broadcast_to(asks_how[:, None], tf.shape(texts)),
            "logits": tf.zeros_like(sizes),
        }
        statements = {name: tf.cast(own, tf.float32) for name, own in signs.items()}
        statements |= {"texts": texts, "is_there": is_there}
        statements["covered"] = self._coverage(terms, texts, headings)
        sources = best | {
            name: _most(statements[name]) for name in ("has_value", "has_code", "covered")
        }
        sources |= {"texts": whole, "headings": headings, "is_there": is_seen}
        if self.reranker:
            is_read = is_seen & (tf.cumsum(tf.cast(is_seen, tf.int32), 1) <= _RERANKED)
            is_read &= reranks[:, None]
            logits = self._logits(question, headings + whole, is_read)
            least = tf.minimum(tf.reduce_min(logits, 1, keepdims=True), 0)
            sources["logits"] = tf.where(is_read, logits, least)
        return Reading(sources, statements).with_naming(tf.zeros_like(sizes, tf.float32))

    def probabilities(self, reading: Reading) -> tuple[tf.Tensor, tf.Tensor]:
        """That each passage answers, and that each statement does."""
        passages, statements = _shares(self.sources(), reading.sources), reading.statements
        within = _shares(self.statements(), statements, _grouped)
        return passages, tf.reshape(
            passages[..., None] * within, [-1, statements["texts"].shape[1]]
        )

    def __call__(
        self, question: tf.Tensor, reading: Reading, reranks: tf.Tensor
    ) -> tuple[Columns, Columns]:
        """Chooses the likeliest passage, and the run of its statements that is worth its words.

        Returns:
            The features of that passage's statements. And the probabilities of the `passages`; the
            place of the one that is `chosen`; its `excerpt`, with `excerpt_kinds` and
            `excerpt_probability`; and the `likeliest` statement, with `likeliest_probability`.
        """
        quotes = self.retriever.passages.quotes
        assert quotes
        of_passages = _shares(self.sources(), reading.sources)
        chosen = tf.argmax(of_passages, 1, tf.int32)
        found = {name: at(_grouped(own), chosen) for name, own in reading.statements.items()}
        is_there = found["is_there"]
        if self.reranker:  # A passage's only statement needs no score.
            texts = at(reading.sources["headings"], chosen)[:, None] + found["texts"]
            is_read = is_there & (is_there[:, 1] & reranks)[:, None]
            found["logits"] = self._logits(question, texts, is_read)
        within = _shares(self.statements(), found)
        shares, lengths, gaps = (
            tf.matmul(tf.cast(own, tf.float32), _RUNS)
            for own in (within, found["lengths"], ~is_there)
        )
        gains = shares - tf.pow(lengths / _COSTLY[bool(self.reranker)], 3)
        run = tf.argmax(tf.where(gaps > 0, NEVER, gains), 1, tf.int32)
        passage, sure = at(reading.sources["candidates"], chosen), at(of_passages, chosen)
        excerpt, lines = quotes.parts(passage, tf.gather(_FIRST, run), tf.gather(_LAST, run))
        likeliest = tf.argmax(within * tf.gather(_RUNS.T, run), 1, tf.int32)
        return found, {
            "passages": of_passages,
            "chosen": chosen,
            "excerpt": tf.where(is_there[:, 0], excerpt, ""),
            "excerpt_kinds": tf.where(is_there[:, 0], lines, ""),
            "excerpt_probability": sure * at(shares, run),
            "likeliest": at(found["texts"], likeliest),
            "likeliest_probability": sure * at(within, likeliest),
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
        cells, question = tf.where(is_read), first_characters(question, _QUESTION_CHARACTERS)
        logits = self._rerank(tf.gather(question, cells[:, 0]), tf.gather_nd(texts, cells))
        return tf.tensor_scatter_nd_update(tf.zeros_like(texts, tf.float32), cells, logits)

    def _pairs(self, questions: tf.Tensor, texts: tf.Tensor) -> tf.Tensor:
        assert self.reranker
        return self.reranker().call(questions, texts, _PAIR_TOKENS)


def _each(of_passages: tf.Tensor) -> tf.Tensor:
    """A passage's value for each of its statements."""
    return tf.gather(of_passages, np.arange(of_passages.shape[1]).repeat(STATEMENTS), axis=1)


def _grouped(values: tf.Tensor) -> tf.Tensor:
    return tf.reshape(values, [-1, values.shape[1] // STATEMENTS, STATEMENTS])


def _most(values: tf.Tensor) -> tf.Tensor:
    """The greatest among each passage's statements."""
    return tf.reduce_max(_grouped(values), axis=2)


def _shares(
    total: ScoreSum, features: Columns, grouped: Callable[[tf.Tensor], tf.Tensor] = tf.identity
) -> tf.Tensor:
    """The softmax of a sum. It is positive for just those that are there."""
    is_there = grouped(features["is_there"])
    shares = tf.nn.softmax(tf.where(is_there, grouped(total(features)), NEVER))
    return tf.where(is_there, shares + 1e-20, 0.0)
