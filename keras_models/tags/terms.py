"""A post as its terms: its words, their stems, and each two stems in a row."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from keras_models.retrieval.terms import TERM_LIMIT, pairs_of, terms_of
from keras_models.tables import Bag, find, owners, ranges, rows
from keras_models.tags.settings import READ_BYTES
from keras_models.tags.tables import Tables, as_tables
from keras_models.text.tokenizer import tokenize, valid_utf8

STEM, WORD, PAIR = range(KINDS := 3)
FIRST_LINE, TITLE_END = r"^\s*[^\r\n]*", "\x01"
"""The pattern of a post's title, and the token that follows it."""

_BEYOND = KINDS * TERM_LIMIT
_MOST_TERMS, _BATCH = 500_000, 1024
_TITLE_TOKENS = 36
# Names such as `app.yml` are taken apart, and so are scripts that put no space between words.
_JOINT, _UNSPACED = r"[-._]", r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
# The length that single words and pairs get in a post's vector, and what those of its title add.
_SHARES, _TITLE_SHARES = (1.0, 0.8), (0.5, 0.3)


class Counted(NamedTuple):
    """Each distinct term of each text. A term is a hash, and modulo `KINDS` its kind."""

    row: tf.Tensor
    term: tf.Tensor
    count: tf.Tensor
    in_title: tf.Tensor
    word: tf.Tensor


class Terms(NamedTuple):
    """The known terms of a batch of texts. The other fields follow the cells of `weights`.

    Attributes:
        weights: Each text as a unit vector of TF-IDF weights.
        count: How often the text has the term.
        in_title: How often its title has: the start of the first line.
        word: The first word that gave the term, or empty for a pair.
    """

    weights: Bag
    count: tf.Tensor
    in_title: tf.Tensor
    word: tf.Tensor

    def bag(self, values: tf.Tensor) -> Bag:
        return self.weights._replace(value=tf.cast(values, tf.float32))


def tokens_of(texts: tf.Tensor) -> tf.RaggedTensor:
    """`tokenize`'s tokens for the start of each text, with `TITLE_END` after the first line."""
    texts = valid_utf8(tf.strings.substr(texts, 0, READ_BYTES))
    texts = tf.strings.regex_replace(texts, TITLE_END, " ")
    return tokenize(tf.strings.regex_replace(texts, FIRST_LINE, rf"\0 {TITLE_END} ", False))


def tokenised(texts: Sequence[str]) -> tf.RaggedTensor:
    """`tokens_of` any number of texts."""
    parts = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    encoded = (tf.constant([text.encode(errors="replace") for text in part]) for part in parts)
    return tf.concat(list(map(tokens_of, encoded)), 0)


def batches(tokens: tf.RaggedTensor, size: int = _BATCH) -> Iterator[tf.RaggedTensor]:
    return (tokens[start : start + size] for start in range(0, int(tokens.nrows()), size))


