"""The fill-in-the-blank model from strings to answers: the featuriser and the network in one."""

import io
import math
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from keras_models.catalogue import Catalogue
from keras_models.qa.features import triggers
from keras_models.qa.features.count_lookup import CountLookup
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.features.featuriser import Featuriser
from keras_models.qa.features.strings import Text, Texts
from keras_models.qa.features.windows import Arrays, Columns, Style
from keras_models.qa.layers.parts import serializable
from keras_models.qa.lazy_adam import LazyAdam
from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import QASettings
from keras_models.qa.training import pools
from keras_models.qa.vocabulary import Vocabulary

ENCODER = "encoder"
"""What `explain` calls the second network's share."""
_CELLS = 2**22


@serializable
class CASE(keras.Model):
    """`P(answer | question, context) = softmax(W·h + b + log g)` (Winston, section 3.1).

    Each method's `x` is a list of texts, or of pairs of a text and its context. With `y`, the
    texts are questions with a `_blank_` and `y` has their answers. Without it they are posts, in
    which each mention of an answer is a blank.

    >>> model = CASE(["sbt", "maven"], model="cc")
    >>> model.adapt([("sbt builds it", "scala"), ("maven builds it", "java")])
    >>> model.answers[model.predict([("Use _blank_.", "java")], verbose=0).argmax()]
    'maven'

    Args:
        answers: The names of the entities that may fill a blank.
        **settings: Any key of the config's `[qa]` section.

    Attributes:
        network, vocabulary, counts: What `adapt` makes.
        second: A network that reads with a fine-tuned encoder, or None. Its logits are added.
        style: The kind of blank that questions are taken to be.
    """

    network: ClozeModel
    second: ClozeModel | None
    vocabulary: Vocabulary
    _counts: CountTables | bytes

    def __init__(self, answers: Iterable[str], name: str = "case", **settings: Any) -> None:
        super().__init__(name=name)
        if isinstance(answers, str) or not (names := Catalogue(answers).answers):
            raise ValueError(f"`answers` must be a list of names. Received: answers={answers!r}")
        self.answers, self.settings = names, QASettings(**settings)
        self.supports_jit = False

    @classmethod
    def of(
        cls,
        network: ClozeModel,
        vocabulary: Vocabulary,
        counts: CountTables,
        style: Style,
        second: ClozeModel | None = None,
    ) -> Self:
        """Joins parts that were made elsewhere, as the pipeline's are."""
        model = cls(vocabulary.answers, **network.settings.model_dump())
        model._assemble(network, style, second)
        model.vocabulary, model._counts = vocabulary, counts
        return model

    def copy(self) -> Self:
        """With plain variables and no optimizer, whatever devices the model was trained on."""
        second = self.second.copy() if self.second else None
        return self.of(self.network.copy(), self.vocabulary, self.counts, self.style, second)

    def adapt(self, x: Iterable[Text], y: Iterable[str] | None = None, min_count: int = 1) -> None:
        """Learns the words that occur `min_count` times and the counts, and makes the weights."""
        if self.built:
            raise ValueError("The model is adapted already. `fit` goes on training it.")
        if self.settings.memories:
            raise ValueError("Only the pipeline can fill a memory network with its facts.")
        texts = Texts.of(x, y)
        self.vocabulary = texts.learn_vocabulary(Catalogue(self.answers), min_count)
        self._counts = texts.count_tables(self.vocabulary)
        network = ClozeModel.for_corpus(self.settings, self.vocabulary, self.counts)
        self._assemble(network, Style.NAME if y is None else Style.QUESTION)

    def _assemble(
        self, network: ClozeModel, style: Style, second: ClozeModel | None = None
    ) -> None:
        self.network, self.style, self.second = network, style, second
        self.build(None)

    def build(self, input_shape: Any) -> None:
        self._require_adapted()

    def _require_adapted(self) -> None:
        if not hasattr(self, "network"):
            raise ValueError("Call `adapt` with the training texts first.")

    def __dir__(self) -> list[str]:
        """To save or load, Keras looks at every attribute, which would make those that wait."""
        return sorted(set(super().__dir__()) - {"counts", "count_lookup", "featuriser"})

    @property
    def counts(self) -> CountTables:
        """A loaded model makes its tables on first use, since an update wants only its weights."""
        if isinstance(self._counts, bytes):
            self._counts = CountTables.load(io.BytesIO(self._counts), self.vocabulary)
        return self._counts

    @cached_property
    def featuriser(self) -> Featuriser:
        self._require_adapted()
        with tf.init_scope():
            return Featuriser(self.vocabulary)

    @cached_property
    def count_lookup(self) -> CountLookup:
        """The tables of the scorers' counts, and always that of the paper's."""
        channels = [channel for wanted in self.network.channels.values() for channel in wanted]
        with tf.init_scope():
            return CountLookup(self.counts, [triggers.COOCCURRENCE, *channels])

    @property
    def rows_at_once(self) -> int:
        """How many questions one call should get, so that their counts take little memory."""
        channels = sum(map(len, self.network.channels.values()))
        rows = max(_CELLS // (len(self.answers) * (1 + channels)), 1)
        return min(rows, 128) if self.settings.memories else rows

    def explain(self, windows: Columns) -> Columns:
        """The shares of the calibrated logits, each `[batch, answers]`, for the featuriser's rows.

        A row that has no blank is scored from its context alone.
        """
        features = windows | {"style": tf.fill(tf.shape(windows["has_blank"]), int(self.style))}
        for scorer, channels in self.network.channels.items():
            found = self.count_lookup.evidence(channels, features)
            features |= {f"{scorer}_{name}": column for name, column in found.items()}
        shares = self.network.explain(features)
        if self.second:
            shares[ENCODER] = self.second(features)
        return {n: tf.ensure_shape(s, [None, len(self.answers)]) for n, s in shares.items()}

    def call(self, inputs: Mapping[str, Any], training: bool = False) -> tf.Tensor:
        """Log probabilities, `[batch, answers]`, for `question` and `context` or for features."""
        if "question" in inputs:
            shares = self.explain(self.featuriser(inputs["question"], inputs["context"]))
            return tf.nn.log_softmax(tf.add_n([*shares.values()]))
        logits = self.network(inputs, training=training)
        if self.second:
            logits += self.second(inputs, training=training)
        return tf.nn.log_softmax(logits)

    def compile(self, optimizer: Any = None, loss: Any = None, **kwargs: Any) -> None:
        """By default, `LazyAdam` at the settings' rate, and the cross-entropy."""
        optimizer = optimizer or LazyAdam(self.settings.learning_rate)
        loss = loss or keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        super().compile(optimizer, loss, **kwargs)

    def compile_from_config(self, config: dict[str, Any]) -> None:
        """Keras leaves this to a model that has its own `compile`. `fit` then goes on as it was."""
        self.compile(**keras.saving.deserialize_keras_object(config))
        if self.built:
            self.optimizer.build(self.trainable_variables)

    def fit(self, x: Any, y: Any = None, batch_size: int | None = None, **kwargs: Any) -> Any:
        """Trains on each blank, which never sees the counts of its own text."""
        if (held_out := kwargs.get("validation_data")) is not None:
            texts, answers = held_out if isinstance(held_out, tuple) else (held_out, None)
            kwargs["validation_data"] = self._batches(texts, answers, batch_size)
        history = super().fit(self._batches(x, y, batch_size, training=True), **kwargs)
        self.network.refresh()
        return history

    def evaluate(self, x: Any, y: Any = None, batch_size: int | None = None, **kwargs: Any) -> Any:
        batches = x if isinstance(x, _Batches) else self._batches(x, y, batch_size)
        return super().evaluate(batches, **kwargs)

    def predict(self, x: Any, batch_size: int | None = None, **kwargs: Any) -> np.ndarray:
        """Each question's log probability for each of `answers`."""
        self._require_adapted()
        texts = Texts.of(x).with_blanks()
        rows = tf.data.Dataset.from_tensor_slices(
            {"question": texts.text, "context": texts.context}
        )
        return super().predict(rows.batch(batch_size or self.rows_at_once), **kwargs)

    def _batches(self, x: Any, y: Any, size: int | None, training: bool = False) -> "_Batches":
        blanks = pools.join(list(Texts.of(x, y).blanks(self.featuriser, self.vocabulary)))
        if not len(blanks["answer"]):
            raise ValueError("The texts mention none of the answers, so they have no blanks.")
        blanks["style"] = np.full_like(blanks["style"], self.style)
        if not training:
            del blanks["fold"]
        return _Batches(self, blanks, size or self.settings.batch_size)

    def get_config(self) -> dict[str, Any]:
        return {"name": self.name, "answers": list(self.answers), **self.settings.model_dump()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**config)

    def get_build_config(self) -> dict[str, Any] | None:
        if not self.built:
            return None
        second = {"second": self.second.get_config()} if self.second else {}
        return {"network": self.network.get_config(), "style": self.style.name, **second}

    def build_from_config(self, config: dict[str, Any]) -> None:
        second = ClozeModel.from_config(config["second"]) if "second" in config else None
        self._assemble(ClozeModel.from_config(config["network"]), Style[config["style"]], second)

    def save_assets(self, dir_path: str) -> None:
        if self.built:
            Path(dir_path, "vocabulary.json").write_text(self.vocabulary.to_json())
            self.counts.save(os.path.join(dir_path, "counts.npz"))

    def load_assets(self, dir_path: str) -> None:
        if self.built:
            self.vocabulary = Vocabulary.from_json(Path(dir_path, "vocabulary.json").read_text())
            self._counts = Path(dir_path, "counts.npz").read_bytes()


class _Batches(keras.utils.PyDataset):
    """Blanks with their counts, which are sparse and so belong to a batch as a whole."""

    def __init__(self, model: CASE, blanks: Arrays, size: int) -> None:
        super().__init__()
        self._model, self._blanks, self._size = model, blanks, size
        self._order = np.arange(len(blanks["answer"]))

    def __len__(self) -> int:
        return math.ceil(len(self._order) / self._size)

    def __getitem__(self, number: int) -> tuple[Arrays, np.ndarray]:
        rows = pools.take(self._blanks, self._order[number * self._size :][: self._size])
        return self._model.counts.features(self._model.network.channels, rows), rows["answer"]

    def on_epoch_begin(self) -> None:
        if "fold" in self._blanks:
            np.random.shuffle(self._order)  # `keras.utils.set_random_seed` seeds this generator.
