"""Which of the served scorers' weights a later run starts from."""

from types import SimpleNamespace

import numpy as np
import pytest

from components.tasks.qa import answering
from keras_models.answering.entities import BLANK_KIND
from tests.handbook import answerer_of


@pytest.mark.parametrize(
    ("changes", "encoder", "is_kept"), [("some", "", True), (None, "", False), ("some", "x", False)]
)
def test_only_an_update_with_the_same_encoder_keeps_a_blanks_weights(
    tmp_path, monkeypatch, changes, encoder, is_kept
):
    served, new = answerer_of(quote=False), answerer_of(quote=False)
    first = np.array(new.entities.total().weights_of(BLANK_KIND))
    served.entities.total().set_weights_of(BLANK_KIND, first + 1)
    answering._write_weights(served, ["", ""], str(tmp_path))
    refits = []
    monkeypatch.setattr(answering.labelled, "from_user", lambda *_: [])
    monkeypatch.setattr(answering.labelled, "from_dev_split", lambda *_: refits.append(1) or [])
    job = SimpleNamespace(served_details=str(tmp_path), keeps_weights=False, corpus=None)
    case = SimpleNamespace(settings=SimpleNamespace(model="case"))
    answering._weigh(job, new, [encoder, ""], case, SimpleNamespace(changes=changes))
    np.testing.assert_allclose(new.entities.total().weights_of(BLANK_KIND), first + is_kept)
    assert bool(refits) != is_kept
