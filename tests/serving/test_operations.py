"""The metrics and the request log."""

import json
import re
import stat
import urllib.error
import urllib.request

import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

import clozeflow
from clozeflow.commands.ask import ask
from corpora.errors import InputError
from corpora.read import read_questions
from corpora.rejects import strict
from corpora.source import Source
from serving.server.request_log import RequestLog


def scrape(server):
    with urllib.request.urlopen(f"{server.url}/monitoring/prometheus/metrics") as response:
        text = response.read().decode()
    assert list(text_string_to_metric_families(text))
    return {name: float(value) for name, value in re.findall(r"^([^#].*) (\S+)$", text, re.M)}


def test_metrics_have_tf_servings_names_and_count_the_declined_and_the_unknown(embedded):
    before = scrape(embedded)
    embedded.predict(question=["What builds?", "Who waters?", "_blank_", ""], context=[""] * 4)
    embedded.http("/v1/models/qa:predict", {"inputs": {}})
    embedded.http("/v1/models/embeddings:predict", {"inputs": ["king", "zzz", "man"]})
    embedded.predict("embeddings", "embed", text=["qqqqq"])  # No word is like it: a problem.
    after = scrape(embedded)
    grown = {name: value - before.get(name, 0) for name, value in after.items()}
    latency = ':tensorflow:serving:request_latency_{}{{API="{}",entrypoint="{}",{}model_name="{}"}}'
    expected = {
        ':tensorflow:serving:request_count{model_name="qa",status="OK"}': 1,
        ':tensorflow:serving:request_count{model_name="qa",status="INVALID_ARGUMENT"}': 1,
        latency.format("count", "Predict", "GRPC", "", "qa"): 1,
        latency.format("bucket", "predict", "REST", 'le="1.47476e+09",', "embeddings"): 1,
        'clozeflow_questions_total{model_name="qa"}': 3,
        'clozeflow_questions_declined_total{model_name="qa"}': 1,
        'clozeflow_problems_total{model_name="qa"}': 1,
        'clozeflow_words_total{model_name="embeddings"}': 4,
        'clozeflow_words_unknown_total{model_name="embeddings"}': 2,
    }
    assert {name: grown.get(name) for name in expected} == expected
    assert after['clozeflow_served_version{model_name="qa"}'] == 1


def test_made_up_model_names_do_not_add_series_without_end(embedded):
    for number in range(40):
        embedded.http(f"/v1/models/nope{number}:predict", {})
    assert 0 < sum("nope" in name for name in scrape(embedded)) <= 20


def test_the_log_is_a_file_of_questions(embedded, tiny_output, tmp_path, invoke):
    embedded.request_log.unlink()
    questions = ['What "builds"\u2028café?', "", "Who waters?"]
    embedded.predict(question=questions, context=["java\tScala", "", ""])
    embedded.predict("embeddings", word=["king"])
    assert stat.S_IMODE(embedded.request_log.stat().st_mode) == 0o600
    logged = [json.loads(line) for line in embedded.request_log.read_bytes().splitlines()]
    assert [(row["predicted"], row["answered"]) for row in logged] == [
        ("maven", True),
        ("sbt", False),
    ]

    path = embedded.request_log.rename(tmp_path / "questions.jsonl")
    printed = invoke(ask, "--file", path, "--server", embedded.address)
    assert [json.loads(line)["answers"][0] for line in printed.splitlines()] == ["maven", "sbt"]
    with pytest.raises(InputError, match="judged"):  # Its guesses do not pass for answers.
        clozeflow.evaluate(tiny_output, path)

    path.write_text("".join(json.dumps(row | {"answer": "sbt"}) + "\n" for row in logged))
    first, _ = strict(read_questions(Source(path=str(path))))
    assert (first.text, first.context, first.answer) == (questions[0], ("java", "scala"), "sbt")
    assert clozeflow.evaluate(tiny_output, path)["accuracy"] == 0.5


def test_searches_and_marks_are_logged(embedded):
    def mark(body, kind="application/json"):
        request = urllib.request.Request(f"{embedded.url}/marks", body, {"Content-Type": kind})
        try:
            with urllib.request.urlopen(request) as response:
                return response.status
        except urllib.error.HTTPError as error:
            return error.code

    embedded.request_log.unlink(missing_ok=True)
    embedded.predict("qa", "search", text=["sbt", ""])
    sound = b'{"question": "sbt", "source": "17", "right": true}'
    assert mark(sound) == 200
    assert mark(sound, "text/plain") == 400  # All that another site's form could send.
    assert {mark(bad) for bad in (b"{", b"[]", sound.replace(b"sbt", b" "))} == {400}
    searched, marked = map(json.loads, embedded.request_log.read_text().splitlines())
    assert (searched["question"], searched["found"]) == ("sbt", ["tools/sbt.md", "17"])
    assert "sources" not in searched and marked["sources"] == ["17"]


def test_a_log_that_cannot_be_written_is_refused_at_first_and_later_only_reported(tmp_path, caplog):
    with pytest.raises(InputError, match="cannot write the request log"):
        RequestLog(tmp_path / "nowhere/log.jsonl")
    log = RequestLog(tmp_path / "log.jsonl")
    (tmp_path / "log.jsonl").unlink()
    (tmp_path / "log.jsonl").mkdir()
    for _ in range(2):
        log.add(1, {"question": [b"Why?"], "context": [b""]}, {"answered": np.array([False])})
    assert caplog.text.count("questions are not being logged") == 1
