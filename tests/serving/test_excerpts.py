"""Excerpts and filters, in Python, on the command line and as an assistant's tools."""

import asyncio
import json
import pickle
import sys

import pytest
from mcp import Client, StdioServerParameters

from clozeflow import mcp_tools
from clozeflow.calls.passages import Passage, place
from clozeflow.commands.ask import ask
from clozeflow.commands.search import search
from clozeflow.model import load
from corpora.errors import InputError

EXCERPT = "To build, run <b>this</b>:\nif ok:\n    sbt compile"


@pytest.fixture(scope="module")
def model(excerpting):
    with load(excerpting) as model:
        yield model


@pytest.fixture
def printed(invoke, model, monkeypatch):
    """Runs a command on the model that is loaded already."""
    monkeypatch.setattr("clozeflow.querying.load", lambda _: model)
    monkeypatch.setattr(model, "close", lambda: None)
    return lambda command, *arguments: invoke(command, "MODEL", *arguments).splitlines()


def test_new_values_are_attributes_even_where_no_entity_is_named(model):
    [reply] = model.ask_many(["What biulds Scala?"])
    for found in (reply, model.ask("What biulds Scala?"), pickle.loads(pickle.dumps(reply))):
        assert (found.excerpt, found.short, found.answered) == (EXCERPT, "sbt", True)
        assert (found.confidence, found.searched_for) == (pytest.approx(0.9), "What builds Scala?")
        source = found.sources[0]
        assert (len(source), source.heading) == (5, "Tools > Building")
        assert source.tags == ("build-tool", "scala")
    assert (reply.answers, reply.error, len(reply)) == ([], "", 5)
    assert model.ask_many(["How to build?"]).to_frame().loc[0, "excerpt"] == EXCERPT
    shown = reply._repr_html_()
    assert "&lt;b&gt;this&lt;/b&gt;:</p><pre>if ok:\n    sbt compile</pre>" in shown


@pytest.mark.parametrize(
    ("only", "count"),
    [
        ({"tags": "Build Tool"}, 2),
        ({"tags": ["build tool", "scala"]}, 1),
        ({"under": "tools/"}, 1),
        ({"under": "other/"}, 0),
        ({"k": 1}, 1),
        ({"k": 100}, 2),
    ],
)
def test_filters(model, only, count):
    assert [match.id for match in model.search("sbt", **only)] == ["tools/sbt.md", "17"][:count]
    assert "k" in only or len(model.ask("How to build?", **only).sources) == count


def test_what_a_filter_cannot_be(model):
    with pytest.raises(InputError, match="tag to filter by is empty"):
        model.search("sbt", tags=[" "])
    with pytest.raises(InputError, match="With a filter"):
        model.ask("_blank_", k=11, under="tools/")


def test_encode_and_post(model):
    assert model.encode("abc", "query").tolist() == [3, 5]  # The lengths of the text and the role.
    assert model.encode(["a", "ab"]).tolist() == [[1, 7], [2, 7]]
    assert model.encode([]).shape == (0, 2)
    with pytest.raises(InputError, match="Text 1, counting from 0: The text is empty"):
        model.encode(["a", ""])
    with pytest.raises(InputError, match="role is 'document'"):
        model.encode("a", "document")
    assert EXCERPT in model.post("tools/sbt.md").text
    with pytest.raises(InputError, match="'9': There is no such post"):
        model.post("9")


def test_a_model_from_before_excerpts_says_what_it_cannot_do(tiny_output):
    with load(tiny_output) as old:
        answers = old.ask("What builds?")
        assert (answers[0].name, answers.excerpt, answers.confidence) == ("sbt", "", None)
        assert [match.heading for match in old.search("sbt", k=1)] == [""]
        for call, why in [
            (lambda: old.ask("What builds?", tags="scala"), "filter by tag"),
            (lambda: old.search("sbt", k=11), "more than ten"),
            (lambda: old.encode("sbt"), "encoder's vectors"),
            (lambda: old.post("17"), "whole post"),
        ]:
            with pytest.raises(InputError, match=f"(?s)cannot .*{why}.*Train it again"):
                call()


