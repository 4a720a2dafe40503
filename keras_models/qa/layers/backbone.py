"""What every scorer of one model may read: the sentence's state and the answers' vectors."""

from typing import Any

from keras import ops

from keras_models.qa.layers import sentence
from keras_models.qa.layers.parts import Part, Sizes, WordVectors, serializable, small
from keras_models.qa.layers.pretrained import MaskedBlank
from keras_models.qa.memory.encoder import BiLSTM
from keras_models.qa.settings import MEMORIES, QASettings
from keras_models.qa.vocabulary import NAME_PARTS
from keras_models.scoring import Features, Tensor

# The sentence encoder of each model that does not have the plain BiGRU.
_ENCODERS: dict[str, Any] = {
    "cc": None,
    "cbigru": sentence.ContextBiGRU,
    "bigru-pt": sentence.PrependedTagsBiGRU,
    **dict.fromkeys(MEMORIES, BiLSTM),
}


@serializable
class Backbone(Part):
    """Gives `state`, `[batch, width]`, and `answer_vectors`, `[answers, width]`.

    The model `cc` reads no sentence, and has neither.

    Args:
        architecture: That of a pretrained transformer, which then reads the sentence.

    Attributes:
        log_prior: Each answer's share of the counts.
        meanings: With a pretrained encoder, the part of `W` that it makes of each answer.
    """

    def __init__(
        self,
        settings: QASettings,
        sizes: Sizes,
        architecture: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.settings, self.sizes = settings, sizes
        encoder = _ENCODERS.get(settings.model, sentence.BiGRU)
        self.log_prior = self.add_weight((sizes.answers,), "zeros", trainable=False, name="prior")
        self.encoder: Any = None
        self._adds_names = bool(encoder and settings.refinements)
        if encoder:
            self.words = WordVectors(sizes.words, settings.dim, not settings.refinements)
            if architecture:
                self.encoder = MaskedBlank(settings, sizes, architecture)
                self.words.context_token.trainable = False  # Only the GRU reads it.
            else:
                self.encoder = encoder(settings, sizes, self.words)
            self.width = self.encoder.width
            self.answers = self.add_weight((sizes.answers, self.width), small(), name="answers")
            shape = sizes.answers, 1 + NAME_PARTS
            self.name_words = self.add_weight(
                shape, "zeros", "int64", trainable=False, name="names"
            )
        self.meanings = None
        if architecture:
            shape = self.answers.shape
            self.meanings = self.add_weight(shape, "zeros", trainable=False, name="meanings")

    @property
    def architecture(self) -> dict[str, Any] | None:
        return self.encoder.architecture if isinstance(self.encoder, MaskedBlank) else None

    def call(self, features: Features, training: bool = False) -> Features:
        read = self.encoder(features, training=training)
        return {**read, "answer_vectors": self.answer_vectors()}

    def answer_vectors(self) -> Tensor:
        """`W`. With `refinements`, an answer's row starts from the words of its name."""
        answers = ops.convert_to_tensor(self.answers)
        if self.meanings is not None:
            return answers + self.meanings
        if self._adds_names:
            return answers + self.words.mean(ops.convert_to_tensor(self.name_words))
        return answers

    def fix_answer_vectors(self) -> None:
        """Works `W` out once and for all. Only for a copy that is exported, and then dropped."""
        if self._adds_names:
            self.answers.assign(self.answer_vectors())
            self._adds_names = False
