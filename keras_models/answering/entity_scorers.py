"""The evidence for each entity, from the passages and from CASE's logits."""

from keras import ops

from keras_models.retrieval.tuned import TunedScorer
from keras_models.scoring import Features, Tensor, register

_LEAST_VOTE, _LEAST_READ = 1e-3, 1e-2
_FEW_BLANKS = 10
_NEW_SHARES = 0.01, 0.5  # With a context, and without.


class EntityScorer(TunedScorer):
    """A source of evidence for the entity that answers a question.

    Its `features` are an `EntityRanker`'s. Its weights are for an ordinary question, and for one
    with a blank.
    """


@register
class Cloze(EntityScorer):
    """CASE's logits, `W·h + b + log g`."""

    first_weight, without_encoder = (0, 0.7), (0, 0.8)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return sum(features["cloze"].values())

    def explain(self, features: Features) -> dict[str, Tensor]:
        return features["cloze"]


@register
class Certainty(EntityScorer):
    """`−P_CASE`. One temperature leaves CASE too sure where it is surest, and too shy elsewhere."""

    evidence = "names"
    first_weight = 0, 0.5

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -ops.exp(_log_probabilities(features))


@register
class Newness(EntityScorer):
    """`log(1 + share · doubt · P_new / P_CASE)`, where `doubt` is what CASE's first answer leaves.

    CASE takes an entity that it has hardly seen for a wrong answer. `P_new` ranks just those, by
    how like the sentence their names, descriptions and few uses are. The share is larger without
    a context, where CASE has little to go by but how common an answer is.
    """

    evidence = "names"
    first_weight = 0, 1.0

    def call(self, features: Features, training: bool = False) -> Tensor:
        logs, blanks = _log_probabilities(features), features["blanks"]
        lift = logs - ops.log1p(blanks)
        if "mean_use" in features:
            fit = 0.6 * lift + 20 * features["mean_use"]
        else:
            votes = ops.log1p(features["word_votes"] / _LEAST_VOTE)
            fit = 0.9 * lift + 16 * features["use_words"] + 0.4 * votes
        new = ops.log_softmax(fit - 5 * ops.log(_FEW_BLANKS + blanks))
        doubt = ops.maximum(1 - ops.exp(ops.max(logs, 1)), 1e-6)
        share = ops.where(features["has_context"], *_NEW_SHARES)
        return ops.softplus(ops.log(share * doubt)[:, None] + new - logs)


def _log_probabilities(features: Features) -> Tensor:
    return ops.log_softmax(sum(features["cloze"].values()))


@register
class MeaningVotes(EntityScorer):
    """The log of the votes of the passages that are nearest in meaning."""

    evidence = "passages"
    needs_encoder, first_weight = True, (1.1, 0.5)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.log1p(features["meaning_votes"] / _LEAST_VOTE)


@register
class WordVotes(EntityScorer):
    """The log of the votes of the passages that share most words with the question."""

    evidence = "passages"
    first_weight, without_encoder = (0.15, 0.2), (0.9, 0.4)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.log1p(features["word_votes"] / _LEAST_VOTE)


@register
class ReadVotes(EntityScorer):
    """The log of the probability that the passage which answers names it."""

    evidence = "passages"
    first_weight, without_encoder = (0.15, 0), (0.3, 0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.log1p(features["read_votes"] / _LEAST_READ)


@register
class StatementVotes(EntityScorer):
    """The log of the probability that the very statement which answers names it."""

    evidence = "passages"
    first_weight = 0.4, 0

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.log1p(features["statement_votes"] / _LEAST_READ)


@register
class Commonness(EntityScorer):
    """`−log(1 + passages that name it)`. A name that is everywhere gets votes by chance."""

    evidence = "passages"
    first_weight, without_encoder = (1.75, 0.5), (1.25, 0.3)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -ops.log1p(ops.relu(features["passage_counts"]))


@register
class MeanUse(EntityScorer):
    """How like the question the entity's name, description and uses are, taken together."""

    evidence = "uses"
    needs_encoder, first_weight = True, (10.5, 4.0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["mean_use"]


@register
class BestUse(EntityScorer):
    """How like the question the likest one of them is."""

    evidence = "uses"
    needs_encoder, first_weight = True, (4.3, 1.5)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["best_use"]


@register
class Description(EntityScorer):
    """How much more like the question the entity's description is than its uses are."""

    evidence = "uses"
    needs_encoder, first_weight = True, (6.0, 2.0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.relu(features["description"] - features["mean_use"])


@register
class UseWords(EntityScorer):
    """How much of the question, from 0 to 1, is in the likest one of the entity's uses."""

    evidence = "uses"
    first_weight, without_encoder = (7.5, 2.0), (16.0, 4.0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["use_words"]


@register
class Quotation(EntityScorer):
    """The square of `UseWords`: next to nothing, unless the question all but quotes a use."""

    evidence = "uses"
    first_weight, without_encoder = (8.0, 12.0), (2.0, 10.0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.square(features["use_words"])


@register
class Named(EntityScorer):
    """−1 for an entity that the question itself names."""

    evidence = "names"
    first_weight = 4.0, 2.0

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -features["named"]


@register
class NameWords(EntityScorer):
    """Minus how much of its name is in the question. The asker rarely knows the name."""

    evidence = "names"
    first_weight, without_encoder = (7.5, 0.5), (2.0, 0.5)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -features["name_words"]


@register
class Termhood(EntityScorer):
    """How surely a proposed entity is a name. It is 0 for all in a catalogue that was given."""

    evidence = "names"
    first_weight = 1.2, 0.2

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["termhood"]
