"""The counts of the entities that a post names with its tags: CASE's context score."""

from typing import Any

import tensorflow as tf
from scipy import sparse

from keras_models.scoring import register
from keras_models.tables import Bag
from keras_models.tags.posts import Known
from keras_models.tags.scorers.base import TagScorer
from keras_models.tags.settings import TaggerSettings
from keras_models.tags.tables import Tables, as_tables, heaviest, totals

_TAGS_AN_ENTITY = 100


@register
class Entities(TagScorer):
    """`log mean P(tag | entity)` over the entities that the post names, and those of its title.

    A tag's own name is left to `Name`.
    """

    evidence, signal_count = "entities", 2

    def learn(self, known: Known, settings: TaggerSettings) -> Tables:
        shares = sparse.diags(1 / (totals(known.entities) + 10)) @ known.entities.T @ known.labels
        shares -= sparse.diags(shares.diagonal(), shape=shares.shape)
        return as_tables(shares=heaviest(shares, _TAGS_AN_ENTITY))

    def signals(self, features: dict[str, Any], tables: Tables) -> list[tf.Tensor]:
        def mean_share(named: tf.Tensor) -> tf.Tensor:
            count = tf.reduce_sum(named, axis=1, keepdims=True)
            return tf.math.log(tables["shares"].times(Bag.of(named)) / (count + 1) + 0.003)

        return [mean_share(features["entities"]), mean_share(features["title_entities"])]
