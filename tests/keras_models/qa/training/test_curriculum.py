import itertools

import numpy as np
import pytest

from keras_models.qa.features.windows import Style
from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import QASettings
from keras_models.qa.training.changes import Changes
from keras_models.qa.training.curriculum import Curriculum


@pytest.fixture
def plan(vocabulary, counts_of, pools_of):
    def make(documents, replicas=1, changes=None, **keys):
        settings = QASettings(**{"model": "bigru", "dim": 2, "units": 2, "batch_size": 16} | keys)
        counts = counts_of(documents)
        model = ClozeModel.for_corpus(settings, vocabulary, counts)
        return Curriculum(model, vocabulary, counts, pools_of(documents), 0, replicas, changes)

    return make


@pytest.fixture
def questions(document):
    return [document("it=sbt builds .", ["scala"], group, True) for group in range(1600)]


def column(batches, name, count=None):
    return np.concatenate([batch[name] for batch in itertools.islice(batches, count)])


def test_posts_come_first_and_then_an_even_mix(plan, tools, questions):
    curriculum = plan(tools + questions)
    # 256 posts; then 1,400 questions, the other 200 being the dev split, and as many posts.
    assert [stage.steps for stage in curriculum.stages] == [256 / 16, 2 * 1400 / 16]
    assert set(column(curriculum.batches(0), "style", 16)) == {Style.NAME}
    assert np.bincount(column(curriculum.batches(1), "style", 1)).tolist() == [8, 0, 8]


def test_the_dev_split_is_never_trained_on(plan, questions):
    curriculum = plan(questions)
    assert set(column(curriculum.dev_batches(), "fold")) == {0, 1}
    assert set(column(curriculum.batches(0), "fold", 100)) == set(range(2, 16))


def test_fine_tuning_can_be_turned_off(plan, tools, questions):
    curriculum = plan(tools + questions, fine_tune=False)
    assert len(curriculum.stages) == 1 and curriculum.style is Style.NAME
    assert Style.QUESTION not in column(curriculum.batches(0), "style", 30)


def test_a_few_questions_pass_as_posts_and_a_tiny_corpus_has_no_dev_split(plan, tools, questions):
    curriculum = plan(tools[:12] + questions[:4])
    assert len(curriculum.stages) == 1 and not list(curriculum.dev_batches())
    assert np.bincount(column(curriculum.batches(0), "style", 1)).tolist() == [12, 0, 4]


def test_replicas_share_one_stream_and_can_start_in_its_middle(plan, tools):
    alone = column(plan(tools).batches(0), "answer", 6).reshape(6, 16)
    second = column(plan(tools, replicas=2).batches(0, start=1, replicas=[1]), "answer", 2)
    assert second.tolist() == alone[[3, 5]].ravel().tolist()


@pytest.mark.parametrize("pool", [100, 1000, 10_000])
def test_an_update_has_each_new_blank_and_as_many_old_ones(
    plan, pools_of, vocabulary, document, monkeypatch, pool
):
    monkeypatch.setattr("keras_models.qa.training.pools.POOL", pool)
    old = [document("sbt .", ["scala"], group) for group in range(3200)]
    # An old thread with an answer that it did not have counts as new, as a new thread does.
    new = [document("maven .", ["java"], group) for group in range(3120, 3280)]
    changes = Changes(pools_of(new + old)(), np.arange(3200, 3280), np.arange(4) == 1)
    assert changes.examples.sum() == 160
    curriculum = plan(new + old, changes=changes)
    # One fold of the sixteen is the dev split, which leaves 150 new blanks.
    assert [stage.steps for stage in curriculum.stages] == [-(-2 * 150 // 16)]
    assert np.bincount(column(curriculum.batches(0), "answer", 19)) == pytest.approx(150, abs=20)


def test_inverse_tag_frequency(plan, document):
    posts = [document("sbt .", ["scala"])] * 3 + [document("maven .", ["java"])]
    batch = next(plan(posts, batch_size=4, inverse_tag_frequency=True).batches(0))
    # 1 / (1 + 3) three times and 1 / (1 + 1) once, over their mean of 5 / 16.
    np.testing.assert_allclose(batch["weight"], np.where(batch["answer"] == 0, 0.8, 1.6), rtol=1e-6)


@pytest.mark.parametrize(
    ("texts", "weight"),
    [
        (["sbt ."] * 2 + ["maven .", "junit ."], 1 / 2),  # One answer unseen, and two seen once.
        (["sbt ."] * 2 + ["maven .", "junit .", "scala-test ."], 0.02),  # None unseen.
    ],
)
def test_an_answers_only_example_stands_for_the_unseen_answers(plan, document, texts, weight):
    posts = [document(text, ["scala"]) for text in texts]
    batch = next(plan(posts, batch_size=len(posts)).batches(0))
    np.testing.assert_allclose(batch["weight"], np.where(batch["answer"] == 0, 1, weight))


def test_case_sees_a_fifth_of_the_sentences_as_if_they_had_no_tags(plan, document, blanks_of):
    texts = ["sbt and java and scala and java ."] * 160
    tagged = [document(text, ["scala"], group) for group, text in enumerate(texts)]
    batches = list(itertools.islice(plan(tagged, model="case").batches(0), 10))
    is_bare = column(batches, "context")[:, 1] > 0
    assert is_bare.mean() == pytest.approx(0.2, abs=0.05)
    untagged = blanks_of([document(texts[0])])
    for name in ("context", "in_context"):
        assert (column(batches, name)[is_bare] == untagged[name]).all()
    assert not column(plan(tagged, model="case", preset="paper").batches(0), "context", 10)[
        :, 1
    ].any()
