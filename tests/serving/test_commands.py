import json

import pytest

from clozeflow import quoting, text_file
from clozeflow.commands.analogy import analogy
from clozeflow.commands.ask import ask
from clozeflow.commands.evaluate import evaluate
from clozeflow.commands.neighbors import neighbors
from clozeflow.commands.search import search
from clozeflow.model import Passage
from clozeflow.querying import print_table
from corpora.errors import InputError


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_ask_shows_a_spelling_beside_an_id_and_marks_the_answer_in_its_source(invoke, tiny_output):
    assert invoke(ask, tiny_output, "_blank_ builds").splitlines() == [
        "sbt                0.500",
        "maven              0.300",
        "m.01 (<u>Ant</u>)  0.200",
        "",
        "Sources:",
        "1. <b>Tools</b> (tools/sbt.md)",
        "   https://wiki.example/sbt",
        "   We build with **SBT**, never with sbtx or <i>make</i>.",
        "2. 17",
        "   Java uses maven.",
    ]


def test_ask_says_when_it_does_not_know(invoke, tiny_output):
    lines = invoke(ask, tiny_output, "Who waters the plants?", "-k", 1).splitlines()
    assert lines[0].startswith("I don't know.")
    assert lines[1:4] == ["sbt  0.500", "", "The nearest passages:"]


def test_a_long_passage_is_cut_around_its_mention(capsys):
    text = "before " * 200 + "Visual\nstudio " + "after " * 200
    quoting.print_passage("1.", Passage("7", "", text, mention="visual studio"))
    printed = " ".join(capsys.readouterr().out.split())
    assert "before **Visual studio** after" in printed and len(printed) < 400


def test_search_for_a_text_and_for_each_post_of_a_file(invoke, tiny_output, tmp_path):
    assert invoke(search, tiny_output, "sbt").startswith(" 2.000 <b>Tools</b> (tools/sbt.md)\n")
    posts = tmp_path / "posts.csv"
    posts.write_text("Id,Title,Body\n4,Builds,<p>Which &amp; why?</p>\n5,,\n")
    assert [asked.text for asked in text_file.read(str(posts))] == ["Builds\nWhich & why?", ""]
    found, empty = map(json.loads, invoke(search, tiny_output, "--file", posts).splitlines())
    assert found["id"] == "4" and found["results"][0]["url"] == "https://wiki.example/sbt"
    assert found["results"][1] == {
        "id": "17",
        "title": "",
        "text": "Java uses maven.",
        "score": 0.5,
    }
    assert empty == {"line": 3, "id": "5", "results": [], "error": "The text is empty."}


def test_a_source_without_its_passage_has_no_text_key():
    assert quoting.keys(Passage("17", "", "")) == {"id": "17", "title": ""}


def test_explain_on_a_server_with_or_without_a_model(invoke, server, caplog):
    options = ["--context", "java", "--context", "scalla", "--explain", "--server", server.url]
    printed = invoke(ask, "_blank_ builds", *options)
    context, headings, best, *_ = printed.splitlines()
    assert context == "context: java" and headings.endswith("context score  passages evidence")
    assert best.split() == ["maven", "0.720", "1.10", "1.79", "0.55"]  # 18 / 25, log 3, log 6
    assert "Did you mean scala?" in caplog.text
    assert invoke(ask, "ignored", "_blank_ builds", *options) == printed


def test_a_file_gives_a_line_for_each_record_even_a_bad_one(invoke, tiny_output, tmp_path, caplog):
    path = tmp_path / "questions.jsonl"
    path.write_text(
        '{"id": 7, "question": "_blank_", "context": ["java"]}\n{"question": "none"}\n'
        '{"question": \n{"question": "_blank_", "context": "scalla"}\n',
        encoding="utf-8-sig",
    )
    first, *bad, last = map(json.loads, invoke(ask, tiny_output, "--file", path).splitlines())
    assert (first["id"], first["answers"][0], first["probabilities"][0]) == ("7", "maven", 0.72)
    assert first["answered"] and not any(line["answered"] or line["sources"] for line in bad)
    assert first["sources"][1] == {"id": "17", "title": "", "text": "Java uses maven."}
    assert [(line["line"], line["answers"]) for line in bad] == [(2, []), (3, [])]
    assert "no question" in bad[0]["error"] and "JSON" in bad[1]["error"]
    assert "Did you mean scala?" in last["warnings"][0]
    assert "questions.jsonl, line 2" in caplog.text and "2 of 4" in caplog.text


