"""The compiled file's tasks, run as Kubeflow's launcher would run them."""

import importlib
import json
import os
import pkgutil
import subprocess
import sys
import sysconfig

import numpy as np
import pytest

import clozeflow
from components.passages.encoder import pinned
from components.task import tasks
from serving.store import served_kinds
from tests.tiny_encoder import write_encoder
from tfx_pipeline.config_file import load_config
from tfx_pipeline.inputs import code_fingerprint, files_fingerprint
from tfx_pipeline.kubeflow import entrypoint, fingerprints
from tfx_pipeline.kubeflow.compiler import compile_pipeline
from tfx_pipeline.kubeflow.fingerprints import fill_in
from tfx_pipeline.kubeflow.placement import check_placement


@pytest.mark.parametrize(
    ("uri", "path"),
    [
        ("minio://mlpipeline/v2/run/model", "/minio/mlpipeline/v2/run/model"),
        ("s3://bucket/run/model?region=eu-west-1", "/s3/bucket/run/model"),
        ("gs://bucket/run/model", "gs://bucket/run/model"),
    ],
)
def test_where_a_step_finds_an_artifact(uri, path):
    assert entrypoint.pod_path(uri) == path


def test_fingerprints_replace_their_marks():
    parameters = {"config": '{"files": "<data fingerprint>"}', "steps": 3, "data_fingerprint": "a1"}
    assert fill_in(parameters) == {"config": '{"files": "a1"}', "steps": 3}


def test_a_pod_that_sees_no_gpu_fails(monkeypatch, capsys):
    monkeypatch.setattr("tensorflow.config.list_physical_devices", lambda kind: [])
    monkeypatch.setattr(sys, "argv", ["entrypoint", "--executor_class_path=x", "--device=gpu"])
    assert entrypoint.main() == 2
    assert "TensorFlow sees no GPU" in capsys.readouterr().err


def test_tfx_finds_the_class_of_every_artifact(tiny_project):
    from tfx.orchestration.kubeflow.v2.compiler_utils import TITLE_TO_CLASS_PATH

    from tfx_pipeline.pipeline import create_pipeline

    entrypoint.register_artifacts()
    nodes = create_pipeline(load_config(tiny_project, [f"models={list(tasks())}"])).components
    kinds = {channel.type for node in nodes for channel in node.outputs.values()}
    ours = {kind for kind in kinds if not kind.__module__.startswith("tfx.")}
    assert ours
    assert {pkgutil.resolve_name(TITLE_TO_CLASS_PATH[kind.TYPE_NAME]) for kind in ours} == ours


def test_the_encoders_revision_is_taken_where_the_run_starts(tiny_project, tmp_path, monkeypatch):
    encoder_folder = write_encoder(tmp_path / "encoder")
    config = load_config(tiny_project, [f"output={tmp_path}", f"encoder.model={encoder_folder}"])
    files = [f"--{name}={tmp_path / name}" for name in fingerprints.MARKS]
    given = config.model_dump_json(exclude_unset=True)
    monkeypatch.setattr(sys, "argv", ["fingerprints", "--config", given, *files])
    fingerprints.main()
    found = {name: (tmp_path / name).read_text() for name in fingerprints.MARKS}
    compiled = fingerprints.DEFERRED.pretrained(config.encoder).model_dump_json()
    assert fill_in(found | {"step": compiled}) == {"step": pinned(config.encoder).model_dump_json()}


def as_subprocess(command):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    return subprocess.run(command, env=os.environ | {"PATH": path}, timeout=600).returncode


def test_missing_data_stops_the_run_at_its_first_task(launcher, tmp_path, capfd):
    output = tmp_path / "out"
    values = {"output": str(output), "models": ["embeddings"], "data": {"posts": ["gone.csv"]}}
    compile_pipeline(load_config(values), tmp_path / "pipeline.yaml")
    cluster = launcher(tmp_path, str(tmp_path / "root"), as_subprocess)
    assert cluster.run(tmp_path / "pipeline.yaml") == {"Fingerprints": 2}
    assert "gone.csv: no such file" in capfd.readouterr().err
    assert (output / "tfx/format_version").exists()


