"""The counts of words with tags."""

from typing import Any

import tensorflow as tf
from scipy import sparse

from keras_models.scoring import register
from keras_models.tags.posts import Known
from keras_models.tags.scorers.base import TagScorer
from keras_models.tags.settings import TaggerSettings
from keras_models.tags.tables import Tables, as_tables, heaviest, totals, unit_rows

_WORDS_A_TAG = 400
_POWER = 4


@register
class Words(TagScorer):
    """The post's cosine with the tag's mean post, and a soft maximum of `P(tag | word)`.

    Unlike a classifier's score, both say something of a tag that has only a post or two.
    """

    evidence, signal_count = "words", 2

    def learn(self, known: Known, settings: TaggerSettings) -> Tables:
        has = known.words.sign()
        shares = (known.labels.T @ has) @ sparse.diags(1 / (totals(has) + 3))
        return as_tables(
            means=heaviest(unit_rows(known.labels.T @ known.words), _WORDS_A_TAG).T,
            shares=heaviest(shares, _WORDS_A_TAG).power(_POWER).T,
        )

    def signals(self, features: dict[str, Any], tables: Tables) -> list[tf.Tensor]:
        terms = features["terms"]
        shares = tables["shares"].times(terms.bag(terms.count > 0))
        return [tables["means"].times(terms.weights), tf.math.log(shares + 1e-6) / _POWER]
