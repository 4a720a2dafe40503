import numpy as np
import tensorflow as tf

from keras_models.qa.features import cooccurrences, triggers
from keras_models.qa.features.count_lookup import CountLookup
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.vocabulary import Vocabulary


def test_rows_of_every_length_give_the_evidence_that_training_has():
    names = [f"e{number}" for number in range(20)]
    random = np.random.default_rng(0)
    pairs = [
        (context, answer, random.uniform(1, 9))
        for context in range(20)
        for answer in random.choice(20, context, replace=False)
    ]
    counts = CountTables(
        cooccurrences.empty(20), Vocabulary(["@end", "@unknown"], names, 20), pairs
    )
    channels = [triggers.COOCCURRENCE]
    context = np.array([[0, 0], *([own, 0] for own in range(1, 21)), [9, 18], [1, 20]])

    served = CountLookup(counts, channels).evidence(channels, {"context": tf.constant(context)})
    trained = counts.evidence(channels, {"context": context})
    expected = np.zeros((len(context), 1, 20))
    expected.flat[trained["ratio_cells"][:, 0]] = trained["ratios"]
    assert np.count_nonzero(expected[1:21], axis=2).ravel().tolist() == list(range(20))
    np.testing.assert_allclose(served["ratios"], expected, rtol=1e-5)
    np.testing.assert_array_equal(served["support"], trained["support"])
