"""Learns an `Answerer`'s weights, and when it declines, from questions with known answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from keras_models.answering.model import Answerer
from keras_models.qa.training import calibration
from keras_models.scoring import best_weights

_CANDIDATES = 200  # Of each question. The others have next to no probability, and take memory.
_ENOUGH_TO_CALIBRATE, _ENOUGH_TO_DECLINE = 200, 10
_BATCH = 128


class Example(NamedTuple):
    """A question to learn from.

    Attributes:
        answers: The numbers of the right ones, or none if the text does not say.
        thread: The thread that it was made from, which is hidden while it is answered.
        worth: What it weighs beside a question that a user asked.
        cloze: For a blank, the logits of a CASE that has not trained on it.
    """

    question: str
    answers: tuple[int, ...]
    context: str = ""
    thread: str = ""
    worth: float = 1.0
    cloze: np.ndarray | None = None


class _Table(NamedTuple):
    """`evidence` is `[questions, candidates, scorers]`, and `is_right` lacks the last axis."""

    evidence: np.ndarray
    is_right: np.ndarray
    closeness: np.ndarray


def fit(model: Answerer, examples: Sequence[Example]) -> dict[str, float]:
    """Moves each weight from where it starts as far as the examples warrant. Returns figures."""
    strings, logits = tf.TensorSpec([None], tf.string), tf.TensorSpec([None, None])

    @tf.function(input_signature=[strings, strings, strings, logits], autograph=False)
    def read(question: tf.Tensor, context: tf.Tensor, thread: tf.Tensor, cloze: tf.Tensor) -> tuple:
        rows = {"question": question, "context": context, "thread": thread}
        features, _ = model.read(rows, {"sentence": cloze})
        return model.total().terms(features), features["closeness"]

    figures: dict[str, float] = {}
    for kind, name in enumerate(("ordinary", "blank")[: 1 + model.adds_to_blanks]):
        own = [example for example in examples if (example.cloze is not None) == kind]
        known = np.array([bool(example.answers) for example in own])
        if not known.any():
            continue
        first, worth = model.total().weights_of(kind), np.array([example.worth for example in own])
        size = min(_BATCH, model.retriever.rows_at_once)
        parts = [_table(read, own[at : at + size], first, model) for at in range(0, len(own), size)]
        table = _Table(*map(np.concatenate, zip(*parts, strict=True)))
        evidence, is_right = table.evidence[known], table.is_right[known]
        weights = best_weights(evidence, is_right, worth[known], first)
        if kind and known.sum() >= _ENOUGH_TO_CALIBRATE:
            weights /= calibration.measure(evidence @ weights, is_right.argmax(1))["temperature"]
        model.total().set_weights_of(kind, weights)
        logs = tf.nn.log_softmax(table.evidence @ weights)
        supports = model.support(table.closeness, logs).numpy()
        is_asked = np.array([not example.thread for example in own])
        if min((known & is_asked).sum(), (~known).sum()) >= _ENOUGH_TO_DECLINE:
            model.least_support[kind].assign(best_threshold(supports[is_asked], known[is_asked]))
        best = (evidence @ weights).argmax(1)
        figures[f"{name}_questions"] = len(own)
        figures[f"{name}_accuracy"] = float(is_right[np.arange(len(best)), best].mean())
    return figures


def _table(
    read: tf.types.experimental.PolymorphicFunction,
    batch: Sequence[Example],
    first: np.ndarray,
    model: Answerer,
) -> _Table:
    is_right = np.zeros((len(batch), model.blanks.shape[0]), bool)
    cloze = np.zeros(is_right.shape, np.float32)
    for row, example in enumerate(batch):
        is_right[row, list(example.answers)] = True
        cloze[row] = 0 if example.cloze is None else example.cloze
    texts = (
        [getattr(example, name).encode(errors="replace") for example in batch]
        for name in ("question", "context", "thread")
    )
    evidence, closeness = (column.numpy() for column in read(*map(tf.constant, texts), cloze))
    kept = np.argsort(np.where(is_right, -np.inf, -(evidence @ first)), axis=1)[:, :_CANDIDATES]
    rows = np.arange(len(batch))[:, None]
    return _Table(evidence[rows, kept], is_right[rows, kept], closeness)


def best_threshold(supports: np.ndarray, is_answerable: np.ndarray) -> float:
    """The one at which the shares of right answering and of right declining add up to most."""
    values = np.unique(supports)
    thresholds = np.append(values[0], (values[1:] + values[:-1]) / 2)
    below = [
        np.searchsorted(np.sort(supports[group]), thresholds) / group.sum()
        for group in (~is_answerable, is_answerable)
    ]
    return float(thresholds[np.argmax(below[0] - below[1])])
