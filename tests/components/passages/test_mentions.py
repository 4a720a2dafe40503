import pytest

from components.passages.mentions import USES
from corpora.records import Block, Mention, Post, Section
from keras_models.catalogue import Catalogue
from tests.corpus import passages_of

ASIDES = [f"On day {day} we asked them to put it in Unanet again." for day in range(40 * USES)]


@pytest.fixture(scope="module")
def uses():
    def uses(texts):
        posts = [Post(text, id=str(n), thread=str(n)) for n, text in enumerate(texts)]
        return [use.text for use in passages_of(posts, Catalogue(["unanet"]))[1][1:]]

    return uses


@pytest.mark.parametrize(
    ("before", "sentence"),
    [
        ("", "Unanet is where we track time"),
        ("Read this. ", "Our Unanet (the ERP) is where we track time"),
        ("Tools\n", "Unanet stands for nothing"),
    ],
)
def test_a_common_name_keeps_the_sentence_that_says_what_it_is(uses, before, sentence):
    assert uses([*ASIDES, before + sentence])[0] == sentence


def test_a_name_that_is_not_the_subject_is_not_defined(uses):
    assert uses([*ASIDES, "The password of Unanet is in the usual safe"]) == uses(ASIDES)


def test_short_lines_are_kept_last(uses):
    lines = [f"Here are the links for team {n}\nUnanet {n}\nand so on" for n in range(10 * USES)]
    kept = uses([*lines, *ASIDES[:3]])
    assert (len(kept), sorted(kept[:3])) == (USES, ASIDES[:3])


def test_a_passage_names_what_it_writes_or_links_to_and_less_so_its_heading_and_tags():
    text = "Zoom\nAsk the PRs bot, or Visual-Studio-based tools.\nslack up"
    post = Post(text, ("mail",), (Mention(17, 20, "robot"),), title="Zoom")
    post = post._replace(
        sections=(Section(0, "Zoom"),), blocks=(Block(len(text) - 8, len(text), "code"),)
    )
    catalogue = Catalogue(["mail", "robot", "slack", "tool", "visual studio", "zoom"])
    [row] = passages_of([post], catalogue)[0].to_pylist()
    assert row["entities"] == [0, 1, 3, 4, 5]
    assert row["strengths"] == [0.5, 1, 1, 1, 0.5]
    assert row["spellings"] == ["", "bot", "tools", "Visual-Studio", ""]


def test_posts_without_words_or_names_give_no_uses():
    table, uses = passages_of([Post(" ")], Catalogue(["zoom"]))
    assert (len(table), [use.text for use in uses]) == (0, [""])
