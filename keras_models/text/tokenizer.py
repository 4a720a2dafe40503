"""The one tokeniser, made of ops that TF Serving links."""

import functools

import numpy as np
import tensorflow as tf
import tensorflow_text as tf_text

BLANK = "_blank_"

# Marks and the zero-width joiners belong inside the words of Indic and Arabic scripts.
_LETTER = r"[\pL\pM\pN_\x{200C}\x{200D}]"
_PIECE = rf"{_LETTER}+(?:\+\+{_LETTER}*|#)?"  # java, c++, c++11, c#
_SPACE = r"[\s\pZ\x{0B}\x{85}\x{200B}\x{FEFF}]"
_TOKEN = "|".join(
    [
        r"\.{2,}",
        rf"\.?{_PIECE}(?:[-.]{_PIECE})*",  # .net, node.js, visual-studio
        r"'(?:s|t|d|m|re|ve|ll)\b",  # so that "java's" names java
        "[^" + _SPACE[1:],
    ]
)
# Sorting a run of combining marks takes quadratic time. As in Unicode's stream-safe format
# (UAX #15), a joiner after every 30 ends the run; no language has one so long.
# The marks that are listed are too new for RE2's `\pM`.
_LONGEST_RUN = r"[\pM\x{897}\x{10D69}-\x{10D6D}\x{113CE}-\x{113D0}\x{1612F}\x{1E5EE}\x{1E5EF}]{30}"
_JOINER = "\u034f"
CUT = b"\xff"
"""A mark for `split_at_cuts`. No UTF-8 holds this byte, and no pattern matches it."""


def valid_utf8(text: tf.Tensor) -> tf.Tensor:
    """With invalid bytes replaced, so that one row cannot fail its batch."""
    return tf.strings.unicode_transcode(text, "UTF-8", "UTF-8", errors="replace")


def first_characters(text: tf.Tensor, count: int) -> tf.Tensor:
    """The start of each text, for work that does not grow with the rest of it."""
    start = valid_utf8(tf.strings.substr(text, 0, 4 * count))
    return tf.strings.substr(start, 0, count, unit="UTF8_CHAR")


def split_at_cuts(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The parts between cuts, empty ones too, and the text that each is of.

    TensorFlow Text's `regex_split` would check its results with two hundred ops.
    """
    indices, parts, _ = tf.raw_ops.StringSplitV2(input=texts, sep=CUT)
    return parts, tf.cast(indices[:, 0], tf.int32)


def normalize(text: tf.Tensor) -> tf.Tensor:
    """Lower-cased NFKC. Invalid UTF-8 is replaced, so that one row cannot fail its batch.

    TF Serving 2.20 lacks ICU's data for NFKC. NFC is built in, and gives the same result once a
    table has replaced the compatibility characters.
    """
    rows = valid_utf8(tf.reshape(text, [-1]))
    beyond_ascii = tf.where(tf.strings.length(rows) > tf.strings.length(rows, unit="UTF8_CHAR"))
    plain = _plain_characters(tf.gather_nd(rows, beyond_ascii))
    plain = tf.strings.regex_replace(plain, _LONGEST_RUN, rf"\0{_JOINER}")
    rows = tf.tensor_scatter_nd_update(rows, beyond_ascii, tf_text.normalize_utf8(plain, "NFC"))
    return tf.reshape(tf.strings.lower(rows, encoding="utf-8"), tf.shape(text))


def as_token(name: tf.Tensor) -> tf.Tensor:
    """A word or a name of several words as the one token that it is, with `-` for its spaces."""
    return tf.strings.regex_replace(tf.strings.strip(normalize(name)), r"\s+", "-")


def _plain_characters(rows: tf.Tensor) -> tf.Tensor:
    """Replaces each compatibility character, such as `ﬁ` or `²`, by what it stands for."""
    special, replacements = _compatibility_table()
    splits, codes = tf.raw_ops.UnicodeDecode(input=rows, input_encoding="UTF-8", Tsplits=tf.int32)
    bounds = tf.range(tf.size(codes) + 1)
    characters = tf.raw_ops.UnicodeEncode(
        input_values=codes, input_splits=bounds, output_encoding="UTF-8"
    )
    places = tf.raw_ops.LowerBound(sorted_inputs=special[None], values=codes[None])[0]
    characters = tf.where(
        tf.gather(special, places) == codes, tf.gather(replacements, places), characters
    )
    owners = tf.raw_ops.UpperBound(sorted_inputs=splits[None, 1:], values=bounds[None, :-1])[0]
    return tf.strings.unsorted_segment_join(characters, owners, tf.size(rows))


@functools.cache
def _compatibility_table() -> tuple[np.ndarray, np.ndarray]:
    """Sorted code points and their replacements. The last is above every character."""
    codes = np.r_[0x80:0xD800, 0xE000:0x20000].astype(np.int32)  # The higher planes have none.
    with tf.init_scope():
        characters = tf.strings.unicode_encode(codes[:, None], "UTF-8")
        plain, same = (tf_text.normalize_utf8(characters, form).numpy() for form in ("NFKD", "NFD"))
    differ = plain != same
    return np.append(codes[differ], np.int32(0x110000)), np.append(plain[differ], b"")


def tokenize(text: tf.Tensor) -> tf.RaggedTensor:
    """Splits `string[batch]` into normalised words and punctuation marks, `[batch, (tokens)]`.

    >>> tokenize(tf.constant(["Use C++, not _blank_."])).to_list()
    [[b'use', b'c++', b',', b'not', b'_blank_', b'.']]
    """
    chunks = tf.strings.split(text)
    # The regular expression is the slow part and words repeat, so it sees each chunk once.
    distinct, index = tf.unique(chunks.values, out_idx=tf.int64)
    distinct = tf.strings.regex_replace(normalize(distinct), "’", "'")
    distinct = tf.strings.regex_replace(distinct, BLANK, f" {BLANK} ")
    distinct = tf.strings.regex_replace(distinct, _SPACE, " ")
    pieces = tf.strings.split(tf.strings.regex_replace(distinct, _TOKEN, r"\0 "))
    positions = tf.raw_ops.RaggedRange(
        starts=tf.gather(pieces.row_starts(), index),
        limits=tf.gather(pieces.row_limits(), index),
        deltas=tf.constant(1, tf.int64),
    )
    return tf.RaggedTensor.from_row_splits(
        tf.gather(pieces.values, positions.rt_dense_values),
        tf.gather(positions.rt_nested_splits, chunks.row_splits),
        validate=False,
    )
