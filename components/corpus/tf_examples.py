"""Reads the `tf.train.Example`s in which format 1 stored its text and its test sets."""

from collections.abc import Iterator, Mapping
from typing import Any

from corpora import storage
from serving.startup import tensorflow


def read_examples(folder: str, features: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Those under a folder. `features` has the default of each that is wanted."""
    tf = tensorflow()
    for name in storage.names(folder):
        path = str(storage.local(folder) / name)
        for record in tf.compat.v1.io.tf_record_iterator(path, "GZIP" * name.endswith(".gz")):
            found = tf.train.Example.FromString(record).features.feature
            yield {key: _value(found[key], default) for key, default in features.items()}


def _value(feature: Any, default: Any) -> Any:
    values = [text.decode() for text in feature.bytes_list.value] or [*feature.float_list.value]
    return values if isinstance(default, list) else next(iter(values), default)
