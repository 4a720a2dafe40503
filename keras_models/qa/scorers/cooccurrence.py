"""The paper's `log g`: which answers were counted with the context's entities."""

from keras import ops

from keras_models.lookup import rows
from keras_models.qa.features import triggers
from keras_models.qa.features.windows import CONTEXT_WIDTH
from keras_models.qa.layers.parts import attention, dense, tag_vectors
from keras_models.qa.scorers.registry import ClozeScorer, register
from keras_models.qa.settings import QASettings
from keras_models.scoring import Features, Tensor

PRIOR_WEIGHT = 0.25


def log_lift(g: Tensor, prior: Tensor = 1.0) -> Tensor:
    """`log(g / prior)` up to a constant, with `g` smoothed toward the prior. It is 0 where g is."""
    return ops.log1p(g / (PRIOR_WEIGHT * prior))


@register
class Cooccurrence(ClozeScorer):
    """`g(c, a) = mean over the context of #(a, c) / #(c)` (Winston, section 3.1)."""

    evidence, first_weight, channels = "context", None, (triggers.COOCCURRENCE,)

    @classmethod
    def used_by(cls, settings: QASettings) -> bool:
        return settings.model == "cc" or (settings.adds_counts and not settings.evidence)

    def call(self, features: Features, training: bool = False) -> Tensor:
        ratios, support = self.counts(features)
        return self.by_answer(features, log_lift(ratios), ops.ones_like(support))


@register
class AttendedCooccurrence(ClozeScorer):
    """CASE-CC-Atten: the sentence chooses among the context entities' counts (section 4.5)."""

    evidence, first_weight, channels = "context", None, tuple(triggers.each_context(CONTEXT_WIDTH))

    @classmethod
    def used_by(cls, settings: QASettings) -> bool:
        return settings.model == "case-attention"

    def make_weights(self) -> None:
        self.tags = tag_vectors(self, self.settings, self.sizes)
        self.query = dense(self.backbone.width, self.settings.dim)

    def call(self, features: Features, training: bool = False) -> Tensor:
        ratios, support = self.counts(features)
        tags = rows(self.tags, features["context"])
        weights = attention(self.query(features["state"]), tags, support > 0)
        return log_lift(self.by_answer(features, ratios, weights))
