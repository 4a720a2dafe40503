"""Mends a query's spelling, and adds the team's other words for the things that it names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from scipy import sparse

from keras_models.retrieval.keys import keys_of
from keras_models.retrieval.languages import RULES, Language
from keras_models.retrieval.terms import without_ending
from keras_models.tables import SparseTable, find, ranges, rows, stored
from keras_models.text.tokenizer import CUT, normalize, split_at_cuts

_WORD = r"[\pL\pM\pN_]+(?:[-.][\pL\pM\pN_]+)*"
_SHORTEST, _LONGEST = 4, 24  # Of the words that are mended, in letters.
_LONG = 8  # Letters. Only such a word may have two mistakes.
_MOST_WORDS = 200_000  # The commonest, which a mistake is mended to.
_SECOND_MISTAKE = 20.0  # More than the log of any count.
_WHOLE = -1


class Wording(NamedTuple):
    """How a team writes.

    Attributes:
        counts: How often its text has each word.
        other_words: For some words, what else the text calls the same thing.
        also_right: Words that the text lacks, and that are no mistakes.
    """

    counts: Mapping[str, int]
    other_words: Mapping[str, str] = {}
    also_right: Sequence[str] = ()


class Speller(tf.Module):
    """Replaces a word that the text lacks by the commonest one that is a slip of the finger away.

    Two words are that near if taking at most one letter out of each makes them the same (Garbe's
    symmetric delete), so one look-up for each letter finds them all.
    """

    def __init__(self, wording: Wording, language: Language) -> None:
        super().__init__()
        self._language = language
        counted = sorted(wording.counts, key=lambda word: (-wording.counts[word], word))
        right = [*counted, *wording.also_right, *wording.other_words]
        right = tf.constant([*right, *RULES[language].stop_words.split()], tf.string)
        self.right = _key_set(tf.concat([right, without_ending(right, language)], 0))
        others = sorted(
            zip(_keys([*wording.other_words]), wording.other_words.values(), strict=True)
        )
        self.other_keys = stored([*(key for key, _ in others), tf.int64.max], tf.int64)
        self.others = stored([*(f" {words}" for _, words in others), ""], tf.string)

        words = [w for w in counted if w.isalpha() and _SHORTEST <= len(w) <= _LONGEST][
            :_MOST_WORDS
        ]
        self.words = stored([*words, ""], tf.string)
        self.log_counts = stored(np.log([*(wording.counts[w] for w in words), 1]), tf.float32)
        word, place, keys = (part.numpy() for part in _shortened(tf.constant(words, tf.string)))
        order = np.argsort(keys, kind="stable")
        distinct, starts = np.unique(keys[order], return_index=True)
        cells = place[order].astype(np.int8), word[order], np.append(starts, len(keys))
        near = sparse.csr_matrix(cells, (len(distinct), len(words) + 1))
        self.near = SparseTable(near, distinct, tf.int8)

    def __call__(self, text: tf.Tensor) -> tf.Tensor:
        """Each text, which is valid UTF-8, with all else as it was."""
        pieces, row = split_at_cuts(tf.strings.regex_replace(text, _WORD, CUT + rb"\0" + CUT))
        words = normalize(pieces)
        is_right = self._is_right(words) | self._is_right(without_ending(words, self._language))
        letters = tf.strings.length(words, "UTF8_CHAR")
        is_right |= (letters < _SHORTEST) | (letters > _LONGEST)
        doubted = tf.where(~is_right & tf.strings.regex_full_match(words, r"\pL+"))
        wrong = tf.gather_nd(words, doubted)
        nearest = self._nearest(wrong)
        is_kept = nearest == ""
        nearest = tf.where(is_kept, tf.gather_nd(pieces, doubted), nearest)
        mended = tf.tensor_scatter_nd_update(pieces, doubted, nearest)
        words = tf.tensor_scatter_nd_update(words, doubted, tf.where(is_kept, wrong, nearest))
        mended += rows(self.others, find(self.other_keys, keys_of(words)))
        return tf.strings.unsorted_segment_join(mended, row, tf.size(text))

    def _is_right(self, words: tf.Tensor) -> tf.Tensor:
        return find(self.right, keys_of(words)) < self.right.shape[0] - 1

    def _nearest(self, words: tf.Tensor) -> tf.Tensor:
        word, place, keys = _shortened(words)
        asked, other, other_place = self.near.cells(self.near.find(keys))
        word, place = tf.gather(word, asked), tf.gather(place, asked)
        other_place = tf.cast(other_place, tf.int32)
        taken, other_taken = (
            tf.strings.substr(texts, tf.maximum(at, 0), tf.ones_like(at), "UTF8_CHAR")
            for texts, at in (
                (tf.gather(words, word), place),
                (rows(self.words, other), other_place),
            )
        )
        is_swap = (abs(place - other_place) == 1) & (taken == other_taken)
        is_one = (tf.minimum(place, other_place) == _WHOLE) | (place == other_place) | is_swap
        is_long = tf.gather(tf.strings.length(words, "UTF8_CHAR"), word) >= _LONG
        score = rows(self.log_counts, other) - tf.where(is_one, 0.0, _SECOND_MISTAKE)
        best = tf.math.unsorted_segment_max(score, word, tf.size(words))
        is_best, none = (
            (score >= tf.gather(best, word)) & (is_one | is_long),
            self.words.shape[0] - 1,
        )
        chosen = tf.math.unsorted_segment_min(tf.where(is_best, other, none), word, tf.size(words))
        return rows(self.words, tf.minimum(chosen, none))


def _shortened(words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Each word whole, and without each letter: its number, that letter's place, and a key."""
    word, place = ranges(_WHOLE, tf.strings.length(words, "UTF8_CHAR"))
    text = tf.gather(words, word)
    before = tf.strings.substr(text, tf.zeros_like(place), tf.maximum(place, 0), "UTF8_CHAR")
    after = tf.strings.substr(text + " ", place + 1, tf.strings.length(text) + 1, "UTF8_CHAR")
    return word, place, keys_of(before + after)


def _keys(words: Sequence[str] | tf.Tensor) -> np.ndarray:
    return keys_of(words).numpy()


def _key_set(words: tf.Tensor) -> tf.Variable:
    return stored(np.append(np.unique(_keys(words)), tf.int64.max), tf.int64)
