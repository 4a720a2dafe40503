"""A sentence encoder for blanks that starts as a copy of a pretrained transformer."""

import re
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from keras_models.encoder.model import SentenceEncoder
from keras_models.encoder.transformer import Transformer
from keras_models.lookup import rows
from keras_models.qa.features.windows import CONTEXT_WIDTH, UNKNOWN, WINDOW
from keras_models.qa.layers.parts import Part, Sizes, serializable
from keras_models.qa.settings import QASettings
from keras_models.qa.vocabulary import NAME_PARTS, Vocabulary
from keras_models.scoring import Features

TRAINED_BLOCKS = 4
"""The last ones. The blocks below them need no backward pass."""
_OF_WORD, _OF_CONTEXT, _OF_SIDE = 6, 12, 14  # The most pieces that are read.
_MASKS = "[MASK]", "<mask>"
_NONE = -1
_SAMPLES = 64


@serializable
class MaskedBlank(Part):
    """`h` is the state at the mask in `[CLS] context [SEP] words [MASK] words [SEP]`.

    It reads the windows that the BiGRU does, and looks up each word's pieces in a table.

    Args:
        architecture: The transformer's.
    """

    shares_passes = False

    def __init__(
        self, settings: QASettings, sizes: Sizes, architecture: dict[str, Any], **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.settings, self.sizes = settings, sizes
        self.transformer = transformer = Transformer(architecture)
        self.width, self.dropout = transformer.width, keras.layers.Dropout(settings.dropout)
        transformer.trainable = False
        for block in transformer.blocks[-TRAINED_BLOCKS:]:
            block.trainable = True
            for weight in block.weights:
                weight.is_pretrained = True  # For `LazyAdam`.
        shape = sizes.spelt_words, _OF_WORD
        self.pieces = self.add_weight(shape, "zeros", "int64", trainable=False, name="pieces")
        self.centre = self.add_weight((self.width,), "zeros", trainable=False, name="centre")

    @property
    def architecture(self) -> dict[str, Any]:
        return self.transformer.architecture.model_dump()

    def start_from(self, encoder: SentenceEncoder, vocabulary: Vocabulary) -> None:
        """Copies the encoder's weights, and spells the words in its pieces."""
        self.transformer.set_weights(encoder.get_weights())
        # A name of several words is one word to us. BPE spells a word otherwise after a space.
        words = [re.sub(r"(?<=\w)-(?=\w)", " ", word) for word in vocabulary.words]
        ids, lengths = map(np.array, encoder.tokenizer(tf.constant(words), "a ", _OF_WORD + 3))
        pieces = np.where(np.arange(_OF_WORD) < lengths[:, None] - 3, ids[:, 2:-1], _NONE)
        pieces[: UNKNOWN + 1] = _NONE
        pieces[UNKNOWN, 0] = self._id_of(encoder.architecture.unknown_token)
        self.pieces.assign(pieces)
        # At first nearly all of the state is the same for any blank, and would drown the rest.
        drawn = len(words) ** np.random.default_rng(0).random((_SAMPLES, 2 * WINDOW))  # By Zipf.
        context = np.zeros((_SAMPLES, CONTEXT_WIDTH * (1 + NAME_PARTS)), np.int64)
        made_up = {"words": drawn.astype(np.int64), "context_words": context}
        self.centre.assign_add(tf.reduce_mean(self(made_up)["state"], 0))

    def starts_as(self, other: "MaskedBlank") -> bool:
        """Whether both were copies of one revision of one encoder."""
        return self.transformer.architecture.revision == other.transformer.architecture.revision

    def call(self, features: Features, training: bool = False) -> Features:
        words, shape = features["words"], self.transformer.architecture
        names = tf.reshape(features["context_words"], [-1, CONTEXT_WIDTH, 1 + NAME_PARTS])
        start, end, mask = (
            tf.zeros_like(words[:, :1]) + self._id_of(*spellings)
            for spellings in ([shape.start_token], [shape.end_token], _MASKS)
        )
        context = self._spelt(names[:, :, 1:], _OF_CONTEXT)
        before = tf.concat([start, context, end, self._spelt(words[:, :WINDOW], _OF_SIDE, True)], 1)
        ids = tf.concat([before, mask, self._spelt(words[:, WINDOW:], _OF_SIDE), end], 1)
        lengths, places = (
            tf.reduce_sum(tf.cast(own != _NONE, tf.int32), 1) for own in (ids, before)
        )
        state = self.transformer.states_at(tf.boolean_mask(ids, ids != _NONE), lengths, places)
        return {"state": self.dropout(state - self.centre, training=training)}

    def _spelt(self, words: tf.Tensor, most: int, from_end: bool = False) -> tf.Tensor:
        """Each row's first or last pieces, with `_NONE` between them."""
        pieces = tf.reshape(
            rows(self.pieces, words), [-1, words.shape[1:].num_elements() * _OF_WORD]
        )
        counts = tf.cumsum(tf.cast(pieces != _NONE, tf.int32), axis=1, reverse=from_end)
        return tf.where(counts <= most, pieces, np.int64(_NONE))

    def _id_of(self, *spellings: str) -> int:
        """That of the first which the model has. Any token will do, as training says what it is."""
        shape = self.transformer.architecture
        known = {*shape.vocabulary, *(token.content for token in shape.added_tokens)}
        return shape.id_of(next((own for own in spellings if own in known), shape.start_token))
