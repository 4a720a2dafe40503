import json

import pytest
from tfx.types import standard_artifacts

from components.passages import executor
from components.passages.stored import StoredPassages
from corpora.records import Post
from keras_models.catalogue import Catalogue
from tests.corpus import write_corpus

OLD, NEW = "Maven builds the jar.", "Gradle builds it sooner than Maven."


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the step on a shard for each text. Gives its output, and the texts that it cut."""
    cut, real = [], executor.cut
    monkeypatch.setattr(
        executor,
        "cut",
        lambda shard, language: cut.append(shard["text"][0]) or real(shard, language),
    )

    def run(texts, names=("maven",), cold=False):
        folder, artifacts = tmp_path / str(len(list(tmp_path.iterdir()))), {}
        for name in ("corpus", "passages"):
            (folder / name).mkdir(parents=True)
            artifacts[name] = [standard_artifacts.String()]
            artifacts[name][0].uri = str(folder / name)
        shards = [[Post(text, id="1", thread=text)] for text in texts]
        write_corpus(folder / "corpus", shards, Catalogue(names), cache=tmp_path / "cache")
        settings = {
            "encoder": None,
            "reranker": None,
            "language": "english",
            "code": "",
            "cold": cold,
        }
        cut.clear()
        executor.Executor().Do(artifacts, artifacts, {"settings_json": json.dumps(settings)})
        return StoredPassages(str(folder / "passages")), sorted(cut)

    return run


def test_an_update_cuts_only_new_posts_and_gives_what_a_cold_run_does(run):
    run([OLD])
    updated, cut = run([NEW, OLD])
    assert cut == [NEW]
    cold, cut = run([NEW, OLD], cold=True)
    assert cut == [NEW, OLD]
    assert updated.table().equals(cold.table()) and updated.uses() == cold.uses()


def test_a_new_entity_is_found_in_old_posts_which_are_not_cut_again(run):
    run([NEW])
    stored, cut = run([NEW], ("gradle", "maven"))
    assert cut == []
    assert sorted(stored.table()["spellings"][0].as_py()) == ["Gradle", "Maven"]
