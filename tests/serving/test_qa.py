import json
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf

from keras_models.qa import case
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.features.windows import Style
from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import QASettings
from keras_models.qa.vocabulary import Vocabulary
from serving import qa
from tests.blanks import count, find_blanks

ENTITIES = ["sbt", "maven", "visual-studio", "scala", "java", "m.01"]
WORDS = ["@end", "@unknown", "builds", "with", "and", *ENTITIES]
SYNONYMS = {"jdk": "java", "mvn": "maven"}


def document(text, context, group=0):
    words, none = [*text.split(), "@end"], np.zeros(0, np.int64)
    return {
        "words": np.array([WORDS.index(word) if word in WORDS else 1 for word in words]),
        "entities": np.array([ENTITIES.index(word) if word in ENTITIES else -1 for word in words]),
        **dict.fromkeys(("link_start", "link_end", "link_entity"), none),
        "context": np.array([ENTITIES.index(tag) for tag in context.split()], np.int64),
        "is_question": np.int64(0),
        "group": np.int64(group),
    }


@pytest.fixture(scope="module")
def trained():
    """A model with random weights, three answers, and its vocabulary and counts."""
    documents = [
        document("sbt builds scala with sbt", "scala"),
        document("java builds with maven and visual-studio", "java sbt"),
        document("maven and sbt", "java"),
    ]
    vocabulary = Vocabulary(
        WORDS, ENTITIES, 3, {"sbt": "SBT", "m.01": "Studio_One"}, None, SYNONYMS
    )
    counts = CountTables(count(documents, 3), vocabulary)
    model = ClozeModel.for_corpus(QASettings(dim=4, units=4), vocabulary, counts)
    random = np.random.default_rng(0)
    for weight in model.trainable_weights:
        weight.assign(random.normal(0, 0.3, weight.shape))
    model.temperature.assign(2.0)
    return model, vocabulary, counts


