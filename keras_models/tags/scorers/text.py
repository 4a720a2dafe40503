"""The text score: a classifier of a post's terms."""

from typing import Any

import tensorflow as tf

from keras_models.scoring import register
from keras_models.tags import svm
from keras_models.tags.posts import Known
from keras_models.tags.scorers.base import TagScorer
from keras_models.tags.settings import TaggerSettings
from keras_models.tags.tables import Tables, as_tables


@register
class Text(TagScorer):
    """`w_tag · terms + b_tag`, from a linear SVM for each tag."""

    evidence = "text"

    def learn(self, known: Known, settings: TaggerSettings) -> Tables:
        weights, biases = svm.solve(known.terms, known.labels, settings.cost)
        return as_tables(weights=weights, biases=biases)

    def signals(self, features: dict[str, Any], tables: Tables) -> list[tf.Tensor]:
        return [tables["weights"].times(features["terms"].weights) + tables["biases"]]
