"""The evidence that a statement is the one in its passage that answers a question."""

from keras import ops

from keras_models.retrieval.tuned import TunedScorer
from keras_models.scoring import Features, Tensor, register


class StatementScorer(TunedScorer):
    """Its features are a `Reader`'s, each `[batch, statements]`."""


@register
class Reranked(StatementScorer):
    """The reranker's logit for it alone."""

    needs_reranker, first_weight = True, 0.25

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["logits"]


@register
class Covered(StatementScorer):
    """How much of the question, by idf, is in it or its heading."""

    first_weight, without_reranker = 0.5, 4.5

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["covered"]


@register
class Value(StatementScorer):
    """1 if it has what the question asks for, such as a date or a number."""

    first_weight = 2.9

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["has_value"]


@register
class Code(StatementScorer):
    """1 if it introduces code, and the question asks how to do something."""

    first_weight, without_reranker = 3.0, 2.3

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["has_code"] * features["asks_how"]


@register
class Size(StatementScorer):
    """The log of its number of words."""

    first_weight, without_reranker = 0.25, 0.48

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.log1p(features["lengths"])


@register
class Opening(StatementScorer):
    """1 if it opens its passage."""

    first_weight = 0.2

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["is_first"]


@register
class Naming(StatementScorer):
    """The probability that it names the entity that is asked for, if one is."""

    first_weight, without_encoder = 4.0, 0

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["naming"]
