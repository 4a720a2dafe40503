"""`clozeflow tfx`, against a mock of KFP's REST API."""

import os
import re
import socket
from pathlib import Path

import pytest

from corpora.errors import InputError
from tfx_pipeline.kubeflow.tfx_command import run_tfx


@pytest.fixture(autouse=True)
def project(new_project, tmp_path, monkeypatch):
    config = new_project(tmp_path / "project")
    monkeypatch.setenv("CLOZEFLOW_CONFIG", str(config))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("kfp.Client._LOCAL_KFP_CONTEXT", str(tmp_path / "context.json"))
    monkeypatch.setenv("PATH", os.environ["PATH"])
    monkeypatch.chdir(tmp_path)
    return config


@pytest.fixture
def tfx(capsys):
    def run(line):
        with pytest.raises(SystemExit) as ended:
            run_tfx(line.split())
        assert ended.value.code == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def on_cluster(tfx, cluster):
    return lambda line: tfx(f"{line} --engine=kubeflow --endpoint={cluster.endpoint}")


def test_a_pipelines_life(on_cluster, cluster, project):
    assert "No pipelines" in on_cluster("pipeline list")
    assert 'Pipeline "tiny" created' in on_cluster("pipeline create")
    assert "| tiny " in on_cluster("pipeline list")
    assert "No runs" in on_cluster("run list --pipeline-name=tiny")
    with pytest.raises(InputError, match="already exists"):
        on_cluster("pipeline create")

    project.write_text(project.read_text() + '[kubeflow]\nimage = "second:2"\n')
    on_cluster("pipeline update")
    first, second = cluster.store["versions"].values()
    assert "second:2" in str(second["pipeline_spec"])
    assert "second:2" not in str(first["pipeline_spec"])

    for _ in range(3):
        assert "PENDING" in on_cluster("run create --pipeline-name=tiny")
    runs = cluster.store["runs"]
    used = {run["pipeline_version_reference"]["pipeline_version_id"] for run in runs.values()}
    assert used == {second["pipeline_version_id"]}
    assert len(cluster.store["experiments"]) == 1
    # Three runs are two of the mock's pages.
    assert on_cluster("run list --pipeline-name=tiny").count("PENDING") == 3

    one, two, three = runs
    runs[one]["state"] = "SUCCEEDED"
    assert "SUCCEEDED" in on_cluster(f"run status --pipeline-name=tiny --run-id={one}")
    on_cluster(f"run terminate --run-id={two}")
    on_cluster(f"run delete --run-id={three}")
    assert [run["state"] for run in runs.values()] == ["SUCCEEDED", "CANCELING"]

    on_cluster("pipeline delete --pipeline-name=tiny")
    assert cluster.store["pipelines"] == cluster.store["versions"] == {}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pipeline update", 'has no pipeline "tiny"'),
        ("run create --pipeline-name=other", 'has no pipeline "other"'),
        ("run list --pipeline-name=other", 'has no pipeline "other"'),
        ("pipeline create --build-image", "Dockerfile"),
    ],
)
def test_mistakes_are_explained(on_cluster, cluster, line, message):
    with pytest.raises(InputError, match=message):
        on_cluster(line)
    assert not any(cluster.store.values())


def test_the_manuals_example(tfx, cluster, project):
    page = (Path(__file__).parents[3] / "docs/deploying.md").read_text()
    project.write_text(re.search(r"## Kubeflow\n.*?```toml\n(.*?)```", page, re.DOTALL)[1])
    lines = re.findall(r"^clozeflow tfx (.*)", page, re.MULTILINE)
    shown = [tfx(line.replace('"$KFP"', cluster.endpoint)) for line in lines]
    assert re.search(r"\| wiki +\| run-\d+ +\| PENDING", shown[-1])


def test_the_servers_own_message_is_shown(on_cluster):
    with pytest.raises(OSError, match="Kubeflow answered 404: nope not found"):
        on_cluster("run status --pipeline-name=tiny --run-id=nope")


def test_a_token_and_a_namespace_reach_the_server(on_cluster, cluster, monkeypatch, tmp_path):
    cluster.token = "sesame"
    with pytest.raises(OSError, match=r"(?s)answered 401.*CLOZEFLOW_KFP_TOKEN"):
        on_cluster("pipeline list")
    assert "created" in on_cluster("pipeline create --token=sesame")
    (tmp_path / "token").write_text("sesame\n")
    monkeypatch.setenv("KF_PIPELINES_SA_TOKEN_PATH", str(tmp_path / "token"))
    assert "tiny" in on_cluster("pipeline list")
    monkeypatch.delenv("KF_PIPELINES_SA_TOKEN_PATH")
    monkeypatch.setenv("CLOZEFLOW_KFP_TOKEN", "Bearer sesame")
    on_cluster("run create --pipeline-name=tiny --namespace=team")
    assert [each["namespace"] for each in cluster.store["experiments"].values()] == ["team"]


def test_a_server_that_is_down(tfx):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(OSError, match=f"No answer from Kubeflow at {address}"):
            tfx(f"pipeline list --engine=kubeflow --endpoint=http://{address}")


def test_no_cluster_is_guessed(tfx, monkeypatch):
    monkeypatch.setattr("kfp.Client.__init__", lambda *_, **__: pytest.fail("made a client"))
    with pytest.raises(InputError, match="--endpoint"):
        tfx("pipeline list --engine=kubeflow")


def test_compile_needs_no_cluster(tfx, tmp_path):
    tfx("pipeline compile --engine=kubeflow")
    assert "QATrainer" in (tmp_path / "pipeline.yaml").read_text()


def test_without_an_endpoint_the_engine_is_tfxs_local_one(tfx, tmp_path):
    tfx("pipeline create")
    assert (tmp_path / "tfx/local/tiny/pipeline_args.json").exists()


def test_the_command_passes_its_arguments_on(command, cluster):
    done = command("tfx", "pipeline", "create", "--endpoint", cluster.endpoint)
    assert done.returncode == 0, done.stderr
    assert [each["display_name"] for each in cluster.store["pipelines"].values()] == ["tiny"]
