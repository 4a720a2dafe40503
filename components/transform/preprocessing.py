"""tf.Transform's part: the vocabularies, and the id of each token that a shard has."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import tensorflow as tf
import tensorflow_transform as tft

from keras_models.text.reading import END, UNKNOWN

# One row is a shard or the whole corpus: its distinct words and names, and how often each occurs.
INPUTS = {
    "shard": tf.io.FixedLenFeature([], tf.string),
    "words": tf.io.VarLenFeature(tf.string),
    "words_counts": tf.io.VarLenFeature(tf.int64),
    "names": tf.io.VarLenFeature(tf.string),
    "names_counts": tf.io.VarLenFeature(tf.int64),
}
KINDS = ("words", "names")

# For each of the `KINDS`, a table of `token` and `count`.
Tallies = Mapping[str, pa.Table]


def added_up(parts: Iterable[Tallies]) -> Tallies:
    """Sums with Arrow, since `tft.vocabulary` would spend a Beam element on every rare word."""
    parts = list(parts)
    return {
        kind: pa.concat_tables(part[kind] for part in parts)
        .group_by("token", use_threads=False)
        .aggregate([("count", "sum")])
        .rename_columns({"count_sum": "count"})
        for kind in KINDS
    }


def frequent(totals: Tallies, min_count: int) -> dict[str, Any]:
    """The row from which the vocabularies are made."""
    least = {"words": min_count, "names": 1}
    return row_of({kind: totals[kind].filter(pc.field("count") >= least[kind]) for kind in KINDS})


def row_of(tallies: Tallies, shard: str = "") -> dict[str, Any]:
    row: dict[str, Any] = {"shard": shard.encode()}
    for kind, table in tallies.items():
        row[kind] = table["token"].to_numpy().tolist()
        row[f"{kind}_counts"] = table["count"].to_numpy().tolist()
    return row


def preprocessing_fn(inputs: dict[str, Any], answers: Sequence[str]) -> dict[str, Any]:
    """Replaces the words and the names by their ids."""
    return {
        "shard": inputs["shard"],
        "words": tft.compute_and_apply_vocabulary(
            inputs["words"],
            weights=inputs["words_counts"].values,
            reserved_tokens=[END, UNKNOWN],
            default_value=1,
            store_frequency=True,
            vocab_filename="words",
        ),
        # The answers come first, so that one id serves an entity as answer and as context.
        "names": tft.compute_and_apply_vocabulary(
            inputs["names"],
            weights=inputs["names_counts"].values,
            reserved_tokens=answers or None,
            vocab_filename="entities",
        ),
    }
