"""An answer is a sum of evidence: the one interface of a source of evidence, and the sum.

What is ranked, such as a blank's answers or a post's tags, has a *family* of scorers: a subclass of
`Scorer` that says which features they get. A scorer under `@register`, in a file of the family's
folder, joins every model of that family.
"""

import importlib
import os
import pkgutil
import sys
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar

import keras
import numpy as np
from keras import ops
from scipy import optimize, special

Tensor = Any
Features = Mapping[str, Tensor]
"""What a featuriser makes of a batch of texts."""

_SPREAD, _LEAST_SPREAD = 0.25, 0.15  # Of the prior on a weight: a share of its size, and a floor.


class Scorer(keras.layers.Layer):
    """One source of evidence: `call(features)` gives log scores, `[batch, candidates]`.

    >>> class Popularity(Scorer):
    ...     evidence = "popularity"
    ...
    ...     def call(self, features, training=False):
    ...         return ops.log1p(features["uses"])
    >>> list(ScoreSum([Popularity()]).explain({"uses": ops.ones((1, 3))}))
    ['popularity']

    Attributes:
        evidence: What `explain` calls its share of a score, and by default the layer's name.
        first_weight: Where its learned weight in a sum starts. A tuple has one for each kind of
            query. None adds the scores as they are, which suits a scorer that learns its scale.
        needs_encoder: Whether a model without a pretrained encoder leaves it out.
    """

    evidence: str = "scores"
    first_weight: float | tuple[float, ...] | None = 1.0
    needs_encoder = False

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"name": self.evidence} | kwargs)

    @classmethod
    def family(cls) -> dict[str, type[Self]]:
        """The registered subclasses, by class name and in its order."""
        module = sys.modules[cls.__module__]
        folder = os.path.dirname(str(module.__file__))
        for sibling in pkgutil.iter_modules([folder], f"{module.__package__}."):
            importlib.import_module(sibling.name)
        return dict(sorted({s.__name__: s for s in SCORERS if issubclass(s, cls)}.items()))

    @classmethod
    def chosen(cls, settings: Any, has_encoder: bool = False) -> list[type[Self]]:
        """Those of the family that a model with these settings has."""
        possible = (s for s in cls.family().values() if has_encoder or not s.needs_encoder)
        return [scorer for scorer in possible if scorer.used_by(settings)]

    @classmethod
    def used_by(cls, settings: Any) -> bool:
        """Whether the model that the settings ask for has this scorer."""
        return True

    def build(self, *_: Any) -> None:
        """A scorer makes its weights in `__init__`, which spares Keras a trial call."""

    def call(self, features: Features, training: bool = False) -> Tensor:
        raise NotImplementedError

    def explain(self, features: Features) -> dict[str, Tensor]:
        """The scores in named shares that add up to them."""
        return {self.evidence: self(features)}


SCORERS: list[type[Scorer]] = []
_Class = TypeVar("_Class", bound=type[Scorer])


def register(scorer: _Class) -> _Class:
    """Adds the scorer to every model of its family that it says it is `used_by`."""
    SCORERS.append(scorer)
    return keras.saving.register_keras_serializable(scorer.__module__)(scorer)


@keras.saving.register_keras_serializable("clozeflow")
class ScoreSum(Scorer):
    """`Σ weight · scorer(features)`, with a learned weight for each scorer. It is a scorer too.

    Where the weights depend on the kind of query, the feature `kind`, `[batch]`, has its number.

    Args:
        scorers: Of the same candidates. In `explain`, shares of one name are added up.
    """

    def __init__(self, scorers: Sequence[Scorer], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        names = [scorer.name for scorer in scorers]
        if not names or len(set(names)) < len(names):
            raise ValueError(f"`scorers` needs one or more distinct names. Received: {names}")
        self.scorers = list(scorers)
        self.scorer_weights = {}
        for scorer in scorers:
            if (first := scorer.first_weight) is not None:
                weight = self.add_weight(np.shape(first), "zeros", name=scorer.name)
                weight.assign(np.array(first, np.float32))
                self.scorer_weights[scorer.name] = weight

    def call(self, features: Features, training: bool = False) -> Tensor:
        terms = (self._weighted(s, s(features, training=training), features) for s in self.scorers)
        return sum(terms, next(terms))

    def explain(self, features: Features) -> dict[str, Tensor]:
        shares: dict[str, Tensor] = {}
        for scorer in self.scorers:
            for name, scores in scorer.explain(features).items():
                scores = self._weighted(scorer, scores, features)
                shares[name] = shares[name] + scores if name in shares else scores
        return shares

    def terms(self, features: Features) -> Tensor:
        """The scores before they are weighted, `[batch, candidates, scorers]`."""
        return ops.stack([scorer(features) for scorer in self.scorers], -1)

    def weights_of(self, kind: int | tuple[()] = ()) -> np.ndarray:
        """Each scorer's weight, for one kind of query if there are kinds."""
        return np.array([np.array(self.scorer_weights[s.name])[kind] for s in self.scorers])

    def set_weights_of(self, kind: int | tuple[()], values: Sequence[float] | np.ndarray) -> None:
        for scorer, value in zip(self.scorers, values, strict=True):
            own = np.array(self.scorer_weights[scorer.name])
            own[kind] = value
            self.scorer_weights[scorer.name].assign(own)

    def _weighted(self, scorer: Scorer, scores: Tensor, features: Features) -> Tensor:
        if (weight := self.scorer_weights.get(scorer.name)) is None:
            return scores
        return scores * (ops.take(weight, features["kind"])[:, None] if weight.ndim else weight)

    def get_config(self) -> dict[str, Any]:
        scorers = [keras.saving.serialize_keras_object(scorer) for scorer in self.scorers]
        return super().get_config() | {"scorers": scorers}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        scorers = [keras.saving.deserialize_keras_object(scorer) for scorer in config["scorers"]]
        return cls(**config | {"scorers": scorers})


def best_weights(
    terms: np.ndarray,
    is_right: np.ndarray,
    worth: np.ndarray,
    first: np.ndarray,
    is_candidate: np.ndarray | bool = True,
    freedom: float = 1.0,
) -> np.ndarray:
    """A sum's likeliest weights, under a normal prior round `first`. None is negative.

    Args:
        terms: From `ScoreSum.terms`.
        is_right: `[batch, candidates]`, with one or more right candidates in each row.
        worth: What each row weighs.
        is_candidate: False for the places that only fill a row.
        freedom: How much wider than usual the prior is.
    """
    spread = freedom * np.hypot(_SPREAD * first, _LEAST_SPREAD)

    def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
        scores = np.where(is_candidate, terms @ (first + steps * spread), -np.inf)
        logs = special.log_softmax(scores, axis=1)
        right = np.where(is_right, logs, -np.inf)
        surplus = worth[:, None] * (np.exp(logs) - special.softmax(right, axis=1))
        value = steps @ steps / 2 - worth @ special.logsumexp(right, axis=1)
        return value, steps + spread * np.tensordot(surplus, terms, 2)

    bounds = optimize.Bounds(-first / spread, np.inf)
    steps = optimize.minimize(loss, np.zeros(len(first)), jac=True, bounds=bounds).x
    return (first + steps * spread).astype(np.float32)
