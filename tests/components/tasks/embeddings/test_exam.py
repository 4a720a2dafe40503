import numpy as np
import pytest

from components.evaluator.predictions import Predictions
from components.tasks.embeddings.exam import VectorsExam


def pairs(test, rating, cosine, known=None):
    known = known or [True] * len(test)
    return Predictions(
        [{"test": name, "score": score} for name, score in zip(test, rating, strict=True)],
        [{"cosine": float(c), "known": k} for c, k in zip(cosine, known, strict=True)],
    )


def vector_figures(predictions, served):
    return VectorsExam().figures(predictions) | VectorsExam().figures_beside(predictions, served)


def test_score_is_the_mean_over_files_without_unknown_pairs():
    columns = pairs(
        ["men"] * 4 + ["rw"] * 3 + ["uncovered"],
        rating=[1, 2, 3, 9, 1, 2, 3, 1],
        cosine=[0.1, 0.2, 0.3, 0, 0.1, 0.3, 0.2, 0],
        known=[True, True, True, False, True, True, True, False],
    )
    assert vector_figures(columns, columns) == pytest.approx(
        {"count": 6, "coverage": 0.75, "score": (1 + 0.5) / 2, "compared": (1 + 0.5) / 2}
    )


def test_held_out_pairs_are_scored_by_auc():
    columns = pairs(["held-out"] * 4, rating=[1, 1, 0, 0], cosine=[0.9, 0.4, 0.4, 0.1])
    assert vector_figures(columns, columns)["score"] == 3.5 / 4  # Three wins and a tie.


def test_losing_words_does_not_flatter_a_model_and_gaining_them_costs_nothing():
    small = pairs(["men"] * 4, [1, 2, 3, 4], [0.1, 0.2, 0, 0], known=[True, True, False, False])
    large = pairs(["men"] * 4, [1, 2, 3, 4], [0.1, 0.2, 0.4, 0.3])
    assert vector_figures(small, served=large)["score"] == pytest.approx(1)
    # The lost pairs get the median: ranks 1, 4, 2.5, 2.5 against 1, 2, 3, 4.
    assert vector_figures(small, large)["compared"] == pytest.approx(1.5 / (5 * 4.5) ** 0.5)
    assert vector_figures(large, served=small)["score"] == pytest.approx(0.8)
    assert vector_figures(large, served=small)["compared"] == pytest.approx(1)


def test_vectors_that_have_lost_their_words_are_surely_worse():
    rating = [1, 0] * 200
    cosine = np.add(rating, np.random.default_rng(0).normal(size=400))
    served = pairs(["held-out"] * 400, rating, cosine)
    few = pairs(["held-out"] * 400, rating, cosine, known=[True] * 4 + [False] * 396)
    found = VectorsExam().compare(served, few)
    assert found.candidate_score == pytest.approx(0, abs=0.02)
    assert found.high < -0.5


def test_the_neighbours_that_changed_are_shown_first(monkeypatch):
    words = [f"w{number}" for number in range(40)]
    angles = np.arange(40) / 40
    moved = angles.copy()
    moved[[10, 39]] = angles[[39, 10]]
    tables = {
        name: (words, np.c_[np.cos(each), np.sin(each)])
        for name, each in (("old", angles), ("new", moved))
    }
    monkeypatch.setattr("components.tasks.embeddings.exam._vectors", tables.get)
    row = next(row for row in VectorsExam().neighbors("old", "new") if row["word"] == "w0")
    assert (row["old"][:3], row["new"][:3]) == (["w10", "w1", "w2"], ["w39", "w1", "w2"])
