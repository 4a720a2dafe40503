"""What an update keeps of the served version: the scorers' weights and the threshold.

They take most of a training's time, since each fold of held-out posts needs tables of its own, and
a few new posts hardly move them. The tables, which hold all that is known of tags, are made anew.
"""

import json
import os
from typing import NamedTuple, Self

import numpy as np

from components.example_gen.posts import StoredPost
from components.passages.cutting import key_of
from corpora import storage
from corpora.storage import read_arrays, write_arrays
from keras_models.encoder.settings import EncoderSettings
from keras_models.tags.model import Tagger

_FILE = "weighing.npz"
_LEAST_SHARED = 0.8
_SIGNALS = 1  # Raised when a signal changes its meaning, so that older weights are not kept.


class Weighing(NamedTuple):
    """Weights, with what they were learnt from.

    Attributes:
        recipe: The settings and the encoder.
        posts: A key for each post with its tags.
    """

    recipe: str
    posts: np.ndarray
    weights: list[np.ndarray]

    @classmethod
    def of(cls, model: Tagger, posts: list[StoredPost], encoder: EncoderSettings | None) -> Self:
        shapes = [tuple(weight.shape) for weight in model.total.weights]
        recipe = [_SIGNALS, shapes, model.settings.model_dump(), encoder and encoder.model_dump()]
        keys = [key_of(" ".join([*post.tags, post.text])) for post in posts]
        return cls(json.dumps(recipe), np.unique(keys), [])

    def taken_from(self, model: Tagger) -> Self:
        return self._replace(weights=[model.threshold.numpy(), *model.total.get_weights()])

    def give(self, model: Tagger) -> None:
        model.threshold.assign(self.weights[0])
        model.total.set_weights(self.weights[1:])

    def still_good(self, details: str | None) -> Self | None:
        """The weighing in that folder, if it has this recipe and mostly these posts."""
        if not (details and storage.is_file(path := os.path.join(details, _FILE))):
            return None
        recipe, posts, *weights = read_arrays(path).values()
        shared = len(np.intersect1d(posts, self.posts)) / len(np.union1d(posts, self.posts))
        is_good = recipe == self.recipe and shared >= _LEAST_SHARED
        return type(self)(self.recipe, posts, weights) if is_good else None

    def write(self, details: str) -> None:
        arrays = enumerate([np.array(self.recipe), self.posts, *self.weights])
        write_arrays(os.path.join(details, _FILE), {f"arr_{n}": array for n, array in arrays})
