"""A small handbook, from its posts to the exported signatures."""

import re
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from components.passages.cutting import with_heading
from components.passages.stored import use_texts
from corpora.records import Post
from keras_models.answering.fitting import Example, fit
from keras_models.answering.model import Answerer
from keras_models.catalogue import Catalogue, Entity
from keras_models.encoder.model import SentenceEncoder
from keras_models.qa.case import CASE
from keras_models.retrieval.query_encoder import UNRELATED
from keras_models.retrieval.retriever import Retriever
from serving import qa, qa_search
from serving.limits import MAX_QUERY_CHARACTERS
from serving.runtime import Runtime
from tests.corpus import passages_of
from tests.graphs import misplaced
from tests.tiny_encoder import write_encoder

PAGES = {
    "time.md": "Timesheets\nEveryone logs their hours in Unanet before noon.",
    "chat.md": "Chat\nTeams talk in Slack. Slack starts video calls with Zoom.",
    "secrets.md": "Passwords\nPasswords belong in LastPass, never in Slack.",
    "travel.md": "Travel\nBook trains early, and keep each receipt.",
    "design.md": "Design\nDesigners draw wireframes in Figma.",
}
CATALOGUE = Catalogue(
    ["Unanet", "Slack", "Zoom", "LastPass", "Figma", Entity("trivy", description="Scans images.")]
)


def answerer_of(folder=None, quote=True):
    posts = [
        Post(text, id=name, thread=name, title=text.split("\n")[0], url=f"https://wiki.test/{name}")
        for name, text in PAGES.items()
    ]
    (table, uses), encoder, vectors = passages_of(posts, CATALOGUE), None, (None, None)
    if folder:
        # Each word of this file gets a random vector, so texts are alike if they share words.
        words = re.findall("[a-z]+", " ".join([Path(__file__).read_text(), *UNRELATED]).lower())
        encoder = SentenceEncoder.from_pretrained(write_encoder(folder, words, width=128))
        texts = map(with_heading, table["heading"].to_pylist(), table["text"].to_pylist())
        vectors = encoder.encode(list(texts)), encoder.encode(use_texts(CATALOGUE, uses))
    retriever = Retriever(CATALOGUE, table, uses, encoder, vectors, quote)
    return Answerer(retriever, np.ones(len(CATALOGUE)))


