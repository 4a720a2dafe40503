"""The evidence for each entity, from a `Retriever`'s features and from CASE's logits."""

from typing import Any, NamedTuple

import keras
from keras import ops

from keras_models.scoring import Features, Scorer, Tensor

serializable = keras.saving.register_keras_serializable("clozeflow")

_LEAST_VOTE = 1e-3


class FirstWeights(NamedTuple):
    """Where a scorer's weight starts, for an ordinary question and for one with a blank."""

    ordinary: float
    blank: float


class Evidence(Scorer):
    """A scorer that says where its weight starts. `SCORERS` lists them.

    Attributes:
        share: What `explain` counts it toward.
        with_encoder, without_encoder: None where it is not used.
    """

    share: str
    with_encoder: FirstWeights | None = None
    without_encoder: FirstWeights | None = None


@serializable
class Cloze(Evidence):
    """CASE's logits, `W·h + b + log g`."""

    share = "cloze"
    with_encoder, without_encoder = FirstWeights(0, 0.7), FirstWeights(0, 0.8)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["cloze"]


@serializable
class Newness(Evidence):
    """`max(log chance − log P_CASE, 0) / (1 + n)`, for an entity that filled n blanks in training.

    CASE takes an entity that it has hardly seen for a wrong answer. This gives that back.
    """

    share = "names"
    with_encoder, without_encoder = FirstWeights(0, 0.5), FirstWeights(0, 0.5)

    def call(self, features: Features, training: bool = False) -> Tensor:
        chance = -ops.log(ops.cast(ops.shape(features["cloze"])[1], "float32"))
        return ops.relu(chance - ops.log_softmax(features["cloze"])) / (1 + features["blanks"])


@serializable
class MeaningVotes(Evidence):
    """The log of the votes of the passages that are nearest in meaning."""

    share = "passages"
    with_encoder = FirstWeights(1.1, 0.5)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.log1p(features["meaning_votes"] / _LEAST_VOTE)


@serializable
class WordVotes(Evidence):
    """The log of the votes of the passages that share most words with the question."""

    share = "passages"
    with_encoder, without_encoder = FirstWeights(0.25, 0.2), FirstWeights(1.15, 0.4)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.log1p(features["word_votes"] / _LEAST_VOTE)


@serializable
class Commonness(Evidence):
    """`−log(1 + passages that name it)`. A name that is everywhere gets votes by chance."""

    share = "passages"
    with_encoder = FirstWeights(1.55, 0.5)
    without_encoder = FirstWeights(1.25, 0.3)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -ops.log1p(ops.relu(features["passage_counts"]))


@serializable
class MeanUse(Evidence):
    """How like the question the entity's name, description and uses are, taken together."""

    share = "uses"
    with_encoder = FirstWeights(9.5, 4.0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["mean_use"]


@serializable
class BestUse(Evidence):
    """How like the question the likest one of them is."""

    share = "uses"
    with_encoder = FirstWeights(4.3, 1.5)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["best_use"]


@serializable
class Description(Evidence):
    """How much more like the question the entity's description is than its uses are."""

    share = "uses"
    with_encoder = FirstWeights(6.0, 2.0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.relu(features["description"] - features["mean_use"])


@serializable
class UseWords(Evidence):
    """How much of the question, from 0 to 1, is in the likest one of the entity's uses."""

    share = "uses"
    with_encoder, without_encoder = FirstWeights(9.0, 2.0), FirstWeights(16.0, 4.0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["use_words"]


@serializable
class Quotation(Evidence):
    """The square of `UseWords`: next to nothing, unless the question all but quotes a use."""

    share = "uses"
    with_encoder, without_encoder = FirstWeights(8.0, 12.0), FirstWeights(2.0, 10.0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.square(features["use_words"])


@serializable
class Named(Evidence):
    """−1 for an entity that the question itself names."""

    share = "names"
    with_encoder, without_encoder = FirstWeights(4.0, 2.0), FirstWeights(4.0, 2.0)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -features["named"]


@serializable
class NameWords(Evidence):
    """Minus how much of its name is in the question. The asker rarely knows the name."""

    share = "names"
    with_encoder, without_encoder = FirstWeights(6.0, 0.5), FirstWeights(2.0, 0.5)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -features["name_words"]


@serializable
class Termhood(Evidence):
    """How surely a proposed entity is a name. It is 0 for all in a catalogue that was given."""

    share = "names"
    with_encoder, without_encoder = FirstWeights(1.2, 0.2), FirstWeights(1.2, 0.2)

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["termhood"]


def first_weights(has_encoder: bool) -> dict[Any, FirstWeights]:
    """The scorers that apply, in the order of this file."""
    kinds = Evidence.__subclasses__()
    found = {kind: kind.with_encoder if has_encoder else kind.without_encoder for kind in kinds}
    return {kind: weights for kind, weights in found.items() if weights}
