import keras
import numpy as np
import pytest

from keras_models import scoring
from keras_models.answering.entity_scorers import EntityScorer
from keras_models.qa.scorers.registry import ClozeScorer
from keras_models.qa.settings import QASettings
from keras_models.scoring import Scorer, ScoreSum, register
from keras_models.tags.scorers.base import TagScorer

FEATURES = {"a": np.array([[1, 2]], "float32"), "b": np.array([[10, 0]], "float32")}


@keras.saving.register_keras_serializable("tests")
class Feature(Scorer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.evidence = self.name

    def call(self, features, training=False):
        return features[self.name]


class Unweighted(Feature):
    first_weight = None


def test_a_sum_is_a_scorer_whose_shares_add_up():
    inner = ScoreSum([Feature(name="a"), Unweighted(name="b")], name="inner")
    total = ScoreSum([inner, Feature(name="a")])
    assert len(total.weights) == 3
    total.scorer_weights["inner"].assign(2.0)
    inner.scorer_weights["a"].assign(3.0)
    shares = {name: np.array(share).tolist() for name, share in total.explain(FEATURES).items()}
    assert shares == {"a": [[7, 14]], "b": [[20, 0]]}  # (2 · 3 + 1) a, and 2 b
    np.testing.assert_allclose(total(FEATURES), [[27, 14]])


def test_config_round_trip():
    total = ScoreSum([Feature(name="a"), Feature(name="b")])
    np.testing.assert_allclose(ScoreSum.from_config(total.get_config())(FEATURES), [[11, 2]])


@pytest.mark.parametrize("names", ["", "aa"])
def test_names_must_be_distinct(names):
    with pytest.raises(ValueError, match="distinct names"):
        ScoreSum([Feature(name=name) for name in names])


def test_each_kind_of_query_has_its_own_weights():
    class ByKind(Feature):
        first_weight = 1, 2

    total = ScoreSum([ByKind(name="a"), ByKind(name="b")])
    total.set_weights_of(0, [3, 0])
    assert total.weights_of(1).tolist() == [2, 2]
    features = {name: np.tile(row, (2, 1)) for name, row in FEATURES.items()}
    np.testing.assert_allclose(total(features | {"kind": np.array([1, 0])}), [[22, 4], [3, 6]])


@pytest.mark.parametrize("family", [ClozeScorer, EntityScorer, TagScorer])
def test_a_registered_scorer_joins_its_own_family_alone(family, monkeypatch):
    families = {other: other.family() for other in (ClozeScorer, EntityScorer, TagScorer)}
    monkeypatch.setattr(scoring, "SCORERS", list(scoring.SCORERS))
    new = register(type("New", (family,), {"needs_encoder": True}))
    for other, before in families.items():
        assert other.family() == before | ({"New": new} if other is family else {})
    assert new in family.chosen(QASettings(), True) and new not in family.chosen(QASettings())
