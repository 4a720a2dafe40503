"""The user's own text, which only a model that quotes holds."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import tensorflow as tf

from keras_models.retrieval.records import STATEMENTS
from keras_models.tables import at, ranges, rows, stored


class Quotes(tf.Module):
    """Has the columns of `records.PASSAGES` that are text, or describe it.

    Args:
        firsts: The passage at which each post starts, and at which the last one ends.
    """

    def __init__(self, table: pa.Table, firsts: np.ndarray) -> None:
        super().__init__()
        self.texts, self.headings, self.anchors, self.leads, self.kinds = (
            stored(table[name].to_numpy(), tf.string)
            for name in ("text", "heading", "anchor", "lead", "kinds")
        )
        self.post_kinds = stored(table["post_kinds"].take(firsts[:-1]).to_numpy(), tf.string)
        statements = pc.list_flatten(table["statements"]).to_numpy()
        self.statements = stored(statements.reshape(-1, STATEMENTS + 1), tf.int32)
        self.firsts = stored(firsts, tf.int32)

    def parts(
        self, passages: tf.Tensor, first: tf.Tensor, last: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The text from statement `first` to `last` of each passage, and the kinds of its lines."""
        bounds, text = rows(self.statements, passages), rows(self.texts, passages)
        start, end = at(bounds, first), at(bounds, last + 1)
        part = tf.strings.regex_replace(tf.strings.substr(text, start, end - start), r"\s+$", "")
        above = _line_breaks(tf.strings.substr(text, tf.zeros_like(start), start))
        return part, tf.strings.substr(rows(self.kinds, passages), above, _line_breaks(part) + 1)

    def whole(self, posts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Some posts' texts, and the kinds of their lines."""
        owners, passages = ranges(rows(self.firsts, posts), rows(self.firsts, posts + 1))
        start = rows(self.statements, passages)[:, 0]
        own = tf.strings.substr(rows(self.texts, passages), start, -tf.ones_like(start))
        text = tf.strings.unsorted_segment_join(
            rows(self.leads, passages) + own, owners, tf.size(posts)
        )
        return text, rows(self.post_kinds, posts)


def _line_breaks(text: tf.Tensor) -> tf.Tensor:
    return tf.strings.length(text) - tf.strings.length(tf.strings.regex_replace(text, "\n", ""))
