"""The signs that an answer is right. Its confidence is the logistic function of their sum."""

from keras import ops

from keras_models.retrieval.tuned import TunedScorer
from keras_models.scoring import Features, Tensor, register

EXCERPT, ENTITY, BLANK = range(3)
"""What the confidence is in: an excerpt; the first entity, where none is quoted; a blank's."""
LEAST_CONFIDENCE = 0.4, 0.35, 0.02
"""For each of those, the confidence from which a question counts as answered."""

_NEAR = {True: 0.45, False: 0.12}  # With an encoder, and without.


class Sign(TunedScorer):
    """Its features are an `Answerer`'s, each `[batch, 1]`. It has a weight for each kind above."""


@register
class Doubt(Sign):
    """−1, whatever the question."""

    first_weight, without_reranker, without_encoder = (2.6, 2.0, 0), (3.4, 2.0, 0), (1.9, 1.6, 0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -ops.ones_like(features["probability"])


@register
class Odds(Sign):
    """The log odds of the answer against its rivals, if there is an answer at all."""

    first_weight, without_encoder = (0.75, 0.7, 1), (0.9, 0.7, 1)

    def call(self, features: Features, training: bool = False) -> Tensor:
        # Only a blank's probabilities are calibrated. Elsewhere a lack of rivals proves little.
        doubt = ops.where(features["kind"] == BLANK, 1e-6, 0.01)[:, None]
        probability = ops.clip(features["probability"], doubt, 1 - doubt)
        return ops.log(probability / (1 - probability))


@register
class Remoteness(Sign):
    """Minus how far the nearest passage falls short of being on the question's topic."""

    first_weight, without_encoder = (8, 10, 20), (20, 25, 60)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -ops.relu(_NEAR["meaning" in features] - features["closeness"])


@register
class Nearness(Sign):
    """The cosine of the question with the first source."""

    needs_encoder, first_weight, without_reranker = True, (2.35, 2.0, 0), (3.3, 2.0, 0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["meaning"]


@register
class Match(Sign):
    """The first source's BM25 score, as a share of the greatest possible."""

    first_weight, without_encoder = (0, 0, 0), (2.2, 2.0, 0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["words"]


@register
class Familiarity(Sign):
    """How much of the question, by idf, is words that the text has anywhere."""

    first_weight, without_reranker, without_encoder = (1.1, 1.0, 0), (1.5, 1.0, 0), (0.9, 1.0, 0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["known"]


@register
class Strangeness(Sign):
    """Minus how far that falls short of half. Then the few words that match have no rivals."""

    first_weight, without_encoder = (0, 0, 0), (8.0, 8.0, 0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -ops.relu(0.5 - features["known"])


@register
class Naming(Sign):
    """The first entity's probability, if a name is asked for and the first source has that one."""

    first_weight = 1.2, 0, 0

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["naming"]


@register
class Approval(Sign):
    """The reranker's logit for the first source."""

    needs_reranker, first_weight = True, (0.05, 0, 0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["passage_logits"]
