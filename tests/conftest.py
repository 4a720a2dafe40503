"""A tiny generated project, and one pipeline run on it that many tests share."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

os.environ["NO_GCE_CHECK"] = os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

# The sentence gives a tool's role and the tag its language, so only a model of both can answer.
ROLES = {
    "builder": ["we compile the sources with {} every night .", "{} builds the whole project ."],
    "tester": ["our unit tests run under {} before a merge .", "{} reports each failing test ."],
    "editor": ["i write my code in {} all day .", "{} highlights the syntax as you type ."],
}
TOOLS = {
    "scala": ["sbt", "scalatest", "metals"],
    "java": ["maven", "junit", "eclipse"],
    "c#": ["msbuild", "nunit", "visual studio"],
    "node.js": ["webpack", "mocha", "atom"],
}
CONFIG = """\
name = "tiny"
output = "out"

[data]
posts = ["posts.jsonl"]
entities = "entities.txt"
lexicons = ["lexicon.txt"]
types = "types.tsv"

[data.questions]
train = ["train.jsonl"]
eval = ["eval.jsonl"]

[embeddings]
dim = 16
min_count = 2
threads = 1
similarity = ["ratings.txt"]
"""


def write_project(folder):
    rng = random.Random(0)
    tools = [
        (language, role, tool)
        for language, names in TOOLS.items()
        for role, tool in zip(ROLES, names, strict=True)
    ]

    def questions(opening):
        return [
            {"question": opening + form.format("_blank_"), "context": [language], "answer": tool}
            for form_index in (0, 1)
            for role in ROLES
            for language, its_role, tool in tools
            if its_role == role
            for form in [ROLES[role][form_index]]
        ]

    posts = []
    for number in range(600):
        language, role, tool = rng.choice(tools)
        opening = rng.choice(["", "well , ", "at work ", "of course ", "these days "])
        text = opening + rng.choice(ROLES[role]).format(tool)
        posts.append({"id": number, "text": text, "tags": [language]})
    files = {
        "posts.jsonl": map(json.dumps, posts),
        "train.jsonl": map(json.dumps, questions("in short , ") + questions("as a rule ")),
        "eval.jsonl": map(json.dumps, questions("in short ")),
        "entities.txt": [tool for _, _, tool in tools],
        "types.tsv": [f"{tool}\t{role}" for _, role, tool in tools],
        "lexicon.txt": ["compile builds", "test tests", "sbt maven msbuild"],
        "ratings.txt": ["sbt\tmaven\t9", "junit\tnunit\t8", "sbt\tnight\t3", "atom\tmerge\t1"],
        "clozeflow.toml": CONFIG.splitlines(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines))
    return folder / "clozeflow.toml"


def run_command(*arguments, **options):
    command = [sys.executable, "-m", "clozeflow", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)


class FinishedRun(NamedTuple):
    config: Path
    output: Path
    process: subprocess.CompletedProcess
    metrics: dict


@pytest.fixture(scope="session")
def command():
    """Runs `clozeflow` with these arguments in a new process."""
    return run_command


@pytest.fixture(scope="session")
def new_project():
    """Writes the tiny project into a folder, and returns its config's path."""
    return write_project


@pytest.fixture(scope="session")
def tiny_project(tmp_path_factory):
    """The config of the shared project. Do not change its files."""
    return write_project(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def finished_run(tiny_project):
    """The shared project's run. Do not change its output folder."""
    process = run_command("run", tiny_project)
    output = tiny_project.parent / "out"
    log = output / "run.log"
    assert process.returncode == 0, process.stderr + (
        log.read_text()[-4000:] if log.exists() else ""
    )
    metrics = json.loads((output / "metrics.json").read_text())
    return FinishedRun(tiny_project, output, process, metrics)


@pytest.fixture
def bucket(monkeypatch):
    """The server behind `s3://text`."""
    from corpora import storage
    from tests.bucket_server import BucketServer

    with BucketServer() as server:
        monkeypatch.delenv("AWS_ENDPOINT_URL_S3", raising=False)
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(storage, "_options", {})
        yield server
        server.shutdown()
