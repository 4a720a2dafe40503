import itertools

import numpy as np
import pytest
import tensorflow as tf

from keras_models.encoder import engine
from keras_models.encoder.model import SentenceEncoder
from tests.tiny_encoder import write_encoder

# 620 characters, and a text that is too short for int8.
TEXTS = ["x", *(" ".join("abcdefghijklmnopqrstuvwxyz"[n : n + 12 + n % 5]) for n in range(12))] * 2


@pytest.fixture
def small_job_repays(monkeypatch):
    monkeypatch.setattr(engine, "LEAST_WIDTH", 1)
    monkeypatch.setattr(engine, "REPAYING_CHARACTERS", 1000)
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: [])


def set_clock(monkeypatch, keras_seconds, int8_seconds):
    readings = itertools.cycle([0, keras_seconds, 0, int8_seconds])
    monkeypatch.setattr(engine, "process_time", lambda: next(readings))


@pytest.mark.parametrize(
    ("family", "pooling"), [("mpnet", "mean_tokens"), ("modernbert", "cls_token")]
)
def test_int8_begins_when_the_jobs_add_up_and_ends_when_the_weights_change(
    tmp_path, monkeypatch, small_job_repays, family, pooling
):
    set_clock(monkeypatch, 2, 1)
    encoder = SentenceEncoder.from_pretrained(write_encoder(tmp_path, (), family, pooling))
    exact, rounded = encoder.encode(TEXTS), encoder.encode(TEXTS)
    assert (abs(exact - rounded).max(axis=1) > 1e-5).tolist() == [text != "x" for text in TEXTS]
    assert np.sum(exact * rounded, axis=1).min() > 0.9999
    np.testing.assert_array_equal(encoder.encode(TEXTS, exact=True), exact)
    np.testing.assert_allclose(encoder.encode(["x"]), exact[:1], atol=1e-6)

    encoder.set_weights([weight[::-1] for weight in encoder.get_weights()])
    np.testing.assert_allclose(encoder.encode(TEXTS), encoder(tf.constant(TEXTS)), atol=1e-5)


@pytest.mark.parametrize(
    ("int8_seconds", "error", "gpus", "is_used"),
    [(1, 0.01, [], True), (3, 0.01, [], False), (1, 0.5, [], False), (1, 0.01, ["GPU:0"], False)],
    ids=["better", "slower", "inexact", "gpu"],
)
def test_int8_is_used_only_where_it_gains(
    tmp_path, monkeypatch, small_job_repays, int8_seconds, error, gpus, is_used
):
    encoder = SentenceEncoder.from_pretrained(write_encoder(tmp_path))

    def blocks(tokens, lengths, terms):
        return encoder.states(tokens, lengths) + error

    set_clock(monkeypatch, 2, int8_seconds)
    monkeypatch.setattr(engine, "Int8Blocks", lambda *given: blocks)
    monkeypatch.setattr(tf.config, "get_visible_devices", lambda kind: gpus)
    change = encoder.encode(TEXTS * 2) - encoder.encode(TEXTS * 2, exact=True)
    assert change.any() == is_used
