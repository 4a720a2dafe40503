from math import log

import numpy as np
import tensorflow as tf

from components.tasks.embeddings.entropy import Entropy


def entropy(window, *workers):
    """Each worker is a list of batches, and each batch a list of documents' word ids."""
    combiner, accumulators = Entropy(window), []
    for batches in workers:
        tables = combiner.create_accumulator()
        for batch in batches:
            tables = combiner.add_input(tables, {"words": tf.ragged.constant(batch, tf.int64)})
        accumulators.append(tables)
    return combiner.extract_output(combiner.merge_accumulators(accumulators))["entropy"]


def test_known_values():
    # Word 2 has the contexts 3, 3 and 4, of 6 pairs in all; 3 and 4 have one context each.
    found = entropy(1, [[[2, 3, 0, 3, 2, 4, 0]]])
    np.testing.assert_allclose(found, [0, 0, 2 / 6 * log(3 / 2) + 1 / 6 * log(3), 0, 0])


def test_a_word_can_be_its_own_context_and_unknown_words_only_take_up_room():
    # Within 2 places: 2 with 2 (seen from both sides) and the second 2 with 3.
    found = entropy(2, [[[2, 2, 1, 3, 0]]])
    np.testing.assert_allclose(found, [0, 0, 2 / 4 * log(3 / 2) + 1 / 4 * log(3), 0])


def test_the_split_among_workers_does_not_matter():
    documents = [[*row, 0] for row in np.random.default_rng(0).integers(1, 30, (40, 9)).tolist()]
    together = entropy(3, [documents])
    apart = entropy(3, [[d] for d in documents[:25]], [], [documents[25:], [[]]])
    assert together[2:].min() > 0
    np.testing.assert_array_equal(together, apart)


def test_no_text():
    assert entropy(5, []).tolist() == [0, 0]
