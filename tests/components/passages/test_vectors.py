import numpy as np

from components.corpus.cache import Cache, key_of, read_table
from components.passages import vectors


class Lengths:
    """An encoder whose vector for a text is its length, and which remembers what it was given."""

    def __init__(self):
        self.given = []

    def encode(self, texts):
        self.given += texts
        return np.array([[len(text), 1] for text in texts], np.float32)


def test_a_later_run_encodes_only_new_texts_and_forgets_deleted_ones(tmp_path):
    def run(texts):
        encoder, cache = Lengths(), Cache(str(tmp_path))
        name = vectors.encode("0", texts, lambda: encoder, cache, reuse=True)
        stored = vectors.Vectors([cache.path(name)])
        assert read_table(cache.path(name))["made_from"].to_pylist() == sorted(
            {*map(key_of, texts)}
        )
        assert stored.of_texts(texts)[:, 0].tolist() == list(map(len, texts))
        return sorted(encoder.given)

    assert run(["a", "bb", "ccc", "bb"]) == ["a", "bb", "ccc"]
    assert run(["dddd", "a", "ccc"]) == ["dddd"]
    assert run(["dddd", "a", "ccc"]) == []
    assert run(["ccc", "a"]) == []
