"""Finds the entities whose names look like a given one, inside the exported graph."""

from collections.abc import Sequence

import tensorflow as tf

from keras_models.tables import Bag, SparseTable, owners, rows
from keras_models.text.synonyms import Synonyms
from serving.export import strings

WIDTH = 10
BUCKETS = 8192
MIN_SIMILARITY = 0.5


def letter_features(names: tf.Tensor) -> Bag:
    """The set of each name's letters and letter pairs: `[names, BUCKETS]`, rows of unit length."""
    letters = tf.strings.unicode_split(names, "UTF-8")
    pairs = tf.strings.ngrams(letters, 2, separator="", pad_values=("^", "$"))
    row = tf.concat([owners(letters), owners(pairs)], 0)
    buckets = tf.strings.to_hash_bucket_fast(tf.concat([letters.values, pairs.values], 0), BUCKETS)
    cells = tf.unique(row * BUCKETS + buckets).y
    row, column = tf.cast(cells // BUCKETS, tf.int32), tf.cast(cells % BUCKETS, tf.int32)
    sizes = tf.math.unsorted_segment_sum(tf.ones_like(row, tf.float32), row, tf.size(names))
    return Bag(row, column, tf.math.rsqrt(tf.gather(sizes, row)), tf.size(names))


class NearNames(tf.Module):
    """The `names` signature of the qa model, so that a client of a server can say "did you mean".

    Calling it with `name` (`string[batch]`) gives `known` (`bool[batch]`) and `matches`
    (`string[batch, 10]`): the most alike entities first, then empty strings. A synonym counts as
    its entity.
    """

    def __init__(self, entities: Sequence[str], synonyms: Synonyms) -> None:
        super().__init__()
        self.synonyms = synonyms
        # The padding lets `top_k` work with fewer than ten entities.
        names = tf.constant([*entities, *[""] * WIDTH], tf.string)
        self.names = tf.Variable(names, trainable=False)
        self.features = SparseTable(letter_features(names).to_scipy(BUCKETS).T)

    @tf.function(input_signature=strings("name"), autograph=False)
    def __call__(self, name: tf.Tensor) -> dict[str, tf.Tensor]:
        name = self.synonyms(tf.strings.lower(name, encoding="utf-8"))
        scores, ids = tf.math.top_k(self.features.times(letter_features(name)), WIDTH)
        matches = tf.where(scores >= MIN_SIMILARITY, rows(self.names, ids), "")
        known = tf.reduce_any((matches == name[:, None]) & (matches != ""), axis=1)
        return {"known": known, "matches": matches}
