"""Evaluator, Pusher and Report together, under TFX's own runner."""

import json
import shutil

import pytest
import tensorflow as tf
import tensorflow_model_analysis as tfma

from clozeflow.commands.diff import diff
from clozeflow.terminal import summary
from components.corpus.corpus import Corpus
from components.evaluator import exam
from components.tasks.qa.exam import QAExam
from corpora.errors import InputError
from serving.runtime import Runtime
from serving.store import Store
from tfx_pipeline.clean import free_artifacts
from tfx_pipeline.layout import Layout

MARKUP = "<script>"
# The ratings put b, c, d in that order of nearness to a.
IN_ORDER, SWAPPED = [0, 0.1, 0.2, 0.3], [0, 0.1, 0.3, 0.2]  # Spearman 1, and 1 - 6·2/24 = 0.5


def forbid_work(monkeypatch):
    monkeypatch.delattr(tfma, "ExtractAndEvaluate")
    monkeypatch.delattr(tf.compat.v1, "Session")


def test_first_models_are_pushed_once_and_a_worse_one_never(gate, monkeypatch):
    vectors, qa = gate.vectors("vectors", IN_ORDER), gate.qa("qa", [1, 2, 1, 0])
    first = gate.run(vectors, qa)

    assert [first[kind]["verdict"] for kind in ("embeddings", "qa")] == ["pushed", "pushed"]
    assert first["embeddings"]["score"] == pytest.approx(1)
    assert first["embeddings"]["metrics"]["coverage"] == 0.75
    assert first["embeddings"]["analogies"] == {"google": {"score": 1, "coverage": 1, "count": 1}}
    figures, slices = first["qa"]["metrics"], first["qa"]["slices"]
    assert (figures["accuracy"], figures["top5"], figures["cc_accuracy"]) == (0.5, 0.75, 0.25)
    assert figures["mrr"] == (1 + 1 / 2 + 1 + 0) / 4
    by_frequency = [(band, f["accuracy"]) for band, f in slices["answer_frequency"].items()]
    assert by_frequency == [("0", 0), ("5-19", 0.5), ("100+", 1)]
    assert {seen: f["count"] for seen, f in slices["context_seen"].items()} == {"no": 10, "yes": 30}
    assert first["anomalies"] == [
        {"split": "train", "feature": "tags", "description": "Now missing."}
    ]
    page = (gate.output / "report.html").read_text()
    assert "Confident mistakes" in page and "t-SNE" in page and "Now missing." in page
    assert "Version 1 is served." in page and "guessing gets 25.0%" in page
    assert page.count('"right">right</span> right') >= 3 == page.count('"gave">wrong</span>')
    assert "loss by epoch" not in page  # One epoch makes no curve.
    assert page.index('"row">$11_') < page.index('"row">$1_') and "$0_" not in page  # By count.
    assert "<script" not in page and "&lt;script&gt;" in page

    with monkeypatch.context() as patch:
        forbid_work(patch)
        again = gate.run(vectors, qa)
    assert (again["qa"]["verdict"], again["qa"]["version"]) == ("unchanged", 1)
    assert again["qa"]["metrics"] == figures

    worse = gate.run(vectors, gate.qa("worse", [1, 2, 2, 0]))["qa"]
    assert (worse["verdict"], worse["version"]) == ("refused", 1)
    assert "25.0%, against 50.0% for version 1" in worse["reason"]
    assert worse["changes"]["counts"]["newly_wrong"] == 1
    page = (gate.output / "report.html").read_text()
    assert "Version 1 is still served" in page and "Questions newly wrong" in page
    assert "<script" not in page
    assert MARKUP not in json.dumps(Store(gate.output, "qa").record(1)["evaluation"])
    assert gate.served("qa") == gate.served("embeddings") == ["1"]


@pytest.mark.slow
def test_a_refusal_the_report_and_diff_show_the_same_changes(gate, capsys):
    gate.run(gate.vectors("old", IN_ORDER), gate.qa("first", [1, 2, 1, 1]))
    second = gate.vectors("new", SWAPPED), gate.qa("second", [2, 1, 2, 2])
    refused = gate.run(*second)
    refusal, page = "\n".join(summary.results(refused)), (gate.output / "report.html").read_text()
    assert refusal.count("REFUSED") == 2
    gate.run(*second, new_scope=True)
    capsys.readouterr()

    diff(gate.output, as_json=True)
    found = json.loads(capsys.readouterr().out)
    assert found == {kind: refused[kind]["changes"] | {"new": 2} for kind in ("qa", "embeddings")}
    assert [row["text"][0] for row in found["qa"]["newly_wrong"]] == ["0", "2", "3"]
    assert [row["text"][0] for row in found["qa"]["newly_right"]] == ["1"]
    diff(gate.output, "qa", 1, 2)
    heading, *lines = capsys.readouterr().out.splitlines()
    assert heading == "qa: version 1 -> 2" and "  3 questions newly wrong:" in lines
    assert all(line in refusal for line in lines[:14])  # A refusal shows fewer slices.
    assert "Questions newly wrong (3)" in page and "Slices that moved" in page
    with pytest.raises(InputError, match="has no version 9"):
        diff(gate.output, "qa", 1, 9)


