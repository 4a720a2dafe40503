"""A shard on its way through Transform, as arrays.

Its names are found once. It is kept with ids of its own, which index its own distinct words and
names, and those are swapped for the corpus's ids when the vocabularies are known.
"""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import tensorflow as tf

from components.corpus.corpus import Corpus, Entry
from components.corpus.documents import Documents
from components.corpus.tokens import owners
from components.step import write_examples as write_file
from components.transform.preprocessing import KINDS, Tallies
from corpora import storage
from keras_models.qa.features import windows

# Each list of a document, and what its values are ids of.
_LISTS = {
    "words": "words",
    "context": "names",
    "link_entity": "names",
    "entities": "names",
    "link_start": None,
    "link_end": None,
}


def with_names(entry: Entry, corpus: Corpus, folder: str) -> str:
    """Writes the arrays of a shard's training text into `folder`, and returns their path."""
    shard = corpus.shard(entry)
    documents = Documents(shard := shard.where(shard["trained"]), corpus.catalogue)
    rows, links, (tags, tag_splits) = documents.rows, documents.links, documents.context
    shift, link_splits = rows[owners(rows, links.first)], np.searchsorted(links.first, rows)
    lists = {
        "words": (documents.ids, rows),
        "entities": (documents.entities, rows),
        "context": (tags, tag_splits),
        "link_entity": (links.entity, link_splits),
        "link_start": (links.first - shift, link_splits),
        "link_end": (links.last - shift, link_splits),
    }
    arrays = {key: values for key, (values, _) in lists.items()}
    arrays |= {f"{key}_splits": splits for key, (_, splits) in lists.items()}
    arrays["words_counts"] = np.bincount(documents.ids, minlength=len(documents.words))
    # A name in the text needs no id unless it is an answer, a tag or a link's target.
    arrays["names_counts"] = np.bincount([*tags, *links.entity], minlength=len(documents.names))
    arrays["is_question"] = np.full(len(shard), entry.kind != "posts", np.int64)
    arrays["group"] = shard["group"]
    strings = {"words": documents.words, "names": documents.names, "thread": shard["thread"]}
    for key, own in strings.items():
        arrays |= _packed(key, pa.array(own, pa.large_binary()))
    storage.write_arrays(path := os.path.join(folder, f"{entry.number:06}"), arrays)
    return path


def tallies(path: str) -> Tallies:
    """The shard's distinct words and names, in the order of its own ids, with their counts."""
    arrays = storage.read_arrays(path)
    return {
        kind: pa.table({"token": _strings(arrays, kind), "count": arrays[f"{kind}_counts"]})
        for kind in KINDS
    }


def write_examples(ids: Mapping[str, Any], folder: str) -> windows.Documents:
    """Writes a shard with the features of `transformed.FEATURES`, and returns it as one batch.

    Args:
        ids: A row of what `preprocessing_fn` returns.
    """
    path = ids["shard"].decode()
    arrays = storage.read_arrays(path)
    # The last is for the -1 of a token that names nothing.
    swaps = {kind: np.array([*(ids[kind] if ids[kind] is not None else ()), -1]) for kind in KINDS}
    lists = {
        key: (swaps[kind][arrays[key]] if kind else arrays[key], arrays[f"{key}_splits"])
        for key, kind in _LISTS.items()
    }
    singles = {key: arrays[key] for key in ("is_question", "group")}
    columns = {key: pa.LargeListArray.from_arrays(splits, v) for key, (v, splits) in lists.items()}
    columns |= singles | {"thread": _strings(arrays, "thread")}
    write_file(os.path.join(folder, f"{os.path.basename(path)}.gz"), columns)
    return {key: tf.constant(values) for key, values in singles.items()} | {
        key: tf.RaggedTensor.from_row_splits(*column, validate=False)
        for key, column in lists.items()
    }


def _packed(key: str, strings: pa.Array) -> dict[str, np.ndarray]:
    """NumPy's own arrays of strings are pickled, or else padded to the longest."""
    _, ends, joined = strings.buffers()
    return {
        f"{key}_bytes": np.frombuffer(joined, np.uint8),
        f"{key}_ends": np.frombuffer(ends, np.int64, len(strings) + 1),
    }


def _strings(arrays: Mapping[str, np.ndarray], key: str) -> pa.Array:
    ends = arrays[f"{key}_ends"]
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(arrays[f"{key}_bytes"])]
    return pa.Array.from_buffers(pa.large_binary(), len(ends) - 1, buffers)
