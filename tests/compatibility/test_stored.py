"""What the earlier releases stored still opens, and gives the same answers."""

import json
import tomllib

import pytest

import clozeflow
from tests.compatibility import observe
from tests.compatibility.conftest import FORMATS, fixtures, recorded, unpack
from tfx_pipeline.config_file import load_config

each_format = pytest.mark.parametrize("number", FORMATS)


def differences(then, now, place=""):
    """Where `now` lacks or changes a part of `then`. It may have more keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        parts = [(then[key], now.get(key, "(missing)"), f"{place}.{key}") for key in then]
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        parts = [(old, now[i], f"{place}[{i}]") for i, old in enumerate(then)]
    else:
        same = now == (pytest.approx(then, abs=1e-4) if isinstance(then, float) else then)
        return [] if same else [f"{place}: {then!r} became {now!r}"]
    return [difference for part in parts for difference in differences(*part)]


def each_of(by_format):
    return [(number, item) for number, items in by_format.items() for item in items]


def test_the_comparison_allows_new_keys_and_nothing_else():
    assert differences({"a": [0.5, "x"]}, {"a": [0.50001, "x"], "b": 1}) == []
    assert len(differences({"a": [0.5, "x"], "b": 1, "c": [1]}, {"a": [0.6, "y"], "c": []})) == 4


@each_format
def test_a_config_with_every_key_means_the_same(number):
    config = fixtures(number) / "every_key.toml"
    loaded = json.dumps(load_config(config).model_dump())
    relative = json.loads(loaded.replace(f"{config.parent}/", ""))
    assert differences(tomllib.loads(config.read_text()), relative) == []


@pytest.mark.parametrize(("number", "version"), each_of(observe.QA_VERSIONS))
def test_a_qa_model_gives_the_same_replies(released, number, version):
    now = observe.replies(released(number) / "out/serving" / version)
    assert differences(recorded(number)[version], now) == []


@each_format
def test_the_word_vectors_give_the_same_answers(released, number):
    now = observe.word_answers(released(number) / "out")
    assert differences(recorded(number)["embeddings/1"], now) == []


@each_format
def test_the_word_vectors_can_be_exported(released, number, tmp_path):
    observe.printed("vectors", "export", released(number) / "out", tmp_path / "vectors.txt")
    rows = map(str.split, (tmp_path / "vectors.txt").read_text().splitlines())
    [sbt] = [list(map(float, numbers)) for word, *numbers in rows if word == "sbt"]
    assert differences(recorded(number)["embeddings/1"]["vectors"][0], sbt) == []


@pytest.mark.parametrize(("number", "line"), each_of(observe.JSON_COMMANDS))
def test_a_command_prints_the_same_json(released, monkeypatch, number, line):
    monkeypatch.chdir(folder := released(number))
    now = json.dumps(observe.printed_json(line)).replace(str(folder), f"/tmp/format-{number}")
    assert differences(recorded(number)[line], json.loads(now)) == []


def test_rollback_returns_to_a_version_that_was_withdrawn(tmp_path):
    output = unpack(tmp_path, 1) / "out"
    observe.printed("rollback", output, "qa", 2)
    listed = json.loads(observe.printed("versions", output, "--json"))
    [served] = [row for row in listed if row["model"] == "qa" and row["served"]]
    assert (served["version"], served["restores"]) == (4, 2)
    graphs = {(output / f"serving/qa/{number}/saved_model.pb").read_bytes() for number in (2, 4)}
    assert len(graphs) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("number", "versions"),
    [(1, {"embeddings": 2, "qa": 4}), (2, {"embeddings": 2, "qa": 2, "tags": 2})],
)
def test_a_run_trains_on_top_and_can_be_rolled_back(tmp_path, command, number, versions):
    output, answers = unpack(tmp_path, number) / "out", recorded(number)
    before = json.loads((output / "metrics.json").read_text())
    with (tmp_path / "posts.jsonl").open("a") as posts:
        for key in range(600, 630):
            post = {"id": key, "text": "maven builds the nightly jar .", "tags": ["java"]}
            print(json.dumps(post), file=posts)
    process = command("run", tmp_path / "clozeflow.toml")
    assert process.returncode == 0, process.stdout + process.stderr
    after = json.loads((output / "metrics.json").read_text())
    assert before.keys() <= after.keys()
    for task, version in versions.items():
        assert (after[task]["verdict"], after[task]["version"]) == ("pushed", version)
    with clozeflow.load(output) as model:
        assert model.ask(*observe.QUESTIONS[0])[0].name == "sbt"
        assert model.neighbors("jar")

    observe.printed("clean", output)
    for task in versions:
        observe.printed("rollback", output, task, 1)
    assert differences(answers["qa/1"], observe.replies(output)) == []
    assert differences(answers["embeddings/1"], observe.word_answers(output)) == []


def test_a_text_that_an_earlier_model_cuts_is_not_cut_silently(released):
    with clozeflow.load(released(2) / "out") as model:
        [reply] = model.ask_many([text := "When is the cache wiped? " * 1000])
        [found] = model.search_many([text])
    assert "limit is 20,000" in reply.error
    assert found.results.warnings == ["Only the first 20,000 characters were read."]
