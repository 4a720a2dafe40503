"""A small handbook, from its posts to the exported signatures."""

import numpy as np
import pytest
import tensorflow as tf

from keras_models.qa.case import CASE
from serving import qa, qa_search
from serving.limits import MAX_QUERY_CHARACTERS
from serving.runtime import Runtime
from tests.graphs import misplaced
from tests.handbook import CATALOGUE, PAGES, answerer_of, posts


@pytest.fixture(scope="module", params=["words", "encoder"])
def call(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("handbook")
    case = CASE(CATALOGUE.answers, model="cc")
    case.adapt([post.text for post in posts()])
    answerer = answerer_of(folder if request.param == "encoder" else None)
    answerer.retriever.rows_at_once = 3
    qa.export(case, folder / "model", answerer, ["Who draws?"])
    assert misplaced(folder / "model") == set()
    runtime = Runtime(folder / "model")

    def run(signature, *texts, **others):
        inputs = runtime.signatures[signature].inputs
        fed = {name: [others.get(name, "").encode()] * len(texts) for name in inputs}
        [main] = {"question", "text", "id"}.intersection(inputs)
        fed[main] = [text if isinstance(text, bytes) else text.encode() for text in texts]
        found = runtime.run(signature, fed)
        decoded = np.vectorize(bytes.decode, [object])
        return {n: (decoded(c) if c.dtype == object else c).tolist() for n, c in found.items()}

    run.has_encoder = request.param == "encoder"
    yield run
    runtime.close()


def test_an_answer_comes_with_the_passage_that_says_so(call):
    got = call("serving_default", "Everyone logs their hours where?")
    assert (got["answers"][0][0], got["answered"], got["problem"]) == ("unanet", [True], [""])
    first = [got[f"source_{name}"][0][0] for name in ("ids", "titles", "urls", "mentions", "tags")]
    assert first == ["time.md", "Timesheets", "https://wiki.test/time.md", "Unanet", "hr\tpay"]
    said = "Everyone logs their hours in Unanet before noon."
    assert (got["source_passages"][0][0], got["excerpt"], got["short"]) == (
        said,
        [said],
        ["Unanet"],
    )


def test_an_excerpt_keeps_its_code_and_links_to_its_heading(call):
    got = call("serving_default", "How do I rotate the signing keys?")
    assert got["excerpt"][0].endswith(
        "To rotate the signing keys, run:\nvault rotate \\\n  --all-keys"
    )
    assert got["excerpt_kinds"][0] == "p" * (got["excerpt"][0].count("\n") - 1) + "cc"
    assert got["short"] == [""]
    assert got["source_headings"][0][0] == "Vault > Key rotation"
    assert got["source_urls"][0][0] == "https://wiki.test/ops/vault.md#key-rotation"
    assert got["excerpt"][0] in got["source_passages"][0][0] != got["excerpt"][0]


def test_a_number_is_a_short_answer_if_one_is_asked_for(call):
    got = call("serving_default", "How many days does a vault token last?", "Does a token last?")
    assert got["short"] == ["30", ""]


def test_filters_come_before_the_best_are_chosen(call):
    def found(**filters):
        searched = set(call("search_filtered", "Slack", **filters)["ids"][0]) - {""}
        asked = set(call("ask_filtered", "Slack", **filters)["source_ids"][0]) - {""}
        return searched, asked

    assert found()[0] >= {"chat.md", "ops/secrets.md"}
    assert found(tags="OPS\tsafety") == ({"ops/secrets.md"},) * 2
    assert found(tags="ops\tunheard-of") == (set(), set())
    searched, asked = found(under="ops/")
    assert "ops/secrets.md" in searched & asked and searched | asked <= {
        "ops/secrets.md",
        "ops/vault.md",
    }


def test_a_search_mends_spelling_and_may_find_nothing(call):
    got = call("search", "wirefarmes", "Wireframes", "pw", "glaciers carved valleys", "--all-keys")
    assert got["searched_for"] == ["wireframes", "", "pw passwords", "", ""]
    firsts = ["design.md", "design.md", "ops/secrets.md", "", "ops/vault.md"]
    assert [ids[0] for ids in got["ids"]] == firsts and not any(got["problem"])
    assert call("explain", "Who draws wirefarmes?")["searched_for"] == ["Who draws wireframes?"]


def test_a_whole_post_reads_as_it_was_written(call):
    got = call("post", *PAGES, "nowhere.md")
    assert got["text"] == [*(post.text for post in posts()), ""]
    assert [len(kinds) for kinds in got["kinds"][:-1]] == [
        t.count("\n") + 1 for t in got["text"][:-1]
    ]
    assert got["problem"] == [""] * len(PAGES) + [qa_search.NO_POST]


def test_encode_gives_unit_vectors_or_says_why_not(call):
    got = call("encode", "Slack", " ", role="passage")
    if call.has_encoder:
        np.testing.assert_allclose(np.linalg.norm(got["vector"], axis=1), [1, 0], atol=1e-5)
        assert got["problem"] == ["", qa_search.EMPTY]
        assert call("encode", "Slack", role="other")["problem"] == [qa_search.NO_ROLE]
    else:
        assert got["problem"] == [qa_search.NO_ENCODER] * 2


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
    assert "travel.md" in got["source_ids"][0] and got["excerpt"][0] and not got["short"][0]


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
    got = call("search", "slack", " ", "x" * 400_001)
    found = list(filter(None, got["ids"][0]))
    assert set(found[:2]) == {"chat.md", "ops/secrets.md"} and len(set(found)) == len(found)
    assert got["scores"][0] == sorted(got["scores"][0], reverse=True)
    assert got["problem"] == ["", qa_search.EMPTY, qa_search.TOO_LONG]
    assert not any(np.ravel(got["ids"][1:]))
    assert call("samples", "")["questions"] == [["Who draws?", "", "", "", ""]]
