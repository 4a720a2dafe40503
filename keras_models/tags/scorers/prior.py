"""How common a tag is."""

from typing import Any

import tensorflow as tf

from keras_models.scoring import Features, register
from keras_models.tags.posts import Known
from keras_models.tags.scorers.base import USES, TagScorer
from keras_models.tags.settings import TaggerSettings
from keras_models.tags.tables import Tables, as_tables


@register
class Prior(TagScorer):
    """The log odds of a tag for which there is no other evidence."""

    evidence = USES

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.bias = self.add_weight([], "zeros", name="bias")

    def learn(self, known: Known, settings: TaggerSettings) -> Tables:
        return as_tables(uses=known.uses / known.share)

    def signals(self, features: dict[str, Any], tables: Tables) -> list[tf.Tensor]:
        # Near 0 for 20 posts, and -2 for none: the range that the networks take best.
        return [tf.math.log1p(tables["uses"]) / 1.5 - 2]

    def call(self, features: Features, training: bool = False) -> tf.Tensor:
        return super().call(features) + self.bias
