import numpy as np

from components.corpus.splits import Cut


def held(cut, draws):
    return np.array(draws)[cut.holds_out(np.array(draws))].tolist()


def test_a_deleted_test_thread_is_replaced_by_a_new_one_and_not_by_one_that_was_trained_on():
    old = [0.3, 0.4, 0.5, 0.6, 0.7]
    cut = Cut().updated(np.array(draws := [0.05, 0.2, *old]), 0.1, at_least=2)
    assert held(cut, draws) == [0.05, 0.2]
    assert cut.updated(np.array(draws), 0.1, 2) == cut
    cut = cut.updated(np.array(draws := [0.2, *old]), 0.1, 2)
    assert held(cut, draws) == [0.2]
    cut = cut.updated(np.array(draws := [0.2, *old, 0.9]), 0.1, 2)
    assert held(cut, draws) == [0.2, 0.9]
    # With no other left, a flattering test set is better than none.
    assert held(cut.updated(np.array(old), 0.1, 2), old) == [0.3]
