"""Text as the terms that a search by words compares."""

import tensorflow as tf

from keras_models.retrieval.languages import RULES, Language
from keras_models.tables import owners
from keras_models.text.tokenizer import CUT, split_at_cuts, tokenize

TERM_LIMIT = 2**31 - 1
"""Every term is a number below this."""

PHRASE_LIMIT = 2**16
"""Every phrase is a number below this. It is compared with a passage's few, so that is enough."""

_STEM_CHARACTERS = 6
_IDENTIFIER = r".*(?:\pL[-._\pN]|[-._\pN]\pL).*"
_WORD = r".*[\pL\pN].*"


def words_of(text: tf.Tensor) -> tf.RaggedTensor:
    """`tokenize`, with the parts of a hyphenated word apart."""
    return tokenize(tf.strings.regex_replace(text, "-", " "))


def without_ending(words: tf.Tensor, language: Language) -> tf.Tensor:
    for letters, plain in RULES[language].folded.items():
        words = tf.strings.regex_replace(words, f"[{letters}]", plain)
    return tf.strings.regex_replace(words, rf"^(\pL{{3,}}?)(?:{RULES[language].endings})$", r"\1")


def without_stop_words(words: tf.RaggedTensor, language: Language) -> tf.RaggedTensor:
    """A row that has no other word keeps them."""
    is_stop = tf.strings.regex_full_match(
        words.values, "|".join(RULES[language].stop_words.split())
    )
    says_more = ~is_stop & tf.strings.regex_full_match(words.values, _WORD)
    row = owners(words)
    others = tf.math.unsorted_segment_sum(tf.cast(says_more, tf.int32), row, words.nrows())
    return _where(words, says_more | (tf.gather(others, row) == 0))


def terms_of(words: tf.RaggedTensor, language: Language = "english") -> tf.RaggedTensor:
    """A hash of each word's stem, `int32[batch, (terms)]`. Punctuation has none.

    A name such as `uv.lock` or `no_cache` has a term for itself, and one for each of its parts.
    """
    distinct, index = tf.unique(words.values)
    apart = tf.strings.regex_replace(distinct, r"[._]+(\pL)", CUT + rb"\1")
    parts, word = split_at_cuts(tf.where(apart == distinct, distinct, distinct + CUT + apart))
    kept = tf.where(tf.strings.regex_full_match(parts, _WORD))[:, 0]
    stems = without_ending(tf.gather(parts, kept), language)
    # A word with a digit or a mark in it is a name or a number, of which every character counts.
    stems = tf.strings.regex_replace(stems, rf"^(\pL{{{_STEM_CHARACTERS}}})\pL+$", r"\1")
    starts = tf.searchsorted(tf.gather(word, kept), tf.range(tf.size(distinct) + 1))
    bounds, places = tf.raw_ops.RaggedRange(
        starts=tf.gather(starts, index), limits=tf.gather(starts, index + 1), deltas=1
    )
    terms, splits = tf.gather(_hashes(stems), places), tf.gather(bounds, words.row_splits)
    return tf.RaggedTensor.from_row_splits(terms, splits, validate=False)


def pairs_of(terms: tf.RaggedTensor) -> tf.RaggedTensor:
    """A term for each two terms in a row."""
    values, rows = tf.cast(terms.values, tf.int64), owners(terms)
    kept = tf.where(rows[1:] == rows[:-1])[:, 0]
    pairs = (tf.gather(values, kept) * 1_000_003 + tf.gather(values, kept + 1)) % TERM_LIMIT
    splits = tf.searchsorted(kept, terms.row_splits, out_type=tf.int64)
    return tf.RaggedTensor.from_row_splits(tf.cast(pairs, tf.int32), splits, validate=False)


def _hashes(tokens: tf.Tensor) -> tf.Tensor:
    return tf.cast(tf.strings.to_hash_bucket_fast(tokens, TERM_LIMIT), tf.int32)


def token_hashes(tokens: tf.Tensor) -> tf.Tensor:
    """For `phrases_of`. An identifier's is negative."""
    hashes = _hashes(tokens)
    return tf.where(tf.strings.regex_full_match(tokens, _IDENTIFIER), -hashes, hashes)


def identifiers_among(tokens: tf.RaggedTensor) -> tf.RaggedTensor:
    """Those that are no plain words or numbers, such as `no-cache`, `uv.lock` and `e1101`."""
    return _where(tokens, tf.strings.regex_full_match(tokens.values, _IDENTIFIER))


def phrases_of(hashes: tf.RaggedTensor, with_pairs: bool = True) -> tf.RaggedTensor:
    """The set of each row's tokens and pairs of tokens, exactly as written, from `token_hashes`.

    An identifier is searched for alone, and one number would match by chance. So it has two.
    """
    seconds = _where(hashes.with_values(hashes.values // PHRASE_LIMIT), hashes.values < 0)
    keys = [
        owners(own) * PHRASE_LIMIT + tf.cast(own.values % PHRASE_LIMIT, tf.int64)
        for own in [hashes, seconds, *([pairs_of(hashes)] if with_pairs else [])]
    ]
    distinct = tf.unique(tf.concat(keys, 0)).y
    ordered = -tf.math.top_k(-distinct, tf.size(distinct)).values
    splits = tf.searchsorted(
        ordered, tf.range(hashes.nrows() + 1) * PHRASE_LIMIT, out_type=tf.int64
    )
    return tf.RaggedTensor.from_row_splits(ordered % PHRASE_LIMIT, splits, validate=False)


def _where(rows: tf.RaggedTensor, is_kept: tf.Tensor) -> tf.RaggedTensor:
    kept = tf.where(is_kept)[:, 0]
    splits = tf.searchsorted(kept, rows.row_splits, out_type=tf.int64)
    return tf.RaggedTensor.from_row_splits(tf.gather(rows.values, kept), splits, validate=False)