@pytest.mark.parametrize(
    ("name", "text"),
    [("q.txt", "_blank_, a tool\r\n\r\n"), ("q.csv", 'Question,Tags\r\n"_blank_, a tool",\r\n')],
)
def test_plain_text_and_csv_files(invoke, tiny_output, tmp_path, name, text):
    (tmp_path / name).write_text(text, newline="")
    line = json.loads(invoke(ask, tiny_output, "--file", tmp_path / name, "--context=java"))
    assert (line["question"], line["answers"][0]) == ("_blank_, a tool", "maven")


def test_mistakes_on_the_command_line(invoke, tiny_output, tmp_path):
    with pytest.raises(InputError, match="Put quotes"):
        invoke(ask, tiny_output, "_blank_", "builds")
    with pytest.raises(InputError, match="no such folder"):
        invoke(neighbors, tmp_path / "nope", "king")
    with pytest.raises(InputError, match="--file"):
        invoke(ask, tiny_output, __file__)
    with pytest.raises(InputError, match="none of its 1 questions"):
        invoke(ask, tiny_output, "--file", write_lines(tmp_path / "q.jsonl", [{"question": "a"}]))


def test_neighbors_and_analogy(invoke, tiny_output):
    assert invoke(neighbors, tiny_output, "king").split()[:4] == ["queen", "0.640", "man", "0.600"]
    assert invoke(analogy, tiny_output, "man", "king", "woman").split()[0] == "queen"


def test_a_table_shows_control_codes_as_text(capsys):
    print_table([("a\x1b[2J", "1"), ("日本", "22")])
    assert capsys.readouterr().out == "a\\u001b[2J   1\n日本        22\n"


def test_evaluate_pools_questions_and_counts_an_unknown_answer_as_a_miss(
    invoke, tiny_output, tmp_path
):
    def question(context, answer):
        return {"question": "_blank_", "context": context, "answer": answer}

    first = write_lines(tmp_path / "a.jsonl", [question(["java"], "maven")])  # Rank 1.
    rest = [question([], answer) for answer in ("sbt", "maven", "gradle")]  # Ranks 1, 2 and none.
    second = write_lines(tmp_path / "b.jsonl", rest)
    results = json.loads(invoke(evaluate, tiny_output, first, second, "--json"))
    assert [file["count"] for file in results.pop("files")] == [1, 3]
    expected = {"accuracy": 2 / 4, "top5": 3 / 4, "mrr": 2.5 / 4, "cc_accuracy": 2 / 4}
    expected |= {"count": 4, "unknown_answers": 1 / 4}
    assert {key: results[key] for key in expected} == pytest.approx(expected)


def test_evaluate_on_word_tests(invoke, tiny_output, tmp_path):
    # The cosines are 0.64, 0.6 and 0, so the ranks differ by 1, 1 and 0: 1 − 6·2 / (3·8) = 0.5.
    (tmp_path / "pairs.txt").write_text("king queen 8\nking man 9\nking woman 1\nking duke 5\n")
    (tmp_path / "analogies.txt").write_text(": royal\nman king woman queen\n")
    printed = invoke(evaluate, tiny_output, tmp_path / "pairs.txt", tmp_path / "analogies.txt")
    _, pairs, _, analogies = (line.split()[1:] for line in printed.splitlines())
    assert (pairs, analogies) == (["3", "0.5000", "0.7500"], ["1", "1.0000", "1.0000"])


def test_evaluate_gives_no_figure_for_words_that_are_all_unknown(invoke, tiny_output, tmp_path):
    (tmp_path / "pairs.txt").write_text("duke\tearl\t9\nduke\tfish\t1\n")
    assert "not scored" in invoke(evaluate, tiny_output, tmp_path / "pairs.txt")


def test_evaluate_refuses_a_bad_record_and_a_file_that_is_no_test(invoke, tiny_output, tmp_path):
    rows = [
        {"question": "_blank_", "answer": "sbt"},
        {"question": "_blank_ _blank_", "answer": "sbt"},
    ]
    with pytest.raises(InputError, match=r"q\.jsonl, line 2"):
        invoke(evaluate, tiny_output, write_lines(tmp_path / "q.jsonl", rows))
    with pytest.raises(InputError, match="a file of posts"):
        invoke(evaluate, tiny_output, write_lines(tmp_path / "p.jsonl", [{"text": "A post."}]))
