"""The passages that are shown: an answer's sources, and the results of a search."""

import tensorflow as tf

from keras_models.retrieval.passages import PassageIndex
from keras_models.retrieval.retriever import Columns
from keras_models.tables import widened

SOURCES, RESULTS = 3, 10
FIELDS = ("ids", "titles", "urls", "passages")
OUTPUTS = [f"source_{name}" for name in (*FIELDS, "mentions")]

_NAMING_WORTH = 0.08  # What it adds to a source's relevance that it names the answer.


def of(passages: PassageIndex, relevance: tf.Tensor, answer: tf.Tensor) -> Columns:
    """The likest passage that names each row's answer, and then the likest of other posts.

    Args:
        answer: -1 for a row that has none.
    """
    strength, mention = passages.mentions_of(answer)
    naming = tf.where((strength > 0) & (relevance > 0), relevance + _NAMING_WORTH * strength, 0)
    is_first = tf.range(passages.size) == tf.argmax(naming, 1, tf.int32)[:, None]
    scores = tf.where(naming > 0, naming + tf.cast(is_first, tf.float32), relevance)
    scores, chosen = passages.best_of_posts(scores, SOURCES)
    found = passages.describe(chosen)
    found["mentions"] = passages.spellings(tf.gather(mention, chosen, batch_dims=1))
    return {f"source_{n}": widened(column, scores > 0, SOURCES) for n, column in found.items()}


def none(count: tf.Tensor) -> Columns:
    """What stands for the sources of rows that get none."""
    return dict.fromkeys(OUTPUTS, tf.fill([count, SOURCES], ""))


def results(passages: PassageIndex, relevance: tf.Tensor) -> Columns:
    """The `FIELDS` and `scores` of the likest posts, each with its likest passage."""
    scores, chosen = passages.best_of_posts(relevance, RESULTS)
    found = passages.describe(chosen) | {"scores": scores}
    return {name: widened(column, scores > 0, RESULTS) for name, column in found.items()}
