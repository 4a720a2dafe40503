"""Tags that go together."""

from typing import Any

import tensorflow as tf
from scipy import sparse

from keras_models.scoring import register
from keras_models.tables import Bag
from keras_models.tags.posts import Known
from keras_models.tags.scorers.base import TagScorer
from keras_models.tags.settings import TaggerSettings
from keras_models.tags.tables import Tables, as_tables, heaviest

_LIKELY, _PARTNERS = 10, 100


@register
class Together(TagScorer):
    """`log Σ P(other) · P(tag | other)`, over the tags that the text score finds likeliest."""

    evidence = "together"

    def learn(self, known: Known, settings: TaggerSettings) -> Tables:
        both = known.labels.T @ known.labels - sparse.diags(known.uses)
        return as_tables(shares=heaviest(sparse.diags(1 / (known.uses + 2)) @ both, _PARTNERS))

    def signals(self, features: dict[str, Any], tables: Tables) -> list[tf.Tensor]:
        scores = features["signals"]["text"][..., 0]
        scores, tags = tf.math.top_k(scores, tf.minimum(_LIKELY, tf.shape(scores)[1]))
        # An SVM's margins, at ±1, are then at about 2% and 98%.
        return [tf.math.log(tables["shares"].times(Bag.at(tags, tf.sigmoid(4 * scores))) + 0.003)]
