"""The split and the catalogue, through the passes that `check` drives without Beam."""

import numpy as np
import pytest

from components.corpus.records import questions_in
from components.corpus.splits import Cut
from corpora.errors import InputError
from corpora.notes import note_of
from corpora.records import WordPair


def posts(count):
    return [
        {"id": i, "text": f"Post {i} is about Visual Studio.", "tags": ["visual studio", f"own{i}"]}
        for i in range(count)
    ]


def test_a_tag_seen_only_in_held_out_threads_is_an_answer_but_is_not_asked_for(take):
    rows = [
        post | {"text": f"{post['text']} And about own{post['id']} too."} for post in posts(300)
    ]
    run = take(posts=rows)
    assert run.summary["evaluation"] == "held-out threads"
    assert 15 <= len(run.held_out) <= 45  # A tenth of 300, within three standard deviations.
    assert set(run.catalogue.answers) == {f"own{i}" for i in range(300)} | {"visual-studio"}
    assert {(q.text, q.context, q.answer, q.thread) for q in run.questions} == {
        (f"post {p.id} is about _blank_ .", p.tags, "visual-studio", p.thread) for p in run.held_out
    }


def definitions(count):
    return [{"text": f"Number {i} is a kind of tool.", "defines": f"tag{i}"} for i in range(count)]


def test_500_definition_questions_are_split_by_tag(take):
    intake = take(posts=[{"text": "A tool.", "tags": ["tool"]}, *definitions(500)])
    trained = questions_in(*intake.corpus.read(kind="made"))
    asked = intake.questions
    assert len(trained) + len(asked) == 500
    assert 70 <= len(asked) <= 130
    assert {q.context for q in trained}.isdisjoint(q.context for q in asked)
    assert not any("Number" in text for text in intake.texts)  # As posts, they would leak.
    assert asked[0].text.endswith("is a kind of _blank_ .")


def test_499_definition_questions_are_too_few(take):
    intake = take(posts=[{"text": "A tool.", "tags": ["tool"]}, *definitions(499)])
    assert "definitions" not in intake.method
    assert sum("Number" in text for text in intake.texts) == 499


def test_the_definition_behind_an_evaluation_question_is_not_trained_on(take):
    asked = {"question": "Number 1 is a kind of _blank_.", "context": ["tag1"], "answer": "tool"}
    intake = take(posts=definitions(3), eval=[asked])
    assert [text.split()[1] for text in intake.texts] == ["0", "2"]


def test_training_questions_alone_are_split(take):
    rows = [{"question": f"{i} _blank_", "context": [f"c{i}"], "answer": "a"} for i in range(12)]
    intake = take(train=rows)
    assert len(intake.questions) >= 4  # A third of so few.


def test_synonyms_follow_chains_and_survive_cycles(take):
    intake = take(
        posts=[{"text": "x", "tags": ["k8s", "b"]}],
        eval=[{"question": "_blank_", "context": [], "answer": "kube"}],
        synonyms=["k8s\tkube", "kube\tkubernetes", "a\tb", "b\ta"],
    )
    assert intake.catalogue.answers == ["a", "kubernetes"]
    assert intake.catalogue.spellings["k8s"] == intake.questions[0].answer == "kubernetes"


def test_a_tag_renamed_to_a_name_that_the_data_lacks_gets_a_warning(take):
    intake = take(
        posts=[{"text": "x", "tags": ["wallet", "k8s"]}, {"text": "y", "tags": ["kubernetes"]}],
        synonyms=["k8s\tkubernetes", "wallet\tpassbook", "js\tjavascript"],
    )
    [warning] = intake.summary["warnings"]
    assert "turn 1 of" in warning and "'wallet' into 'passbook'" in warning
    assert intake.catalogue.synonyms == {"k8s": "kubernetes", "wallet": "passbook"}


def test_a_links_wording_is_a_spelling_if_it_repeats_or_the_entity_is_an_id(take):
    def linked(text, entity):
        return {"text": text, "mentions": [{"start": 0, "end": len(text), "entity": entity}]}

    rows = [linked("URL", "locator"), linked("URL", "locator"), linked("it", "locator")]
    rows += [linked("this page", "locator")] * 2 + [linked("an address", "locator")]
    asked = {"question": "_blank_", "context": [], "answer": "q42"}
    intake = take(posts=[*rows, linked("D Adams", "Q42")], eval=[asked])
    assert intake.catalogue.spellings == {
        "locator": "locator",
        "q42": "q42",
        "url": "locator",
        "d-adams": "q42",
    }
    assert intake.catalogue.display_names == {"q42": "D Adams"}


