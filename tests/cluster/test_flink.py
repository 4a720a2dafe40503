"""The whole pipeline on Flink, from a dump in S3 to versions in S3. `make test-cluster` runs it."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

import clozeflow
from benchmarks.prepare import prepare, transformed_in
from components.task import tasks
from corpora import storage
from corpora.errors import InputError
from serving.store import Store
from tests.cluster.dump import write_site
from tests.cluster.servers import BUCKET, HOST, TASK_MANAGERS, Cluster

PAGE = (Path(__file__).parents[2] / "docs/deploying.md").read_text()
SITES = ["dump/first", "dump/second"]
PUBLISHED = f"s3://{BUCKET}/models"
SMALL = {
    "models": list(tasks()),
    "embeddings": {"dim": 16, "min_count": 2, "epochs": 2},
    "qa": {"epochs": 1},
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with (
        Cluster(tmp_path_factory.mktemp("cluster")) as cluster,
        pytest.MonkeyPatch.context() as env,
    ):
        for name, value in cluster.environment.items():
            env.setenv(name, value)
        cluster.start()
        for seed, site in enumerate(SITES):
            write_site(cluster.folder / site, seed)
            for file in (cluster.folder / site).iterdir():
                cluster.s3.upload_file(str(file), BUCKET, f"{site}/{file.name}")
        yield cluster


@pytest.fixture(scope="module")
def result(cluster):
    """A run with the manual's options."""
    [recipe] = [text for text in re.findall(r"toml\n(.*?)```", PAGE, re.S) if "Portable" in text]
    for theirs, ours in ((8099, cluster.job_port), (50000, cluster.pool_port)):
        recipe = recipe.replace(f"localhost:{theirs}", f"{HOST}:{ours}")
    places = {"output": str(cluster.folder / "out"), "publish": PUBLISHED}
    data = {"posts": [f"s3://{BUCKET}/{site}" for site in SITES]}
    return clozeflow.run(SMALL | tomllib.loads(recipe) | places | {"data": data})


def test_both_of_flinks_task_managers_did_the_work(cluster, result):
    states = [job["status"] for job in cluster.flink("jobs")["jobs"]]
    assert set(states) == {"FINISHED"} and len(states) >= 5
    for number in range(TASK_MANAGERS):
        assert "Beam Fn Control client connected" in cluster.log(f"worker-{number}")


def test_the_vocabularies_and_counts_are_those_of_a_local_run(cluster, result, monkeypatch):
    monkeypatch.setattr("sys.argv", ["pytest"])  # TFX would read pytest's -v as a flag of absl's.
    data = {"posts": [str(cluster.folder / site) for site in SITES]}
    local = prepare(SMALL | {"data": data}, cluster.folder / "local").corpus
    flink = transformed_in(result.output)

    assert {"café", "visual-studio"} <= set(flink.words)
    assert (flink.words, flink.entities) == (local.words, local.entities)
    np.testing.assert_array_equal(flink.word_counts, local.word_counts)
    np.testing.assert_equal(dict(flink.arrays("counts")), dict(local.arrays("counts")))
    documents = [
        sorted(row["words"].numpy().tolist() for row in c.dataset()) for c in (flink, local)
    ]
    assert documents[0] == documents[1]


def test_the_bucket_has_the_scores_and_serves_the_models(cluster, result):
    for kind in tasks():
        assert result.metrics[kind]["verdict"] == "pushed"
        assert Store(PUBLISHED, kind).records() == Store(result.output, kind).records()
    assert storage.read_json(f"{PUBLISHED}/metrics.json")["qa"]["verdict"] == "pushed"

    question = "_blank_ builds the whole project ."
    with clozeflow.load(PUBLISHED) as theirs, clozeflow.load(result.output) as ours:
        assert theirs.ask(question, ["scala"]) == ours.ask(question, ["scala"]) != []


def test_an_empty_file_can_be_published_and_half_a_file_never_appears(cluster):
    storage.write_bytes(f"s3://{BUCKET}/odd/empty", b"")
    with pytest.raises(KeyboardInterrupt), storage.create(f"s3://{BUCKET}/odd/half") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert storage.names(f"s3://{BUCKET}/odd") == ["empty"]
    assert storage.read_bytes(f"s3://{BUCKET}/odd/empty") == b""


def test_a_bucket_that_is_not_there_is_named_at_once(cluster, tmp_path):
    config = {"output": str(tmp_path), "data": {"posts": ["s3://mistyped/dump"]}}
    with pytest.raises(InputError, match=r"at http://127.0.0.1.*no such bucket"):
        clozeflow.run(config)
