import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_models.tags.model import Tagger

TAGS = [f"tag{n}" for n in range(20)]


def posts(count, seed):
    """Each has one tag, and all tags are as common. Half of a post's words are its tag's."""
    random = np.random.default_rng(seed)
    own = random.permutation(count) % len(TAGS)
    topics = np.where(random.random((count, 4)) < 0.5, own[:, None], random.choice(own, (count, 4)))
    words = 5 * topics + random.integers(5, size=topics.shape)
    return [" ".join(f"w{word}" for word in row) for row in words], [[TAGS[n]] for n in own]


@pytest.fixture(scope="module")
def model():
    keras.utils.set_random_seed(0)
    model, (x, y) = Tagger(TAGS), posts(1000, seed=0)
    model.adapt(x, y)
    model.fit(x, y, verbose=0)
    return model


def test_new_posts_give_signals_like_those_that_were_weighed(model):
    """The weights are learnt with the tables of some posts, and used with those of all."""
    features, _ = model.read(tf.constant(posts(500, seed=1)[0]))
    for scorer in model.total.scorers:
        shifts = (
            np.mean(features["signals"][scorer.name], axis=(0, 1)) - scorer.usual
        ) / scorer.spread
        assert np.abs(shifts).max() < 1, scorer.name


def test_probabilities_are_calibrated_on_new_posts(model):
    x, y = posts(1000, seed=1)
    probabilities = model.predict(x, verbose=0)
    right = np.take(model.tags, probabilities.argmax(1)) == np.ravel(y)
    assert 0.5 < right.mean() < 0.9
    assert probabilities.max(1).mean() == pytest.approx(right.mean(), abs=0.05)
    assert probabilities.sum(1).mean() == pytest.approx(1, abs=0.1)
