"""The tagger, from strings to the probability of each tag."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np
import tensorflow as tf

from keras_models.catalogue import Catalogue
from keras_models.encoder.model import SentenceEncoder
from keras_models.scoring import ScoreSum
from keras_models.tags import held_out, tables, terms
from keras_models.tags.featuriser import Encode, Features, Featuriser
from keras_models.tags.posts import Known, Post, as_posts, label_matrix
from keras_models.tags.scorers.base import USES, TagScorer
from keras_models.tags.settings import OPENING_TOKENS, TaggerSettings
from keras_models.tags.tables import Tables
from keras_models.tags.weighing import weigh

Texts = Iterable[str | Post]
Tags = Iterable[Iterable[str]]

_CELLS = 2**18
_SHOWN = ("id", "title", "url")


@keras.saving.register_keras_serializable("clozeflow")
class Tagger(keras.Model):
    """`P(tag | post) = sigmoid(Σ scorer(post, tag))`.

    In each method `x` is a list of texts or of `Post`s, and `y` has a list of tags for each.
    Where the posts are tokenised already, `tokens` spares that work: `string[posts, (tokens)]`,
    as `terms.tokens_of` gives them.

    >>> x = ["sbt builds scala", "pip installs wheels", "scala has traits", "wheels hold python"]
    >>> y = [["scala"], ["python"], ["scala"], ["python"]]
    >>> model = Tagger(["python", "scala"])
    >>> model.adapt(x, y)
    >>> model.tags[model.predict(["Is scala fast?"], verbose=0).argmax()]
    'scala'

    Args:
        tags: Their names. A tag needs no post.
        encoder: A pretrained encoder, which stays as it is.
        **settings: `cost`, `epochs` and `threshold`, as in the config's `[tags]` section.

    Attributes:
        threshold: The least probability of a tag that is chosen, which `fit` sets.
        tables: What `adapt` has learnt, by scorer, and the featuriser's `vocabulary` and `names`.
        shown: The `id`, `title` and `url` of each post that `adapt` was given.
    """

    def __init__(
        self,
        tags: Iterable[str],
        encoder: SentenceEncoder | None = None,
        name: str = "tagger",
        **settings: Any,
    ) -> None:
        super().__init__(name=name)
        if isinstance(tags, str) or not (names := Catalogue(tags).answers):
            raise ValueError(f"`tags` must be a list of names. Received: tags={tags!r}")
        self.tags, self.encoder, self.settings = names, encoder, TaggerSettings(**settings)
        self.total = ScoreSum([kind() for kind in TagScorer.chosen(self.settings, bool(encoder))])
        first = keras.initializers.Constant(self.settings.threshold or 0.5)
        self.threshold = self.add_weight([], first, trainable=False, name="threshold")
        self.tables: dict[str, Tables] = {}
        self.shown: dict[str, list[str]] = {}
        self.supports_jit, self.built = False, True

    @property
    def featuriser(self) -> Featuriser:
        if not self.tables:
            raise ValueError("Call `adapt` with the training posts first.")
        return Featuriser(self.tables["vocabulary"], self.tables["names"])

    @property
    def uses(self) -> np.ndarray:
        """How many of the posts that `adapt` was given have each tag."""
        return self.tables[USES]["uses"].numpy()

    @property
    def rows_at_once(self) -> int:
        """How many posts one call should get, so that their signals take little memory."""
        widest = max(self.featuriser.name_count, len(self.shown["id"]) // 32)
        return min(max(_CELLS // widest, 1), 128)

    def adapt(
        self,
        x: Texts,
        y: Tags,
        catalogue: Catalogue | None = None,
        encode: Encode | None = None,
        tokens: tf.RaggedTensor | None = None,
    ) -> None:
        """Learns the terms, classifiers and counts of these posts, in place of any earlier ones.

        Args:
            catalogue: The tags' descriptions and other spellings, and entities that are no tags.
            encode: Gives the vectors of names and descriptions. Default: the encoder's `encode`.
        """
        posts, catalogue = as_posts(x), catalogue or Catalogue()
        labels, tags = label_matrix(y, self.tags, len(posts)), set(self.tags)
        listed = {entity.name: entity for entity in [*catalogue.entities, *catalogue.others]}
        own = Catalogue(
            [listed.get(tag, tag) for tag in self.tags],
            [entity for entity in catalogue.entities if entity.name not in tags],
        )
        encode = (encode or self.encoder.encode) if self.encoder else None
        tokens = _tokens(posts, tokens)
        featuriser = Featuriser.learn(tokens, own, encode)
        self.tables = {"vocabulary": featuriser.vocabulary, "names": featuriser.names}
        self.shown = {field: [getattr(post, field) for post in posts] for field in _SHOWN}
        self.shown["id"] = [post.id or str(place) for place, post in enumerate(posts)]
        self.tables |= self._learn(self._known(posts, tokens, labels))
        self.predict_function = None  # It holds the earlier tables.

    def fit(
        self, x: Texts, y: Tags, tokens: tf.RaggedTensor | None = None, **kwargs: Any
    ) -> keras.callbacks.History:
        """Learns what each scorer's signals are worth, and the threshold, on held-out posts.

        It takes the posts that `adapt` was given, and Keras's `epochs`, `verbose` and `callbacks`.
        """
        posts = as_posts(x)
        tokens = _tokens(posts, tokens)
        known = self._known(posts, tokens, label_matrix(y, self.tags, len(posts)))
        featuriser, parts = self.featuriser, []
        for fold in held_out.folds(known, np.array([post.draw for post in posts])):
            learnt = self._learn(fold.known)
            for start in range(0, len(fold.held), size := self.rows_at_once):
                rows = fold.held[start : start + size]
                features = featuriser(tf.gather(tokens, rows)) | {"vectors": known.vectors[rows]}
                signals = {n: own.numpy() for n, own in self._signals(features, learnt).items()}
                parts.append(held_out.Candidates.among(signals, known.labels[rows].toarray()))
        candidates = held_out.Candidates.joined(parts)
        options = {"epochs": self.settings.epochs} | kwargs
        history, probabilities = weigh(self.total, candidates, **options)
        self.threshold.assign(self.settings.threshold or candidates.best_threshold(probabilities))
        return history

    def read(self, texts: tf.Tensor) -> tuple[Features, dict[str, tf.Tensor]]:
        """The features of `string[batch]`, and each scorer's share of the log odds."""
        with tf.device("/CPU:0"):
            tokens = terms.tokens_of(texts)
        features = self.featuriser(tokens)
        if self.encoder:
            features["vectors"] = self.encoder.call(texts, "passage", OPENING_TOKENS)
        return features, self.total.explain(self._signals(features, self.tables))

    def call(self, texts: tf.Tensor) -> tf.Tensor:
        """The probabilities, `[batch, tags]`."""
        return tf.sigmoid(tf.add_n([*self.read(texts)[1].values()]))

    def predict(self, x: Texts, batch_size: int | None = None, **kwargs: Any) -> np.ndarray:
        """Each text's probability for each of `tags`."""
        texts = [post.text.encode(errors="replace") for post in as_posts(x)]
        rows = tf.data.Dataset.from_tensor_slices(texts)
        return super().predict(rows.batch(batch_size or self.rows_at_once), **kwargs)

    def evaluate(self, x: Texts, y: Tags, **kwargs: Any) -> dict[str, float]:
        """How often the first tag is right, and the share of a post's tags in the first five."""
        best = np.argsort(-self.predict(x, **kwargs), axis=1, kind="stable")[:, :5]
        own = [Catalogue(set(tags)).answers for tags in y]
        hits = np.array([np.isin(np.take(self.tags, b), o) for b, o in zip(best, own, strict=True)])
        recall = hits.sum(axis=1) / np.maximum(list(map(len, own)), 1)
        return {"precision_at_1": float(hits[:, 0].mean()), "recall_at_5": float(recall.mean())}

    def _known(self, posts: list[Post], tokens: tf.RaggedTensor, labels: Any) -> Known:
        featuriser, texts = self.featuriser, [post.text for post in posts]
        vectors = np.zeros((len(posts), 0), np.float32)
        if self.encoder and any(post.vector is None for post in posts):
            vectors = self.encoder.encode(texts, max_tokens=OPENING_TOKENS)
        elif self.encoder:
            vectors = np.array([post.vector for post in posts], np.float32)
        is_word = featuriser.vocabulary["terms"].numpy() % terms.KINDS != terms.PAIR
        weights, entities, title_entities = featuriser.matrices(tokens, 8 * self.rows_at_once)
        return Known(labels, weights, entities, title_entities, vectors, is_word)

    def _learn(self, known: Known) -> dict[str, Tables]:
        return {scorer.name: scorer.learn(known, self.settings) for scorer in self.total.scorers}

    def _signals(self, features: Features, learnt: Mapping[str, Tables]) -> dict[str, tf.Tensor]:
        signals = features["signals"] = {}
        for scorer in self.total.scorers:
            signals[scorer.name] = scorer.read(features, learnt[scorer.name])
        return signals

    def get_config(self) -> dict[str, Any]:
        encoder = keras.saving.serialize_keras_object(self.encoder)
        settings = self.settings.model_dump()
        return {"name": self.name, "tags": list(self.tags), "encoder": encoder, **settings}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**config | {"encoder": keras.saving.deserialize_keras_object(config["encoder"])})

    def save_assets(self, dir_path: str) -> None:
        Path(dir_path, "shown.json").write_text(
            json.dumps({k: [*v] for k, v in self.shown.items()})
        )
        for name, own in self.tables.items():
            tables.save(own, Path(dir_path, name))

    def load_assets(self, dir_path: str) -> None:
        self.shown = json.loads(Path(dir_path, "shown.json").read_text())
        self.tables = {path.stem: tables.load(path) for path in Path(dir_path).glob("*.npz")}


def _tokens(posts: list[Post], given: tf.RaggedTensor | None) -> tf.RaggedTensor:
    if given is None:
        return terms.tokenised([post.text for post in posts])
    if (count := int(given.nrows())) != len(posts):
        raise ValueError(f"`x` has {len(posts)} posts, but `tokens` has {count}.")
    return given
