"""A vector for a word that the vocabulary lacks, from the words that are spelt like it."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf
from scipy import sparse

from keras_models.integer_sets import run_starts
from keras_models.tables import SparseTable, at, ranges

LONGEST_WORD = 32  # Anything longer is a hash or a path, whose letters mean nothing.

_SHORTEST_TYPO = 4  # Nearly every shorter string is one letter from some word.
_ANY = " "  # Stands for any letter. No word has it.
# The log odds of each slip: two letters swapped, one left out, one added, one replaced. There are
# many ways to add or replace a letter, so each is less likely.
_SLIP_ODDS = (0.0, 0.0, -3.0, -3.0)
_GRAM = 4
_WORDS_A_GRAM = 48
_ALIKE, _SHARPNESS, _LEAST_ALIKE = 8, 3.0, 0.25
_CORRECTION_WEIGHT = 2.0


class Guesser(tf.Module):
    """Says which known words an unknown one is made of, and how much each of them counts.

    A word that is one slip of the fingers from a known word is mostly that word, and of several
    the commonest. The rest comes from the words that share the most runs of four letters with it,
    which finds the stems of inflected and compound words.

    fastText instead stores a vector for each run of letters, which takes many times the memory.

    Args:
        words: The vocabulary, commonest first.
    """

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        spelt = tf.constant([w if len(w) <= LONGEST_WORD else "" for w in words], tf.string)
        letters = _Letters(spelt)
        keys = tf.concat([spelt, letters.changed(1, _ANY)], 0)
        self.slips = _index(keys, tf.concat([tf.range(len(words)), letters.owner], 0), 1)
        grams, owners = _grams(spelt)
        self.grams = _index(grams, owners, _WORDS_A_GRAM)
        sizes = np.maximum(np.bincount(owners, minlength=len(words)), 1)
        self.sizes = tf.Variable(sizes, dtype=tf.float32, trainable=False)

    def __call__(self, words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Word ids and their weights, both `[batch, 9]`. The weights are 0 if nothing is alike."""
        words = tf.where(tf.strings.length(words, unit="UTF8_CHAR") <= LONGEST_WORD, words, "")
        meant, (alike, weights) = self.meant(words)[:, None], self._alike(words)
        weight = _CORRECTION_WEIGHT * tf.cast(meant >= 0, tf.float32)
        return tf.concat([tf.maximum(meant, 0), alike], 1), tf.concat([weight, weights], 1)

    def meant(self, words: tf.Tensor) -> tf.Tensor:
        """The id of the likeliest word that is one slip away, or -1."""
        lengths = tf.strings.length(words, unit="UTF8_CHAR")
        fits = (lengths >= _SHORTEST_TYPO) & (lengths <= LONGEST_WORD)
        letters = _Letters(tf.where(fits, words, ""), past_end=True)
        swapped = letters.changed(2, tf.strings.join([letters.at(1), letters.at(0)]))
        undone = [swapped, *(letters.changed(*e) for e in [(0, _ANY), (1, ""), (1, _ANY)])]
        asked, ids, _ = self.slips.cells(self.slips.find(_hash(tf.concat(undone, 0))))
        places = tf.size(letters.owner)
        owners = tf.gather(letters.owner, asked % tf.maximum(places, 1))
        # By Zipf's law, a word's share of the text is in proportion to 1 / rank.
        odds = tf.gather(_SLIP_ODDS, asked // tf.maximum(places, 1))
        odds -= tf.math.log(tf.cast(ids, tf.float32) + 10)
        best = tf.gather(tf.math.unsorted_segment_max(odds, owners, tf.size(words)), owners)
        found = tf.math.unsorted_segment_max(
            tf.where(odds == best, ids, -1), owners, tf.size(words)
        )
        return tf.maximum(found, -1)

    def _alike(self, words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The words that share the most runs of letters, with weights that add up to 1."""
        grams, owners = _grams(words)
        count, known = tf.size(words), tf.size(self.sizes, tf.int64)
        sizes = tf.math.unsorted_segment_sum(tf.ones_like(owners, tf.float32), owners, count)
        asked, ids, _ = self.grams.cells(self.grams.find(_hash(grams)))
        cells = tf.cast(tf.gather(owners, asked), tf.int64) * known + tf.cast(ids, tf.int64)
        cells, _, shared = tf.unique_with_counts(cells)
        rows, ids = tf.cast(cells // known, tf.int32), tf.cast(cells % known, tf.int32)
        cosines = tf.cast(shared, tf.float32)
        cosines *= tf.math.rsqrt(tf.gather(sizes, rows) * tf.gather(self.sizes, ids))

        columns = tf.range(tf.size(rows)) - tf.searchsorted(rows, rows)
        places = tf.stack([rows, columns], 1)
        shape = [count, tf.maximum(tf.reduce_max(columns) + 1, _ALIKE)]
        cosines, best = tf.math.top_k(tf.scatter_nd(places, cosines, shape), _ALIKE)
        ids = at(tf.scatter_nd(places, ids, shape), best)
        weights = tf.where(cosines >= _LEAST_ALIKE, cosines**_SHARPNESS, 0.0)
        return ids, tf.math.divide_no_nan(weights, tf.reduce_sum(weights, 1, keepdims=True))


def _index(keys: tf.Tensor, ids: tf.Tensor, most: int) -> SparseTable:
    """The lowest `most` ids of each key but the empty one, by the key's hash."""
    hashes, ids = (column.numpy()[(keys != "").numpy()] for column in (_hash(keys), ids))
    order = np.lexsort([ids, hashes])
    hashes, ids = hashes[order], ids[order]
    kept = np.arange(len(ids)) - np.searchsorted(hashes, hashes) < most
    hashes, ids, starts = hashes[kept], ids[kept], run_starts(hashes[kept])
    cells = np.ones(len(ids), bool), ids, np.append(starts, len(ids))
    matrix = sparse.csr_matrix(cells, (len(starts), ids.max(initial=0) + 1))
    return SparseTable(matrix, hashes[starts], tf.bool)


class _Letters:
    """Every place in some words, and the word that it is in: its `owner`."""

    def __init__(self, words: tf.Tensor, past_end: bool = False) -> None:
        lengths = tf.strings.length(words, unit="UTF8_CHAR")
        self.owner, self._place = ranges(0, lengths + tf.sign(lengths) * int(past_end))
        self._word, self._length = tf.gather(words, self.owner), tf.gather(lengths, self.owner)

    def at(self, offset: int, length: int = 1) -> tf.Tensor:
        return self._part(tf.minimum(self._place + offset, self._length), length)

    def changed(self, length: int, new: tf.Tensor | str) -> tf.Tensor:
        """Each word with `new` instead of the `length` letters from each place on."""
        before = self._part(tf.zeros_like(self._place), self._place)
        return tf.strings.join([before, new, self.at(length, LONGEST_WORD)])

    def _part(self, start: tf.Tensor, length: tf.Tensor | int) -> tf.Tensor:
        return tf.strings.substr(self._word, start, tf.zeros_like(start) + length, unit="UTF8_CHAR")


def _grams(words: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Each run of four letters, with a word's two ends marked, and the word that it is from."""
    marked = tf.strings.join(["<", words, ">"])
    lengths = tf.strings.length(marked, unit="UTF8_CHAR")
    owners, places = ranges(0, tf.maximum(lengths - _GRAM + 1, 0))
    sizes = tf.zeros_like(places) + _GRAM
    return tf.strings.substr(tf.gather(marked, owners), places, sizes, unit="UTF8_CHAR"), owners


def _hash(keys: tf.Tensor) -> tf.Tensor:
    return tf.strings.to_hash_bucket_fast(keys, 2**63 - 1)
