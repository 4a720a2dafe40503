"""`keep` and `--forget`, on an output folder of stand-in versions."""

import json
from pathlib import Path

import numpy as np
import pytest

from clozeflow.commands.rollback import rollback
from components.corpus.delta import Fingerprints
from corpora import storage
from serving.store import MANIFEST, Store, model_hash, publishing, served_kinds
from tests.files import holding
from tfx_pipeline.clean import drop_stale_frames
from tfx_pipeline.forgetting import forget
from tfx_pipeline.layout import Layout


def push(output, kind, text, posts=()):
    storage.write_text(str(model := output.parent / "model") + "/saved_model.pb", text)
    storage.write_json(str(model / MANIFEST), {"format_version": 1, "kind": kind})
    store, content = Store(output, kind), model_hash(str(model))
    version = store.push(str(model), evaluation={"model_hash": content})
    for folder in (store.notes(content) + "/details", store.logs(version)):
        storage.write_text(f"{folder}/file", text)
    hashes = np.array(posts, np.int64)
    Fingerprints(hashes, hashes, hashes, hashes > 0).write(store.details(version))


def old_folder(folder):
    output, copy = folder / "out", str(folder / "copy")
    push(output, "qa", "secret")
    push(output, "tags", "secret")
    push(output, "qa", "fresh")
    publishing.publish(str(output), copy)
    for name in [
        *("run.log", "logs/qa/run-1/events", "withdrawn/1/serving/qa/1/saved_model.pb"),
        *("tfx/artifacts/Step/out/1/file", "tfx/cache/corpus/1", "tfx/checkpoints/qa/1"),
        *("tfx/metadata.sqlite", "tfx/metadata.sqlite-journal", "tfx/schema.pbtxt", "tfx/read/1"),
        *("../copy/withdrawn/1/file", "../copy/tfx/staging/qa/file"),
    ]:
        storage.write_text(str(output / name), "secret")
    storage.write_text(str(output / "tfx/sides.json"), "{}")
    return Layout(output), copy


def test_forgetting_leaves_only_the_newest_versions_however_often_it_is_killed(
    tmp_path, monkeypatch
):
    remove, kills = storage.remove, 0
    while True:
        (folder := tmp_path / str(kills)).mkdir()
        (layout, copy), calls = old_folder(folder), iter(range(kills))

        def dying(path, calls=calls):
            next(calls)
            remove(path)

        with monkeypatch.context() as patch:
            patch.setattr(storage, "remove", dying)
            try:
                forget(layout, copy, ["qa"])
                break
            except StopIteration:
                kills += 1
        assert all(Store(output, "qa").is_intact(2) for output in (layout.output, copy))
        forget(layout, copy, ["qa"])
        assert holding(folder, "secret") == []
    assert kills > 10 and holding(folder, "secret") == []
    assert (
        served_kinds(copy) == ["qa"]
        and "tags" not in Path(copy, "serving/models.config").read_text()
    )
    assert len(holding(Path(layout.output), "fresh")) == 3  # The model, its details and its logs.
    assert Path(layout.output, "tfx/sides.json").exists()


def test_a_file_that_cannot_be_deleted_is_an_error(tmp_path, monkeypatch):
    (layout, copy), remove = old_folder(tmp_path), storage.remove
    monkeypatch.setattr(storage, "remove", lambda path: "out/serving/qa/1" in path or remove(path))
    with pytest.raises(OSError, match="qa/1: could not be deleted"):
        forget(layout, copy, ["qa"])


def test_keep_bounds_the_versions_here_and_in_the_copy_and_after_a_rollback(tmp_path, capsys):
    output, copy = tmp_path / "out", tmp_path / "copy"
    for text, posts in (("first", [1]), ("second", [1, 2, 3, 4]), ("third", [1, 2, 5])):
        push(output, "qa", text, posts)
    (output / "metrics.json").write_text(json.dumps({"provenance": {"config": {"keep": 2}}}))
    publishing.prepare(str(output), str(copy))
    rollback(output)
    assert "brings back 2 posts that have been deleted" in capsys.readouterr().out
    assert Store(output, "qa").versions() == Store(copy, "qa").versions() == [3, 4]
    assert holding(tmp_path, "first") == []


def test_only_the_frames_that_the_config_names_stay(tmp_path):
    layout = Layout(tmp_path)
    used, stale = (f"{layout.frames}/{name}.jsonl" for name in ("data.posts.1", "data.posts.2"))
    for path in (used, stale):
        storage.write_text(path, "{}")
    drop_stale_frames(layout, [used, "elsewhere.csv"])
    assert storage.listed(layout.frames) == [used]
