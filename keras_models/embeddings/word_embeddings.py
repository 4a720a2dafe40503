"""Word vectors from strings to vectors: the tokeniser, CBOW + RCM and the finishing in one."""

import itertools
import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from keras_models.embeddings import finishing
from keras_models.embeddings.batches import END, PairSampler
from keras_models.embeddings.keras_engine import blocks_a_step
from keras_models.embeddings.lexicon import Lexicon
from keras_models.embeddings.model import CBOWRCM
from keras_models.embeddings.settings import EmbeddingsSettings
from keras_models.embeddings.training import context_power, decay_of, random_matrices, sampler_for
from keras_models.text.tokenizer import as_token, tokenize


@dataclass(frozen=True)
class Vocabulary:
    """The words, commonest first, with what `training.Training` takes to train them.

    `outside_pairs` is the lexicon's, for the final pull. An older file has none.
    """

    words: list[str]
    counts: np.ndarray
    pairs: np.ndarray
    evidence: np.ndarray
    outside_pairs: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int32))

    def lexicon(self) -> Lexicon:
        """Its outsiders' names are not kept. These stand-ins have a space, which no word has."""
        inside = ((self.words[a], self.words[b]) for a, b in self.pairs.tolist())
        outside = ((f" {a}", self.words[b]) for a, b in self.outside_pairs.tolist())
        return Lexicon(self.words, itertools.chain(inside, outside))


@keras.saving.register_keras_serializable("clozeflow")
class WordEmbeddings(keras.Model):
    """Learns word vectors from a list of sentences, and from pairs of related words.

    Calling it on `string[batch]` gives the words' finished vectors, and zeros for an unknown word.

    >>> model = WordEmbeddings(dim=8, min_count=1)
    >>> model.adapt(["sbt builds it", "maven builds it"], lexicon=[("sbt", "maven")])
    >>> model.compile()
    >>> history = model.fit(["sbt builds it", "maven builds it"], verbose=0)
    >>> model.predict(["sbt", "Maven"], verbose=0).shape
    (2, 8)

    Args:
        **settings: Any key of the config's `[embeddings]` section that bears on the model.

    Attributes:
        network, vocabulary: What `adapt` makes.
    """

    network: CBOWRCM
    vocabulary: Vocabulary

    def __init__(self, name: str = "word_embeddings", **settings: Any) -> None:
        super().__init__(name=name)
        self.settings = EmbeddingsSettings(**settings)
        self.supports_jit = False

    @classmethod
    def of(
        cls, vocabulary: Vocabulary, matrices: Sequence[np.ndarray], settings: EmbeddingsSettings
    ) -> Self:
        """Joins parts that were made elsewhere, as the pipeline's are."""
        model = cls(**settings.model_dump())
        model._assemble(vocabulary, matrices)
        return model

    def adapt(self, x: Iterable[str], lexicon: Iterable[tuple[str, str]] = ()) -> None:
        """Learns the words that occur `min_count` times, and makes the weights."""
        if self.built:
            raise ValueError("The model is adapted already. `fit` goes on training it.")
        if self.settings.score == "entropy":
            raise ValueError("Only the pipeline counts the contexts that score `entropy` needs.")
        least = self.settings.min_count
        found = Counter(itertools.chain.from_iterable(_tokens(x))).most_common()
        words = [word for word, count in found if count >= least]
        if len(words) < 2:
            raise ValueError(f"Under two words occur {least} times or more. Lower `min_count`.")
        counts = np.array([count for _, count in found[: len(words)]])
        related = as_token(tf.constant([w for a, b in lexicon for w in (a, b)], tf.string)).numpy()
        records = ((a.decode(), b.decode()) for a, b in related.reshape(-1, 2))
        graph = Lexicon(words, records)
        vocabulary = Vocabulary(words, counts, graph.pairs, counts, graph.outside_pairs)
        seed = np.random.randint(2**31)  # `keras.utils.set_random_seed` seeds this generator.
        self._assemble(vocabulary, random_matrices(len(words), self.settings, seed))

    def _assemble(self, vocabulary: Vocabulary, matrices: Sequence[np.ndarray]) -> None:
        self.build_from_config({"words": len(vocabulary.words)})
        self._take(vocabulary)
        self.network.input_matrix.assign(matrices[0])
        self.network.output_matrix.assign(matrices[1])

    def _take(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.network.decay = decay_of(vocabulary.counts, self.settings).astype(np.float32)

    def build(self, input_shape: Any) -> None:
        if not hasattr(self, "network"):
            raise ValueError("Call `adapt` with the training texts first.")

    def matrices(self) -> tuple[np.ndarray, np.ndarray]:
        """Copies of the input and the output matrix."""
        return self.network.input_matrix.numpy(), self.network.output_matrix.numpy()

    def _make_table(self) -> tuple[tf.lookup.StaticHashTable, tf.Tensor]:
        words, lexicon = self.vocabulary.words, self.vocabulary.lexicon()
        with tf.init_scope():
            vectors = finishing.combine(*self.matrices(), self.settings)
            finishing.refine(words, self.vocabulary.counts, lexicon, vectors, self.settings)
            ids = tf.lookup.KeyValueTensorInitializer(words, tf.range(1, len(words) + 1))
            return tf.lookup.StaticHashTable(ids, 0), tf.constant(np.pad(vectors, [(1, 0), (0, 0)]))

    def call(self, words: tf.Tensor) -> tf.Tensor:
        # Not a cached property, since Keras reads every property when it saves or loads.
        if "_table" not in self.__dict__:
            self.__dict__["_table"] = self._make_table()
        ids, vectors = self.__dict__["_table"]
        return tf.gather(vectors, ids.lookup(as_token(words)))

    def compile(self, optimizer: Any = None, **kwargs: Any) -> None:
        """By default SGD at half of `learning_rate`, the mean of the pipeline's falling rate."""
        self.build(None)
        super().compile(
            optimizer or keras.optimizers.SGD(self.settings.learning_rate / 2), **kwargs
        )
        self.network.compile(self.optimizer)

    def compile_from_config(self, config: dict[str, Any]) -> None:
        self.compile(**keras.saving.deserialize_keras_object(config))

    def train_step(self, data: tuple[dict[str, Any]]) -> dict[str, Any]:
        logs = [self.network.train_step(batch) for batch in data[0].values()]
        return {name: loss for each in logs for name, loss in each.items()}

    def test_step(self, data: tuple[dict[str, Any]]) -> dict[str, Any]:
        return self.network.test_step(data[0]["text"])

    @property
    def metrics(self) -> list[keras.Metric]:
        """What Keras resets before each epoch and evaluation."""
        return [self.network.cbow_loss, self.network.rcm_loss] if self.built else []

    def fit(self, x: Iterable[str], batch_size: int | None = None, **kwargs: Any) -> Any:
        """An epoch is one pass over the sentences and one over the lexicon."""
        if (held_out := kwargs.get("validation_data")) is not None:
            kwargs["validation_data"] = _Batches(self, held_out, batch_size)
        try:
            return super().fit(_Batches(self, x, batch_size, training=True), **kwargs)
        finally:
            self.__dict__.pop("_table", None)
            self.predict_function = None

    def evaluate(self, x: Any, batch_size: int | None = None, **kwargs: Any) -> Any:
        """CBOW's mean loss: how badly each word is told from its context."""
        kwargs.pop("y", None)
        batches = x if isinstance(x, _Batches) else _Batches(self, x, batch_size)
        return super().evaluate(batches, **kwargs)

    def predict(self, x: Iterable[str], batch_size: int | None = None, **kwargs: Any) -> np.ndarray:
        """The words' vectors, `[words, dim]`."""
        self.build(None)
        words = tf.data.Dataset.from_tensor_slices(_strings(x))
        return super().predict(words.batch(batch_size or 4096), **kwargs)

    def get_config(self) -> dict[str, Any]:
        return {"name": self.name, **self.settings.model_dump()}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**config)

    def get_build_config(self) -> dict[str, Any] | None:
        return {"words": self.network.input_matrix.shape[0]} if self.built else None

    def build_from_config(self, config: dict[str, Any]) -> None:
        self.network = CBOWRCM(config["words"], self.settings.dim, context_power(self.settings))
        self.build(None)

    def save_assets(self, dir_path: str) -> None:
        if self.built:
            arrays = dict(vars(self.vocabulary))
            Path(dir_path, "words.json").write_text(json.dumps(arrays.pop("words")))
            np.savez(Path(dir_path, "counts.npz"), **arrays)

    def load_assets(self, dir_path: str) -> None:
        if self.built:
            words = json.loads(Path(dir_path, "words.json").read_text())
            with np.load(Path(dir_path, "counts.npz"), allow_pickle=False) as arrays:
                self._take(Vocabulary(words, **arrays))


