"""Finds the blanks in documents of ids, and what stands round each, with TensorFlow ops.

Counting, training and the SavedModel all call these functions. Models take an entity as its
id + 1, so that 0 pads words and entities alike.
"""

import enum
from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from keras_models.tables import owners

Documents = Mapping[str, Any]
"""A batch. Each document has `words[n]` (0 closes a sentence), `entities[n]` (the entity that a
word names, or -1), `link_start[k]`, `link_end[k]`, `link_entity[k]`, `context[m]`, `is_question[]`
and `group[]`."""
Columns = dict[str, tf.Tensor]
Arrays = dict[str, np.ndarray]

WINDOW = 20
"""The words that a model sees on each side of a blank."""
SIDES = ("left", "right")
CONTEXT_WIDTH = 8
"""The most context entities that a blank has."""
FOLDS = 16
"""Documents fall into folds by their group. A blank never sees the counts of its own fold."""
ENOUGH = 500
"""A style with fewer blanks than this is too rare to stand for a corpus."""
UNKNOWN = 1

_LISTS = ("words", "entities", "link_start", "link_end", "link_entity", "context")
DOCUMENTS = {
    **dict.fromkeys(_LISTS, tf.RaggedTensorSpec([None, None], tf.int64, ragged_rank=1)),
    **dict.fromkeys(("is_question", "group"), tf.TensorSpec([None], tf.int64)),
}


class Style(enum.IntEnum):
    """Where a blank comes from. Each favours other answers, so the models are told."""

    NAME = 0
    LINK = 1
    QUESTION = 2


def blanks_in(documents: Documents, answer_count: int) -> Columns:
    """`find_blanks`, for documents that may have further features."""
    return find_blanks({name: documents[name] for name in DOCUMENTS}, answer_count)


def as_arrays(columns: Columns) -> Arrays:
    return {name: column.numpy() for name, column in columns.items()}


@tf.function(input_signature=[DOCUMENTS, tf.TensorSpec([], tf.int64)], autograph=False)
def find_blanks(documents: Documents, answer_count: tf.Tensor) -> Columns:
    """Every mention of an answer as a training example, in reading order.

    Returns:
        One row a blank: its `windows`, and its `answer`, `style`, `group` and `fold`.
    """
    owner = owners(documents["words"])
    is_question = tf.gather(documents["is_question"], owner) > 0
    link_start, link_end = link_spans(documents)
    unlinked = _unlinked_names(documents, link_start, link_end)
    # A question's other names are its siblings' blanks, or were not thought worth asking.
    names = tf.where((unlinked > 0) & ~is_question)[:, 0]
    linker = owners(documents["link_start"])
    asked = tf.gather(documents["is_question"], linker) > 0
    link_style = tf.where(asked, np.int64(Style.QUESTION), np.int64(Style.LINK))
    found = {
        "start": [link_start, names],
        "end": [link_end, names + 1],
        "owner": [linker, tf.gather(owner, names)],
        "answer": [documents["link_entity"].values, tf.gather(unlinked, names) - 1],
        "style": [link_style, tf.zeros_like(names) + Style.NAME.value],
    }
    blanks = {name: tf.concat(parts, 0) for name, parts in found.items()}
    kept = tf.where((blanks["answer"] >= 0) & (blanks["answer"] < answer_count))[:, 0]
    kept = tf.gather(kept, tf.argsort(tf.gather(blanks["start"], kept), stable=True))
    start, end, owner, answer, style = (tf.gather(column, kept) for column in blanks.values())
    group = tf.gather(documents["group"], owner)
    labels = {"answer": answer, "style": style, "group": group, "fold": group % FOLDS}
    return windows(documents, owner, start, end) | labels


