"""Starts a model from a trained one that knew other words and entities."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from keras_models.qa.model import ClozeModel
from keras_models.qa.vocabulary import Vocabulary

BY_VOCABULARY: dict[str, tuple[int, Callable[[Vocabulary], Sequence[Hashable]]]] = {
    "table": (0, lambda known: known.words),
    "answers": (0, lambda known: known.answers),
    "style_bias": (1, lambda known: known.answers),
    "tags": (0, lambda known: [None, *known.entities]),
    "subjects": (0, lambda known: [None, *known.entities]),
    "relations": (0, lambda known: [(name, way) for name in known.relations for way in (0, 1)]),
}
"""For the weights of each name: the axis that follows the vocabulary, and what stands along it."""


def carry_over(
    old: ClozeModel, old_vocabulary: Vocabulary, new: ClozeModel, new_vocabulary: Vocabulary
) -> None:
    """Copies what `old` has learned into `new`, which has the same settings and scorers.

    A new word or entity keeps its fresh start. What a model stores rather than learns, such as
    its priors and a memory's sentences, stays that of the new corpus.
    """
    for source, target in zip(old.trainable_weights, new.trainable_weights, strict=True):
        if target.name not in BY_VOCABULARY or not target.ndim:
            target.assign(source.numpy())
            continue
        axis, keys = BY_VOCABULARY[target.name]
        learned, values = (np.array(w.numpy()).swapaxes(0, axis) for w in (source, target))
        places = {key: place for place, key in enumerate(keys(old_vocabulary)[: len(learned)])}
        rows = np.array([places.get(key, -1) for key in keys(new_vocabulary)[: len(values)]])
        values[rows >= 0] = learned[rows[rows >= 0]]
        target.assign(values.swapaxes(0, axis))
