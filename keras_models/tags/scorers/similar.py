"""The tags of similar posts."""

from typing import Any

import tensorflow as tf

from keras_models.scoring import register
from keras_models.tables import Bag
from keras_models.tags.posts import Known
from keras_models.tags.scorers.base import TagScorer
from keras_models.tags.settings import TaggerSettings
from keras_models.tags.tables import Tables, as_tables, heaviest, unit_rows

_NEIGHBORS = 30
_POSTS_A_WORD = 400  # A common word keeps the posts in which it weighs most, which bounds the work.
_MEANING_SHARE = 0.4
_SOFTNESS = 0.05


@register
class SimilarPosts(TagScorer):
    """A vote of the nearest posts, by their words and, with an encoder, by their meaning.

    It adds their places and likenesses to the features as `nearest`, each `[batch, neighbors]`.
    """

    evidence, signal_count = "similar_posts", 2

    def learn(self, known: Known, settings: TaggerSettings) -> Tables:
        postings = heaviest(unit_rows(known.words).T, _POSTS_A_WORD)
        return as_tables(postings=postings, vectors=known.vectors, labels=known.labels)

    def signals(self, features: dict[str, Any], tables: Tables) -> list[tf.Tensor]:
        likeness = tables["postings"].times(features["terms"].weights)
        count, width = tables["vectors"].shape
        if width:
            cosines = tf.matmul(features["vectors"], tables["vectors"], transpose_b=True)
            likeness += _MEANING_SHARE * cosines
        likeness, places = tf.math.top_k(likeness, min(_NEIGHBORS, count))
        features["nearest"] = places, likeness
        # The share of the vote, and a sum in which one very near post counts for much.
        votes = tf.nn.softmax(likeness / _SOFTNESS), tf.nn.relu(likeness) ** 4
        share, total = (tables["labels"].times(Bag.at(places, vote)) for vote in votes)
        return [tf.math.log(share + 0.003), tf.sqrt(tf.sqrt(total))]
