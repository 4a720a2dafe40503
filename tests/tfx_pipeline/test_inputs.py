import pytest

from components.passages.encoder import pinned
from corpora.errors import InputError
from tests.tiny_encoder import write_encoder
from tfx_pipeline.config_file import load_config
from tfx_pipeline.inputs import Fingerprints, code_fingerprint, files_fingerprint, inputs_of
from tfx_pipeline.layout import Layout


def config(path, **more):
    return load_config({"output": str(path.parent / "out"), "data": {"posts": str(path)}, **more})


def test_only_data_with_entities_trains_a_qa_model(tmp_path):
    (tmp_path / "a.txt").write_text("plain text\n")
    (tmp_path / "b[1].jsonl").write_text('{"text": "x"}\n{"text": "y", "tags": ["t"]}\n')
    assert "qa" not in inputs_of(config(tmp_path / "a.txt")).tasks
    assert "qa" in inputs_of(config(tmp_path / "b[1].jsonl")).tasks
    assert "qa" not in inputs_of(config(tmp_path / "b[1].jsonl", models=["embeddings"])).tasks


def test_the_fingerprint_follows_the_files(tmp_path):
    (tmp_path / "a.txt").write_text("one\n")
    everything = config(tmp_path / "*.txt")
    before = files_fingerprint(everything)
    assert files_fingerprint(everything) == before
    (tmp_path / "a.txt").write_text("one two\n")
    changed = files_fingerprint(everything)
    (tmp_path / "b.txt").write_text("three\n")
    assert len({before, changed, files_fingerprint(everything)}) == 3


def test_an_output_folder_takes_one_process_at_a_time(tmp_path):
    with Layout(tmp_path).lock(), pytest.raises(InputError, match="another clozeflow process"):
        Layout(tmp_path).lock().__enter__()
    with Layout(tmp_path).lock():
        assert (tmp_path / "tfx/format_version").read_text() == "3\n"


def test_a_newer_output_folder_is_refused(tmp_path):
    (tmp_path / "tfx").mkdir()
    (tmp_path / "tfx/format_version").write_text("4\n")
    with pytest.raises(InputError, match="has format 4"):
        Layout(tmp_path).lock().__enter__()


def test_an_edit_to_the_code_changes_the_first_steps_cache_key(tmp_path, monkeypatch):
    from tfx_pipeline.preparation import prepare_data

    (tmp_path / "edited_package").mkdir()
    (tmp_path / "a.txt").write_text("plain text\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("tfx_pipeline.inputs._PACKAGES", ["edited_package"])
    settings, uncached = config(tmp_path / "a.txt"), Fingerprints(code=code_fingerprint.__wrapped__)

    def key(code):
        (tmp_path / "edited_package/reader.py").write_text(code)
        return prepare_data(settings, inputs_of(settings), uncached).example_gen.exec_properties

    assert key("limit = 1") == key("limit = 1") != key("limit = 2")


def test_an_encoder_beside_the_config_is_checked_before_any_step(tmp_path):
    (tmp_path / "a.txt").write_text("plain text\n")
    path = tmp_path / "clozeflow.toml"
    path.write_text('output = "out"\n[data]\nposts = "a.txt"\n[encoder]\nmodel = "./mine"')
    with pytest.raises(InputError, match="mine: there is no such folder"):
        inputs_of(load_config(path))
    folder = write_encoder(tmp_path / "mine")
    encoder = pinned(load_config(path, ["encoder.model=mine"]).encoder)
    assert (encoder.model, len(encoder.revision)) == (folder, 40)
