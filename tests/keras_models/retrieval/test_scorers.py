import numpy as np
import tensorflow as tf

from keras_models.retrieval.scorers import Phrases


def test_shared_words_count_for_more_the_further_the_nearest_passage_is_in_meaning():
    features = {"phrases": tf.ones([3, 2]), "is_seen": tf.constant([[True, False]] * 3)}
    meaning = tf.constant([[0.9, 0.1], [0.7, 0.99], [0.3, 0.1]])
    # (0.85 − 0.7) / 0.15 = 1, since a hidden passage does not count. The others are clipped.
    np.testing.assert_allclose(Phrases()(features | {"meaning": meaning})[:, 0], [0, 1, 1.5], 1e-5)
    np.testing.assert_array_equal(Phrases()(features), features["phrases"])
