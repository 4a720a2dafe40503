"""The real models, beside what sentence-transformers 5.3 on PyTorch 2.13 gives for them."""

import random
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import tokenizers

from keras_models.encoder.model import SentenceEncoder
from keras_models.encoder.pretrained import describe, problem_with
from keras_models.encoder.reranker import Reranker
from keras_models.encoder.settings import (
    GRANITE,
    MULTILINGUAL,
    RERANKER,
    SMALL,
    EncoderSettings,
    RerankerSettings,
)
from keras_models.encoder.tokenizer import Tokenizer

LARGE = "sentence-transformers/all-mpnet-base-v2"
pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
TEXTS = [
    "Where do I log my hours?",
    "Größe… naïve CAFÉ costs 5€², 東京 (c++11)",
    "The deploy failed because the disk was full. " * 60,  # Only granite reads all of it.
    "",
    (
        "\ndef retry(job):\r\n\tif  job.failed:\n\n        return run(job,   '[SEP] <s>')"
        "  # it's back \n"
    ),
]
# The first four numbers of each text's vector, as a query.
PUBLISHED = {
    SMALL: [
        [0.030509, -0.026737, -0.049216, 0.019633],
        [0.03928, 0.055777, 0.02343, -0.000596],
        [-0.023886, 0.067221, 0.054804, -0.005227],
        [-0.118839, 0.048299, -0.002548, -0.011011],
        [-0.072409, -0.020073, 0.009758, 0.040533],
    ],
    LARGE: [
        [-0.07, -0.004344, 0.017517, 0.001418],
        [-0.027543, -0.00952, 0.018304, 0.049985],
        [0.032994, 0.045017, -0.010164, -0.025024],
        [-0.012503, 0.061439, -0.006735, 0.025238],
        [-0.02288, -0.022803, -0.011242, -0.030575],
    ],
    "intfloat/e5-small-v2": [
        [-0.049203, 0.052358, 0.027613, 0.017173],
        [-0.057697, 0.018437, -0.030528, 0.040253],
        [-0.101948, 0.042459, 0.017848, -0.018392],
        [-0.080204, 0.064813, 0.02342, 0.011831],
        [-0.102981, 0.041693, -0.003147, 0.01711],
    ],
    GRANITE: [
        [0.045364, -0.01469, -0.001097, 0.003883],
        [0.063634, 0.022876, -0.025405, 0.077474],
        [0.024735, 0.056179, -0.018738, 0.043989],
        [0.067031, -0.019776, -0.071757, 0.039367],
        [0.050995, -0.030784, -0.020449, 0.030768],
    ],
    MULTILINGUAL: [
        [-0.016337, -0.0439, 0.072118, 0.080418],
        [-0.010114, -0.005408, 0.004374, 0.059168],
        [0.083287, 0.068416, 0.063762, -0.019713],
        [0.055716, 0.020081, 0.00578, -0.007424],
        [-0.033476, -0.000521, -0.004583, 0.024088],
    ],
}
ODD_PARTS = [
    *(" ", " ", "  ", " " * 30, "\n", "\r\n", "\t", "\u00a0", "\u3000", "\x85", "\0", "\x1b"),
    *("'s", "'LL", "'", "word", "Über", "e\u0301", "ΟΔΟΣ", "мир", "東京", "😀", "ﬁ", "12", "²"),
    *("--", "_", "[MASK]", "[mask]", "[unused3]", "<mask>", "<unk>", "<UNK>", "</s>"),
]


def reachable(settings):
    if "out of reach" in (problem := problem_with(settings) or ""):
        pytest.skip(problem)
    return settings


def paragraphs(*patterns):
    paths = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    return [part for path in paths for part in path.read_text().split("\n\n")]


@pytest.mark.parametrize("model", PUBLISHED)
def test_vectors_match_the_published_models(model):
    vectors = SentenceEncoder.from_pretrained(reachable(model)).encode(TEXTS, "query")
    np.testing.assert_allclose(vectors[:, :4], PUBLISHED[model], atol=5e-6)


def test_logits_match_the_published_reranker():
    reranker = Reranker.from_pretrained(reachable(RerankerSettings(model=RERANKER)))
    queries = tf.constant([TEXTS[0]] * 5 + [TEXTS[2]])
    passages = tf.constant(["Log your hours in the timesheet.", *TEXTS[1:], TEXTS[2]])
    expected = [5.1982, -11.3942, -10.5505, -9.762, -11.4286, 9.6007]
    np.testing.assert_allclose(tf.function(reranker)(queries, passages), expected, atol=2e-4)


@pytest.mark.parametrize("model", [SMALL, LARGE, GRANITE, MULTILINGUAL])
def test_ids_match_the_published_tokenisers_on_prose_code_and_odd_text(model):
    architecture, files = describe(EncoderSettings(model=reachable(model)))
    peer = tokenizers.Tokenizer.from_file(str(files.folder / "tokenizer.json")).compile()
    rng = random.Random(0)
    texts = paragraphs("docs/*.md", "keras_models/**/*.py")
    texts += ["".join(rng.choices(ODD_PARTS, k=8)) for _ in range(2000)]
    ids, lengths = Tokenizer(architecture)(tf.constant(texts), "", 128)
    limit = tokenizers.Truncation(max_length=128)
    for text, row, length in zip(texts, ids.numpy(), lengths.numpy(), strict=True):
        ours, theirs = (
            row[:length].tolist(),
            peer.encode(text.strip(), padding=None, truncation=limit).ids,
        )
        # To a unigram model, `{{` + `{` is as likely as `{` + `{{`, and rounding chooses.
        order = sorted if model == MULTILINGUAL else list
        assert order(ours) == order(theirs), repr(text)


@pytest.mark.parametrize("model", [SMALL, GRANITE])
def test_int8_keeps_a_vectors_direction(model, monkeypatch):
    monkeypatch.setattr("keras_models.encoder.engine.REPAYING_CHARACTERS", 1000)
    encoder = SentenceEncoder.from_pretrained(reachable(model))
    texts = [*TEXTS, "hi", *paragraphs("docs/*.md", "keras_models/**/*.py")][:80]
    rounded, exact = encoder.encode(texts), encoder.encode(texts, exact=True)
    assert np.sum(rounded * exact, axis=1).min() >= 0.995
