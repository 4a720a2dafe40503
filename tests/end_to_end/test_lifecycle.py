"""One output folder through kills, reruns, a refusal and bad data. The tests run in order."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tfx_pipeline

pytestmark = pytest.mark.slow

# The tiny model trains for less than the usual time between checkpoints.
CHECKPOINTING = (
    "from components.tasks.qa import loop as qa_loop; qa_loop.CHECKPOINT_SECONDS = 0.2; "
    "from clozeflow.cli import main; main()"
)
UP_TO_VECTORS = {"ExampleGen", "StatisticsGen", "SchemaGen", "Transform", "EmbeddingsTrainer"}


@pytest.fixture(scope="module")
def config(new_project, tmp_path_factory):
    path = new_project(tmp_path_factory.mktemp("lifecycle"))
    text = path.read_text().replace('types = "types.tsv"\n', "")
    path.write_text(text.replace("dim = 16", "dim = 16\nepochs = 150"))
    return path


def start(config):
    return subprocess.Popen(
        [sys.executable, "-c", CHECKPOINTING, "run", config],
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background jobs inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_for(process, folder, pattern):
    deadline = time.monotonic() + 600
    while not list(folder.glob(pattern)):
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def cached(printed):
    return set(re.findall(r"\] (\w+) +cached", printed))


def served(config):
    return {path: path.stat().st_mtime_ns for path in config.parent.glob("out/serving/*/*/**/*")}


def test_a_second_run_is_refused_and_ctrl_c_stops_the_first(config, command):
    with start(config) as first:
        wait_for(first, config.parent, "out/tfx/artifacts/Transform/transform_graph/*")
        first.send_signal(signal.SIGSTOP)  # Or it might finish before the second has started.
        try:
            second = command("run", config)
        finally:
            first.send_signal(signal.SIGCONT)
        first.send_signal(signal.SIGINT)
        printed = first.communicate(timeout=120)[1]
    assert (second.returncode, "another clozeflow process" in second.stderr) == (2, True)
    assert (first.returncode, "Traceback" in printed) == (1, False)
    assert "resumes" in printed


def test_each_trainer_resumes_after_a_kill(config, command):
    printed = []
    for checkpoint in ("embeddings/*/vectors.npz", "qa/*/case.npz"):
        with start(config) as process:
            wait_for(process, config.parent, f"out/tfx/checkpoints/{checkpoint}")
            process.kill()
            printed.append(process.communicate()[1])
        assert not served(config)
    last = command("run", config)
    assert last.returncode == 0, last.stderr
    assert "ExampleGen" in cached(printed[0])
    assert "Resuming the word vectors" in printed[1]
    assert "Resuming the QA model" in last.stderr
    assert cached(last.stderr) >= UP_TO_VECTORS - {"SchemaGen"}  # It runs after the Trainers.
    assert json.loads((config.parent / "out/metrics.json").read_text())["qa"]["score"] > 0.9
    assert not list(config.parent.glob("out/tfx/checkpoints/*/*"))


def test_an_unchanged_rerun_pushes_nothing(config, command):
    before = served(config)
    process = command("run", config)
    assert process.returncode == 0, process.stderr
    assert cached(process.stderr) >= UP_TO_VECTORS | {"ExampleValidator", "QATrainer"}
    assert process.stdout.count("unchanged: version 1") == 2
    assert served(config) == before


def test_a_worse_model_is_refused_and_reruns_only_its_own_trainer(config, command):
    before = served(config)
    process = command("run", config, "--set", "qa.model=cc")
    assert process.returncode == 3, process.stderr
    assert cached(process.stderr) >= UP_TO_VECTORS
    assert re.search(r"REFUSED.*33\.3%.*\d\.\d%", process.stdout)
    assert served(config) == before
    assert "refused" in (config.parent / "out/report.html").read_text().lower()


def test_bad_data_leaves_the_pushed_models_alone(config, command, tmp_path):
    before = served(config)
    (tmp_path / "bad.jsonl").write_text('{"text": "fine", "tags": ["java"]}\n{"text": \n')
    process = command("run", config, "--set", f"data.posts={tmp_path}/bad.jsonl")
    assert process.returncode == 2
    assert "bad.jsonl, line 2: " in process.stderr
    assert "Traceback" not in process.stderr
    assert served(config) == before


def test_the_stock_tfx_command_runs_it_and_changed_data_is_noticed(config):
    posts = config.parent / "posts.jsonl"
    posts.write_text(posts.read_text().replace('["java"]', '["java", "kotlin"]'))
    config.write_text('models = ["embeddings"]\n' + config.read_text() + "[gate]\ntolerance = 1\n")
    programs = Path(sys.executable).parent
    environment = os.environ | {
        "CLOZEFLOW_CONFIG": str(config),
        "HOME": str(config.parent),
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
    }
    definition = Path(tfx_pipeline.__path__[0], "local.py")
    for words in (
        ["pipeline", "create", f"--pipeline-path={definition}"],
        ["run", "create", "--pipeline-name=tiny"],
    ):
        tfx = [programs / "tfx", *words, "--engine=local"]
        done = subprocess.run(tfx, env=environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    metrics = json.loads((config.parent / "out/metrics.json").read_text())
    assert "qa" not in metrics
    assert f"  {metrics['embeddings']['verdict']}. " in done.stdout
    assert len((done.stdout + done.stderr).splitlines()) < 30
    [anomaly] = metrics["anomalies"]
    assert (anomaly["feature"], "kotlin" in anomaly["description"]) == ("context", True)
