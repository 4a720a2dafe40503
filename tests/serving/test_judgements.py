"""A request log, as the server writes it, is a file of judged questions."""

import json

import numpy as np

from corpora.kinds import kind_of
from corpora.read import read_questions
from corpora.rejects import strict
from corpora.source import Source
from serving.server.request_log import RequestLog


def test_each_marked_question_counts_once_with_its_last_marks(tmp_path):
    log = RequestLog(path := tmp_path / "asked.jsonl")
    searches = 1200  # More than the rows in which a reader looks for its columns.
    log.add(1, {"text": [b"leave"] * searches}, {"ids": np.full((searches, 1), b"a.md", object)})
    for question, source, is_right in [
        ("How?", "a.md", True),
        ("Why?", "a.md", False),
        ("How?", "b.md", False),
        ("How?", "c.md", True),
        ("How?", "b.md", True),
        ("How?", "a.md", False),
    ]:
        log.mark(1, question, source, is_right)
    stamp = {"time": "2026-01-01T00:00:00Z", "version": 1}
    with path.open("a") as file:
        print(json.dumps(stamp | {"question": "Who?", "sources": []}), file=file)
        print(json.dumps(stamp | {"question": "What?", "answer": "sbt"}), file=file)

    source = Source(path=str(path))
    assert kind_of(source) == "questions"
    assert {q.text: (q.sources, q.answer) for q in strict(read_questions(source))} == {
        "How?": (("b.md", "c.md"), ""),
        "Who?": ((), ""),
        "What?": (None, "sbt"),
    }
