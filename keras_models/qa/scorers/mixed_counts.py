"""Our `log g`: many kinds of count, mixed with weights that depend on the question."""

import numpy as np
from keras import ops

from keras_models.qa.features import triggers
from keras_models.qa.features.windows import Style
from keras_models.qa.layers.parts import dense
from keras_models.qa.scorers.registry import ClozeScorer, register
from keras_models.qa.settings import QASettings
from keras_models.scoring import Features, Tensor

_HIDDEN = 64
_FIRST_MIX = 0.1


@register
class MixedCounts(ClozeScorer):
    """`log g = Σ_k mix_k · log(1 + P_k(answer | triggers) / P_k(answer))`, over the channels `k`.

    The mix is worked out from the sentence's state, the blank's style, and how many of each
    channel's triggers were known.
    """

    evidence, first_weight = "counts", None

    @classmethod
    def used_by(cls, settings: QASettings) -> bool:
        return settings.adds_counts and bool(settings.evidence)

    def make_weights(self) -> None:
        self.channels = tuple(triggers.channels(self.settings.evidence))
        count = len(self.channels)
        self.hidden = dense(
            self.backbone.width + 2 * count + len(Style), _HIDDEN, activation="relu"
        )
        self.mix = dense(_HIDDEN, count, kernel_initializer="zeros")

    def call(self, features: Features, training: bool = False) -> Tensor:
        return self.by_answer(features, *self._lifts_and_mix(features))

    def explain(self, features: Features) -> dict[str, Tensor]:
        """Each channel is credited to where its triggers come from."""
        lifts, mix = self._lifts_and_mix(features)
        of_context = mix * np.array([channel.is_context for channel in self.channels], "float32")
        return {
            "sentence": self.by_answer(features, lifts, mix - of_context),
            "context": self.by_answer(features, lifts, of_context),
        }

    def _lifts_and_mix(self, features: Features) -> tuple[Tensor, Tensor]:
        ratios, support = self.counts(features)
        style = ops.one_hot(features["style"], len(Style))
        known = [features["state"], ops.log1p(support), ops.sign(support), style]
        return ops.log1p(ratios), self.mix(self.hidden(ops.concatenate(known, 1))) + _FIRST_MIX
