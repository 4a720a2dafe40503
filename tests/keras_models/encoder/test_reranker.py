import keras
import numpy as np
import tensorflow as tf

from keras_models.encoder.reranker import Reranker
from tests.tiny_encoder import write_reranker

QUERIES = tf.constant(["a b", "a b", "", "c"])
PASSAGES = tf.constant(["c d e", "c d", "", "x " * 1000])


def test_a_pairs_score_is_its_own_in_any_batch_and_after_saving(tmp_path):
    reranker = Reranker.from_pretrained(write_reranker(tmp_path))
    alone = [reranker(QUERIES[n : n + 1], PASSAGES[n : n + 1])[0] for n in range(4)]
    assert np.diff(np.sort(alone)).min() > 1e-4
    reranker.save(tmp_path / "reranker.keras")
    loaded = keras.saving.load_model(tmp_path / "reranker.keras")
    score = tf.function(loaded.call, input_signature=[tf.TensorSpec([None], tf.string)] * 2)
    np.testing.assert_allclose(score(QUERIES, PASSAGES), alone, atol=1e-5)
    assert score(QUERIES[:0], PASSAGES[:0]).shape == (0,)
