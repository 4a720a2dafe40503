"""What stays as it was when the data grows, and what is read again."""

import csv
import random
import shutil
import tarfile
from pathlib import Path

import pytest

from components.corpus.splits import Splits
from components.corpus.tf_examples import read_examples
from components.example_gen import parts
from corpora import read
from corpora.errors import InputError

# `tests/compatibility/record_threads.py` says how it was made.
RELEASED = Path(__file__).parents[2] / "compatibility/format_1/threads.tar.xz"


def export(path, numbers):
    """Each number is a question and its reply."""
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "parent_id", "text", "tags"])
        for n in numbers:
            table.writerow([f"r{n}", f"q{n}", f"We mended thread {n} with sbt clean, at last.", ""])
            table.writerow([f"q{n}", "", f"Why does sbt fail in thread {n} today?", "sbt"])
    return path


def held_out(run):
    """The numbers of the held-out threads, of which no post may be on the other side."""
    held = {int(post.id[1:]) for post in run.held_out}
    assert held.isdisjoint(int(text.split("thread ")[1].split()[0]) for text in run.texts)
    return held


def test_a_thread_keeps_its_side_when_rows_are_added_or_reordered(take, tmp_path):
    before = held_out(take(posts=export(tmp_path / "a.csv", reversed(range(200)))))
    assert len(before) >= 10
    for numbers in (reversed(range(230)), random.Random(0).sample(range(260), 260)):
        after = held_out(take(posts=export(tmp_path / "b.csv", numbers)))
        assert after & set(range(200)) == before
    assert after > before


def test_a_thread_that_two_exports_have_is_on_one_side_and_its_id_is_named(take, tmp_path):
    export(tmp_path / "exports/may.csv", range(150))
    export(tmp_path / "exports/june.csv", reversed(range(50, 200)))
    run = take(posts=tmp_path / "exports")
    assert held_out(run) & set(range(50, 150))
    assert "100 posts occur more than once, such as the one with the id 'q" in str(run.summary)


def test_only_the_files_that_changed_are_read(take, tmp_path, monkeypatch):
    opened, read_posts = [], read.read_posts
    monkeypatch.setattr(read, "read_posts", lambda s: opened.append(s.name) or read_posts(s))
    monkeypatch.setattr("components.example_gen.parts._SMALL_FILE", 0)

    def update():
        opened.clear()
        return {int(post.id[1:]) for post in take(posts=tmp_path / "exports").posts}

    export(tmp_path / "exports/1.csv", range(40))
    assert (update(), opened) == (set(range(40)), ["1.csv"])
    export(tmp_path / "exports/2.csv", range(40, 50))
    assert (update(), opened) == (set(range(50)), ["2.csv"])
    export(tmp_path / "exports/2.csv", range(40, 45))
    assert (update(), opened) == (set(range(45)), ["2.csv"])
    (tmp_path / "exports/2.csv").unlink()
    assert (update(), opened) == (set(range(40)), [])


def test_of_a_file_that_changed_only_the_shard_with_the_edit_is_made(take, monkeypatch):
    made, as_shard = [], parts.as_shard
    monkeypatch.setattr(
        parts, "as_shard", lambda rows, *more: made.append(len(rows)) or as_shard(rows, *more)
    )
    monkeypatch.setattr(parts, "SHARD_CHARACTERS", 4000)
    rows = [{"id": n, "text": f"Post {n} is about sbt.", "tags": ["sbt"]} for n in range(300)]
    take(posts=rows, tasks=["tags"])
    assert (len(made) > 3, sum(made)) == (True, 300)
    made.clear()
    run = take(posts=[{"id": "new", "text": "Hello."}, *rows], entities=["post"], tasks=["tags"])
    assert (len(made), len(run.posts)) == (1, 301)


def test_damaged_sides_get_a_message(tmp_path):
    (tmp_path / "sides.json").write_text('{"posts": 1')
    with pytest.raises(InputError, match="damaged"):
        Splits.load(str(tmp_path / "sides.json"))


@pytest.fixture
def released(tmp_path):
    """The numbers of the threads that commit 174b8a2 held out of 200, in `take`'s folder."""
    with tarfile.open(RELEASED) as archive:
        archive.extractall(tmp_path, filter="data")
    rows = read_examples(f"{tmp_path}/out/tfx/artifacts/ExampleGen/examples", {"text": ""})
    texts = [row["text"] for row in rows]
    return set(range(200)) - {int(text.split("thread ")[1].split()[0]) for text in texts}


def test_an_older_output_folder_keeps_its_sides(take, tmp_path, released):
    assert len(released) >= 10
    first = take(posts=export(tmp_path / "a.csv", reversed(range(210))))
    assert held_out(first) & set(range(200)) == released
    assert "kept its side" in first.summary["warnings"][-1]
    assert not any(first.summary["unfair_versions"].values())
    second = take(posts=export(tmp_path / "a.csv", reversed(range(220))))
    assert held_out(second) & set(range(210)) == held_out(first)


def test_without_its_artifacts_the_served_lead_does_not_count(take, tmp_path, released):
    shutil.rmtree(tmp_path / "out/tfx/artifacts")
    summary = take(posts=export(tmp_path / "a.csv", reversed(range(210)))).summary
    assert summary["unfair_versions"] == {"embeddings": [1], "qa": [1]}
    assert "split afresh" in summary["warnings"][-1]