@pytest.fixture(scope="module")
def folder(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("qa")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(case, "_CELLS", 200)  # So that a batch is scored in slices of a few rows.
        qa.export(case.CASE.of(*trained, Style.NAME), path)
    return path


@pytest.fixture(scope="module")
def call(folder):
    loaded = tf.saved_model.load(folder)

    def run(signature, *rows):
        names = ["question", "context", "answer"][: 3 if signature == "exam" else 2]
        columns = {n: tf.constant([row[i] for row in rows], tf.string) for i, n in enumerate(names)}
        columns |= {"thread": tf.fill([len(rows)], "")} if signature == "exam" else {}
        return {name: out.numpy() for name, out in loaded.signatures[signature](**columns).items()}

    return run


@pytest.mark.parametrize(
    ("question", "context", "as_trained"),
    [
        ("_blank_ builds Scala with Visual Studio", "scala", "sbt builds scala with visual-studio"),
        ("Java and odd _blank_ with maven", "M.01 java java", "java and odd sbt with maven"),
        ("scala and java and scala _blank_", "", "scala and java and scala sbt"),
        ("java " + "and " * 20 + "_blank_", "", "java " + "and " * 20 + "sbt"),
    ],
)
def test_the_graph_computes_what_training_does(trained, call, question, context, as_trained):
    model, _, counts = trained
    blanks = find_blanks([document(as_trained, context.lower())], 3)
    rows = {name: c[blanks["answer"] == 0] for name, c in blanks.items() if name != "fold"}
    logits = model(counts.features(model.channels, rows)).numpy()[0]
    order = np.argsort(-logits)
    got = {name: rows[0] for name, rows in call("explain", (question, context)).items()}
    assert got["answers"].tolist() == [ENTITIES[i].encode() for i in order] + [b""] * 7
    assert got["spellings"].tolist() == [
        b"SBT" if name == b"sbt" else b"" for name in got["answers"]
    ]
    np.testing.assert_allclose(got["probabilities"][:3], tf.nn.softmax(logits[order]), atol=1e-5)
    total = got["sentence_scores"] + got["context_scores"]
    np.testing.assert_allclose(total, [*logits[order], *[0] * 7], atol=1e-5)


def test_the_context_used(call):
    question = "Java and _blank_ with scala"
    got = call("explain", (question, ""), (question, "nonesuch scala"), ("_blank_ builds", " "))
    assert got["context"].tolist() == [b"java scala", b"scala", b""]
    assert got["context_scores"][1].any() and not got["context_scores"][2].any()


def test_a_context_name_of_several_words_is_found_as_a_rest_caller_writes_it(call):
    contexts = ("Visual Studio java", "java\tvisual studio", "java visual\tstudio")
    used = call("explain", *(("_blank_ builds", context) for context in contexts))["context"]
    assert used.tolist() == [b"visual-studio java", b"java visual-studio", b"java"]


def test_a_synonym_is_its_entity_as_context_and_as_answer(call, folder):
    assert call("explain", ("_blank_", "JDK java sbt"))["context"].tolist() == [b"java sbt"]
    got = call("exam", ("_blank_ builds", "jdk", "mvn"), ("_blank_ builds", "java", "maven"))
    assert got["rank"][0] == got["rank"][1] > 0
    assert got["confidence"][0] == pytest.approx(got["confidence"][1])
    loaded = tf.saved_model.load(folder)
    found = loaded.signatures["names"](name=tf.constant(["jdk"]))
    assert (found["known"].numpy()[0], found["matches"].numpy()[0, 0]) == (True, b"java")


def test_an_unknown_context_still_speaks_through_its_words(call):
    got = call("explain", ("_blank_ builds", "nonesuch"), ("_blank_ builds", "odd-studio"))
    assert not got["context_scores"][0].any() and got["context_scores"][1].any()


def test_a_row_is_answered_alike_alone_and_beside_anything(call):
    good = [("_blank_ builds scala", "scala"), ("maven and _blank_", ""), ("_blank_", "java sbt")]
    bad = [("no blank", "java"), ("", ""), ("_blank_ and _blank_", "java")]
    odd = [(b"\xff _blank_", b"\xfe"), ("and " * 50_000 + "_blank_", "java " * 5000)]
    together = call("serving_default", *bad, *odd, *good * 3)
    assert not any(together["answers"][:3].ravel()) and not together["probabilities"][:3].any()
    np.testing.assert_allclose(together["probabilities"][3:].sum(axis=1), 1, rtol=1e-5)
    for place, row in enumerate(good, -3):
        alone = call("serving_default", row)
        assert alone["answers"][0].tolist() == together["answers"][place].tolist()
        np.testing.assert_allclose(
            alone["probabilities"][0], together["probabilities"][place], 1e-5
        )
    assert call("explain")["answers"].shape == (0, 10)


def test_exam(call):
    asked = "_blank_ builds", "scala"
    best = call("serving_default", asked)
    ranked = best["answers"][0, :3].tolist()
    rows = [(*asked, answer) for answer in ("sbt", "maven", "java", "nonesuch")]
    got = call("exam", *rows, ("no blank", "scala", "sbt"), ("_blank_", "m.01", "maven"))
    assert got["rank"][:5].tolist() == [
        ranked.index(b"sbt") + 1,
        ranked.index(b"maven") + 1,
        0,
        0,
        0,
    ]
    # Only sbt goes with scala. With no counts, the prior ties sbt and maven, and sbt comes first.
    assert got["baseline_rank"].tolist() == [1, 2, 0, 0, 0, 2]
    assert got["answer_count"].tolist() == [3, 2, 0, 0, 3, 2]
    assert got["context_seen"].tolist() == [True] * 5 + [False]
    assert got["confidence"][0] == pytest.approx(best["probabilities"][0, 0])


SESSION = """
import json, sys
import tensorflow as tf, tensorflow_text
values = {"question": "_blank_ builds", "context": "scala", "answer": "sbt", "name": "scalla"}
values |= {"thread": "", "text": "sbt", "tags": "", "under": "", "role": "query", "id": "1"}
results = {}
with tf.compat.v1.Session(graph=tf.Graph()) as session:
    graph = tf.compat.v1.saved_model.load(session, ["serve"], sys.argv[1])
    for key, s in graph.signature_def.items():
        if s.inputs:
            feed = {tensor.name: [values[name]] for name, tensor in s.inputs.items()}
            out = session.run({name: tensor.name for name, tensor in s.outputs.items()}, feed)
            results[key] = {name: rows.astype(str).tolist()[0] for name, rows in out.items()}
print(json.dumps(results))
"""


def test_every_signature_runs_in_the_session_loader_of_a_fresh_process(folder, call):
    command = [sys.executable, "-I", "-c", SESSION, str(folder)]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    results = json.loads(process.stdout)
    expected = (
        call("serving_default", ("_blank_ builds", "scala"))["answers"][0].astype(str).tolist()
    )
    assert results["serving_default"]["answers"] == results["explain"]["answers"] == expected
    assert results["exam"]["rank"] == str(expected.index("sbt") + 1)
    assert results["names"]["matches"][0] == "scala"
