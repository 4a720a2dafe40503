import itertools

import numpy as np
import pytest

from keras_models.embeddings import finishing, spelling
from keras_models.embeddings.lexicon import Lexicon
from keras_models.embeddings.metrics import unit_rows
from keras_models.embeddings.settings import EmbeddingsSettings


def test_spelling_by_hand():
    # The first two share only "<abc", and are trusted 900/1000 and 150/250. Ridge regression gives
    # it (.9 × 1 + .6 × 0) / (.9 + .6 + 3) = .2.
    vectors, counts = np.float32([[1], [0], [7]]), np.array([900, 150, 5])
    guesses = spelling.predict(["abcx", "abcy", "zzz"], counts, vectors, ["abcd", "zzzz"])
    np.testing.assert_allclose(guesses[:, 0], [0.2, 0.2, 0, 0.2, 0], rtol=1e-5)


def test_spelling_predicts_nothing_for_words_with_nothing_in_common():
    assert not spelling.predict(["a", "b"], np.array([5, 5]), np.float32([[1], [2]])).any()


def test_spelling_parts_a_words_forms_from_its_synonyms_after_the_lexicon_joined_them():
    words = ["walked", "walks", "strolled", "ambled", "hike", "march"]
    lexicon, cosines = Lexicon(words, itertools.combinations(words, 2)), []
    for strength in (0.0, 3.0):
        settings = EmbeddingsSettings(preset="paper", lexicon_pull=100.0, spelling_pull=strength)
        vectors = np.eye(6, dtype=np.float32)
        finishing.refine(words, np.full(6, 900), lexicon, vectors, settings)
        cosines.append(vectors[1:3] @ vectors[0])
    assert cosines[0] == pytest.approx([1, 1], abs=1e-3)
    assert cosines[1][0] > cosines[1][1] + 0.005


def test_the_paper_serves_the_output_matrix_untouched():
    inputs, outputs = np.random.default_rng(0).normal(size=(2, 3, 50)).astype(np.float32)
    settings, words, counts = EmbeddingsSettings(preset="paper"), ["aaa", "aab", "c"], np.ones(3)
    vectors = finishing.combine(inputs, outputs, settings)
    finishing.refine(words, counts, Lexicon(words, [("aaa", "c")]), vectors, settings)
    np.testing.assert_array_equal(vectors, outputs)


def test_the_default_mixes_both_centred_rows():
    inputs, outputs = np.float32([[[9, 5], [1, 5]], [[3, 0], [3, 2]]])
    vectors = finishing.combine(inputs, outputs, EmbeddingsSettings())
    np.testing.assert_allclose(vectors, unit_rows(np.array([[1, -1.5], [-1, 1.5]])), rtol=1e-6)


def test_a_dominant_direction_is_damped_and_only_relatives_count_as_moved():
    vectors = np.random.default_rng(0).normal(size=(400, 80)).astype(np.float32)
    vectors[:, 0] *= 10
    vectors[:2, 0] = 0
    words, counts = [chr(0x4E00 + i) for i in range(400)], np.full(400, 10)
    lexicon = Lexicon(words, [words[:2]])
    moved = finishing.refine(words, counts, lexicon, vectors, EmbeddingsSettings()).moved
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert vectors[:, 0].std() < 2 * vectors[:, 1].std()
    assert moved[:2].min() > 0.05
    assert moved[2:] == pytest.approx(0, abs=1e-6)


def test_a_word_outside_the_text_is_no_copy_of_its_relative_and_keeps_its_noise():
    def blurred(records):
        lexicon = Lexicon(["common", "rare"], records)
        outsiders = lexicon.outsider_means(np.eye(2, 4000, dtype=np.float32))
        finishing.blur(outsiders, lexicon, np.array([10_000, 5]))
        return outsiders

    x, y = blurred([("x", "common"), ("y", "rare")])
    assert (x[0], y[1]) == pytest.approx((0.6, 0.9), abs=0.03)
    np.testing.assert_array_equal(blurred([("y", "rare")])[0], y)
