"""The published tokenisers, made of ops that TF Serving links.

Strings stay in one flat tensor, beside the row that each came from. Ragged tensors would check
their shapes at every step, with more ops than the work takes.
"""

import functools
from collections.abc import Iterable

import numpy as np
import tensorflow as tf
import tensorflow_text as tf_text

from keras_models.encoder.architecture import AddedToken, Architecture
from keras_models.encoder.sentence_pieces import NUL, model_proto
from keras_models.tables import owners
from keras_models.text.tokenizer import CUT, split_at_cuts

# Prose has four or five bytes a token. The bound keeps a huge text from costing more than a page.
_BYTES_A_TOKEN = 32
_CONTROL = r"[\x00-\x08\x0B\x0C\x0E-\x1F\x7F-\x9F\p{Cf}\p{Co}\x{FFFD}]"
_SPACE = r"\t-\r\x{85}\p{Z}"
_WORD = rf"'(?:[stmd]|re|ve|ll)| ?\p{{L}}+| ?\p{{N}}+| ?[^{_SPACE}\p{{L}}\p{{N}}]+|[{_SPACE}]+"


class Tokenizer:
    """Turns `string[batch]` into padded ids, `[batch, max_tokens]`, and the rows' lengths."""

    def __init__(self, architecture: Architecture) -> None:
        self._architecture = architecture
        self._start = architecture.id_of(architecture.start_token)
        self._end = architecture.id_of(architecture.end_token)

    def __call__(
        self, texts: tf.Tensor, prefix: str, max_tokens: int
    ) -> tuple[tf.Tensor, tf.Tensor]:
        ids, starts, counts = self._pieces(texts, prefix, max_tokens)
        counts = tf.minimum(counts, max_tokens - 2)
        return self._marked(ids, starts, counts, max_tokens), counts + 2

    def pairs(
        self, firsts: tf.Tensor, seconds: tf.Tensor, max_tokens: int
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """`[CLS] first [SEP] second [SEP]`, the lengths, and where each second text begins.

        A pair that is too long loses the end of its longer text first.
        """
        ids, starts, counts = self._pieces(tf.concat([firsts, seconds], 0), "", max_tokens)
        (first_starts, second_starts), (first, second) = tf.split(starts, 2), tf.split(counts, 2)
        room = max_tokens - 3
        half = tf.where(first > second, room - room // 2, room // 2)
        first = tf.minimum(first, tf.maximum(room - second, half))
        border = first + 2
        lengths = border + tf.minimum(second, room - first) + 1
        joined = tf.where(
            tf.range(max_tokens) < border[:, None],
            self._marked(ids, first_starts, first, max_tokens),
            self._marked(ids, second_starts - border + 1, lengths - 2, max_tokens),
        )
        return joined, lengths, border

    def _marked(
        self, ids: tf.Tensor, starts: tf.Tensor, counts: tf.Tensor, max_tokens: int
    ) -> tf.Tensor:
        """Each row's run of `ids` after the start mark. End marks fill the rest of the row."""
        offsets = np.arange(-1, max_tokens - 1, dtype=np.int32)
        places = tf.where(offsets < counts[:, None], starts[:, None] + offsets + 2, 1)
        places = tf.maximum(places, 0) * np.int32(offsets >= 0)
        return tf.gather(tf.concat([[self._start, self._end], ids], 0), places)

    def _pieces(
        self, texts: tf.Tensor, prefix: str, max_tokens: int
    ) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """All the texts' ids in a row, where each text's begin, and how many it has."""
        count = tf.size(texts)
        texts = prefix + tf.strings.substr(texts, 0, max_tokens * _BYTES_A_TOKEN)
        texts = tf.strings.unicode_transcode(texts, "UTF-8", "UTF-8", errors="replace")
        if self._architecture.tokenizer == "BPE":  # The others drop white space by themselves.
            texts = tf.strings.regex_replace(texts, f"^[{_SPACE}]+|[{_SPACE}]+$", "")
        rows, added = tf.range(count), tf.fill([count], -1)
        as_written, normalized = self._added_tokens
        texts, rows, added = _without(as_written, texts, rows, added)
        texts, rows, added = _without(normalized, self._normalize(texts), rows, added)
        ids, parts = self._cut(texts)
        found = tf.cast(tf.reshape(tf.where(added >= 0), [-1]), tf.int32)
        ids, parts = tf.concat([ids, tf.gather(added, found)], 0), tf.concat([parts, found], 0)
        negated, order = tf.math.top_k(-parts, tf.size(parts))  # A stable sort.
        counts = tf.math.unsorted_segment_sum(tf.ones_like(ids), tf.gather(rows, -negated), count)
        return tf.gather(ids, order), tf.cumsum(counts, exclusive=True), counts

    def _normalize(self, texts: tf.Tensor) -> tf.Tensor:
        architecture = self._architecture
        if architecture.tokenizer == "WordPiece":
            # Not FastBertNormalizer, which folds ß, … and ² where the published one keeps them.
            texts = tf.strings.regex_replace(texts, _CONTROL, "")
        if architecture.compose:
            texts = tf_text.normalize_utf8(texts, "NFC")
        if architecture.strip_accents:
            texts = tf.strings.regex_replace(tf_text.normalize_utf8(texts, "NFD"), r"\p{Mn}", "")
        if architecture.lower_case:
            # The published tokeniser goes letter by letter, and so never writes a final ς.
            texts = tf.strings.lower(tf.strings.regex_replace(texts, "Σ", "σ"), encoding="utf-8")
        return texts

    def _cut(self, texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The ids of the texts' pieces, and the text that each is of."""
        rows = tf.range(tf.size(texts))
        if self._architecture.tokenizer == "BPE":
            # GPT-2's pattern looks ahead to leave a word the last space before it. RE2 cannot.
            texts = tf.strings.regex_replace(texts, f"[{_SPACE}][^{_SPACE}]", CUT + rb"\0")
            texts, rows = split_at_cuts(tf.strings.regex_replace(texts, _WORD, CUT + rb"\0"))
            texts = tf.strings.unicode_transcode(texts, "ISO-8859-1", "UTF-8")
            texts = tf.strings.regex_replace(texts, r"\x00", NUL)
        elif self._architecture.tokenizer == "Unigram":
            texts = tf.strings.regex_replace(texts, r"\x{85}", " ")  # The map misses this space.
        if self._architecture.tokenizer == "WordPiece":
            ids = self._word_pieces.tokenize(texts)
        else:
            # Made inside the graph that uses it, its resource needs no module to track it.
            ids = tf_text.SentencepieceTokenizer(self._sentence_pieces).tokenize(texts)
        return ids.values, tf.gather(rows, owners(ids))

    @functools.cached_property
    def _word_pieces(self) -> tf_text.FastWordpieceTokenizer:
        with tf.init_scope():
            return tf_text.FastWordpieceTokenizer(
                self._architecture.vocabulary,
                token_out_type=tf.int32,
                unknown_token=self._architecture.unknown_token,
            )

    @functools.cached_property
    def _sentence_pieces(self) -> bytes:
        return model_proto(self._architecture)

    @functools.cached_property
    def _added_tokens(self) -> tuple[dict[str, AddedToken], dict[str, AddedToken]]:
        """By their spelling: those that are sought before the text is normalised, and after."""
        tokens = self._architecture.added_tokens
        later = [token for token in tokens if token.normalized]
        with tf.init_scope():
            spellings = self._normalize(tf.constant([t.content for t in later], tf.string)).numpy()
        return (
            {token.content: token for token in tokens if not token.normalized},
            {text.decode(): token for text, token in zip(spellings, later, strict=True) if text},
        )


def _without(
    tokens: dict[str, AddedToken], texts: tf.Tensor, rows: tf.Tensor, added: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Splits texts at added tokens. Each becomes an empty text, with its id in `added`."""
    if not tokens:
        return texts, rows, added
    if left := [text for text, token in tokens.items() if token.lstrip]:
        texts = tf.strings.regex_replace(texts, f"[{_SPACE}]+({_any_of(left)})", r"\1")
    if right := [text for text, token in tokens.items() if token.rstrip]:
        texts = tf.strings.regex_replace(texts, f"({_any_of(right)})[{_SPACE}]+", r"\1")
    texts, parents = split_at_cuts(
        tf.strings.regex_replace(texts, _any_of(tokens), CUT + rb"\0" + CUT)
    )
    ids = [token.id for token in tokens.values()]
    found = tf.reduce_max(tf.where(tf.equal(texts[:, None], list(tokens)), ids, -1), axis=1)
    added = tf.maximum(found, tf.gather(added, parents))
    return tf.where(found < 0, texts, ""), tf.gather(rows, parents), added


def _any_of(texts: Iterable[str]) -> str:
    longest_first = sorted(texts, key=len, reverse=True)
    return "|".join("".join(rf"\x{{{ord(c):x}}}" for c in text) for text in longest_first)
