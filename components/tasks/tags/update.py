"""What an update keeps of the served version: the scorers' weights and the threshold.

They take most of a training's time, since each fold of held-out posts needs tables of its own, and
a few new posts hardly move them. The tables, which hold all that is known of tags, are made anew.
"""

import json
import os
from typing import Any, NamedTuple, Self

import numpy as np

from components.trainer.job import CannotKeepWeights, Job
from corpora import storage
from keras_models.encoder.settings import EncoderSettings
from keras_models.tags.model import Tagger

_FILE = "weighing.npz"
_MOST_DRIFT = 0.2
_SIGNALS = 2  # Raised when a signal changes its meaning, so that older weights are not kept.


class Weighing(NamedTuple):
    """Weights, with what they were learnt from.

    Attributes:
        recipe: The settings and the encoder.
        drift: The share of the posts that has changed since, added up over the updates.
    """

    recipe: str
    drift: float
    weights: list[np.ndarray]

    @classmethod
    def of(cls, model: Tagger, encoder: EncoderSettings | None) -> Self:
        shapes = [tuple(weight.shape) for weight in model.total.weights]
        recipe = [_SIGNALS, shapes, model.settings.model_dump(), encoder and encoder.model_dump()]
        return cls(json.dumps(recipe), 0.0, [])

    def taken_from(self, model: Tagger) -> Self:
        return self._replace(weights=[model.threshold.numpy(), *model.total.get_weights()])

    def give(self, model: Tagger) -> None:
        model.threshold.assign(self.weights[0])
        model.total.set_weights(self.weights[1:])

    def still_good(self, job: Job) -> Self | None:
        """The served version's, if it has this recipe and was learnt from mostly these posts."""
        path = os.path.join(job.served_details or "", _FILE)
        if not (job.delta and storage.is_file(path)):
            return None
        recipe, drift, *weights = storage.read_arrays(path).values()
        if recipe != self.recipe or drift + job.delta.share > _MOST_DRIFT:
            return None
        return type(self)(self.recipe, float(drift) + job.delta.share, weights)

    def served(self, job: Job) -> Self:
        """The served version's, whatever has changed, if they weigh the same signals."""
        recipe, drift, *weights = _stored(job)
        then, now = json.loads(str(recipe)), json.loads(self.recipe)
        if (then[:2], then[3]) != (now[:2], now[3]):
            raise CannotKeepWeights("they were learnt with other scorers or another encoder")
        share = job.delta.share if job.delta else 1
        return type(self)(str(recipe), float(drift) + share, weights)

    def write(self, details: str) -> None:
        arrays = enumerate([np.array(self.recipe), np.array(self.drift), *self.weights])
        storage.write_arrays(
            os.path.join(details, _FILE), {f"arr_{n}": array for n, array in arrays}
        )


def served_settings(job: Job) -> dict[str, Any]:
    """Those that the served weights were learnt with, and so make the tables that they fit."""
    return dict(json.loads(str(_stored(job)[0]))[2])


def _stored(job: Job) -> list[np.ndarray]:
    if not storage.is_file(path := os.path.join(job.served_details or "", _FILE)):
        raise CannotKeepWeights("that version's details are not in the output folder")
    return list(storage.read_arrays(path).values())
