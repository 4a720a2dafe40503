"""What is left out once all the files are seen together."""

import json
import shutil
from pathlib import Path

import pytest

from corpora.errors import InputError

CASES = Path(__file__).parents[2] / "cases/private"


def test_of_a_ticket_that_two_exports_hold_the_later_is_kept(take, tmp_path):
    run = take(posts=CASES / "exports", tasks=["embeddings"])
    assert sorted(post.id for post in run.posts) == ["FER-3", "FER-4", "FER-5"]
    assert (run.summary["posts"], run.summary["skipped"], run.summary["private"]) == (3, 1, 0)
    text = " ".join(post.text for post in run.posts)
    assert "level two" in text and "level five" not in text
    assert "five" not in {word for shard in run.corpus.read() for word in shard.tokens.words}
    [listed] = map(json.loads, (tmp_path / "out/rejects.jsonl").read_text().splitlines())
    assert "FER-3 is an older copy" in listed["reason"]


def test_a_ticket_that_has_become_private_takes_its_older_copy_with_it(take, tmp_path):
    shutil.copytree(CASES / "exports", tmp_path / "exports")
    header = "Issue key,Summary,Description,Updated,Security Level\n"
    (tmp_path / "exports/may.csv").write_text(
        f"{header}FER-3,Hush,No word.,2031-05-01 10:00,Staff\n"
    )
    run = take(posts=tmp_path / "exports", tasks=["embeddings"])
    assert sorted(post.id for post in run.posts) == ["FER-4", "FER-5"]
    assert run.summary["private"] == 1


def test_unrelated_files_that_are_both_numbered_from_one_stay_apart(take, tmp_path):
    (tmp_path / "both").mkdir()
    for name in ("boats", "cars"):
        (tmp_path / f"both/{name}.csv").write_text(f"id,text\n1,We like {name} a lot.\n")
    run = take(posts=tmp_path / "both", tasks=["embeddings"])
    assert (len(run.posts), run.summary["skipped"]) == (2, 0)


def test_private_records_are_counted_and_can_be_asked_for(take):
    summary = take(posts=CASES / "discourse.json", tasks=["embeddings"]).summary
    assert (summary["posts"], summary["skipped"], summary["private"]) == (2, 3, 3)
    asked = {"path": str(CASES / "discourse.json"), "include_private": True}
    assert take(posts=asked, tasks=["embeddings"]).summary["posts"] == 5


def test_data_that_is_all_private_says_so(take, tmp_path):
    (tmp_path / "draft.md").write_text("---\ndraft: true\n---\nNot yet.")
    with pytest.raises(InputError, match=r"1 records are marked as private.*include_private"):
        take(posts=tmp_path / "draft.md")


def test_a_second_table_gives_its_tags_to_a_question_and_its_answers(take, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/Questions.csv").write_text("Id,Title,Body\n1,Why,Is it so?\n")
    (tmp_path / "site/Answers.csv").write_text("Id,ParentId,Body\n2,1,It is so.\n")
    (tmp_path / "site/Tags.csv").write_text("Id,Tag\n1,sbt\n1,scala\n")
    run = take(posts=tmp_path / "site", tasks=["tags"])
    assert {post.id: post.tags for post in run.posts} == dict.fromkeys("12", ("sbt", "scala"))
    assert not run.problems
