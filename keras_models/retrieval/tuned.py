"""Scorers whose first weights were tuned for each choice of pretrained models."""

from typing import Any

from keras_models.scoring import Scorer, ScoreSum

_Weight = float | tuple[float, ...]


class TunedScorer(Scorer):
    """The base of the families that rank passages, statements and entities.

    Attributes:
        without_encoder, without_reranker: The `first_weight` in such a model, if it differs.
        needs_reranker: Whether a model without one leaves it out.
    """

    first_weight: _Weight = 1.0
    without_encoder: _Weight | None = None
    without_reranker: _Weight | None = None
    needs_reranker = False

    def __init__(self, has_encoder: bool = True, has_reranker: bool = True, **kwargs: Any) -> None:
        super().__init__(**{"name": type(self).__name__} | kwargs)
        if not has_reranker and self.without_reranker is not None:
            self.first_weight = self.without_reranker
        if not has_encoder and self.without_encoder is not None:
            self.first_weight = self.without_encoder

    @classmethod
    def sum_of(cls, has_encoder: bool, has_reranker: bool = False) -> ScoreSum:
        """The sum of the family's scorers."""
        chosen = (s for s in cls.chosen(None, has_encoder) if has_reranker or not s.needs_reranker)
        return ScoreSum([scorer(has_encoder, has_reranker) for scorer in chosen])
