from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf

from keras_models.encoder.model import SentenceEncoder
from keras_models.encoder.positions import distance_buckets
from keras_models.encoder.repository import EncoderError
from keras_models.encoder.settings import EncoderSettings
from tests.tiny_encoder import write_encoder

WORDS = ["build", "##s", "scala", "cafe", "straße", "…"]
TEXTS = ["builds scala", "", "a b c d e f g h i j k l m n o p", b"bad \xff byte", "x " * 100_000]


@pytest.fixture(scope="module", params=["mpnet", "modernbert"])
def encoder(request, tmp_path_factory):
    folder = write_encoder(tmp_path_factory.mktemp("encoder"), WORDS, request.param)
    return SentenceEncoder.from_pretrained(EncoderSettings(model=folder, query_prefix="q "))


@pytest.mark.parametrize(
    ("family", "pooling"),
    [("bert", "mean_tokens"), ("modernbert", "cls_token"), ("mpnet", "max_tokens")],
)
def test_padding_and_batch_mates_change_no_vector(tmp_path, family, pooling):
    encoder = SentenceEncoder.from_pretrained(write_encoder(tmp_path, WORDS, family, pooling))
    padded = encoder.transform(*encoder.tokenize(tf.constant(TEXTS)))
    np.testing.assert_allclose(encoder(tf.constant(TEXTS)), padded, atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(padded, axis=1), 1, atol=1e-5)


def test_texts_without_padding_get_the_states_that_padded_ones_do(encoder):
    ids, lengths = encoder.tokenize(tf.constant(TEXTS[:4]))
    places = tf.constant([2, 0, 11, 1])
    expected = tf.gather(encoder.states(encoder.embed(ids), lengths), places, batch_dims=1)
    end_to_end = tf.boolean_mask(ids, tf.sequence_mask(lengths, ids.shape[1]))
    np.testing.assert_allclose(encoder.states_at(end_to_end, lengths, places), expected, atol=1e-5)


def test_the_norms_for_a_few_tokens_give_the_same_vectors(encoder):
    tokens = encoder.tokenize(tf.constant(TEXTS))
    in_steps, in_one_kernel = (encoder.transform(*tokens, bulk=bulk) for bulk in (False, True))
    np.testing.assert_allclose(in_steps, in_one_kernel, atol=1e-5)


def test_encode_keeps_the_order_and_survives_saving(encoder, tmp_path):
    done = []
    vectors = encoder.encode(TEXTS[:4] * 130, progress=done.append)
    assert done == [512, 520]
    assert encoder.encode([]).shape == (0, encoder.width)
    encoder.save(tmp_path / "encoder.keras")
    loaded = keras.saving.load_model(tmp_path / "encoder.keras")
    assert loaded.architecture == encoder.architecture
    assert not loaded.trainable_weights
    np.testing.assert_allclose(vectors[-4:], loaded(tf.constant(TEXTS[:4])), atol=1e-5)


def test_a_saved_model_gives_the_same_vectors(encoder, tmp_path):
    module = tf.Module()
    module.values = [weight.value for weight in encoder.weights]
    serve = tf.function(
        lambda text: encoder(text, role="query"), input_signature=[tf.TensorSpec([None], tf.string)]
    )
    tf.saved_model.save(module, tmp_path, signatures=serve)
    loaded = tf.saved_model.load(tmp_path)
    served = loaded.signatures["serving_default"]
    expected = encoder(tf.constant(TEXTS), role="query")
    np.testing.assert_allclose(served(text=tf.constant(TEXTS))["output_0"], expected, atol=1e-5)
    assert served(text=tf.constant([], tf.string))["output_0"].shape == (0, encoder.width)
    graph = serve.get_concrete_function().graph.as_graph_def()
    nodes = [*graph.node, *(node for each in graph.library.function for node in each.node_def)]
    linked = (Path(__file__).parents[2] / "serving/linked_ops.txt").read_text().split()
    assert {node.op for node in nodes} <= set(linked)


def test_damaged_weights_are_named(tmp_path):
    write_encoder(tmp_path)
    (tmp_path / "model.safetensors").write_text("half a download")
    with pytest.raises(EncoderError, match="is damaged"):
        SentenceEncoder.from_pretrained(str(tmp_path))


def test_distances_share_buckets_as_they_grow():
    # 8 near buckets, then 8 + floor(2 log2(distance / 8)), at most 15; 16 more looking ahead.
    bucket = dict(zip(range(-199, 200), distance_buckets(200), strict=True))
    assert [bucket[o] for o in (0, -7, -11, -12, -16, -199, 1, 32)] == [0, 7, 8, 9, 10, 15, 17, 28]


def test_a_keras_file_of_8d9ac7d_gives_the_vectors_that_it_gave():
    loaded = keras.saving.load_model(Path(__file__).with_name("8d9ac7d.keras"))
    np.testing.assert_allclose(
        loaded(tf.constant(["builds scala"]))[0, :4],
        [-0.287549, -0.414098, 0.540995, -0.31057],
        atol=1e-5,
    )
