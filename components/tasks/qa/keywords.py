"""The plain baseline for ordinary questions: the best passage by BM25 alone."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import tensorflow as tf

from components.evaluator.predictions import Row
from corpora.questions import is_right
from corpora.records import BLANK
from keras_models.catalogue import Catalogue
from keras_models.retrieval.bm25 import BM25
from keras_models.retrieval.languages import Language
from keras_models.retrieval.records import flat
from keras_models.retrieval.terms import terms_of, without_stop_words, words_of

COLUMNS = ["id", "text", "terms", "entities"]
_ROWS_AT_ONCE = 16


def ordinary_questions(test_set: Sequence[Row]) -> list[Row]:
    """Those that the accuracy is over, or none if any of them is a blank."""
    asked = [
        row
        for row in test_set
        if not row["made"] and (row["answer"] or row["sources"] or row["holds"])
    ]
    return [] if any(BLANK in row["question"] for row in asked) else asked


def keyword_accuracy(
    questions: Sequence[Row], passages: pa.Table, catalogue: Catalogue, language: Language
) -> float:
    """How often that whole passage is right as an excerpt, or else names a right entity."""
    index, right = BM25(*flat(passages["terms"])), 0
    for start in range(0, len(questions), _ROWS_AT_ONCE):
        batch = questions[start : start + _ROWS_AT_ONCE]
        words = words_of(tf.constant([row["question"].encode(errors="replace") for row in batch]))
        scores = index(terms_of(without_stop_words(words, language), language))[0].numpy()
        best = passages.take(np.argmax(scores, axis=1)).to_pylist()
        for row, passage, score in zip(batch, best, scores.max(axis=1), strict=True):
            right += bool(score > 0 and _answers(row, passage, catalogue))
    return right / len(questions)


def _answers(row: Row, passage: Row, catalogue: Catalogue) -> bool:
    if row["sources"] or row["holds"]:
        return is_right(row["sources"], row["holds"], passage["id"], passage["text"])
    named = {catalogue.answers[entity] for entity in passage["entities"]}
    return not named.isdisjoint([row["answer"], *row["other_answers"]])
