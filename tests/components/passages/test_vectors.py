import numpy as np

from components.corpus.cache import Cache
from components.passages import vectors
from components.passages.cutting import key_of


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
        assert stored.has(np.array([key_of("bb")])).all() == ("bb" in texts)
        assert stored.of_texts(texts)[:, 0].tolist() == list(map(len, texts))
        return sorted(encoder.given)

    assert run(["a", "bb", "ccc", "bb"]) == ["a", "bb", "ccc"]
    assert run(["dddd", "a", "ccc"]) == ["dddd"]
    assert run(["dddd", "a", "ccc"]) == []
