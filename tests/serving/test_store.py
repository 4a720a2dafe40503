import errno
import json
import os
import shutil

import pytest

import clozeflow
from clozeflow.commands.rollback import rollback
from corpora import storage
from corpora.errors import InputError
from serving import store
from serving.store import MANIFEST, Store, model_hash, publishing
from serving.store.record import RECORD

FILES = ["fingerprint.pb", "saved_model.pb", "variables/variables.index", MANIFEST]


def saved_model(folder, kind="qa", format_version=1):
    for name in FILES:
        storage.write_text(str(folder / name), f"{folder.name} {name}")
    (folder / MANIFEST).write_text(json.dumps({"kind": kind, "format_version": format_version}))
    return folder


def push(versions, folder):
    return versions.push(str(folder), evaluation={"model_hash": model_hash(str(folder))})


@pytest.fixture
def model(tmp_path):
    return saved_model(tmp_path / "model")


def test_the_newest_is_the_highest_number_however_it_is_padded(tmp_path, model):
    for name in ("9", "0010", "11.tmp"):
        saved_model(tmp_path / "serving/qa" / name)
    assert Store(tmp_path, "qa").versions() == [9, 10]
    assert store.resolve(tmp_path, "qa") == tmp_path / "serving/qa/0010"
    assert push(Store(tmp_path, "qa"), model) == 11


def test_a_task_that_was_not_pushed(tmp_path):
    saved_model(tmp_path / "serving/embeddings/1", "embeddings")
    with pytest.raises(InputError, match="no qa model has been pushed"):
        store.resolve(tmp_path, "qa")


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ({"format_version": 2}, "newer clozeflow"),
        ({"format_version": 1e999}, "not a complete"),
        ({"kind": []}, "not a complete"),
    ],
)
def test_a_newer_format_and_a_foreign_model_are_refused(tmp_path, manifest, message):
    with pytest.raises(InputError, match=message):
        store.resolve(saved_model(tmp_path, **manifest), "qa")


def test_a_record_from_a_newer_release_is_refused(model, tmp_path):
    versions = Store(tmp_path, "qa")
    with pytest.raises(InputError, match="newer clozeflow"):
        versions.record(versions.push(str(model), format_version=2))


def test_a_full_disk_is_named_and_leaves_nothing_behind(model, tmp_path, monkeypatch):
    versions = Store(tmp_path / "out", "qa")
    push(versions, model)
    push(versions, saved_model(tmp_path / "other"))
    before = storage.names(str(tmp_path))

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match="The disk is full"):
        patch.setattr(shutil, "copyfileobj", full)
        versions.roll_back()
    assert storage.names(str(tmp_path)) == before
    assert versions.roll_back() == (1, 3)
    assert set(storage.names(versions.path(3))) == {*FILES, RECORD}


def test_a_bucket_gets_the_graph_last_and_can_be_rolled_back(model, tmp_path, bucket):
    versions = Store("s3://text/out", "qa")
    bucket.objects["out/serving/qa/1/fingerprint.pb"] = b""  # An interrupted push.
    assert versions.newest() is None
    assert push(versions, model) == versions.newest() == 2
    assert bucket.files("out/serving")[-1] == "out/serving/qa/2/saved_model.pb"
    push(versions, saved_model(tmp_path / "other"))
    assert versions.roll_back() == (2, 4)
    assert model_hash(str(store.resolve("s3://text/out", "qa"))) == model_hash(str(model))


def test_a_version_is_uploaded_elsewhere_and_only_copied_to_where_servers_look(model, bucket):
    push(Store("s3://text/out", "qa"), model)
    writes = {method for method, key in bucket.requests if key.startswith("out/serving/qa/1/")}
    assert writes - {"HEAD", "GET"} == {"COPY"}
    assert bucket.files() == bucket.files("out/serving/qa/1/")


@pytest.mark.parametrize(("method", "name"), [("PUT", ".index"), ("COPY", "saved_model.pb")])
def test_a_failed_upload_leaves_nothing_in_the_bucket(model, bucket, method, name):
    versions = Store("s3://text/out", "qa")
    push(versions, model)
    before = bucket.files()
    bucket.refuses = lambda asked, key: asked == method and key.endswith(name)
    with pytest.raises(OSError, match=r"no version of qa could be added .*ACCESS_DENIED"):
        push(versions, model)
    assert bucket.files() == before
    assert list(versions.paths()) == [1]


def test_the_hash_follows_the_weights_and_not_the_fingerprint(model):
    before = model_hash(str(model))
    (model / "fingerprint.pb").write_text("another export")
    assert model_hash(str(model)) == before
    (model / "variables/variables.index").write_text("other weights")
    assert model_hash(str(model)) != before


