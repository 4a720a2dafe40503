"""The examples in docs/data.md give what the page says."""

import re
import tomllib
from pathlib import Path

import pytest

from corpora import read
from corpora.source import Source

PAGE = (Path(__file__).parents[2] / "docs/data.md").read_text(encoding="utf-8")


def block(words):
    return next(code for code in re.findall(r"(?ms)^```\w+\n(.*?)^```", PAGE) if words in code)


@pytest.fixture
def saved(tmp_path):
    def saved(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return Source(path=str(tmp_path / name))

    return saved


def posts_in(source):
    return [post for shard in read.shards(source) for post in read.read_posts(shard)]


def test_the_nested_records(saved):
    source = saved("jira.json", block("SHOP-1"))
    [keys] = tomllib.loads(block("[[data.posts]]"))["data"]["posts"]
    issue, comment = posts_in(source)
    assert (issue.tags, comment.is_reply, comment.thread) == (("pdf",), True, issue.thread)
    named = posts_in(Source(**keys | {"path": source.path}))
    assert [post.text.removesuffix("\nFirefox") for post in named] == [issue.text, comment.text]


def test_the_questions(saved):
    questions = read.read_questions(saved("a.jsonl", block("waters")))
    answers = [(question.answer, *question.other_answers) for question in questions]
    assert answers == [("timely", "harvest"), ("",), ("sbt",)]


def test_the_synonyms(saved):
    source = saved("synonyms.txt", block("=> wardrobe"))
    assert len(list(read.read_lexicon(source))) == 3 + 2
    assert [pair.second for pair in read.read_synonyms(source)] == ["sofa"] * 2 + ["wardrobe"] * 2
