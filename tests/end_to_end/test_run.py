"""One whole run on the tiny project, looked at as a user would."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors

import clozeflow
from benchmarks.prepare import transformed_in

STEPS = {
    *("ExampleGen", "StatisticsGen", "SchemaGen", "PreviousSchema", "ExampleValidator"),
    *("Transform", "Passages", "Report"),
    *("EmbeddingsTrainer", "ServedEmbeddings", "EmbeddingsEvaluator", "EmbeddingsPusher"),
    *("QATrainer", "ServedQA", "QAEvaluator", "QAPusher", "EmbeddingsAnalysis", "QAAnalysis"),
}


def test_both_models_are_pushed(finished_run):
    output = finished_run.output
    for kind in ("embeddings", "qa"):
        assert finished_run.metrics[kind]["verdict"] == "pushed"
        assert (output / f"serving/{kind}/1/saved_model.pb").is_file()
        assert list(output.glob(f"logs/{kind}/**/events.out.tfevents.*"))
    assert "tiny" in (output / "report.html").read_text()


def test_the_terminal_shows_steps_and_results_but_no_chatter(finished_run):
    process = finished_run.process
    assert set(re.findall(r"^\[ ?\d+/18\] (\w+)", process.stderr, re.MULTILINE)) == STEPS
    assert not re.search(r"absl|tensorflow|\.cc:|\x1b", process.stderr + process.stdout)
    assert process.stdout.count("pushed as version 1") == 2
    assert re.search(r"^Trained on +[CG]PU$", process.stdout, re.MULTILINE)
    assert "Component Transform is running" in (finished_run.output / "run.log").read_text()


def test_the_answer_follows_from_sentence_and_context_together(finished_run):
    figures = finished_run.metrics["qa"]["metrics"]
    # A tag leaves three tools to choose from, so the counts alone get a third.
    assert figures["cc_accuracy"] == pytest.approx(1 / 3)
    assert figures["accuracy"] > 0.9
    with clozeflow.load(finished_run.output) as model:
        question = "I write my code in _blank_ all day."
        assert model.ask(question, ["c#"])[0].name == "visual-studio"
        assert model.ask(question, ["java"])[0].name == "eclipse"


def test_evaluate_gives_the_evaluators_figure(finished_run, command):
    model, questions = (
        finished_run.output / "serving/qa/1",
        finished_run.config.parent / "eval.jsonl",
    )
    found = json.loads(command("evaluate", model, questions, "--json").stdout)
    expected = finished_run.metrics["qa"]["metrics"]
    assert found["count"] == 24
    assert found["accuracy"] == pytest.approx(expected["accuracy"])


def test_gensim_loads_the_exported_vectors(finished_run, command, tmp_path):
    assert command("vectors", "export", finished_run.output, tmp_path / "v.bin").returncode == 0
    loaded = KeyedVectors.load_word2vec_format(tmp_path / "v.bin", binary=True)
    with clozeflow.load(finished_run.output) as model:
        np.testing.assert_allclose(loaded["visual-studio"], model.vectors("visual-studio"))


def test_transform_counts_the_training_data_alone(finished_run):
    corpus = transformed_in(finished_run.output)
    counts = dict(zip(corpus.words, corpus.word_counts, strict=True))
    # "short" opens 24 training questions, and 24 evaluation questions that must not count.
    assert counts["short"] == 24
    assert "visual" not in counts
    assert (corpus.answer_count, len(corpus.entities)) == (12, 12 + 4)


SESSION = """
import json, sys
import tensorflow as tf, tensorflow_text
shapes = {}
for path in sys.argv[1:]:
    session = tf.compat.v1.Session(graph=tf.Graph())
    with session.graph.as_default():
        signatures = tf.compat.v1.saved_model.load(session, ["serve"], path).signature_def
    for name in {"serving_default", "explain", "neighbors", "analogy"} & set(signatures):
        inputs, outputs = signatures[name].inputs, signatures[name].outputs
        feed = {tensor.name: ["sbt", "_blank_ builds"] for tensor in inputs.values()}
        rows = session.run({key: tensor.name for key, tensor in outputs.items()}, feed)
        shapes[" ".join([name, *sorted(inputs)])] = {k: v.shape for k, v in rows.items()}
print(json.dumps(shapes))
"""


def test_the_pushed_models_run_in_a_session_without_our_code(finished_run, tmp_path):
    models = [finished_run.output / f"serving/{kind}/1" for kind in ("qa", "embeddings")]
    printed = subprocess.check_output([sys.executable, "-c", SESSION, *models], cwd=tmp_path)
    shapes, ten = json.loads(printed), [2, 10]
    answered = shapes["serving_default context question"]
    assert (answered["answers"], answered["probabilities"], answered["warning"]) == (ten, ten, [2])
    assert shapes["explain context question"]["context_scores"] == ten
    assert shapes["serving_default word"] == {"vector": [2, 16], "known": [2]}
    assert shapes["neighbors word"] == shapes["analogy a b c"] == {"words": ten, "scores": ten}
