from typing import get_args

import pytest
from pydantic import ValidationError

from keras_models.qa.features import triggers
from keras_models.qa.settings import EvidenceName, QASettings


def test_a_preset_fills_only_what_is_unset_and_round_trips():
    settings = QASettings(preset="paper", dropout=0.1)
    assert (settings.dropout, settings.learning_rate, settings.evidence) == (0.1, 1e-3, [])
    assert QASettings(**settings.model_dump()) == settings


@pytest.mark.parametrize("bad", [{"model": "gpt"}, {"dropout": 1.0}, {"epochs": "3"}, {"unit": 1}])
def test_bad_values_are_refused(bad):
    with pytest.raises(ValidationError):
        QASettings(**bad)


def test_every_name_in_the_config_is_built():
    assert set(get_args(EvidenceName)) == set(triggers.EVIDENCE)
