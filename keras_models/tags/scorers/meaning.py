"""What a pretrained encoder makes of a post."""

from typing import Any

import numpy as np
import tensorflow as tf

from keras_models.scoring import register
from keras_models.tags.posts import Known
from keras_models.tags.scorers.base import TagScorer
from keras_models.tags.settings import TaggerSettings
from keras_models.tags.tables import Tables, as_tables

_RIDGE = 0.01  # In units of a post's squared length, for each dimension.


@register
class Meaning(TagScorer):
    """A regression from the post's vector, and its cosines with the tag's posts, name and meaning.

    Vectors are measured from the mean post, since encoders differ in how alike they find all texts.
    """

    evidence, signal_count = "meaning", 4
    needs_encoder = True

    def learn(self, known: Known, settings: TaggerSettings) -> Tables:
        centre = known.vectors.mean(axis=0)
        vectors = _unit(known.vectors - centre).numpy()
        sums, width = known.labels.T @ vectors, len(centre)
        weights = np.linalg.solve(vectors.T @ vectors + _RIDGE * width * np.eye(width), sums.T)
        weights /= np.sqrt((known.uses + 0.5) / known.size)
        return as_tables(centre=centre, weights=weights, means=_unit(sums).numpy().T)

    def signals(self, features: dict[str, Any], tables: Tables) -> list[tf.Tensor]:
        vectors, names = features["vectors"], features["names"]
        centred = _unit(vectors - tables["centre"])
        return [
            centred @ tables["weights"],
            centred @ tables["means"],
            tf.matmul(vectors, names["name_vectors"], transpose_b=True),
            tf.matmul(vectors, names["description_vectors"], transpose_b=True),
        ]


def _unit(vectors: Any) -> tf.Tensor:
    return tf.math.l2_normalize(vectors, axis=-1)