@pytest.mark.slow
def test_the_containers_push_the_local_runners_models(finished_run, command, launcher, tmp_path):
    output, file = tmp_path / "out", tmp_path / "pipeline.yaml"
    compiled = command("compile", finished_run.config, "-o", file, "--set", f"output={output}")
    assert compiled.returncode == 0, compiled.stderr

    statuses = launcher(tmp_path, str(tmp_path / "root"), as_subprocess).run(file)

    assert statuses.get("Report") == 0, statuses
    metrics = json.loads((output / "metrics.json").read_text())
    for kind in ("embeddings", "qa"):
        assert (metrics[kind]["verdict"], metrics[kind]["version"]) == ("pushed", 1)
        assert metrics[kind]["score"] == pytest.approx(finished_run.metrics[kind]["score"])
    provenance = metrics["provenance"]
    assert provenance["data_fingerprint"] == finished_run.metrics["provenance"]["data_fingerprint"]
    assert provenance["code_hash"] == code_fingerprint()

    theirs, ours = clozeflow.load(output), clozeflow.load(finished_run.output)
    words = ["sbt", "night", "compile"]
    np.testing.assert_allclose(theirs.vectors(words), ours.vectors(words), atol=1e-6)
    for context in ("scala", "java"):
        answers, expected = (
            {answer.name: answer.probability for answer in model.ask("we use _blank_", [context])}
            for model in (theirs, ours)
        )
        assert answers == pytest.approx(expected, abs=1e-5)


@pytest.fixture
def with_minio(launcher, tmp_path, monkeypatch):
    """A launcher whose tasks run in this process, to save the imports and to move /minio."""

    def in_process(command):
        monkeypatch.setattr(sys, "argv", command[2:])
        return importlib.import_module(command[2]).main() or 0

    cluster = launcher(tmp_path, "minio://mlpipeline/v2", in_process)
    monkeypatch.setitem(entrypoint.COPIES, "minio", str(cluster.pod))
    return cluster


@pytest.mark.slow
def test_every_task_with_an_encoder_that_only_the_pods_have(new_project, with_minio, tmp_path):
    config, file = new_project(tmp_path / "project"), tmp_path / "pipeline.yaml"
    settings = [f"models={list(tasks())}", "encoder.model=./encoder", "qa.epochs=1", "publish=copy"]
    checked = load_config(config, settings)
    check_placement(checked)
    compile_pipeline(checked, file)
    write_encoder(config.parent / "encoder")

    assert with_minio.run(file).get("Report") == 0
    assert served_kinds(config.parent / "copy") == sorted(tasks())


@pytest.mark.slow
def test_reruns_with_artifacts_in_minio(new_project, with_minio, tmp_path):
    config, file = new_project(tmp_path / "project"), tmp_path / "pipeline.yaml"
    cluster = with_minio
    settings = ['models=["embeddings"]', "embeddings.epochs=1"]

    def run():
        statuses = cluster.run(file)
        return statuses, json.loads((config.parent / "out/metrics.json").read_text())

    compile_pipeline(load_config(config, settings), file)
    statuses, metrics = run()
    assert (statuses["Report"], metrics["embeddings"]["verdict"]) == (0, "pushed")
    assert list(cluster.bucket.rglob("saved_model.pb"))

    statuses, metrics = run()
    assert metrics["embeddings"]["verdict"] == "unchanged"
    assert not statuses.keys() & {"ExampleGen", "Transform", "EmbeddingsTrainer"}

    # New data, with a floor that no model reaches: one pair now has two ratings.
    compile_pipeline(load_config(config, [*settings, "gate.min_vector_score=1.0"]), file)
    with open(config.parent / "ratings.txt", "a") as ratings:
        ratings.write("sbt\tmaven\t0\n")
    statuses, metrics = run()
    assert (statuses["ExampleGen"], statuses["Report"]) == (0, 3)
    assert (metrics["embeddings"]["verdict"], metrics["embeddings"]["version"]) == ("refused", 1)
    assert metrics["provenance"]["data_fingerprint"] == files_fingerprint(load_config(config))
