"""One training, and all that is done with its SavedModel."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

import clozeflow
from clozeflow.cli import app
from components.corpus.delta import Delta, Fingerprints
from components.corpus.shard import Shard
from components.evaluator.exam import SavedModel
from components.evaluator.predictions import Predictions
from components.passages.stored import StoredPassages
from components.tasks.tags import trainer
from components.tasks.tags.exam import TagsExam
from components.tasks.tags.test_set import TaggedPosts
from components.trainer.job import CannotKeepWeights, Job
from corpora.errors import InputError
from corpora.records import Post
from keras_models.catalogue import Catalogue, Entity
from keras_models.tags import terms
from serving import keras_file, tags
from tests.corpus import write_corpus
from tests.graphs import misplaced, nodes, unlinked
from tests.tickets import TOPICS, tickets

CATALOGUE = Catalogue(
    [Entity("network", synonyms=("lan",)), Entity("scanner", description="Flatbed glass and dpi.")]
)


def stored(rows):
    for row in rows:
        text = f"{row['title']}\n{row['body']}"
        yield Post(text, tuple(row["tags"]), thread=row["id"], id=row["id"], title=row["title"])


POSTS = [
    *stored(tickets(120)),
    Post("router cable", id="held", thread="held", tags=("held-out",)),
    Post("router cable", id="reply", thread="T-0-0", tags=("billing",), is_reply=True),
    Post("Flatbed glass and dpi.", id="excerpt", thread="x", tags=("scanner",), defines="scanner"),
]


def train(folder, posts=POSTS, served=None, keeps_weights=False, **settings):
    corpus = write_corpus(folder / "corpus", [posts], CATALOGUE, held_out=["held"])
    now, then = Fingerprints.of(corpus), Fingerprints.read(served and str(served / "details"))
    now.write(str(folder / "details"))
    StoredPassages(str(folder / "passages")).write_models(None, None)
    job = Job(
        corpus,
        settings,
        0,
        *(str(folder / name) for name in ("model", "details", "logs", "checkpoints")),
        inputs={"passages": str(folder / "passages")},
        delta=then and Delta.between(then, now),
        served_details=served and str(served / "details"),
        keeps_weights=keeps_weights,
    )
    with job:
        trainer.train(job)
    return json.loads((folder / "details/summary.json").read_text())


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    train(folder := tmp_path_factory.mktemp("tags"))
    return folder


@pytest.fixture(scope="module")
def saved(trained):
    return SavedModel(trained / "model")


@pytest.fixture(scope="module")
def model(trained):
    with clozeflow.load(trained / "model") as loaded:
        yield loaded


def explain(saved, *texts):
    return saved.call("explain", [{"text": text} for text in texts])


def test_only_training_posts_are_learnt_but_every_tag_is_known(saved):
    uses = dict(zip(TagsExam().names(saved), saved.variable("uses"), strict=True))
    assert uses.keys() == {*TOPICS, "held-out", "scanner"}
    assert uses["held-out"] == uses["scanner"] == 0
    assert sum(uses.values()) == 120 + 40


def test_training_has_the_tokens_that_serving_makes():
    texts = [
        "Help! It broke\nSee app.yml.",
        "One line",
        "\n Late\r\nbody",
        "?",
        "a\n" + "b " * 9000,
    ]
    posts = Shard.of([POSTS[0]._replace(text=text) for text in texts])
    assert trainer.tokens_of(posts).to_list() == terms.tokenised(texts).to_list()


def test_a_tag_comes_with_its_words_and_posts(model):
    first, second, third, *_ = model.tag("Please help\nMy invoice, the refund, a router and wifi")
    found = {tag.name: tag for tag in (first, second)}
    assert first.chosen and second.chosen and not third.chosen
    assert set(found["billing"].words[:2]) == {"invoice", "refund"}
    assert set(found["network"].words[:2]) == {"router", "wifi"}
    tags_of = {post.id: post.tags for post in POSTS}
    assert ["billing" in tags_of[post] for post in found["billing"].posts] == [True] * 3


def test_a_tag_without_posts_gains_by_its_name_and_description(model):
    def scanner(text):
        return next(tag for tag in model.tag(text) if tag.name == "scanner")

    named = scanner("the scanner is not working")
    assert named.probability > 2 * scanner("this is not working").probability
    assert (named.words, named.posts) == (["scanner"], [])


def test_the_shares_add_up_to_the_log_odds(saved):
    [row] = explain(saved, "toner and paper")
    odds = np.sum([shares for name, shares in row.items() if name.endswith("_score")], axis=0)
    assert 1 / (1 + np.exp(-odds[:8])) == pytest.approx(row["probabilities"][:8], abs=1e-5)
    assert (row["tags"][8:], row["probabilities"][8:]) == (["", ""], [0, 0])


def test_a_row_does_not_depend_on_its_batch(saved):
    odd = ["", " ?! ", "x" * 100_001, "toner " * 16_000, "\0\ud800 таблица", "未知"]
    texts = [*odd, *(post.text for post in POSTS[:14])]
    together = explain(saved, *texts)
    problems = [tags.NO_WORDS, tags.NO_WORDS, tags.TOO_LONG, "", "", ""]
    assert [row["problem"] for row in together[:6]] == problems
    assert [row["warning"] for row in together[:6]] == ["", "", "", tags.CUT, "", ""]
    assert [row["tags"][0] for row in together[:5]] == ["", "", "", "printer", "база-данных"]
    for text, row in zip(texts, together, strict=True):
        [alone] = explain(saved, text)
        assert alone["probabilities"] == pytest.approx(row["probabilities"], abs=1e-5)
        assert (alone["words"][0], alone["post_ids"][0]) == (row["words"][0], row["post_ids"][0])


def test_the_signatures_and_the_keras_file_agree(trained, saved):
    [row] = saved.call("serving_default", [{"text": "a segfault in the linker"}])
    assert row.keys() == {"tags", "probabilities", "problem", "warning"}
    again = keras_file.read(trained / "model")
    [probabilities] = again.predict(["a segfault in the linker"], verbose=0)
    assert row["tags"][0] == again.tags[probabilities.argmax()] == "c++"
    assert np.sort(probabilities)[::-1] == pytest.approx(row["probabilities"][:8], abs=1e-5)


def test_every_op_is_linked_into_tf_serving_and_can_be_placed(trained):
    assert unlinked(trained / "model") == misplaced(trained / "model") == set()
    products = [node for node in nodes(trained / "model") if "MatMul" in node.op]
    assert {node.device for node in products} == {""}


def test_a_lost_tag_is_a_miss_and_a_synonym_is_none(saved):
    examples = [
        {"text": "router cable wifi", "tags": ["lan"]},
        {"text": "router cable wifi", "tags": ["lost", "network"]},
        {"text": "toner paper tray", "tags": ["lost"]},
    ]
    exam = TagsExam()
    predictions = Predictions(examples, exam.mark(saved, examples))
    assert predictions["points"].tolist() == [1, 0.5, 0]
    expected = {
        "precision_at_1": 2 / 3,
        "recall_at_5": (1 + 0.5 + 0) / 3,
        "unknown_tags": 2 / 4,
        "chosen_f1": 2 * 2 / (3 + 4),  # Three are chosen, two of them rightly, of four.
    }
    assert {key: exam.figures(predictions)[key] for key in expected} == pytest.approx(expected)
    assert [row["given"] for row in exam.findings(saved, predictions)["mistakes"]] == ["printer"]


def test_evaluate_takes_tagged_posts(trained, caplog):
    rows = [*tickets(30, seed=1), {"id": "bare", "title": "No", "body": "tags", "tags": []}]
    found = clozeflow.evaluate(trained / "model", rows)
    assert (found["count"], found["precision_at_1"], found["recall_at_5"]) == (30, 1, 1)
    assert "left out 1 of 31 posts" in caplog.text
    with pytest.raises(InputError, match="none of its posts has tags"):
        clozeflow.evaluate(trained / "model", rows[-1:])


def test_the_command(trained, tmp_path):
    path = tmp_path / "new.csv"
    path.write_text("id,title,body\n7,Locked,my password\n8,,?\n")
    printed = CliRunner().invoke(app, ["tag", str(trained / "model"), "--file", str(path)]).stdout
    first, second = map(json.loads, printed.splitlines())
    assert (first["id"], first["tags"][0], first["chosen"]) == ("7", "login", ["login"])
    assert first["probabilities"] == sorted(first["probabilities"], reverse=True)
    assert (second["tags"], second["error"]) == ([], tags.NO_WORDS)
    one = CliRunner().invoke(app, ["tag", str(trained / "model"), "my toner", "--explain"]).stdout
    assert "Chosen: printer\nprinter: words toner; similar posts T-0-" in one


def test_an_update_keeps_the_weights_until_much_is_new(trained, tmp_path, monkeypatch):
    exported = []
    monkeypatch.setattr(tags, "export", lambda model, *_: exported.append(model))
    monkeypatch.setattr(trainer, "_fit", lambda *_: ["fitted"])
    new = [Post(f"vpn tunnel {n}", id=f"n{n}", thread=f"n{n}", tags=("remote",)) for n in range(40)]
    assert train(tmp_path, POSTS + new[:10], trained)["history"] == []
    [updated] = exported
    assert updated.tags[updated.predict(["the tunnel"], verbose=0).argmax()] == "remote"
    # 10 of 133 posts were new, and now 30 of 163 are. Neither is a fifth, but their sum is.
    assert train(tmp_path / "next", POSTS + new, tmp_path)["history"] == ["fitted"]
    assert train(tmp_path / "other", POSTS, trained, cost=2.0)["history"] == ["fitted"]


def examine(folder, posts):
    corpus = write_corpus(folder, [posts], CATALOGUE, held_out=["held"])
    test_set = TaggedPosts(SimpleNamespace(corpus=corpus), {})
    examples = list(test_set.examples())
    if test_set.problem:
        raise InputError(test_set.problem)
    return [row["tags"] for row in examples], TagsExam().warnings(Predictions(examples, []))


def test_the_exam_is_the_held_out_posts_or_says_that_it_is_not(tmp_path):
    assert examine(tmp_path, POSTS) == ([["held-out"]], [])
    own, [warning] = examine(tmp_path, POSTS[1:2])
    assert own == [list(POSTS[1].tags)] and "the posts that it learnt from" in warning
    with pytest.raises(InputError, match="No post has tags"):
        examine(tmp_path, POSTS[-2:])


@pytest.mark.slow
def test_one_post_is_enough(tmp_path):
    train(tmp_path, POSTS[-3:-2])
    [row] = explain(SavedModel(tmp_path / "model"), "router cable")
    assert (row["tags"][:2], row["chosen"][0]) == (["held-out", ""], True)


def test_kept_weights_go_with_todays_tags_and_their_own_settings(trained, tmp_path):
    posts = [post for post in POSTS if "login" not in post.tags]
    summary = train(tmp_path, posts, trained, keeps_weights=True, cost=1e-9)
    old, new = (keras_file.read(folder / "model") for folder in (trained, tmp_path))
    assert (summary["history"], new.settings) == ([], old.settings)
    np.testing.assert_equal(new.total.get_weights(), old.total.get_weights())
    assert "login" not in TagsExam().names(SavedModel(tmp_path / "model"))
    with pytest.raises(CannotKeepWeights, match="details are not in"):
        train(tmp_path / "other", keeps_weights=True)
