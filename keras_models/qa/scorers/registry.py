"""The family of the scorers of blanks."""

from collections.abc import Sequence
from typing import Any

from keras import ops

from keras_models.qa.features.triggers import Channel
from keras_models.qa.layers.backbone import Backbone
from keras_models.qa.layers.parts import Part, sparse_product, weighted_sum
from keras_models.scoring import Features, Scorer, Tensor, register

__all__ = ["ClozeScorer", "register"]


class ClozeScorer(Part, Scorer):
    """A source of evidence for a blank. Put it in a file of this folder, under `@register`.

    Its `features` are the featuriser's and the backbone's. The `explain` signature gives its share
    as `<evidence>_scores`.

    Attributes:
        channels: The counts that it wants looked up, which `counts` then gives.
    """

    channels: Sequence[Channel] = ()

    def __init__(self, backbone: Backbone, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.backbone, self.settings, self.sizes = backbone, backbone.settings, backbone.sizes
        self.make_weights()

    def make_weights(self) -> None:
        """Creates what the scorer learns.

        Name a weight with a row for each answer `answers`, so that an update keeps each row with
        its answer. `training.carry_over` lists the other such names.
        """

    def refresh(self) -> None:
        """Brings up to date whatever the scorer stores that follows from the weights."""

    def counts(self, features: Features) -> tuple[Tensor, Tensor]:
        """The `ratios` and the `support` of its channels, as `CountTables.evidence` gives them."""
        return features[f"{self.name}_ratios"], features[f"{self.name}_support"]

    def by_answer(self, features: Features, values: Tensor, weights: Tensor) -> Tensor:
        """`[batch, answers]`: the sum over the channels of `weights · values`.

        Args:
            values: One for each of the ratios, which are sparse in training and otherwise a dense
                `[batch, channels, answers]`.
            weights: `[batch, channels]`.
        """
        cells, answers = features.get(f"{self.name}_ratio_cells"), self.sizes.answers
        if cells is None:
            return weighted_sum(values, weights)
        size = ops.shape(weights)[0] * answers
        sums = sparse_product(values, cells, size, ops.reshape(weights, (-1,)))
        return ops.reshape(sums, (-1, answers))