def test_no_pair_to_test_on_still_pushes_a_first_model(gate):
    gate.word_tests = []
    result = gate.run(gate.vectors("vectors", IN_ORDER))["embeddings"]
    assert result["verdict"] == "pushed"
    assert "cover 0 held-out word pairs" in result["warnings"][0]


def test_weights_that_are_not_finite_are_refused(gate):
    nan = float("nan")
    run = gate.run(gate.vectors("vectors", [0, 0.1, 0.2, nan]), gate.qa("qa", [1, 1, 1, nan]))
    for kind in ("embeddings", "qa"):
        assert (run[kind]["verdict"], run[kind]["score"]) == ("refused", None)
        assert gate.served(kind) == []
    assert "NaN" in (gate.output / "report.html").read_text()


@pytest.mark.slow
def test_floor_tolerance_and_rollback(gate):
    good, poor = gate.vectors("good", IN_ORDER), gate.vectors("poor", SWAPPED)

    def run(model, **settings):
        result = gate.run(model, **settings)["embeddings"]
        return result["verdict"], result["version"], result["reason"]

    below = "The mean Spearman correlation is 0.500, below gate.min_vector_score = 0.6."
    assert run(poor, min_vector_score=0.6) == ("refused", None, below)
    assert run(good, min_vector_score=0.6)[:2] == ("pushed", 1)
    assert run(poor, tolerance=0.49)[:2] == ("refused", 1)
    assert run(poor, tolerance=0.5)[:2] == ("pushed", 2)
    assert Store(gate.output, "embeddings").roll_back() == (1, 3)
    verdict, version, reason = run(poor, tolerance=0.5)
    assert (verdict, version) == ("unchanged", 3) and "rolled back" in reason

    next((gate.output / "serving/embeddings/3/variables").glob("*.data*")).write_bytes(b"")
    with pytest.raises(InputError, match="files have changed since it was pushed"):
        run(good)


@pytest.mark.slow
def test_clean_keeps_the_last_run_cached_and_the_models_served(gate, tmp_path):
    old, new = gate.vectors("old", SWAPPED), gate.vectors("new", IN_ORDER)
    gate.run(old)
    gate.run(new)

    def analyses():
        return sorted((gate.output / "tfx/artifacts/EmbeddingsAnalysis/analysis").iterdir())

    both = analyses()
    with Layout(gate.output).lock(), pytest.raises(InputError, match="another clozeflow"):
        free_artifacts(gate.output, everything=False)
    free_artifacts(shutil.copytree(gate.output, tmp_path / "copy"), everything=True)
    assert analyses() == both and len(both) == 2

    assert free_artifacts(gate.output, everything=False) > 0
    kept = analyses()
    assert kept == [max(both, key=lambda folder: int(folder.name))]
    assert gate.run(new)["embeddings"]["verdict"] == "unchanged"
    assert analyses() == kept

    free_artifacts(gate.output, everything=True)
    assert analyses() == []
    assert gate.run(new)["embeddings"]["verdict"] == "unchanged"
    assert gate.served("embeddings") == ["1", "2"]


def test_an_update_does_not_examine_the_served_version_again(gate, monkeypatch):
    gate.run(None, gate.qa("old", [1, 2, 1, 0]))
    gate.questions += [gate.questions[0] | {"question": f"1 _blank_ {n}"} for n in range(10)]
    corpus = Corpus(str(gate.inputs / "corpus"))
    corpus.write("summary", (corpus.summary | {"text": "edited"}).items())
    loaded = []
    monkeypatch.setitem(QAExam.abilities, "search", lambda model: True)
    monkeypatch.setattr(exam, "Runtime", lambda path: loaded.append(path) or Runtime(path))
    result = gate.run(None, new := gate.qa("new", [1, 1, 1, 0]))["qa"]
    assert loaded == [new / "Format-Serving"]
    assert (result["verdict"], result["score"]) == ("pushed", (30 + 10) / 50)
    previous = [result["previous"][key] for key in ("score", "candidate_score", "examples")]
    assert previous == [20 / 40, 30 / 40, 40]
    assert result["previous"]["slices"]["answer_frequency"]["5-19"]["accuracy"] == 0.5
