"""The two memories, each of which finds the slots that a batch's questions read.

A batch's slots lie end to end, with no padding, so a question costs only the slots that it has.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from keras_models.lookup import rows
from keras_models.qa.features.windows import WINDOW
from keras_models.qa.layers.parts import Part, Sizes, serializable, small
from keras_models.qa.memory.encoder import BiLSTM
from keras_models.qa.memory.index import KB_SLOTS, TEXT_SLOTS, Index, Sentences
from keras_models.qa.settings import QASettings
from keras_models.scoring import Features, Tensor
from keras_models.tables import ranges

_CHUNK = 2048

Matcher = Callable[[Tensor], Tensor]
"""From the queries, `[batch, 2·dim]`, to `query · key` for each slot."""


def pick(tensor: Tensor, ids: Tensor) -> Tensor:
    """`tensor[ids]`"""
    return ops.take(tensor, ids, axis=0)


class Slots(NamedTuple):
    """One memory's slots for a batch, each field `[slots]`.

    Attributes:
        row: The question that reads the slot.
        holder: The place, among the batch's flattened entities, of the entity that holds it.
        slot: Its place in the index.
        offset: What is added to its attention logit, whatever the query.
    """

    row: Tensor
    holder: Tensor
    slot: Tensor
    key: Tensor
    value: Tensor
    offset: Tensor


class DistinctVectors(NamedTuple):
    """The distinct vectors of some slots, and each slot's cell in a `[batch, distinct]` matrix.

    Many slots share a vector, so one matrix product is far cheaper than a product for each slot.
    """

    vectors: Tensor
    cells: Tensor

    @classmethod
    def of(cls, ids: Tensor, row: Tensor, look_up: Callable[[Tensor], Tensor]) -> "DistinctVectors":
        # Id 0 is always among them, so that no layer meets an empty batch.
        distinct, places = ops.unique(ops.pad(ids, [(1, 0)]), sorted=False, return_inverse=True)
        return cls(look_up(distinct), row * ops.shape(distinct)[0] + places[1:])

    def dot(self, queries: Tensor) -> Tensor:
        """Each slot's vector times its row's query, `[slots]`."""
        products = ops.matmul(queries, ops.transpose(self.vectors))
        return pick(ops.reshape(products, (-1,)), self.cells)

    def weighted_sum(self, weights: Tensor, size: Tensor) -> Tensor:
        """Each of `size` rows' sum of its slots' vectors, `[size, width]`."""
        count = ops.shape(self.vectors)[0]
        summed = ops.segment_sum(weights, self.cells, size * count)
        return ops.matmul(ops.reshape(summed, (size, count)), self.vectors)


class Memory(Part):
    """Holds an index among its weights, so that a saved model carries it."""

    limit: int

    def __init__(self, settings: QASettings, sizes: Sizes, slots: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.settings, self.sizes = settings, sizes
        self.refinements, self.dim = settings.refinements, settings.dim
        self.starts = self.fixed("starts", sizes.entities + 2)
        self.keys, self.values, self.rivals = (self.fixed(n, slots) for n in Index._fields[1:])

    def fixed(self, name: str, *shape: int, dtype: str = "int32") -> keras.Variable:
        return self.add_weight(shape, "zeros", dtype, trainable=False, name=name)

    def store(self, index: Index) -> None:
        for name, column in index._asdict().items():
            getattr(self, name).assign(column.astype(np.int32))

    def find(self, entities: Tensor, features: Features) -> Slots:
        """The slots of `entities`, `[batch, n]`. A row's entities share its limit evenly."""
        first = rows(self.starts, entities)
        sizes = rows(self.starts, entities + 1) - first
        holders = ops.sum(ops.cast(sizes > 0, "int32"), 1, keepdims=True)
        sizes = ops.reshape(ops.minimum(sizes, self.limit // ops.maximum(holders, 1)), (-1,))
        first = ops.reshape(first, (-1,))
        holder, slot = ranges(first, first + sizes)
        # With `refinements`, the slots of one kind start with one share of attention among them.
        offset = -ops.log(ops.cast(rows(self.rivals, slot), "float32")) * float(self.refinements)
        row = holder // entities.shape[1]
        return Slots(row, holder, slot, rows(self.keys, slot), rows(self.values, slot), offset)

    def matcher(self, slots: Slots, entities: Tensor, training: bool) -> Matcher:
        """Looks the slots' keys up, once for all the hops."""
        raise NotImplementedError


@serializable
class KnowledgeBase(Memory):
    """A fact's key is `[subject; relation]`.

    The entities that no training example names share one embedding.
    """

    limit = KB_SLOTS

    def __init__(self, settings: QASettings, sizes: Sizes, **kwargs: Any) -> None:
        super().__init__(settings, sizes, sizes.kb_slots, **kwargs)
        relations, subjects = sizes.relations, sizes.subjects
        self.relations = self.add_weight((2 * relations, self.dim), small(), name="relations")
        self.subjects = self.add_weight((subjects + 1, self.dim), "zeros", name="subjects")

    def matcher(self, slots: Slots, entities: Tensor, training: bool) -> Matcher:
        relations = DistinctVectors.of(slots.key, slots.row, lambda ids: rows(self.relations, ids))
        subjects = rows(self.subjects, ops.where(entities < self.subjects.shape[0], entities, 0))

        def match(queries: Tensor) -> Tensor:
            by_subject = ops.reshape(ops.matmul(subjects, queries[:, : self.dim, None]), (-1,))
            return pick(by_subject, slots.holder) + relations.dot(queries[:, self.dim :])

        return match


@serializable
class TextFacts(Memory):
    """A fact's key is its sentence with a blank, as the question's encoder reads it.

    The encodings are stored, since a batch can read most of them. Only training without
    `refinements` encodes them at every step, as Das et al. do.
    """

    limit = TEXT_SLOTS

    def __init__(self, encoder: BiLSTM, **kwargs: Any) -> None:
        super().__init__(encoder.settings, encoder.sizes, encoder.sizes.text_slots, **kwargs)
        self.encoder, sentences = encoder, encoder.sizes.sentences
        self.words = self.fixed("words", sentences, 2 * WINDOW)
        self.in_context = self.fixed("in_context", sentences, 2 * WINDOW, dtype="bool")
        self.folds = self.fixed("folds", sentences)
        self.encodings = self.fixed("encodings", sentences, 2 * self.dim, dtype="float32")

    def store_sentences(self, sentences: Sentences) -> None:
        self.words.assign(sentences.words.astype(np.int32))
        self.in_context.assign(sentences.in_context)
        self.folds.assign(sentences.folds.astype(np.int32))

    def refresh(self) -> None:
        """Encodes the sentences again, with the encoder as it is now."""
        ids = np.arange(self.folds.shape[0])
        chunks = [self._encode(ids[start : start + _CHUNK]) for start in ids[::_CHUNK]]
        self.encodings.assign(ops.concatenate(chunks))

    def find(self, entities: Tensor, features: Features) -> Slots:
        slots = super().find(entities, features)
        if "fold" not in features:
            return slots
        # A training blank's own sentence, and the rest of its thread, would give its answer away.
        own = ops.equal(
            rows(self.folds, slots.key), pick(ops.cast(features["fold"], "int32"), slots.row)
        )
        return slots._replace(offset=ops.where(own, -1e9, slots.offset))

    def matcher(self, slots: Slots, entities: Tensor, training: bool) -> Matcher:
        if training and not self.refinements:
            return DistinctVectors.of(slots.key, slots.row, self._encode).dot
        return DistinctVectors.of(slots.key, slots.row, lambda ids: rows(self.encodings, ids)).dot

    def _encode(self, ids: Tensor) -> Tensor:
        batch = {"words": rows(self.words, ids), "in_context": rows(self.in_context, ids)}
        return self.encoder.read(batch)
