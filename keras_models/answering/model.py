"""The model that is served: a sum of evidence over the catalogue, which may decline to answer."""

import numpy as np
import tensorflow as tf

from keras_models.answering import sources
from keras_models.answering.query import query_of
from keras_models.answering.scorers import Cloze, EntityScorer
from keras_models.exported import Exported
from keras_models.retrieval.retriever import Columns, Retriever
from keras_models.scoring import ScoreSum
from keras_models.tables import stored

# The support that an ordinary question needs, and one with a blank: with an encoder and without.
_LEAST_SUPPORT = {True: (0.4, 0.27), False: (0.5, 0.2)}
_NEVER_DECLINES = -1e9  # Finite, since the gate refuses a model with an infinite weight.
_CERTAIN = 0.95  # Without an encoder, an answer of this probability is always given.
_SURE_WORTH = 0.1  # What an answer of probability 1 adds to the support.


class Answerer(tf.Module):
    """`P(answer | question) = softmax(Σ weight · scorer)`.

    Args:
        blanks: How many blanks each answer filled in CASE's training.
        adds_to_blanks: False leaves a blank's scores as they are, for comparing models.

    Attributes:
        total: Gives the `ScoreSum`. Its weights are for two kinds of query: 0 is an ordinary
            question, and 1 has a blank. `fitting.fit` moves them.
        least_support: For each of the two kinds, the `support` below which the model declines.
    """

    def __init__(
        self, retriever: Retriever, blanks: np.ndarray, adds_to_blanks: bool = True
    ) -> None:
        super().__init__()
        self.retriever, self.adds_to_blanks = retriever, adds_to_blanks
        has_encoder = retriever.encoder is not None
        total = ScoreSum([scorer(has_encoder) for scorer in EntityScorer.chosen(None, has_encoder)])
        least_support = list(_LEAST_SUPPORT[has_encoder])
        if not adds_to_blanks:
            total.set_weights_of(1, [isinstance(scorer, Cloze) for scorer in total.scorers])
            least_support[1] = _NEVER_DECLINES
        self.total, self.least_support = Exported(total), tf.Variable(least_support)
        self.blanks = stored(blanks, tf.float32)

    def read(self, rows: Columns, cloze: Columns) -> tuple[Columns, tf.Tensor]:
        """The scorers' features, and each row's problem. The arguments are those of `score`."""
        query, has_blank, problem = query_of(rows["question"], rows["context"])
        own = {"kind": tf.cast(has_blank, tf.int32), "blanks": tf.convert_to_tensor(self.blanks)}
        return self.retriever(query, rows["thread"]) | own | {"cloze": cloze}, problem

    def score(
        self, rows: Columns, cloze: Columns, with_sources: tf.Tensor | bool = True
    ) -> tuple[Columns, Columns]:
        """Adds the other evidence to CASE's.

        Args:
            rows: `question`, `context`, and `thread`: one that must not be read, or nothing.
            cloze: The shares of CASE's logits, each `[batch, entities]`.
            with_sources: False leaves them empty, which halves the work among many passages.

        Returns:
            `log_probabilities`, `answered`, `problem`, the sources, and each kind of
            `*_evidence`; and the logits' shares, in which `sentence` includes that evidence.
        """
        features, problem = self.read(rows, cloze)
        shares, kind = self.total().explain(features), features["kind"]
        evidence = {f"{n}_evidence": shares.pop(n) for n in list(shares) if n not in cloze}
        shares["sentence"] += tf.add_n([*evidence.values()])
        logs = tf.nn.log_softmax(tf.add_n([*shares.values()]))
        is_valid = problem == ""
        answered = self.support(features["closeness"], logs) >= tf.gather(self.least_support, kind)
        answer = tf.where(answered, tf.argmax(logs, 1, tf.int32), -1)

        def find_sources() -> Columns:
            relevance = tf.where(is_valid[:, None], features["relevance"], 0.0)
            return sources.of(self.retriever.passages, relevance, answer)

        shown = tf.cond(with_sources, find_sources, lambda: sources.none(tf.size(answer)))
        found = {"log_probabilities": logs, "problem": problem, "answered": answered & is_valid}
        return found | evidence | shown, shares

    def support(self, closeness: tf.Tensor, log_probabilities: tf.Tensor) -> tf.Tensor:
        """How far the text seems to answer each question."""
        first = tf.exp(tf.reduce_max(log_probabilities, axis=1))
        if self.retriever.encoder:
            return closeness + _SURE_WORTH * first
        # A short text lacks even "where" and "my", so there a match by words always looks poor.
        return closeness + _SURE_WORTH * first + tf.cast(first > _CERTAIN, tf.float32)