class _Batches(keras.utils.PyDataset):
    """Blocks of the text, drawn anew for each epoch of training, each with some of the pairs."""

    def __init__(
        self, model: WordEmbeddings, x: Iterable[str], size: int | None, training: bool = False
    ) -> None:
        super().__init__()
        model.build(None)
        known, settings = model.vocabulary, model.settings
        index = {word: place for place, word in enumerate(known.words)}
        rows = ([*(index[word] for word in row if word in index), END] for row in _tokens(x))
        self._text = np.fromiter(itertools.chain.from_iterable(rows), np.int32)
        if np.all(self._text == END):
            raise ValueError("The texts have no word of the vocabulary.")
        self._sampler = sampler_for(known.counts, settings)
        how = settings.score, settings.threshold, settings.scaling
        self._lexicon = PairSampler(known.pairs, known.evidence, self._sampler, *how)
        self._rate, self._training = settings.lexicon_rate / settings.learning_rate, training
        self._random = np.random.default_rng(np.random.randint(2**31) if training else 0)
        self._draw()
        size = size or blocks_a_step(len(known.words))
        self._steps = math.ceil(len(self._blocks.words) / size)

    def _draw(self) -> None:
        self._blocks = self._sampler.blocks(self._text, self._random)

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, step: int) -> tuple[dict[str, Any]]:
        part = slice(step, None, self._steps)
        batch = {"text": {name: rows[part] for name, rows in self._blocks._asdict().items()}}
        if self._training and len(self._lexicon):
            pairs = self._lexicon.pairs(np.arange(len(self._lexicon))[part], self._random)._asdict()
            scaled = {name: self._rate * pairs[name] for name in ("word_scores", "sample_scores")}
            batch["pairs"] = pairs | scaled
        return (batch,)

    def on_epoch_end(self) -> None:
        if self._training:
            self._draw()


def _strings(texts: Iterable[str]) -> tf.Tensor:
    if isinstance(texts, str):
        raise ValueError(f"Expected a list of strings. Received one string: {texts[:40]!r}")
    return tf.constant(list(texts), tf.string)


def _tokens(texts: Iterable[str]) -> list[list[str]]:
    return [[token.decode() for token in row] for row in tokenize(_strings(texts)).to_list()]
