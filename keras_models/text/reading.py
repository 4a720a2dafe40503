"""A batch of marked-up documents as tokens, names and link spans."""

from typing import NamedTuple

import tensorflow as tf

from keras_models.text.marks import LINK_END, LINK_START
from keras_models.text.names import NameFinder
from keras_models.text.tokenizer import tokenize

# The tokeniser splits "@" from a word, so no text can produce these.
END, UNKNOWN = "@end", "@unknown"
_LINE_BREAK = "\x01"


class Tokens(NamedTuple):
    """`words` and `entities` are `[batch, (tokens)]`; the spans are `[batch, (links)]`."""

    words: tf.RaggedTensor
    entities: tf.RaggedTensor
    link_start: tf.RaggedTensor
    link_end: tf.RaggedTensor


def read_tokens(text: tf.Tensor, finder: NameFinder) -> Tokens:
    """Tokenises `string[batch]`. Each line ends with `END`, and the link marks become spans."""
    text = tf.strings.regex_replace(text + "\n", "\n", f" {_LINE_BREAK} ")
    words, entities = finder(tokenize(text))
    flat, splits = words.values, words.row_splits
    opens, closes = tf.equal(flat, LINK_START), tf.equal(flat, LINK_END)
    kept = tf.where(~(opens | closes))[:, 0]
    kept_splits = tf.searchsorted(kept, splits, out_type=tf.int64)

    def rows(values: tf.Tensor, row_splits: tf.Tensor = kept_splits) -> tf.RaggedTensor:
        return tf.RaggedTensor.from_row_splits(values, row_splits, validate=False)

    def positions(marks: tf.Tensor) -> tf.RaggedTensor:
        """How many kept tokens of its row come before each mark."""
        at = tf.where(marks)[:, 0]
        row_start = tf.gather(kept_splits, tf.searchsorted(splits[1:], at, side="right"))
        before = tf.searchsorted(kept, at, out_type=tf.int64) - row_start
        return rows(before, tf.searchsorted(at, splits, out_type=tf.int64))

    flat = tf.gather(flat, kept)
    return Tokens(
        rows(tf.where(tf.equal(flat, _LINE_BREAK), END, flat)),
        rows(tf.gather(entities.values, kept)),
        positions(opens),
        positions(closes),
    )
