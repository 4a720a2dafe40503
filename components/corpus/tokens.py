"""The tokens of a long text as arrays.

Words repeat, so the tokeniser and the name finder see each distinct piece once, and the rest is
done with integers. They are the very ops that read a question in the SavedModel.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import tensorflow as tf

from keras_models.integer_sets import ranges
from keras_models.retrieval.terms import words_of
from keras_models.text.marks import CONTROL_CODES
from keras_models.text.names import NameFinder
from keras_models.text.tokenizer import tokenize

_AS_SPACES = bytes.maketrans(CONTROL_CODES, b" " * len(CONTROL_CODES))
_IS_SPACE = np.isin(np.arange(256), list(b" \t\n\r\f\v"))


class Names(NamedTuple):
    """Tokens `first[i]` up to `last[i]` make the one word `words[i]`, and name `entities[i]`."""

    first: np.ndarray
    last: np.ndarray
    words: np.ndarray
    entities: np.ndarray


class Tokens(NamedTuple):
    """Token `i` is `words[ids[i]]`, and begins at character `starts[i]`. The words are distinct."""

    words: list[str]
    ids: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, text: str, edges: np.ndarray | None = None) -> Self:
        """Tokenises a text. No token reaches across one of the `edges`, such as a link's ends.

        >>> tokens = Tokens.of("Use C++, not use.")
        >>> [tokens.words[i] for i in tokens.ids], tokens.starts.tolist()
        (['use', 'c++', ',', 'not', 'use', '.'], [0, 4, 7, 9, 13, 16])
        """
        encoded = text.encode(errors="replace").translate(_AS_SPACES)
        codes = np.frombuffer(encoded, np.uint8)
        characters = np.flatnonzero(codes & 0xC0 != 0x80)  # Where each starts, in UTF-8.
        is_space = _IS_SPACE[codes[characters]]
        begins = np.append(True, is_space) & np.append(~is_space, False)
        if edges is not None:
            begins[edges] = True
        starts = np.flatnonzero(begins[:-1])
        bounds = pa.py_buffer(np.append(characters[starts], len(codes)))
        pieces = pa.LargeStringArray.from_buffers(len(starts), bounds, pa.py_buffer(encoded))
        return cls(*coded(pieces), starts).split(tokenize)

    def split(self, read: Callable[[tf.Tensor], tf.RaggedTensor]) -> Self:
        """With each token replaced by those that `read` makes of it, which may be none."""
        made = read(tf.constant(self.words, tf.string))
        words, ids = coded(pa.array(made.values.numpy(), pa.large_string()))
        splits = made.row_splits.numpy()
        sizes, offsets = np.diff(splits), np.zeros(len(ids), np.int64)
        bounds, parts = splits.tolist(), [words[i] for i in ids.tolist()]
        for word in np.flatnonzero(sizes > 1).tolist():
            first, last = bounds[word : word + 2]
            offsets[first:last] = _offsets(self.words[word], parts[first:last])
        cells = ranges(splits[self.ids], sizes[self.ids])
        starts = np.repeat(self.starts, sizes[self.ids]) + offsets[cells]
        return type(self)(words, ids[cells], starts)

    def without_hyphens(self) -> Self:
        """With the parts of a hyphenated word apart, as a search reads them."""
        return self.split(words_of)

    def at(self, characters: np.ndarray) -> np.ndarray:
        """How many tokens begin before each of these places in the text."""
        return np.searchsorted(self.starts, characters)

    def ends(self, places: np.ndarray) -> np.ndarray:
        """The character after each of these tokens."""
        lengths = np.fromiter(map(len, self.words), np.int64, len(self.words))
        following = np.append(self.starts, np.iinfo(np.int64).max)[places + 1]
        return np.minimum(self.starts[places] + lengths[self.ids[places]], following)

    def where(self, is_wanted: Callable[[str], bool]) -> np.ndarray:
        """Which tokens pass a test."""
        return np.fromiter(map(is_wanted, self.words), bool, len(self.words))[self.ids]

    def strings(self, places: np.ndarray) -> tf.Tensor:
        return tf.gather(tf.constant(self.words, tf.string), self.ids[places])

    def names(self, finder: NameFinder, breaks: np.ndarray, among: np.ndarray) -> Names:
        """The names `among` some tokens. None reaches across the tokens that are `breaks`."""
        places = np.flatnonzero(among & self.where(finder.may_hold))
        opens = (np.diff(places, prepend=-2) > 1) | np.isin(places, breaks, kind="table")
        splits = np.append(np.flatnonzero(opens), len(places))
        runs = tf.RaggedTensor.from_row_splits(self.strings(places), splits, validate=False)
        first, lengths, words, entities = finder.spans(runs)
        return Names(places[first], places[first] + lengths, words, entities)


def coded(strings: pa.Array) -> tuple[list[str], np.ndarray]:
    """The distinct strings, and each one's place among them."""
    encoded = strings.dictionary_encode()
    return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()


def covered(first: np.ndarray, last: np.ndarray, size: int) -> np.ndarray:
    """Which of `size` places are in one of these ranges."""
    mask = np.zeros(size, bool)
    mask[ranges(first, last - first)] = True
    return mask


def owners(splits: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The row that each place is in, where row `i` runs from `splits[i]` up to `splits[i + 1]`."""
    return np.searchsorted(splits, places, "right") - 1


def splits_of(sizes: np.ndarray | list[int]) -> np.ndarray:
    return np.append(0, np.cumsum(sizes, dtype=np.int64))


def _offsets(piece: str, tokens: list[str]) -> list[int]:
    """Where each token starts in its piece. One that normalising has changed follows the last."""
    lower, at, found = piece.lower(), 0, []
    for token in tokens:
        # Bounded, so that a long piece takes linear time.
        start = lower.find(token, at, at + 4 * len(token) + 16)
        found.append(min(max(start, at), len(piece) - 1))
        at = start + len(token) if start >= 0 else at + 1
    return found