@pytest.fixture(scope="module", params=["words", "encoder"])
def call(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handbook")
    case = CASE(CATALOGUE.answers, model="cc")
    case.adapt(list(PAGES.values()))
    answerer = answerer_of(folder / "encoder" if request.param == "encoder" else None)
    answerer.retriever.rows_at_once = 3
    qa.export(case, folder / "model", answerer, ["Who draws?"])
    assert misplaced(folder / "model") == set()
    runtime = Runtime(folder / "model")

    def run(signature, *texts, **others):
        main = "text" if signature in ("search", "samples") else "question"
        fed = {
            name: [others.get(name, "").encode()] * len(texts)
            for name in runtime.signatures[signature].inputs
        }
        fed[main] = [text if isinstance(text, bytes) else text.encode() for text in texts]
        found = runtime.run(signature, fed)
        decoded = np.vectorize(bytes.decode, [object])
        return {n: (decoded(c) if c.dtype == object else c).tolist() for n, c in found.items()}

    yield run
    runtime.close()


def test_an_answer_comes_with_the_passage_that_says_so(call):
    got = call("explain", "Everyone logs their hours where?")
    assert (got["answers"][0][0], got["answered"], got["problem"]) == ("unanet", [True], [""])
    first = [got[f"source_{name}"][0][0] for name in ("ids", "titles", "urls", "mentions")]
    assert first == ["time.md", "Timesheets", "https://wiki.test/time.md", "Unanet"]
    assert got["source_passages"][0][0] == "Everyone logs their hours in Unanet before noon."


def test_the_shares_add_up_to_the_logits(call):
    got = call("explain", "Passwords belong where?", "We draw wireframes in _blank_.")
    logits = np.add(got["sentence_scores"], got["context_scores"])[:, : len(CATALOGUE)]
    expected = np.array(got["probabilities"])[:, : len(CATALOGUE)]
    np.testing.assert_allclose(tf.nn.softmax(logits), expected, atol=1e-5)
    parts = sum(np.array(got[f"{name}_evidence"][0]) for name in ("passages", "uses", "names"))
    np.testing.assert_allclose(parts, got["sentence_scores"][0], atol=1e-4)
    assert [answers[0] for answers in got["answers"]] == ["lastpass", "figma"]


def test_what_the_question_names_is_not_its_answer(call):
    assert call("serving_default", "What starts video calls in Slack?")["answers"][0][0] == "zoom"


def test_an_entity_with_only_a_description_is_an_answer(call):
    assert call("serving_default", "What scans images?")["answers"][0][0] == "trivy"


def test_other_sentences_do_not_change_a_blanks_answer(call):
    question = "Designers draw wireframes in _blank_."
    got = call("serving_default", question, f"Passwords belong somewhere safe. {question}")
    np.testing.assert_allclose(*got["probabilities"], atol=1e-5)


def test_it_declines_what_the_text_does_not_say_and_still_guesses(call):
    got = call("explain", "Which gym gives a discount on trains?")
    assert got["answered"] == [False] and got["answers"][0][0]
    assert "travel.md" in got["source_ids"][0]


def test_the_exam_does_not_read_the_questions_own_thread(call):
    question = "Where do designers draw wireframes?"
    seen, hidden, other = (
        call("exam", question, answer="figma", thread=thread) for thread in ("", "design.md", "x")
    )
    assert (seen["rank"], seen["prediction"]) == ([1], ["figma"]) and seen == other
    assert hidden["rank"] != [1] or hidden["confidence"][0] < seen["confidence"][0] / 2


def test_a_bad_row_has_its_problem_and_leaves_the_others_alone(call):
    good = "Where do passwords belong?"
    odd = [b"\xff\xfe", "a" + "\u0301\u0316" * 9_000, "," * 300_000 + "_blank_"]
    got = call("explain", "", "_blank_ or _blank_", "x" * 400_001, *odd, good)
    assert [bool(problem) for problem in got["problem"]] == [True] * 3 + [False] * 4
    assert not any(np.ravel(got["answers"][:3])) and not any(np.ravel(got["source_ids"][:3]))
    assert not any(got["answered"][:3]) and np.isfinite(got["probabilities"]).all()
    alone = call("explain", good)
    np.testing.assert_allclose(alone["probabilities"][0], got["probabilities"][-1], atol=1e-5)
    assert alone["source_ids"][0] == got["source_ids"][-1]


def test_nothing_is_cut_without_a_word(call):
    full = "Passwords belong where?".rjust(MAX_QUERY_CHARACTERS, "é")
    got = call("explain", full, full + "?", full + "_blank_")
    assert got["problem"] == ["", qa.TOO_LONG, ""] and got["answered"][1] is False
    assert call("search", full, full + "?")["warning"] == ["", qa_search.CUT]
    for signature in ("serving_default", "explain"):
        warnings = [call(signature, "Who?", context="x" * n)["warning"] for n in (1000, 1001)]
        assert warnings == [[""], [qa.CONTEXT_CUT]]


def test_search_gives_each_post_once(call):
    got = call("search", "slack video calls", " ", "x" * 400_001)
    found = list(filter(None, got["ids"][0]))
    assert found[0] == "chat.md" and "secrets.md" in found and len(set(found)) == len(found)
    assert got["scores"][0] == sorted(got["scores"][0], reverse=True)
    assert got["problem"] == ["", qa_search.EMPTY, qa_search.TOO_LONG]
    assert not any(np.ravel(got["ids"][1:]))
    assert call("samples", "")["questions"] == [["Who draws?", "", "", "", ""]]


def test_without_quote_the_model_holds_none_of_the_text():
    held = [v.numpy() for v in answerer_of(quote=False).variables if v.dtype == tf.string]
    strings = b" ".join(b" ".join(np.ravel(values)) for values in held)
    assert b"Timesheets" in strings and b"before noon" not in strings


def test_the_users_questions_set_when_to_decline():
    answerer = answerer_of()
    answerable = [Example("Where do designers draw wireframes?", (4,))] * 10
    before = answerer.least_support.numpy()
    figures = fit(answerer, answerable + [Example("Who books trains early?", ())] * 10)
    assert figures == {"ordinary_questions": 20, "ordinary_accuracy": 1}
    questions = tf.constant([answerable[0].question, "Who books trains early?"])
    rows = {"question": questions, **dict.fromkeys(("context", "thread"), tf.constant(["", ""]))}
    found, _ = answerer.score(rows, {"sentence": tf.zeros([2, len(CATALOGUE)])})
    assert found["answered"].numpy().tolist() == [True, False]
    assert answerer.least_support[0] != before[0] and answerer.least_support[1] == before[1]


def test_a_model_for_comparison_fills_blanks_alone_and_has_finite_weights():
    answerer = Answerer(answerer_of().retriever, np.ones(len(CATALOGUE)), adds_to_blanks=False)
    total = answerer.total()
    weights = dict(zip(total.scorer_weights, total.weights_of(1), strict=True))
    assert {name: weight for name, weight in weights.items() if weight} == {"Cloze": 1}
    assert all(np.isfinite(v.numpy()).all() for v in answerer.variables if v.dtype.is_floating)
