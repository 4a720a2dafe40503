import numpy as np
import pytest

from keras_models.qa.features import cooccurrences, triggers
from keras_models.qa.features.triggers import Channel, Table
from keras_models.qa.vocabulary import Vocabulary
from tests.blanks import count

SCALA, JAVA = 5, 6  # As a model takes them: id + 1.


@pytest.fixture
def posts(document):
    return [
        document("sbt builds . sbt and scala-test .", ["scala"], group=1),
        document("sbt tests .", ["scala"], group=2),
        document("maven builds .", ["java", "junit"], group=3),
    ]


@pytest.fixture
def g(spread_out):
    def look_up(counts, context, fold=None):
        fold = None if fold is None else np.array([fold])
        found = counts.evidence([triggers.COOCCURRENCE], {"context": np.array([context])}, fold)
        return spread_out(found)[0, 0] * counts.prior, found["support"][0, 0]

    return look_up


def test_g_is_the_mean_of_each_tags_smoothed_shares(posts, counts_of, g):
    # scala: sbt 3 and scala-test 1, over 4 + 1. java: maven 1, over 1 + 1.
    evidence, support = g(counts_of(posts), [SCALA, JAVA, 0])
    np.testing.assert_allclose(evidence, [3 / 5 / 2, 1 / 2 / 2, 1 / 5 / 2, 0], rtol=1e-6)
    assert support == 2


def test_an_example_sees_nothing_of_its_own_group(posts, counts_of, g):
    counts = counts_of(posts)
    # Without the first post, scala has one sbt: 1 / (1 + 1).
    np.testing.assert_allclose(g(counts, [SCALA], fold=1)[0], [0.5, 0, 0, 0], atol=1e-6)
    evidence, support = g(counts, [JAVA], fold=3)
    assert not evidence.any() and support == 0


def test_outside_counts_are_added_and_never_left_out(posts, counts_of, g):
    counts = counts_of(posts, outside=[(JAVA - 1, 3, 1.5), (JAVA - 1, 3, 0.5)])
    np.testing.assert_allclose(g(counts, [JAVA])[0], [0, 1 / 4, 0, 2 / 4], atol=1e-6)
    np.testing.assert_allclose(g(counts, [JAVA], fold=3)[0], [0, 0, 0, 2 / 3], atol=1e-6)


def test_where_posts_have_links_only_links_count(document, counts_of, g):
    counts = counts_of([document("it=sbt and maven .", ["scala"])] * 500)
    np.testing.assert_allclose(g(counts, [SCALA])[0], [500 / 501, 0, 0, 0], rtol=1e-6)


@pytest.mark.parametrize(
    ("table", "trigger", "expected"),
    [
        (
            Table.AFTER,
            2,
            [1 / 3 / (4 / 8), 1 / 3 / (2 / 8), 0, 0],
        ),  # sbt and maven precede "builds"
        (Table.WORD_TAGS, 2, [0, 0, 0, 1 / 2 / (3 / 6)]),  # junit is a tag over "builds"
        (Table.ENTITY, 3, [1 / 2 / (2 / 6), 0, 0, 0]),  # scala-test stands near sbt
        (Table.SAME, 2, [0, 1 / 2 / (1 / 4), 0, 0]),
        (Table.NAME, 10, [0, 0, 0.5 / 1.5 / (1 / 4), 0]),  # "scala" is half of scala-test
    ],
)
def test_each_table_has_its_own_smoothed_prior(
    posts, counts_of, spread_out, table, trigger, expected
):
    channel = Channel(table, lambda blank: blank["trigger"])
    found = counts_of(posts).evidence([channel], {"trigger": np.array([[trigger]])})
    np.testing.assert_allclose(spread_out(found)[0, 0], expected, rtol=1e-6)


def test_leaving_a_fold_out_equals_counting_without_it(
    tools, posts, counts_of, vocabulary, spread_out, blanks_of
):
    documents, channels = tools + posts, triggers.channels(list(triggers.EVIDENCE))
    blanks = blanks_of(posts[:1])
    blanks["context_words"] = vocabulary.name_words[blanks["context"]].reshape(3, -1)
    others = counts_of([d for d in documents if d["group"] % 16 != 1]).evidence(channels, blanks)
    left_out = counts_of(documents).evidence(channels, blanks, np.ones(3, int))
    np.testing.assert_array_equal(left_out["support"], others["support"])
    # The priors are of all the folds, so each answer's ratio may differ by a constant.
    ours, theirs = spread_out(left_out), spread_out(others)
    np.testing.assert_array_equal(ours > 1e-5, theirs > 0)
    np.testing.assert_allclose(ours * theirs[::-1], theirs * ours[::-1], atol=1e-4)


def test_a_common_word_is_dropped_however_the_documents_are_split(tools, monkeypatch):
    monkeypatch.setattr(cooccurrences, "COMMON", 40)
    whole = count(tools, 4)
    # "it" has 4 answers in 16 folds, and "builds" only 2 in 16.
    assert whole.common.tolist() == [triggers.key(Table.WORD, 4)]
    parts = cooccurrences.merge([count(part, 4) for part in (tools[:250], tools[250:], [])])
    for merged, expected in zip(parts, whole, strict=True):
        np.testing.assert_array_equal(merged, expected)


def test_a_phrase_counts_only_where_both_its_parts_hold(document, counts_of, blanks_of, spread_out):
    rows = [("sbt builds .", "scala"), ("junit tests .", "scala"), ("maven builds .", "java")]
    documents = [document(text, [tag]) for text, tag in rows]
    tag_and_next_word = triggers.EVIDENCE["phrases"][1]
    found = counts_of(documents).evidence([tag_and_next_word], blanks_of(documents))
    assert np.argwhere(spread_out(found)[:, 0]).tolist() == [[0, 0], [1, 3], [2, 1]]


def test_the_same_phrases_stay_however_the_documents_are_split(tools, monkeypatch):
    monkeypatch.setattr(cooccurrences, "MOST_PHRASES", 50)
    whole = count(tools, 4)
    tables = (whole.cells >> cooccurrences.KEY_SHIFT) // triggers.TRIGGER_LIMIT
    assert np.sum(tables == Table.PHRASE) == 50
    parts = cooccurrences.merge([count(part, 4) for part in (tools[:70], tools[70:])])
    for merged, expected in zip(parts, whole, strict=True):
        np.testing.assert_array_equal(merged, expected)


def test_initials_point_to_the_names_of_several_words():
    names = ["file-transfer-protocol", "fortran", "local-area-network"]
    initials = Vocabulary(["@end", "@unknown", "f", "ftp"], names, 3).initials()
    assert np.argwhere(initials.toarray()).tolist() == [[3, 0]]
