"""The evidence that a passage is the one that a query wants."""

from keras import ops

from keras_models.retrieval.tuned import TunedScorer
from keras_models.scoring import Features, Tensor, register

_PARAPHRASE, _USUAL_GAP, _MOST_DOUBT = 0.85, 0.15, 1.5


class PassageScorer(TunedScorer):
    """Its features are a `Retriever`'s, each `[batch, candidates]`."""


def _beside_best(scores: Tensor) -> Tensor:
    return scores / ops.maximum(ops.max(scores, axis=1, keepdims=True), 1e-6)


def _doubt(features: Features) -> Tensor:
    """What shared words count for: more, the further the nearest passage is in meaning.

    An encoder finds a paraphrase surely. A fact in a field that it does not know, it misses.
    """
    if "meaning" not in features:
        return 1.0
    nearest = ops.max(ops.where(features["is_seen"], features["meaning"], -1), 1, keepdims=True)
    return ops.clip((_PARAPHRASE - nearest) / _USUAL_GAP, 0, _MOST_DOUBT)


@register
class Meaning(PassageScorer):
    """The cosine of the query's vector with the passage's."""

    needs_encoder, first_weight = True, 19.0

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["meaning"]


@register
class PostMeaning(PassageScorer):
    """The cosine with the mean of its post's. A passage often leaves unsaid what it is about."""

    needs_encoder, first_weight = True, 3.0

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["post_meaning"]


@register
class Words(PassageScorer):
    """Its BM25 score, as a share of the best."""

    first_weight, without_encoder = 0.1, 3.5

    def call(self, features: Features, training: bool = False) -> Tensor:
        return _doubt(features) * _beside_best(features["words"])


@register
class Coverage(PassageScorer):
    """Its BM25 score, as a share of the greatest possible. So words count most where they match."""

    first_weight, without_encoder = 3.0, 1.0

    def call(self, features: Features, training: bool = False) -> Tensor:
        return _doubt(features) * features["words"]


@register
class PostWords(PassageScorer):
    """Its whole post's BM25 score, as a share of the best."""

    first_weight, without_encoder = 1.1, 3.8

    def call(self, features: Features, training: bool = False) -> Tensor:
        return _beside_best(features["post_words"])


@register
class Heading(PassageScorer):
    """1 if the query is its nearest heading, as "What is Dense?" is, and less for a part of it."""

    first_weight, without_encoder = 4.0, 5.5

    def call(self, features: Features, training: bool = False) -> Tensor:
        # With an encoder, a part of a heading says nothing more than the passage's cosine.
        return features["heading"] ** (3 if "meaning" in features else 1)


@register
class Phrases(PassageScorer):
    """How many of the query's words, and pairs of words, it has in the very same form."""

    first_weight, without_encoder = 2.3, 1.7

    def call(self, features: Features, training: bool = False) -> Tensor:
        return _doubt(features) * features["phrases"]


@register
class Phrasing(PassageScorer):
    """The same with stop words and punctuation."""

    first_weight, without_encoder = 2.3, 3.2

    def call(self, features: Features, training: bool = False) -> Tensor:
        return _doubt(features) * features["verbatim"]


@register
class Identifiers(PassageScorer):
    """How many of the query's flags, codes and dotted names it has."""

    first_weight = 0.8

    def call(self, features: Features, training: bool = False) -> Tensor:
        return features["identifiers"]


@register
class Verbatim(PassageScorer):
    """1 / √n for each of the n passages that have the whole query, as it was typed."""

    first_weight = 16.0

    def call(self, features: Features, training: bool = False) -> Tensor:
        has_all = ops.cast(features["is_verbatim"], "float32")
        return has_all / ops.sqrt(ops.maximum(ops.sum(has_all, axis=1, keepdims=True), 1))


@register
class Length(PassageScorer):
    """The log of its number of words. A line of two words is like a query, and says nothing."""

    first_weight = 0.1

    def call(self, features: Features, training: bool = False) -> Tensor:
        return ops.log1p(features["lengths"])


@register
class Brevity(PassageScorer):
    """Minus the log of the passages in its post, of which one may match by chance."""

    first_weight = 0.2

    def call(self, features: Features, training: bool = False) -> Tensor:
        return -ops.log(features["post_size"])
