"""The network that scores a blank's candidates from its features."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import keras
import numpy as np
from keras import ops

from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.features.triggers import Channel
from keras_models.qa.layers.backbone import Backbone
from keras_models.qa.layers.parts import Sizes, serializable
from keras_models.qa.scorers.registry import ClozeScorer
from keras_models.qa.settings import QASettings
from keras_models.qa.vocabulary import Vocabulary
from keras_models.scoring import Features, ScoreSum, Tensor


@serializable
class ClozeModel(keras.Model):
    """`logits = Σ scorers / temperature`. For CASE, the sum is `W·h + b + log g`.

    It takes the featuriser's dict of tensors, with one row a blank. `case.CASE` takes text.

    Args:
        settings: Choose the sentence encoder, the scorers and their sizes.
        scorers: The class names of the scorers. By default, all that the settings use.
        architecture: That of a pretrained transformer, to read the sentence in the BiGRU's place.

    Attributes:
        clip_norm: The limit on the norm of all the gradients together, if there is one.
    """

    def __init__(
        self,
        settings: QASettings,
        sizes: Sizes,
        scorers: Sequence[str] | None = None,
        architecture: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.settings, self.sizes = settings, Sizes(*sizes)
        known = ClozeScorer.family()
        kinds = [known[name] for name in scorers] if scorers else ClozeScorer.chosen(settings)
        self.backbone = Backbone(settings, self.sizes, architecture)
        self.total = ScoreSum([kind(self.backbone) for kind in kinds])
        self.temperature = self.add_weight((), "ones", trainable=False, name="temperature")
        self.clip_norm = 5.0 if settings.memories or architecture else None
        self.supports_jit = False  # The numbers of counts and of facts vary from batch to batch.
        self.build(None)

    @classmethod
    def for_corpus(
        cls,
        settings: QASettings,
        vocabulary: Vocabulary,
        counts: CountTables,
        held: Mapping[str, int] | None = None,
        **kwargs: Any,
    ) -> Self:
        """An untrained model that knows the corpus's priors and names.

        Args:
            held: The `Sizes` of what a memory network or a pretrained encoder holds.
        """
        words, answers = min(vocabulary.text_word_count, settings.max_words), len(counts.prior)
        sizes = Sizes(words, len(vocabulary.entities), answers, **held or {})
        model = cls(settings, sizes, **kwargs)
        model.backbone.log_prior.assign(np.log(counts.prior))
        if model.encoder:
            model.backbone.name_words.assign(vocabulary.name_words[1 : 1 + answers])
        return model

    @property
    def encoder(self) -> Any:
        """The sentence encoder, or None."""
        return self.backbone.encoder

    @property
    def is_pretrained(self) -> bool:
        """Whether the sentence encoder is a transformer."""
        return self.sizes.spelt_words > 0

    @property
    def scorers(self) -> dict[str, Any]:
        """Each `ClozeScorer`, by name."""
        return {scorer.name: scorer for scorer in self.total.scorers}

    @property
    def channels(self) -> dict[str, Sequence[Channel]]:
        """The counts that each scorer wants among the features."""
        return {name: scorer.channels for name, scorer in self.scorers.items() if scorer.channels}

    def build(self, input_shape: Any) -> None:
        pass

    def copy(self) -> Self:
        """With plain variables and no optimizer, whatever devices it was trained on."""
        model = self.from_config(self.get_config())
        model.set_weights(self.get_weights())
        return model

    def refresh(self) -> None:
        """Brings up to date whatever the scorers store that follows from the weights."""
        for scorer in self.scorers.values():
            scorer.refresh()

    def answer_embeddings(self) -> Tensor:
        """`W`, `[answers, width]`."""
        return self.backbone.answer_vectors()

    def encode(self, features: Features, training: bool = False) -> Features:
        """The features with the backbone's among them, as the scorers take them."""
        if not self.encoder:
            return features
        return {**features, **self.backbone(features, training=training)}

    def call(self, features: Features, training: bool = False) -> Tensor:
        return self.total(self.encode(features, training), training=training) / self.temperature

    def explain(self, features: Features) -> dict[str, Tensor]:
        """Shares that add up to the logits: `sentence`, `context`, and any other scorer's."""
        shares = self.total.explain(self.encode(features))
        shares.setdefault("context", ops.zeros_like(shares["sentence"]))
        return {name: share / self.temperature for name, share in shares.items()}

    def get_config(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "settings": self.settings.model_dump(),
            "sizes": list(self.sizes),
            "scorers": [type(scorer).__name__ for scorer in self.scorers.values()],
            "architecture": self.backbone.architecture,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        config = config | {"settings": QASettings(**config["settings"])}
        return cls(**config)