def test_outside_counts_come_from_pairs_and_from_posts(take):
    intake = take(
        posts=[{"text": "x", "tags": ["sbt", "scala"]}],
        eval=[{"question": "_blank_", "context": [], "answer": "sbt"}],
        outside_pairs=["java\tmaven\t3"],
        outside_posts=[{"text": "sbt, sbt", "tags": ["scala"]}],
    )
    counts = [WordPair("java", "maven", 3), WordPair("scala", "sbt", 2)]
    assert list(intake.corpus.outside_counts()) == counts


def test_one_malformed_record_in_a_hundred_is_counted(take):
    intake = take(posts=[*posts(99), "{oops"])
    summary = intake.summary
    assert (summary["posts"], summary["skipped"]) == (99, 1)
    assert "posts.jsonl, line 100" in summary["warnings"][0]


def test_more_than_that_fails(take):
    with pytest.raises(InputError, match=r"(?s)posts.jsonl, line 99.*1 of the 99.*max_rejected"):
        take(posts=[*posts(98), "{oops"])


def test_the_cutoff_caps_what_is_held_out():
    assert Cut().updated(np.arange(1001) / 50_000, 0.1).cutoff == 1000 / 50_000


def test_an_excerpt_gives_its_tag_a_description_and_a_home(take):
    excerpt = {"id": "e1", "text": "A build tool.", "defines": "sbt"}
    run = take(posts=[*posts(9), excerpt], types=["sbt\ttool"])
    [stored] = [post for post in run.posts if post.defines]
    entity = run.corpus.catalogue["sbt"]
    assert (entity.description, entity.home, entity.types) == ("A build tool.", "e1", ("tool",))
    assert entity.thread == stored.thread


def test_ordinary_questions_reach_the_trainer_or_the_exam_and_are_no_documents(take):
    answers = [[], ["own1"], ["own1", "own2"]]
    rows = [{"question": f"What is number {i}?", "answers": answers[i % 3]} for i in range(30)]
    run = take(posts=posts(30), train=rows)
    examined = [question for question in run.questions if not question.thread]
    assert len(examined) >= 5
    assert len(run.questions) - len(examined) == len(run.held_out) >= 5
    assert {
        q.text: [*filter(None, [q.answer]), *q.other_answers]
        for q in examined + run.corpus.questions()
    } == {row["question"]: row["answers"] for row in rows}
    assert len(run.texts) == 30 - len(run.held_out)


def test_a_tagger_gets_held_out_threads_whatever_the_other_exams_are(take):
    run = take(posts=posts(100), tasks=["tags"])
    assert (len(run.posts), run.questions) == (100, [])
    assert len(run.held_out) >= 5


def test_rows_with_no_text_are_skipped_but_never_too_many(take):
    summary = take(posts=[*posts(9), *[{"text": " ", "id": f"e{i}"} for i in range(9)]]).summary
    assert (summary["posts"], summary["skipped"]) == (9, 9)
    assert summary["warnings"][0].startswith("Skipped 9 records with no text")


def test_two_posts_with_one_id_get_a_warning_that_names_it(take):
    run = take(posts=[*posts(9), {"id": 4, "text": "Another post.", "tags": ["sbt"]}])
    assert run.summary["posts"] == 10
    assert any("id 4 is repeated" in warning for warning in run.summary["warnings"])


def test_a_corpus_of_one_line_is_cut_into_shards(take, tmp_path, monkeypatch):
    monkeypatch.setattr("components.example_gen.parts.SHARD_CHARACTERS", 2**16)
    (tmp_path / "text.txt").write_text("word " * 100_000)
    run = take(posts=tmp_path / "text.txt", tasks=["embeddings"])
    assert " ".join(run.texts).split() == ["word"] * 100_000
    assert len(run.corpus.entries) > 1


def test_the_pages_that_a_list_lacks_are_named_unless_they_were_taken_out(take, tmp_path):
    (wiki := tmp_path / "wiki").mkdir()
    for name in ("Anchor", "Buoy", "Cleat"):
        (wiki / f"{name}.md").write_text(f"# {name}\n\nEvery boat has an anchor and a {name}.")

    def named():
        warnings = take(posts=wiki, entities=["anchor"]).summary["warnings"]
        return [text.split(".")[0] for text in warnings if "list lacks" in text]

    assert named() == ["The entity list lacks the pages buoy, cleat"]
    (wiki / "Davit.md").write_text("# Davit\n\nIt lowers the boat.")
    assert named() == ["The entity list lacks the pages davit, buoy, cleat"]
    note_of(tmp_path / "entities.tsv").write_text('{"offered": ["anchor", "buoy", "cleat"]}')
    assert named() == ["The entity list lacks the pages davit"]