def count_terms(tokens: tf.RaggedTensor) -> Counted:
    token, words, stems = _words(tokens.values)
    splits = tf.cast(tokens.row_splits, tf.int32)
    row = tf.searchsorted(splits, token, "right") - 1
    start = tf.gather(splits, row)
    ends = tf.cumsum(tf.cast(tokens.values == TITLE_END, tf.int32), exclusive=True)
    in_body = (tf.gather(ends, token) > tf.gather(ends, start)) | (token - start >= _TITLE_TOKENS)
    part = tf.cast(2 * row + tf.cast(in_body, tf.int32), tf.int64)  # Titles and bodies take turns.
    parts = tf.searchsorted(part, tf.range(2 * tokens.nrows() + 1), out_type=tf.int64)
    pairs = pairs_of(tf.RaggedTensor.from_row_splits(stems, parts, validate=False))
    whole = tf.strings.to_hash_bucket_fast(words, TERM_LIMIT)
    hashes = {STEM: stems, WORD: whole, PAIR: pairs.values}
    terms = tf.concat([tf.cast(h, tf.int64) * KINDS + kind for kind, h in hashes.items()], 0)
    part = tf.concat([part, part, owners(pairs)], 0)
    keys, index, counts = tf.unique_with_counts(part // 2 * _BEYOND + terms)
    in_title = tf.math.unsorted_segment_sum(
        tf.cast(part % 2 == 0, tf.float32), index, tf.size(keys)
    )
    first = tf.math.unsorted_segment_min(tf.range(tf.size(index)), index, tf.size(keys))
    spelt = tf.concat([words, words, tf.fill(tf.shape(pairs.values), "")], 0)
    row, counts = tf.cast(keys // _BEYOND, tf.int32), tf.cast(counts, tf.float32)
    return Counted(row, keys % _BEYOND, counts, in_title, tf.gather(spelt, first))


def _words(tokens: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """For each word in the tokens: the place of its token, the word, and its search term."""
    distinct, index = tf.unique(tokens)
    spaced = tf.strings.regex_replace(distinct, _JOINT, " ")
    parts = tf.strings.split(tf.strings.regex_replace(spaced, _UNSPACED, r" \0 "))
    # With a row for each part, those that are punctuation get an empty one.
    apart = tf.range(tf.size(parts.values, tf.int64) + 1)
    stems = terms_of(tf.RaggedTensor.from_row_splits(parts.values, apart, validate=False))
    splits = tf.gather(stems.row_splits, parts.row_splits)
    token, word = ranges(tf.gather(splits, index), tf.gather(splits, index + 1))
    words = tf.gather(parts.values, tf.where(stems.row_lengths() > 0)[:, 0])
    return token, tf.gather(words, word), tf.gather(stems.values, word)


def learn_vocabulary(posts: tf.RaggedTensor, names: tf.RaggedTensor) -> Tables:
    """The `terms` that two or more posts have, or any of `names`, with the `idf` of each."""
    terms = np.zeros(0, np.int64)
    frequency: np.ndarray = np.zeros(0)
    found = (count_terms(batch).term.numpy() for batch in batches(posts))
    while some := list(itertools.islice(found, 16)):
        terms, index = np.unique(np.concatenate([terms, *some]), return_inverse=True)
        frequency = np.bincount(index, np.r_[frequency, np.ones(len(index) - len(frequency))])
    commonest = np.argsort(-frequency, kind="stable")[:_MOST_TERMS]
    named = (count_terms(batch).term.numpy() for batch in batches(names))
    # The last term, which no text has, is where an unknown one lands.
    known = np.unique(
        np.concatenate([terms[commonest[frequency[commonest] > 1]], *named, [_BEYOND]])
    )
    seen = np.zeros(len(known))
    seen[np.isin(known, terms)] = frequency[np.isin(terms, known)]
    return as_tables(terms=known, idf=1 + np.log((1 + int(posts.nrows())) / (1 + seen)))


def weigh_terms(counted: Counted, height: tf.Tensor, vocabulary: Tables) -> Terms:
    """`(1 + log count) · idf` for each known term, with more for those of the title."""
    columns = find(vocabulary["terms"], counted.term)
    kept = tf.where(columns < vocabulary["terms"].shape[0] - 1)[:, 0]
    row, term, count, in_title, word, column = (tf.gather(c, kept) for c in (*counted, columns))
    is_pair = tf.cast(term % KINDS == PAIR, tf.int32)

    def unit(values: tf.Tensor, group: tf.Tensor) -> tf.Tensor:
        squares = tf.math.unsorted_segment_sum(values * values, group, 2 * height)
        return values * tf.gather(tf.math.rsqrt(squares + 1e-12), group)

    def weights(counts: tf.Tensor, shares: tuple[float, float]) -> tf.Tensor:
        damped = tf.minimum(counts, 1 + tf.math.log(tf.maximum(counts, 1)))
        idf = rows(vocabulary["idf"], column)
        return unit(damped * idf, 2 * row + is_pair) * tf.gather(shares, is_pair)

    values = unit(weights(count, _SHARES) + weights(in_title, _TITLE_SHARES), row)
    return Terms(Bag(row, column, values, height), count, in_title, word)