def windows(documents: Documents, owner: tf.Tensor, start: tf.Tensor, end: tf.Tensor) -> Columns:
    """What a model may know of some blanks. It reads no further than a blank's own sentence.

    Args:
        owner: Each blank's document.
        start, end: Each blank's span among all the documents' tokens.

    Returns:
        `words`, `entities` and `in_context`, each `[blanks, 2 * WINDOW]` with the blank cut out
        of the middle; `context`, `[blanks, CONTEXT_WIDTH]`, which is the document's tags or else
        the window's entities; and `sentence`, the same number for the blanks of one sentence.
    """
    words, steps = documents["words"], np.arange(WINDOW)
    stops = tf.cast(tf.equal(words.values, 0), tf.int64)
    sentences = tf.pad(1 + tf.cumsum(stops, exclusive=True) + owners(words), [[WINDOW] * 2])
    at = WINDOW + tf.concat([start[:, None] - WINDOW + steps, end[:, None] + steps], 1)
    sentence = tf.gather(sentences, start + WINDOW)
    at = tf.where(tf.equal(tf.gather(sentences, at), sentence[:, None]), at, 0)

    def window(values: tf.Tensor, places: tf.Tensor = at) -> tf.Tensor:
        return tf.gather(tf.pad(values, [[WINDOW] * 2]), places)

    link_start, link_end = link_spans(documents)
    mentioned = tf.tensor_scatter_nd_update(
        tf.pad(_unlinked_names(documents, link_start, link_end), [[0, 1]]),
        link_start[:, None],
        documents["link_entity"].values + 1,
    )
    context = tf.gather(tags(documents), owner)
    untagged = tf.where(tf.equal(context[:, 0], 0))
    nearby = window(mentioned, tf.gather_nd(at, untagged))
    cells = tf.where(nearby > 0)
    nearby = _first_distinct(tf.gather_nd(nearby, cells), cells[:, 0], tf.size(untagged, tf.int64))
    context = tf.tensor_scatter_nd_update(context, untagged, nearby)
    entities = window(documents["entities"].values + 1)
    named = tf.where(entities > 0)
    same = tf.equal(tf.gather(context, named[:, 0]), tf.gather_nd(entities, named)[:, None])
    is_tag = tf.reduce_sum(tf.cast(same, tf.int32), 1)
    return {
        "words": window(words.values),
        "entities": entities,
        "in_context": tf.scatter_nd(named, is_tag, tf.shape(entities, tf.int64)) > 0,
        "context": context,
        "sentence": sentence,
    }


def tags(documents: Documents) -> tf.Tensor:
    """Each document's context, `[documents, CONTEXT_WIDTH]`. An id of -1 is no entity."""
    context = documents["context"]
    given = tf.where(context.values >= 0)[:, 0]
    rows = tf.gather(owners(context), given)
    return _first_distinct(tf.gather(context.values, given) + 1, rows, context.nrows())


def link_spans(documents: Documents) -> tuple[tf.Tensor, tf.Tensor]:
    """Where each link starts and ends among all the documents' tokens."""
    offsets = tf.gather(documents["words"].row_splits, owners(documents["link_start"]))
    return documents["link_start"].values + offsets, documents["link_end"].values + offsets


def _unlinked_names(documents: Documents, start: tf.Tensor, end: tf.Tensor) -> tf.Tensor:
    """The entity that each token names, unless a link overrules it."""
    named = documents["entities"].values + 1
    opened, closed = (
        tf.math.unsorted_segment_sum(tf.ones_like(edge), edge, tf.size(named) + 1)
        for edge in (start, end)
    )
    return tf.where(tf.cumsum(opened - closed)[:-1] > 0, tf.zeros_like(named), named)


def _first_distinct(entities: tf.Tensor, owner: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """Each of `count` owners' first distinct entities, in their order, then zeros."""
    pairs = tf.unique(owner * 2**32 + entities).y
    splits = tf.searchsorted(pairs // 2**32, tf.range(count + 1), out_type=tf.int64)
    rows = tf.RaggedTensor.from_row_splits(pairs % 2**32, splits, validate=False)
    return rows.to_tensor(shape=[None, CONTEXT_WIDTH])
