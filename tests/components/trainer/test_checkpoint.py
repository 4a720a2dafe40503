import json

import numpy as np
import pytest

from components.trainer.checkpoint import Checkpoint, Snapshot


def test_what_is_saved_comes_back_in_order(tmp_path):
    checkpoint = Checkpoint(str(tmp_path / "new/model.npz"))
    assert checkpoint.load() is None
    arrays = {"weights": [np.full(2, n) for n in range(12)], "best": []}
    checkpoint.save_if_due(lambda: Snapshot({"loss": float("inf")}, arrays))
    state, loaded = checkpoint.load()
    assert (state, loaded["best"]) == ({"loss": float("inf")}, [])
    np.testing.assert_array_equal(loaded["weights"], arrays["weights"])


def test_nothing_is_copied_before_it_is_due(tmp_path):
    Checkpoint(str(tmp_path / "model.npz"), least_seconds=3600).save_if_due(pytest.fail)
    assert not list(tmp_path.iterdir())


def test_an_earlier_format_is_passed_over(tmp_path):
    np.savez(tmp_path / "case.npz", state=json.dumps([2, {"stage": 0, "step": 7}]))
    assert Checkpoint(str(tmp_path / "case.npz")).load() is None
