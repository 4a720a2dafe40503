from components.tasks.embeddings.test_set import held_out_pairs


def test_near_pairs_score_one_and_shuffled_pairs_zero():
    sentences = [[f"a{i}", "the", ",", "_blank_", f"b{i}"] for i in range(30)]
    pairs = held_out_pairs(sentences)
    # "the" occurs 30 times, more than the 20 that a word may in so little text.
    assert {(a, b) for a, b, near in pairs if near} == {(f"a{i}", f"b{i}") for i in range(30)}
    far = [(a, b) for a, b, near in pairs if not near]
    assert len(far) > 20
    assert all(a[1:] != b[1:] for a, b in far)
