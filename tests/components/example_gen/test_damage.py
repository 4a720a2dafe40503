"""Ordinary changes to an export pass, and each kind of damage is named."""

import json
import random

import pytest

from components.corpus.inventory import Inventory
from components.corpus.records import Record
from components.example_gen.damage import check, vanished
from corpora.errors import DamagedExport
from corpora.records import Post
from keras_models.catalogue import Catalogue, Entity
from tests.corpus import write_corpus


def page(n, seed=0):
    words = random.Random(f"{n} {seed}").choices([f"w{i}" for i in range(200)], k=40)
    return Post(" ".join(words), (f"tag{n % 12}",), thread=f"t{n}", id=f"docs/{n}.md")


PAGES = [page(n) for n in range(30)]
ENTITIES = [f"tool{n}" for n in range(20)]


def edited(change, posts=PAGES):
    return [post._replace(**change(post)) for post in posts]


FOOTED = edited(lambda post: {"text": f"{post.text}\nAsk the help desk. All rights reserved."})


@pytest.fixture
def losses(tmp_path):
    def losses(now, then=PAGES, entities=ENTITIES, private=0, has_id=True):
        def corpus(name, posts, entities):
            records = [Record(post, has_id=has_id) for post in posts]
            return write_corpus(tmp_path / name, [records], Catalogue(map(Entity, entities)))

        old, new = corpus("then", then, ENTITIES), corpus("now", now, entities)
        found = vanished(
            Inventory.take(old), old.uri, Inventory.take(new, private), new, listed=True
        )
        return " ".join(found)

    return losses


ORDINARY = {
    "one page deleted": PAGES[1:],
    "a few pages rewritten": [*(page(n, 1) for n in range(5)), *PAGES[5:]],
    "a folder renamed": edited(lambda post: {"id": f"manual/{post.id}"}),
    "a footer everywhere": FOOTED,
    "both at once": edited(lambda post: {"id": f"manual/{post.id}", "thread": ""}, FOOTED),
    "a large import": [page(n) for n in range(300)],
}


@pytest.mark.parametrize("has_id", [True, False])
@pytest.mark.parametrize("change", ORDINARY)
def test_an_ordinary_change_passes(losses, change, has_id):
    assert losses(ORDINARY[change], has_id=has_id) == ""


RUBBISH = "30 of the 30 posts have lost their text, or it has turned to rubbish, such as 'docs/0"
DAMAGED = {
    "15 of the 30 posts are gone, such as 'docs/15.md', 'docs/16.md'": PAGES[:15],
    "15 of the 30 posts are gone": [*PAGES[:15], *(page(n) for n in range(30, 90))],
    RUBBISH: edited(lambda post: {"text": post.text.encode().hex(" ", 4)}),
    f"{RUBBISH}.md'": edited(lambda post: {"text": " ".join(sorted(post.text.split()))}),
    "30 of the 30 posts have lost their text": edited(lambda post: {"text": post.text[:20]}),
    "12 of the 12 tags are gone, such as 'tag0'": edited(lambda post: {"tags": ()}),
    "18 of the 30 tagged posts have lost their tags.": [
        *PAGES[:12],
        *edited(lambda post: {"tags": ()}, PAGES[12:]),
    ],
}


@pytest.mark.parametrize("message", DAMAGED)
def test_damage_is_named(losses, message):
    assert losses(DAMAGED[message]).startswith(message)


def test_an_entity_list_may_lose_a_few_names_but_not_most(losses):
    assert losses(PAGES, entities=ENTITIES[:17]) == ""
    cut = losses(PAGES, entities=ENTITIES[:5])
    assert cut.startswith("15 of the 20 entities are gone, such as 'tool")


def test_missing_posts_show_even_if_the_others_have_their_words(losses):
    alike = edited(lambda post: {"text": f"{PAGES[0].text} {post.id}"})
    assert losses(alike[:15], then=alike).startswith("15 of the 30 posts are gone")


@pytest.mark.parametrize("has_id", [True, False])
def test_posts_that_turn_private_take_their_tags_with_them(losses, has_id):
    assert losses(PAGES[:4], private=26, has_id=has_id) == ""
    assert losses(PAGES[:4], private=2, has_id=has_id).startswith("26 of the 30 posts are gone")


def test_a_version_with_no_inventory_is_known_by_its_count_of_posts(tmp_path):
    (tmp_path / "serving/qa/1").mkdir(parents=True)
    (tmp_path / "serving/qa/1/saved_model.pb").touch()
    (metrics := tmp_path / "metrics.json").write_text('{"data": {"posts": 30}}')
    for _ in range(2):  # The refusal's own metrics.json does not become the standard.
        with pytest.raises(DamagedExport, match="15 of the 30 posts are gone") as refusal:
            check(str(tmp_path), None, None, {"posts": 15, "private": 0}, False)
        metrics.write_text(json.dumps({"data": refusal.value.data}))
    check(str(tmp_path), None, None, {"posts": 15, "private": 14}, False)
