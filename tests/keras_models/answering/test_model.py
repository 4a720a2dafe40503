import numpy as np
import pytest
import tensorflow as tf

from corpora.questions import is_right
from keras_models.answering import kinds
from keras_models.answering.fitting import Example, fit
from keras_models.catalogue import Catalogue
from keras_models.retrieval.retriever import best_of
from tests.handbook import CATALOGUE, PAGES, answerer_of


def ask(answerer, *questions):
    rows = dict.fromkeys(("context", "thread", "tags", "under"), tf.constant([""] * len(questions)))
    cloze = {"sentence": tf.zeros([len(questions), len(CATALOGUE)])}
    outputs = answerer(rows | {"question": tf.constant(questions)}, cloze, True).outputs
    return {name: column.numpy().tolist() for name, column in outputs.items()}


def test_without_quote_the_model_holds_none_of_the_text_and_is_sure_of_entities():
    answerer = answerer_of(quote=False)
    strings = b" ".join(
        b" ".join(np.ravel(v.numpy())) for v in answerer.variables if v.dtype == tf.string
    )
    assert b"Timesheets" in strings
    assert not any(text in strings for text in (b"before noon", b"Key rotation", b"key-rotation"))
    got = ask(answerer, "Designers draw wireframes where?", "Which gym is cheapest?")
    assert (got["excerpt"], got["short"]) == ([b"", b""], [b"Figma", b""])
    assert got["answered"] == [True, False] and got["source_ids"][0][0] == b"design.md"


def test_a_name_that_was_only_proposed_is_no_short_answer():
    proposed = Catalogue([own._replace(termhood=1.0) for own in CATALOGUE.entities])
    got = ask(answerer_of(catalogue=proposed), "Designers draw wireframes where?")
    assert (got["answered"], got["short"]) == ([True], [b""]) and b"Figma" in got["excerpt"][0]


def test_the_thing_that_a_question_is_about_is_no_short_answer():
    catalogue = Catalogue(name.replace("figma", "figma-boards") for name in CATALOGUE.answers)
    asked = "Designers draw wireframes where?", "Who are the designers that draw wireframe boards?"
    got = ask(answerer_of(catalogue=catalogue), *asked)
    assert (got["answered"], got["short"]) == ([True, True], [b"figma boards", b""])


def test_the_likely_entity_leads_to_the_passage_and_the_line_that_name_it(tmp_path):
    answerer, question = answerer_of(tmp_path), tf.constant(["Teams talk where?"])
    retriever, reader, reranks = answerer.retriever, answerer.reader, tf.constant([False])
    candidates, found = retriever(question, tf.zeros([1, len(PAGES)], tf.bool))
    best = best_of(candidates | {"scores": 0 * candidates["scores"]}, 10)
    reading = reader.read(question, found["terms"], best, reranks)
    named = answerer.entities.named_in(reading.statements["texts"])
    for name in ("zoom", "lastpass", "figma"):
        sure = tf.constant([[float(name == own) for own in CATALOGUE.answers]])
        _, read = reader(question, reading.with_naming(named.of_texts(sure)), reranks)
        assert name.encode() in read["likeliest"].numpy()[0].lower()


def test_judged_questions_teach_the_ranking_and_when_to_decline():
    answerer, missing = answerer_of(has_entities=False), "Who books trains early?"
    before = ask(answerer, vague := "Slack talk passwords", missing)
    wanted = ({b"chat.md", b"ops/secrets.md"} - {before["source_ids"][0][0]}).pop()
    assert before["answered"][1]
    examples = [Example(vague, sources=(wanted.decode(),)), Example(missing, holds=())]
    examples += [Example("Where do designers draw wireframes?", holds=("figma",))]
    assert fit(answerer, examples * 60, is_right) == {
        "judged_questions": 120,
        "ordinary_questions": 180,
    }
    after = ask(answerer, vague, missing)
    assert after["source_ids"][0][0] == wanted
    assert after["confidence"][1] < before["confidence"][1] - 0.1


def test_a_model_for_comparison_fills_blanks_alone_and_has_finite_weights():
    answerer = answerer_of(adds_to_blanks=False)
    total = answerer.entities.total()
    weights = dict(zip(total.scorer_weights, total.weights_of(1), strict=True))
    assert {name: weight for name, weight in weights.items() if weight} == {"Cloze": 1}
    assert all(np.isfinite(v.numpy()).all() for v in answerer.variables if v.dtype.is_floating)


@pytest.mark.parametrize(
    ("question", "text", "value"),
    [
        ("When was it founded?", "It was founded on 3 May 1999 by two friends.", "3 May 1999"),
        ("when did it open", "It opened on May 3 , 1999 .", "May 3 , 1999"),
        ("When was it built?", "Between 1901 and 1905.", ""),
        ("How many seats had it in 2020?", "In 2020 it had 1,200 seats.", "1,200"),
        ("Which flag skips tests?", "Pass --no-test:\nmake --no-test", "--no-test"),
        ("Which version added it?", "Since 2.10.1, it is on.", "2.10.1"),
        ("Why was it built?", "It was built in 1901.", ""),
    ],
)
def test_a_value_is_given_only_if_it_is_asked_for_and_has_no_rival(question, text, value):
    assert kinds.only_value(tf.constant([text]), tf.constant([question])).numpy() == [
        value.encode()
    ]


def test_only_some_questions_ask_for_a_name():
    names = ["Who approves leave?", "We log hours in which tool?", "Where do passwords go?"]
    others = ["How do I log hours?", "What does PTO mean?", "Can I choose which laptop?", "Slack"]
    names += ["What is the tool that we draw in?", "What do we use for chat?"]
    others += ["What is the time limit for expenses?", "What do managers look for in a timesheet?"]
    found = kinds.asks_for_name(tf.constant(names + others)).numpy().tolist()
    assert found == [True] * len(names) + [False] * len(others)