@pytest.mark.parametrize(
    ("title", "heading", "shown"),
    [("A", "A > B", "A > B"), ("A", "", "A"), ("", "B", "B"), ("A", "AB", "A > AB")],
)
def test_a_title_is_shown_once(title, heading, shown):
    assert place(Passage("1", title, "").at(heading, "", "")) == shown


def test_ask_prints_the_excerpt_first_and_its_code_as_it_stands(printed):
    assert printed(ask, "What builds Scala?") == [
        "sbt",
        "",
        "To build, run <b>this</b>:",
        "    if ok:",
        "        sbt compile",
        "",
        "From Tools > Building (tools/sbt.md) [build-tool, scala]",
        "     https://wiki.example/sbt#building",
        "Confidence 90%",
        "",
        "Other sources:",
        "2. 17 [build-tool]",
        "   Java uses <i>maven</i>.",
    ]
    assert printed(ask, "Who waters the plants?")[0].startswith("I don't know. The nearest lines")
    assert printed(ask, "_blank_ builds")[0].split() == ["sbt", "0.500"]
    assert printed(ask, "How to build?", "--tag", "go") == [
        "I don't know. Nothing matches among the posts tagged go."
    ]


def test_search_says_what_it_searched_for_and_when_nothing_matches(printed):
    assert printed(search, "biuld", "-k", 1)[:3] == [
        "Searched for: build",
        "",
        " 1.000 Tools > Building (tools/sbt.md) [build-tool, scala]",
    ]
    assert printed(search, "zzz") == ["Nothing matches."]


def test_files_take_the_filters(printed, tmp_path):
    (path := tmp_path / "asked.txt").write_text("How to biuld?\nWhy zzz?\n")
    known, unknown = map(json.loads, printed(ask, "--file", path, "--under", "tools/"))
    assert (known["excerpt"], known["short"], known["confidence"]) == (EXCERPT, "", 0.9)
    assert [source["heading"] for source in known["sources"]] == ["Tools > Building"]
    assert (unknown["answered"], unknown["sources"], "error" in unknown) == (False, [], False)
    found, none = map(json.loads, printed(search, "--file", path, "--tag=scala", "-k", 50))
    assert found["searched_for"] == "How to build?" and none == {"line": 2, "results": []}
    assert [result["tags"] for result in found["results"]] == [["build-tool", "scala"]]


def call_tools(server, *calls):
    async def session():
        async with Client(server) as client:
            listed = await client.list_tools()
            return listed.tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(session())


def test_an_assistant_searches_asks_and_reads(model, monkeypatch):
    monkeypatch.setattr(mcp_tools, "PAGE_CHARACTERS", 12)
    tools, (found, asked, read, tagged) = call_tools(
        mcp_tools.server_of(model),
        ("search", {"query": "sbt", "tags": ["scala"]}),
        ("ask", {"question": "How to build?"}),
        ("read", {"id": "tools/sbt.md", "start": 6}),
        ("tag", {"text": "A post."}),
    )
    assert [tool.name for tool in tools] == ["search", "ask", "read", "tag"]
    assert [result["id"] for result in found.structured_content["results"]] == ["tools/sbt.md"]
    assert asked.structured_content["excerpt"] == EXCERPT
    assert [read.structured_content[key] for key in ("text", "next_start")] == ["It opens so.", 18]
    assert tagged.is_error and "the tags model is needed" in tagged.content[0].text


@pytest.mark.slow
def test_the_mcp_command_speaks_on_standard_input_and_output(excerpting):
    words = ["-m", "clozeflow", "mcp", str(excerpting)]
    _, [asked] = call_tools(
        StdioServerParameters(command=sys.executable, args=words),
        ("ask", {"question": "How to build?"}),
    )
    assert json.loads(asked.content[0].text)["excerpt"] == EXCERPT
