import numpy as np

from keras_models.embeddings.lexicon import Lexicon

WORDS = ["a", "b", "c", "d"]


def test_pairs_count_once_in_each_direction():
    records = [("a", "b"), ("b", "a"), ("c", "c"), ("ａ", "c"), ("x", "d"), ("y", "z")]
    lexicon = Lexicon(WORDS, records)
    assert sorted(lexicon.pairs.tolist()) == [[0, 1], [0, 2], [1, 0], [2, 0]]
    assert (lexicon.size, lexicon.outsiders) == (4, ["x"])
    assert lexicon.relatives(0).tolist() == [1, 2]


def test_no_records():
    lexicon = Lexicon(WORDS, [])
    assert (lexicon.pairs.shape, lexicon.size) == ((0, 2), 0)
    assert lexicon.outsider_means(np.eye(4)).shape == (0, 4)


def test_the_pull_by_hand():
    vectors = np.eye(4, dtype=np.float32)
    Lexicon(WORDS, [("a", "b")]).pull(vectors, strength=2)  # Halved, since the two are far apart.
    # a's share of itself goes 1, 1/2, 3/4, 5/8, 11/16, 21/32, by x → (1 + (1 − x)) / 2.
    expected = np.array([[21, 11, 0, 0], [11, 21, 0, 0]]) / np.hypot(21, 11)
    np.testing.assert_allclose(vectors[:2], expected, rtol=1e-6)
    np.testing.assert_array_equal(vectors[2:], np.eye(4)[2:])


def test_an_outsider_draws_its_relatives_together():
    vectors = np.eye(4, dtype=np.float32)
    Lexicon(WORDS, [("a", "b"), ("x", "c"), ("x", "d")]).pull(vectors, strength=2)
    # c gets as much of x, which lies halfway to d, as of itself: so it turns by half of 45°.
    near, far = np.cos(np.pi / 8), np.sin(np.pi / 8)
    np.testing.assert_allclose(vectors[2:], [[0, 0, near, far], [0, 0, far, near]], rtol=1e-6)
