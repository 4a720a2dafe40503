import json
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf

from serving import embeddings

WORDS = ["man", "king", "woman", "queen", "café", "visual-studio"]
VECTORS = np.array([[2, 0, 0], [3, 4, 0], [0, 0, 1], [0, 4, 3], [-1, 0, 0], [0, -2, 0]], np.float32)

KING = [3, 4, 0]
# Each text's vector, whether it is known, and its problem.
TEXTS = {
    "King": (KING, True, ""),
    "visual studio": ([0, -2, 0], True, ""),
    **dict.fromkeys(["kign", "kiing", "kong", "kingdoms", "King!"], (KING, False, "")),
    "cfaé": ([-1, 0, 0], False, ""),
    "quen": ([0, 4, 3], False, ""),
    "visual-stuido": ([0, -2, 0], False, ""),
    "king, " * 16_000: (KING, False, ""),
    "k" * 100_001: ([0, 0, 0], False, embeddings.TOO_LONG),
    "zzzz ,": ([0, 0, 0], False, embeddings.NOTHING_ALIKE),
    " ": ([0, 0, 0], False, embeddings.EMPTY),
}

# The Session loader is the one that TF Serving uses. None of our code is imported.
SESSION = """
import json, sys
import tensorflow as tf, tensorflow_text
with tf.compat.v1.Session(graph=tf.Graph()) as session:
    graph = tf.compat.v1.saved_model.load(session, ["serve"], sys.argv[1])
    results = {}
    for name, inputs in json.load(sys.stdin).items():
        signature = graph.signature_def[name]
        outputs = session.run(
            {key: tensor.name for key, tensor in signature.outputs.items()},
            {signature.inputs[key].name: value for key, value in inputs.items()},
        )
        results[name] = {key: value.tolist() for key, value in outputs.items()}
print(json.dumps(results, default=bytes.decode))
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("embeddings") / "1"
    embeddings.export(WORDS, VECTORS, path)
    return path


@pytest.fixture(scope="module")
def results(model):
    requests = {
        "serving_default": {"word": ["CAFE\u0301", "nope", " Visual  Studio", ""]},
        "embed": {"text": list(TEXTS)},
        "wide": {"word": ["kign", "king", "zzzz"]},
        "wide_analogy": {"a": ["man", "man"], "b": ["king", "nope"], "c": ["woman", "woman"]},
        "neighbors": {"word": ["king", "nope"]},
        "analogy": {"a": ["man", "man"], "b": ["king", "nope"], "c": ["woman", "woman"]},
    }
    command = [sys.executable, "-I", "-c", SESSION, str(model)]
    return json.loads(subprocess.check_output(command, input=json.dumps(requests), text=True))


def test_words_are_normalised_and_unknown_ones_get_zeros(results):
    assert results["serving_default"] == {
        "known": [True, False, True, False],
        "vector": [[-1, 0, 0], [0, 0, 0], [0, -2, 0], [0, 0, 0]],
    }


def test_neighbors_leave_the_word_out_and_are_padded(results):
    words, scores = results["neighbors"]["words"], results["neighbors"]["scores"]
    assert words == [["queen", "man", "woman", "café", "visual-studio"] + [""] * 5, [""] * 10]
    # king is (.6, .8, 0) and queen (0, .8, .6).
    np.testing.assert_allclose(scores, [[0.64, 0.6, 0, -0.6, -0.8] + [0] * 5, [0] * 10], atol=1e-6)


def test_analogy_leaves_out_its_three_words(results):
    words, scores = results["analogy"]["words"], results["analogy"]["scores"]
    assert words == [["queen", "café", "visual-studio"] + [""] * 7, [""] * 10]
    # king − man + woman = (−.4, .8, 1), of length √1.8; its product with queen is 1.24.
    assert scores[0][0] == pytest.approx(1.24 / 1.8**0.5)


def test_read_gives_back_what_was_exported(model):
    words, vectors = embeddings.read(model)
    assert words == WORDS
    np.testing.assert_array_equal(vectors, VECTORS)


def test_a_large_vocabulary_fills_all_ten_places():
    angles = np.arange(20) / 10
    module = embeddings.WordVectors(
        [f"w{i}" for i in range(20)], np.stack([np.cos(angles), np.sin(angles)], axis=1)
    )
    (words,) = module.neighbors(["w0"])["words"].numpy()
    assert list(words) == [f"w{i}".encode() for i in range(1, 11)]


def test_any_text_gets_a_vector_or_a_problem(results):
    vectors, known, problems = map(list, zip(*TEXTS.values(), strict=True))
    assert (results["embed"]["known"], results["embed"]["problem"]) == (known, problems)
    np.testing.assert_allclose(results["embed"]["vector"], vectors, atol=1e-3)


def test_the_wide_signatures_have_a_hundred_places_and_a_problem(results):
    wide, analogy = results["wide"], results["wide_analogy"]
    assert [words[:2] for words in wide["words"]] == [["king", "queen"], ["queen", "man"], ["", ""]]
    assert wide["known"] == [False, True, False]
    assert wide["problem"] == ["", "", embeddings.NOTHING_ALIKE]
    assert [words[:10] for words in analogy["words"]] == results["analogy"]["words"]
    assert analogy["problem"] == ["", embeddings.UNKNOWN_WORD]
    assert np.shape(wide["scores"])[1] == np.shape(analogy["scores"])[1] == 100


@pytest.fixture(scope="module")
def embed():
    """Words 100 to 103 have a direction each."""
    words = [*map(str, range(100)), "form", "from", "rolling", "update"]
    module = embeddings.WordVectors(words, np.eye(104, 4, -100, np.float32))
    return lambda texts: module.embed(tf.constant(texts, tf.string))["vector"].numpy()


def test_an_unknown_phrase_lies_between_its_words_however_they_are_joined_or_spelt(embed):
    vectors = embed(["rolling update", "Rolling-Update", "roling_updates", b"\xff rolling update"])
    np.testing.assert_allclose(vectors, [[0, 0, 0.5**0.5, 0.5**0.5]] * 4, atol=0.01)


def test_a_slip_is_taken_for_the_likelier_word(embed):
    # "fxom" is one slip from "from" only. "frm" is too short to tell. "fomr" swaps two letters
    # of "form", and "frorm" adds one to either, of which "form" is commoner.
    vectors = embed(["fxom", "fomr", "frorm", "frm"])
    assert vectors.argmax(axis=1)[:3].tolist() == [1, 0, 0]
    assert not vectors[3].any()


def test_only_the_start_of_a_text_is_read_and_an_empty_batch_is_answered(embed):
    padding = "," * embeddings.READ_CHARACTERS
    np.testing.assert_allclose(embed([f"form {padding} from"]), [[1, 0, 0, 0]], atol=1e-6)
    assert embed([]).shape == (0, 4)


def test_a_text_that_is_cut_says_so_and_is_not_taken_for_its_first_word():
    spaced = "king".ljust(embeddings.READ_CHARACTERS)
    found = embeddings.WordVectors(WORDS, VECTORS).embed(tf.constant([spaced, spaced + "queen"]))
    assert found["known"].numpy().tolist() == [True, False]
    assert found["warning"].numpy().tolist() == [b"", embeddings.CUT.encode()]


def test_a_sentence_and_words_that_are_left_out_get_a_warning():
    warnings = {
        "the king and a woman met": embeddings.SENTENCE,
        "king zzzz": embeddings.WORDS_LEFT_OUT,
        "king, quen!": "",
        "zzzz " * 6: "",  # It has a problem instead.
    }
    found = embeddings.WordVectors(WORDS, VECTORS).embed(tf.constant([*warnings]))
    assert [warning.decode() for warning in found["warning"].numpy()] == [*warnings.values()]
