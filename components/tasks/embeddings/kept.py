"""The served vectors, for the words of today's text."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from components.tasks.embeddings.text import TextFile
from keras_models.embeddings.batches import END
from keras_models.embeddings.metrics import unit_rows
from keras_models.embeddings.word_embeddings import Vocabulary, WordEmbeddings

_SLICE = 2**20
_WINDOW = 5
_COMMON_SHARE = 1e-3


def vectors_for(text: TextFile, served: dict[str, np.ndarray]) -> np.ndarray:
    """A word keeps its vector. A new one gets the direction of the words that stand round it."""
    is_new = np.array([word not in served for word in text.words])
    nothing = np.zeros_like(next(iter(served.values())))
    vectors = np.array([served.get(word, nothing) for word in text.words])
    # Smooth inverse frequency (Arora et al. 2017), or every word would stand for "the".
    weights = ~is_new * _COMMON_SHARE / (_COMMON_SHARE + text.counts / text.counts.sum())
    centred = vectors - np.average(vectors, 0, weights * text.counts)
    new, rows = np.flatnonzero(is_new), np.cumsum(is_new) - 1
    sums, reach = np.zeros((len(new), len(nothing))), np.arange(1, _WINDOW + 1)
    for start in range(0, len(text), _SLICE):
        ids = np.pad(text[start : start + _SLICE], _WINDOW, constant_values=END)
        places = np.flatnonzero(np.append(is_new, False)[ids])
        near = ids[places[:, None, None] + np.stack([-reach, reach])]
        within = np.logical_and.accumulate(near != END, axis=2)
        pairs = rows[ids[places[np.nonzero(within)[0]]]], near[within]
        sums += sparse.csr_array((weights[pairs[1]], pairs), (len(new), len(is_new))) @ centred
    vectors[new] = unit_rows(sums)
    return vectors


def only(model: WordEmbeddings, words: Sequence[str]) -> WordEmbeddings:
    """The model without the words that are not among these. It stays ignorant of the new ones."""
    old, wanted = model.vocabulary, set(words)
    stays = np.array([word in wanted for word in old.words])
    ids = (np.cumsum(stays) - 1).astype(old.pairs.dtype)
    pairs = ids[old.pairs[stays[old.pairs].all(axis=1)]]
    outside = old.outside_pairs[stays[old.outside_pairs[:, 1]]]
    outside[:, 1] = ids[outside[:, 1]]
    left = [word for word in old.words if word in wanted]
    vocabulary = Vocabulary(left, old.counts[stays], pairs, old.evidence[stays], outside)
    return WordEmbeddings.of(vocabulary, [rows[stays] for rows in model.matrices()], model.settings)
