"""The evidence that one of the best passages answers a question, once they have been read."""

from keras import ops

from keras_models.retrieval.tuned import TunedScorer
from keras_models.scoring import Features, Tensor, register

_UNLIKELY = 0.1


class SourceScorer(TunedScorer):
    """Its features are a `Reader`'s, each `[batch, passages]`."""


@register
class Retrieved(SourceScorer):
    """Its score in the search."""

    first_weight, without_reranker, without_encoder = 0.48, 0.81, 0.67

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["scores"] - features["scores"][:, :1]


@register
class Reranked(SourceScorer):
    """The reranker's logit."""

    needs_reranker, first_weight = True, 0.18

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["logits"]


@register
class Approved(SourceScorer):
    """That logit where it is positive. The reranker knows less of what does not answer."""

    needs_reranker, first_weight = True, 0.33

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.relu(features["logits"])


@register
class Phrasing(SourceScorer):
    """How many of the question's words, and pairs of words, it has in the very same form."""

    first_weight, without_reranker, without_encoder = 2.7, 3.7, 5.9

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["verbatim"]


@register
class Covered(SourceScorer):
    """How much of the question, by idf, is in its best statement or its heading."""

    first_weight, without_reranker = 0.3, 2.7

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["covered"]


@register
class Value(SourceScorer):
    """1 if it has what the question asks for, such as a date or a number."""

    first_weight, without_reranker = 1.2, 1.8

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["has_value"]


@register
class Code(SourceScorer):
    """1 if it has code."""

    first_weight = 0.75

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["has_code"]


@register
class Opening(SourceScorer):
    """1 if it opens its post."""

    first_weight, without_reranker = 0.4, 0.25

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["opens_post"]


@register
class Naming(SourceScorer):
    """The log of the probability that it names the entity that is asked for, if one is."""

    first_weight, without_encoder = 1.0, 0  # There the entity is more often wrong than right.

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.log1p(features["naming"] / _UNLIKELY)
