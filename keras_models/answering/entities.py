"""Ranks the entities that may answer a question."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import tensorflow as tf

from keras_models.answering.entity_scorers import Cloze, EntityScorer
from keras_models.catalogue import Catalogue
from keras_models.exported import Exported
from keras_models.retrieval.entities import EntityIndex
from keras_models.retrieval.keys import is_from, keys_of
from keras_models.retrieval.mentions import MentionIndex
from keras_models.retrieval.naming import answer_spellings
from keras_models.retrieval.records import Use
from keras_models.retrieval.retriever import NEVER, Columns, Retriever
from keras_models.retrieval.terms import terms_of, words_of
from keras_models.tables import owners, rows, stored, sums
from keras_models.text.names import NameFinder

BLANK_KIND = 1
"""The kind of query, in the entities' sum, that has a blank. An ordinary question is 0."""

# How far behind the best passage one must be for its vote to count 1 / e as much.
_WORDS_BEHIND, _MEANING_BEHIND = 2.0, 0.067
_UNRELATED = 0.35  # The cosine of a passage that has nothing to do with the question.
_POST_SHARE = 1 / 3  # Of a passage's meaning, when it votes.


class Named(NamedTuple):
    """Each distinct pair of a `text` and an `entity` that it names. A row has a `few` texts."""

    text: tf.Tensor
    entity: tf.Tensor
    few: int
    entities: int

    def of_entities(self, weights: tf.Tensor) -> tf.Tensor:
        """For each entity, the sum of the weights of those of a row's texts that name it."""
        own, shape = (
            tf.gather(tf.reshape(weights, [-1]), self.text),
            [tf.shape(weights)[0], self.entities],
        )
        return sums(own, self.text // self.few, self.entity, shape)

    def of_texts(self, weights: tf.Tensor) -> tf.Tensor:
        """For each text, the sum of the weights of the entities that it names."""
        row = self.text // self.few
        own = tf.gather_nd(weights, tf.stack([row, self.entity], 1))
        return sums(own, row, self.text % self.few, [tf.shape(weights)[0], self.few])


class EntityRanker(tf.Module):
    """`P(entity | question) = softmax(Σ weight · scorer)`.

    Args:
        passages: The table that the retriever was made from.
        vectors: The uses', if there is an encoder. They are changed in place.
        blanks: How many blanks each entity filled in CASE's training.
        adds_to_blanks: False leaves a blank's scores as they are, for comparing models.

    Attributes:
        total: Gives the `ScoreSum`.
        names: How the text usually writes each entity's own name.
        are_proposed: Whether the entities were found in the text. Then the right name is often not
            among them, and a wrong one takes its probability.
    """

    def __init__(
        self,
        retriever: Retriever,
        catalogue: Catalogue,
        passages: pa.Table,
        uses: Sequence[Use],
        vectors: np.ndarray | None,
        blanks: np.ndarray,
        adds_to_blanks: bool = True,
    ) -> None:
        super().__init__()
        self.retriever, self.adds_to_blanks, self.size = retriever, adds_to_blanks, len(catalogue)
        if retriever.encoder and vectors is not None:
            retriever.encoder.centre(vectors)
        quote = retriever.passages.quotes is not None
        self.finder = NameFinder(answer_spellings(catalogue))
        self.index = EntityIndex(catalogue, uses, vectors, retriever.language)
        self.mentions = MentionIndex(passages, self.size, quote)
        self.termhood = stored([entity.termhood for entity in catalogue.entities], tf.float32)
        self.are_proposed = any(entity.termhood for entity in catalogue.entities)
        self.blanks = stored(blanks, tf.float32)
        self.names = stored(_as_written(catalogue, uses, passages["title"]), tf.string)
        threads = retriever.passages.posts.threads.numpy()
        post_of = dict(zip(threads.tolist(), range(len(threads)), strict=True))
        own = keys_of([use.thread for use in uses]).numpy().tolist()
        self.use_posts = stored([post_of.get(key, len(threads)) for key in own], tf.int32)
        total = EntityScorer.sum_of(bool(retriever.encoder))
        if not adds_to_blanks:
            total.set_weights_of(
                BLANK_KIND, [isinstance(scorer, Cloze) for scorer in total.scorers]
            )
        self.total = Exported(total)

    def features(self, found: Columns, thread: tf.Tensor, hidden_posts: tf.Tensor) -> Columns:
        """Those that come from the whole index, given what the retriever `found` on its way."""
        hidden = found["hidden"]
        hidden_uses = tf.gather(tf.pad(hidden_posts, [[0, 0], [0, 1]]), self.use_posts, axis=1)
        hidden_uses |= is_from(self.index.threads, thread)
        features = {
            "word_votes": self.mentions.votes(found["by_words"], _WORDS_BEHIND),
            **self.index.by_words(terms_of(found["words"], self.retriever.language), hidden_uses),
            "passage_counts": self.mentions.passage_counts(hidden),
            "named": self._named(found["words"], 1).of_entities(tf.ones([tf.size(thread), 1])),
            "termhood": tf.tile(self.termhood[None], [tf.size(thread), 1]),
            "blanks": tf.convert_to_tensor(self.blanks),
        }
        if self.retriever.encoder:
            of_posts = self.retriever.passages.of_posts(found["post_cosines"])
            cosines = found["cosines"] + _POST_SHARE * (of_posts - found["cosines"])
            voters = tf.where(hidden, NEVER, cosines)
            features["meaning_votes"] = self.mentions.votes(voters, _MEANING_BEHIND, _UNRELATED)
            features |= self.index.by_meaning(found["vector"], hidden_uses)
        return features

    def named_in(self, texts: tf.Tensor) -> Named:
        """The names in `string[batch, few]`."""
        return self._named(words_of(tf.reshape(texts, [-1])), texts.shape[1])

    def _named(self, words: tf.RaggedTensor, few: int) -> Named:
        _, entities = self.finder(words)
        places = tf.where(entities.values != "")[:, 0]
        entity = tf.strings.to_number(tf.gather(entities.values, places), tf.int64)
        pairs = tf.unique(tf.gather(owners(entities), places) * self.size + entity).y
        text, entity = tf.cast(pairs // self.size, tf.int32), tf.cast(pairs % self.size, tf.int32)
        return Named(text, entity, few, self.size)

    def name(self, entity: tf.Tensor) -> tf.Tensor:
        return rows(self.names, entity)


def _as_written(catalogue: Catalogue, uses: Sequence[Use], titles: pa.ChunkedArray) -> list[str]:
    """Each answer's commonest spelling in the text, or else in a title."""
    counted = Counter(use.spelling for use in uses).most_common()
    spellings = [*titles.unique().to_pylist(), *(spelling for spelling, _ in reversed(counted))]
    written = {"-".join(spelling.lower().split()): spelling for spelling in spellings}
    pairs = zip(catalogue.answers, catalogue.entities, strict=True)
    return [written.get(name, entity.phrase) for name, entity in pairs]