def test_a_path_with_brackets_loads_and_a_version_without_a_record_is_tried(tiny_output, tmp_path):
    output = tmp_path / "run[1]"
    for name in "123":
        shutil.copytree(tiny_output / "serving/embeddings/1", output / "serving/embeddings" / name)
    (output / "serving/embeddings/2/variables/variables.index").write_text("damaged")
    versions = Store(output, "embeddings")
    with pytest.raises(InputError, match=r"2: this version is damaged.*does not load"):
        versions.roll_back()
    assert versions.roll_back(1) == (1, 4)
    with clozeflow.load(output) as loaded:
        assert loaded.neighbors("king")


@pytest.fixture
def run(tmp_path):
    """Does to an output folder what a run that pushes this model and publishes it does."""

    def run(output, model, address=str(tmp_path / "bucket")):
        output = str(tmp_path / output)
        publishing.prepare(output, address)
        version = push(Store(output, "qa"), saved_model(tmp_path / model))
        storage.write_json(f"{output}/metrics.json", {"name": model})
        if address:
            publishing.publish(output, address)
        return version

    return run


def test_the_copy_has_the_versions_the_scores_and_its_own_paths(run, tmp_path):
    run("out", "first")
    run("out", "second")
    bucket = tmp_path / "bucket"
    assert Store(bucket, "qa").records() == Store(tmp_path / "out", "qa").records()
    assert Store(bucket, "qa").is_intact(2)
    assert json.loads((bucket / "metrics.json").read_text()) == {"name": "second"}
    assert f'"{bucket}/serving/qa"' in (bucket / "serving/models.config").read_text()


def test_what_a_killed_upload_left_is_replaced(run, bucket):
    bucket.objects["out/serving/qa/1/variables/of-another-model"] = b""
    run("out", "first", "s3://text/out")
    assert Store("s3://text/out", "qa").is_intact(1)


def test_exams_that_were_published_are_taken_back_and_not_lost(run, tmp_path):
    run("gone", "first")
    notes = "history/qa/0123"
    for name in ("report.html", f"{notes}/exam.json.gz", f"{notes}/details/summary.json"):
        storage.write_text(f"{tmp_path}/bucket/{name}", name)
    run("new", "second")
    assert storage.names(f"{tmp_path}/bucket/{notes}") == ["details/summary.json"]
    assert not (tmp_path / "bucket/report.html").exists()
    assert (tmp_path / "new" / notes / "exam.json.gz").read_text() == f"{notes}/exam.json.gz"


def test_the_published_scores_quote_nothing(tmp_path):
    row = {"version": 1, "exam": "its own", "score": 0.5}
    qa = {"verdict": "pushed", "comparisons": [row], "previous": None}
    changes = {"examples": 2, "newly_wrong": [{"text": "quoted"}]}
    metrics = {
        "data": {"posts": 3, "warnings": ["quoted"], "any_new_key": "quoted"},
        "anomalies": [{"description": "quoted"}],
        "qa": qa | {"changes": changes},
    }
    storage.write_json(f"{tmp_path}/out/metrics.json", metrics)
    publishing.publish(f"{tmp_path}/out", f"{tmp_path}/copy")
    published = storage.read_json(f"{tmp_path}/copy/metrics.json")
    assert published == {"data": {"posts": 3}, "qa": qa | {"changes": {"examples": 2}}}


def test_a_new_machine_goes_on_from_what_is_served(run, tmp_path):
    for model in ("first", "second", "third"):
        run("gone", model)
    assert run("new", "fourth") == 4
    assert Store(tmp_path / "new", "qa").versions() == [2, 3, 4]
    assert Store(tmp_path / "bucket", "qa").versions() == [1, 2, 3, 4]


def test_two_output_folders_cannot_share_one_address(run):
    run("ours", "first")
    run("theirs", "another", address=None)
    with pytest.raises(InputError, match="another output folder publishes there"):
        run("theirs", "more")


def test_a_rollback_is_published_until_the_config_stops_publishing(run, tmp_path):
    run("out", "first")
    run("out", "second")
    rollback(tmp_path / "out")
    assert Store(tmp_path / "bucket", "qa").record(3)["restores"] == 1
    run("out", "third", address=None)
    rollback(tmp_path / "out")
    assert Store(tmp_path / "bucket", "qa").newest() == 3


def test_an_address_that_cannot_be_written_is_refused_at_the_start(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Check `publish`"):
        publishing.prepare(str(tmp_path / "out"), str(tmp_path / "file"))
