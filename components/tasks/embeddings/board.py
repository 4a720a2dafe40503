"""What TensorBoard and the report show of the word vectors."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from components.corpus.corpus import Corpus
from components.trainer.board import Board
from corpora.records import WordPair
from keras_models.embeddings.finishing import combine
from keras_models.embeddings.lexicon import Lexicon
from keras_models.embeddings.metrics import similarity, unit_rows
from keras_models.embeddings.settings import EmbeddingsSettings
from keras_models.embeddings.training import Engine

_PROJECTED, _SAMPLES, _NEIGHBORS, _MOVED = 5000, 12, 6, 20


class WordTests:
    """The gate's rated pairs, scored during training only to be shown."""

    def __init__(self, corpus: Corpus, words: Sequence[str], settings: EmbeddingsSettings) -> None:
        tests, self._settings = defaultdict(list), settings
        for row in corpus.test_set("embeddings"):
            tests[row["test"]].append(WordPair(row["first"], row["second"], row["score"]))
        self._tests = list(tests.values())
        asked = {word for pairs in self._tests for pair in pairs for word in pair[:2]}
        self._ids = [place for place, word in enumerate(words) if word in asked]
        self._words = [words[place] for place in self._ids]

    def figures(self, engine: Engine) -> dict[str, float]:
        """The tests' mean correlation, before the final pulls; nothing if no word is known."""
        if not self._ids:
            return {}
        inputs, outputs = engine.matrices()
        vectors = combine(inputs[self._ids], outputs[self._ids], self._settings)
        scores = [similarity(self._words, vectors, pairs).score for pairs in self._tests]
        return {"dev_similarity": float(np.mean(scores))}


def show_neighbors(board: Board, epoch: int, words: Sequence[str], vectors: np.ndarray) -> None:
    """The nearest words to a sample that ranges from common to rare."""
    ids = np.unique(np.geomspace(len(words) / 300 + 1, len(words), _SAMPLES).astype(int) - 1)
    cosines = unit_rows(vectors[ids]) @ vectors.T
    cosines /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)
    lines = []
    for word, row in zip(ids, cosines, strict=True):
        nearest = [other for other in np.argsort(-row)[: _NEIGHBORS + 1] if other != word]
        lines.append(f"{words[word]}: {', '.join(words[other] for other in nearest)}")
    board.text(epoch, "neighbors", "\n".join(lines))


def project(
    board: Board, corpus: Corpus, words: Sequence[str], counts: np.ndarray, vectors: np.ndarray
) -> None:
    """Puts the commonest words in the projector, labelled by count and type."""
    words, types = words[:_PROJECTED], {pair.first: pair.second for pair in corpus.types()}
    columns: dict[str, Sequence[Any]] = {"word": words, "count": counts[: len(words)].tolist()}
    if types:
        columns["type"] = [types.get(word, "") for word in words]
    board.projector("words", vectors[: len(words)], columns)


def most_moved(
    words: Sequence[str], distances: np.ndarray, lexicon: Lexicon
) -> list[dict[str, Any]]:
    """The words that the final pull moved furthest, with their commonest relatives."""
    return [
        {
            "word": words[word],
            "distance": float(distances[word]),
            "relatives": [words[other] for other in lexicon.relatives(word)[:_NEIGHBORS]],
        }
        for word in np.argsort(-distances)[:_MOVED]
        if distances[word] > 1e-4
    ]
