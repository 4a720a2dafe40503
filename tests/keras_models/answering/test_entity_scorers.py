import numpy as np
import tensorflow as tf

from keras_models.answering.entity_scorers import Newness


def test_the_new_entity_that_is_like_the_sentence_gets_a_share_of_the_doubt():
    # The last two are new, and CASE all but rules them out. The last is like the sentence.
    probabilities = np.array([[0.6, 0.4, 1e-6, 1e-6]] * 2, np.float32)
    features = {
        "cloze": {"sentence": tf.math.log(probabilities)},
        "blanks": tf.constant([5000.0, 5000, 1, 1]),
        "mean_use": tf.constant([[0.3, 0.3, 0.1, 0.6]] * 2),
        "has_context": tf.constant([False, True]),
    }
    added = probabilities * np.expm1(Newness()(features))
    # The doubt is 0.4, of which it gets half without a context, and 1% with one.
    np.testing.assert_allclose(added, [[0, 0, 0, 0.2], [0, 0, 0, 0.004]], atol=1e-3)
