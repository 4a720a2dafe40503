"""A tag's name and description, which are all that a new tag has."""

from typing import Any

import numpy as np
import tensorflow as tf

from keras_models.scoring import register
from keras_models.tags.posts import Known
from keras_models.tags.scorers.base import TagScorer
from keras_models.tags.settings import TaggerSettings
from keras_models.tags.tables import Tables, as_tables, totals


@register
class Name(TagScorer):
    """How much of the name and description the post has, and how often that has meant the tag."""

    evidence, signal_count = "name", 13

    def learn(self, known: Known, settings: TaggerSettings) -> Tables:
        named, titled = (m[:, : known.tag_count] for m in (known.entities, known.title_entities))
        hits, title_hits = (totals(m.multiply(known.labels)) for m in (named, titled))
        shares = [
            (hits + 0.6) / (totals(named) + 2),
            (title_hits + 0.6) / (totals(titled) + 2),
            (hits + known.share) / (known.uses + 2 * known.share),
            (totals(named) + known.share) / known.size,
        ]
        return as_tables(shares=np.log(shares))

    def signals(self, features: dict[str, Any], tables: Tables) -> list[tf.Tensor]:
        names, tags = features["names"], tables["shares"].shape[1]
        named = features["entities"][:, :tags]
        return [
            named,
            features["title_entities"][:, :tags],
            tf.math.log1p(features["repeated"]) * named,
            *(features[key] for key in ("covered", "title_covered", "spelt", "described")),
            names["is_described"],
            names["lengths"][:tags],
            *tf.unstack(tables["shares"]),
        ]
