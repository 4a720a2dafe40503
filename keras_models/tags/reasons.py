"""The words and the posts behind each of a few tags, `best`, which is `[batch, few]`."""

from collections.abc import Mapping

import tensorflow as tf

from keras_models.tables import Bag, at, rows, sums
from keras_models.tags.featuriser import Features
from keras_models.tags.tables import Tables

WORDS, POSTS = 5, 3
_NAME_WEIGHT = 0.2  # What a tag's whole name adds, since a new tag has no classifier.
_LEAST_SHARE = 0.1  # Of the weight of the tag's most telling word.


def telling_words(features: Features, tables: Mapping[str, Tables], best: tf.Tensor) -> tf.Tensor:
    """The words of the text that speak most for each tag, `[batch, few, WORDS]`, or blanks."""
    terms, names = features["terms"], features["names"]
    row, height = terms.weights.row, terms.weights.height
    weights = _among(best, terms.weights, *tables["text"]["weights"].products(terms.weights))
    cell, spelling, share = names["stems"].products(terms.bag(terms.count > 0))
    named = rows(names["owners"], spelling)
    weights += _among(best, terms.weights, cell, named, _NAME_WEIGHT * share)

    # A word gives two terms, itself and its stem. A pair has no word, and is left out.
    spelt, word = tf.unique(terms.word)
    keys, index = tf.unique(row * tf.size(spelt) + word)
    weights *= tf.cast(terms.word != "", tf.float32)[:, None]
    weights = tf.math.unsorted_segment_sum(weights, index, tf.size(keys))
    owner, word = keys // tf.size(spelt), tf.gather(spelt, keys % tf.size(spelt))
    is_own = tf.cast(owner == tf.range(height)[:, None], tf.float32)
    by_row = tf.pad(is_own[:, None] * tf.transpose(weights), [[0, 0], [0, 0], [0, WORDS]])
    weights, places = tf.math.top_k(by_row, WORDS)
    words = tf.gather(tf.concat([word, [""] * WORDS], 0), places)
    return tf.where(weights > _LEAST_SHARE * weights[..., :1], words, "")


def similar_posts(
    features: Features, tables: Mapping[str, Tables], best: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The places of the nearest posts with each tag, `[batch, few, POSTS]`, and which are real."""
    places, likeness = features["nearest"]
    nearest = Bag.at(places, likeness)
    found = _among(best, nearest, *tables["similar_posts"]["labels"].products(nearest))
    found = tf.reshape(found, [nearest.height, tf.shape(places)[1], tf.shape(best)[1]])
    padding = [[0, 0], [0, POSTS]]
    found = tf.pad(tf.transpose(found, [0, 2, 1]), [[0, 0], *padding])
    likeness, ranks = tf.math.top_k(found, POSTS)
    return at(tf.pad(places, padding), ranks), likeness > 0


def _among(
    best: tf.Tensor, bag: Bag, cell: tf.Tensor, tag: tf.Tensor, value: tf.Tensor
) -> tf.Tensor:
    """What each cell of the bag adds to each of its row's best tags, `[cells, few]`."""
    few, width = tf.shape(best)[1], tf.reduce_max(best) + 2
    ranks = Bag.at(best, tf.zeros_like(best) + tf.range(1, few + 1))
    rank_of = tf.reshape(sums(ranks.value, ranks.row, ranks.column, [bag.height, width]), [-1])
    rank = tf.gather(rank_of, tf.gather(bag.row, cell) * width + tf.minimum(tag, width - 1))
    return sums(value, cell, rank, [tf.size(bag.row), few + 1])[:, 1:]
