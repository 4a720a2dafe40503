"""The evidence that a statement answers a question."""

from keras import ops

from keras_models.retrieval.tuned import TunedScorer
from keras_models.scoring import Features, Tensor, register


class StatementScorer(TunedScorer):
    """Its features are a `Reader`'s, each `[batch, statements]`."""


@register
class Retrieved(StatementScorer):
    """Its passage's score in the search."""

    first_weight, without_reranker, without_encoder = 0.65, 0.9, 0.68

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["retrieved"]


@register
class PassageReranked(StatementScorer):
    """The reranker's logit for its passage."""

    needs_reranker, first_weight = True, 0.34

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["passage_logits"]


@register
class Reranked(StatementScorer):
    """How much the reranker prefers the statement alone to its whole passage."""

    needs_reranker, first_weight = True, 0.2

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["logits"] - features["passage_logits"]


@register
class Covered(StatementScorer):
    """How much of the question, by idf, is in it or its heading."""

    first_weight, without_reranker = 0.9, 2.9

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["covered"]


@register
class Value(StatementScorer):
    """1 if it has what the question asks for, such as a date or a number."""

    first_weight, without_reranker = 1.1, 1.55

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["has_value"]


@register
class Code(StatementScorer):
    """1 if it introduces code, and the question asks how to do something."""

    first_weight = 1.5

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["has_code"] * features["asks_how"]


@register
class Size(StatementScorer):
    """The log of its number of words."""

    first_weight, without_reranker, without_encoder = 0.35, 0.5, 0.35

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.log1p(features["lengths"])


@register
class Opening(StatementScorer):
    """1 for opening its passage, and 1.5 for being in the passage that opens its post."""

    first_weight = 0.35

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["is_first"] + 1.5 * features["opens_post"]
