"""The word vectors' SavedModel: raw words in, vectors or words out."""

import os
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from corpora.storage import local
from keras_models.embeddings.guessing import Guesser
from keras_models.tables import at, ranges
from keras_models.text.tokenizer import as_token, first_characters, tokenize
from serving.export import save
from serving.limits import MAX_ROW_CHARACTERS
from serving.slices import Columns, in_slices

TOP, WIDE = 10, 100
READ_CHARACTERS = 1000
"""How much of a text is read, which bounds the work for a row."""
MOST_GUESSES = 4
"""How many of a text's unknown words get a vector from their spelling."""
PHRASE_WORDS = 5
"""The most words that make a phrase, and not a sentence."""

EMPTY = "The text is empty."
TOO_LONG = f"The text has more than {MAX_ROW_CHARACTERS:,} characters."
CUT = f"Only the first {READ_CHARACTERS:,} characters of the text were read."
SENTENCE = (
    "The text is too long for a phrase, and word vectors cannot represent a sentence: this is only "
    "the mean of its words. For a sentence's meaning, use the qa model's `encode`."
)
WORDS_LEFT_OUT = (
    "The vector leaves out some of the text's words, since the model has none for them."
)
NOTHING_ALIKE = "The text is not in the vocabulary, and no word there is spelt like it."
UNKNOWN_WORD = "One of the three words is not in the vocabulary."

_HALF_WEIGHT_RANK = 100  # In a phrase, the commonest words count for little.
_CELLS = 2**22


class WordVectors(tf.Module):
    """Looks words up, and ranks the vocabulary by cosine."""

    def __init__(self, words: Sequence[str], vectors: np.ndarray) -> None:
        super().__init__()
        self.words = tf.Variable(list(words), dtype=tf.string, trainable=False)
        self.vectors = tf.Variable(vectors, dtype=tf.float32, trainable=False)
        lengths = np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)
        self.lengths = tf.Variable(lengths, dtype=tf.float32, trainable=False)
        self.ids = tf.lookup.StaticHashTable(
            tf.lookup.KeyValueTensorInitializer(list(words), tf.range(len(words))), -1
        )
        self.guesser = Guesser(words)
        # Each is traced once, however many signatures call it.
        texts = [tf.TensorSpec([None], tf.string)]
        self._find = tf.function(self._find_whole, texts, autograph=False)
        self._compose = tf.function(self._compose_words, texts, autograph=False)

    def vector(self, word: tf.Tensor) -> Columns:
        """Each word's vector; zeros if it is unknown."""
        ids, known = self._find(word)
        vectors = tf.gather(self.vectors, ids)
        return {"vector": tf.where(known[:, None], vectors, 0.0), "known": known}

    def embed(self, text: tf.Tensor) -> Columns:
        """A vector for any text. One that is not `known` is made from its words and spelling."""
        found, (start, fits, is_cut) = self.vector(text), _start(text)
        made, warning = self._compose(tf.where(found["known"], "", start))
        is_made = tf.reduce_any(made != 0, axis=1)
        problem = tf.where(tf.strings.strip(start) == "", EMPTY, NOTHING_ALIKE)
        problem = tf.where(found["known"] | is_made, "", tf.where(fits, problem, TOO_LONG))
        warning = tf.where(problem == "", tf.where(is_cut, CUT, warning), "")
        return found | {"vector": found["vector"] + made, "problem": problem, "warning": warning}

    def neighbors(self, word: tf.Tensor) -> Columns:
        """The words nearest to each word of the vocabulary."""
        ids, known = self._find(word)
        return self._nearest(self._unit(ids), [ids], known, TOP)

    def wide(self, word: tf.Tensor) -> Columns:
        """The `WIDE` words nearest to any text, as `embed` reads it."""
        found, (ids, known) = self.embed(word), self._find(word)
        query, asked = found.pop("vector"), tf.where(known, ids, -1)
        return found | self._nearest(query, [asked], found["problem"] == "", WIDE)

    def analogy(self, a: tf.Tensor, b: tf.Tensor, c: tf.Tensor) -> Columns:
        """The words nearest to b − a + c, other than those three."""
        return self._analogy([a, b, c], TOP)[0]

    def wide_analogy(self, a: tf.Tensor, b: tf.Tensor, c: tf.Tensor) -> Columns:
        """`analogy` with `WIDE` words, and `problem`."""
        found, known = self._analogy([a, b, c], WIDE)
        return found | {"problem": tf.where(known, "", UNKNOWN_WORD)}

    def _analogy(self, words: list[tf.Tensor], width: int) -> tuple[Columns, tf.Tensor]:
        ids, each = zip(*map(self._find, words), strict=True)
        query = self._unit(ids[1]) - self._unit(ids[0]) + self._unit(ids[2])
        known = tf.reduce_all(each, axis=0)
        return self._nearest(query, ids, known, width), known

    def _find_whole(self, word: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        start, _, is_cut = _start(word)
        ids = tf.where(is_cut, -1, self.ids.lookup(as_token(start)))
        return tf.maximum(ids, 0), ids >= 0

    def _compose_words(self, text: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """The mean direction of each text's words, at their vectors' length, and a warning."""
        count, tokens = tf.size(text), tokenize(text)
        rows = ranges(0, tf.cast(tokens.row_lengths(), tf.int32))[0]
        words, rows = self._parts(tokens.values, rows)
        ids = self.ids.lookup(words)
        known, unknown = tf.where(ids >= 0)[:, 0], tf.where(ids < 0)[:, 0]
        owners = tf.gather(rows, unknown)
        place = tf.range(tf.size(owners)) - tf.searchsorted(owners, owners)
        unknown = tf.gather(unknown, tf.where(place < MOST_GUESSES)[:, 0])
        guessed, shares = self.guesser(tf.gather(words, unknown))
        shares = tf.math.divide_no_nan(shares, tf.reduce_sum(shares, 1, keepdims=True))
        owners = tf.broadcast_to(tf.gather(rows, unknown)[:, None], tf.shape(guessed))
        spelt_alike = tf.gather(unknown, tf.where(tf.reduce_any(shares > 0, 1))[:, 0])
        counts, used = (
            tf.math.unsorted_segment_sum(tf.ones_like(each), each, count)
            for each in (rows, tf.gather(rows, tf.concat([known, spelt_alike], 0)))
        )
        warning = tf.where(used < counts, WORDS_LEFT_OUT, "")
        warning = tf.where(counts > PHRASE_WORDS, SENTENCE, warning)

        ranks = tf.cast(tf.gather(ids, known) + 1, tf.float32)
        weights = tf.concat([ranks / (ranks + _HALF_WEIGHT_RANK), tf.reshape(shares, [-1])], 0)
        ids = tf.concat([tf.gather(ids, known), tf.reshape(guessed, [-1])], 0)
        rows = tf.concat([tf.gather(rows, known), tf.reshape(owners, [-1])], 0)
        mix = tf.SparseTensor(
            tf.cast(tf.stack([rows, ids], 1), tf.int64),
            weights,
            tf.cast([count, self.vectors.shape[0]], tf.int64),
        )
        length = tf.math.divide_no_nan(
            tf.math.unsorted_segment_sum(weights * tf.gather(self.lengths, ids), rows, count),
            tf.math.unsorted_segment_sum(weights, rows, count),
        )
        sums = tf.sparse.sparse_dense_matmul(mix, self.vectors)
        sums = tf.ensure_shape(sums, [None, self.vectors.shape[1]])
        return tf.math.l2_normalize(sums, axis=1) * length[:, None], warning

    def _parts(self, tokens: tf.Tensor, rows: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """Drops punctuation, and splits a token like `blue-green` unless it is known or a slip."""
        tokens = tf.where(tf.strings.regex_full_match(tokens, r".*[\pL\pN].*"), tokens, "")
        joined = tf.strings.regex_full_match(tokens, r".+[-_.].+") & (self.ids.lookup(tokens) < 0)
        is_first = tf.range(tf.size(rows)) - tf.searchsorted(rows, rows) < MOST_GUESSES
        joined &= self.guesser.meant(tf.where(joined & is_first, tokens, "")) < 0
        parts = tf.strings.split(
            tf.where(joined, tf.strings.regex_replace(tokens, "[-_.]", " "), tokens)
        )
        return parts.values, tf.gather(rows, ranges(0, tf.cast(parts.row_lengths(), tf.int32))[0])

    def _unit(self, ids: tf.Tensor) -> tf.Tensor:
        return tf.gather(self.vectors, ids) / tf.gather(self.lengths, ids)[:, None]

    def _nearest(
        self, query: tf.Tensor, asked: Sequence[tf.Tensor], known: tf.Tensor, width: int
    ) -> Columns:
        # Enough to leave `width` once the asked words are out, padded for a tiny vocabulary.
        wanted = width + len(asked)
        found = min(wanted, self.vectors.shape[0])

        def rank(columns: Columns) -> Columns:
            cosines = tf.matmul(columns["query"], self.vectors, transpose_b=True) / self.lengths
            return dict(zip(("scores", "ids"), tf.math.top_k(cosines, found), strict=True))

        at_once = max(_CELLS // self.vectors.shape[0], 16)
        best = in_slices(rank, {"query": tf.math.l2_normalize(query, axis=1)}, at_once)
        padding = [[0, 0], [0, wanted - found]]
        scores = tf.pad(best["scores"], padding, constant_values=-np.inf)
        ids = tf.pad(best["ids"], padding)
        is_asked = tf.reduce_any(ids[:, :, None] == tf.stack(asked, axis=1)[:, None, :], axis=2)
        scores, places = tf.math.top_k(tf.where(is_asked, -np.inf, scores), width)
        words = tf.gather(self.words, at(ids, places))
        filled = known[:, None] & tf.math.is_finite(scores)
        return {"words": tf.where(filled, words, ""), "scores": tf.where(filled, scores, 0.0)}


def _start(text: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """What is read of each text, whether it is within the limit at all, and whether it is cut."""
    fits = tf.strings.length(text, unit="UTF8_CHAR") <= MAX_ROW_CHARACTERS
    text = tf.strings.strip(tf.where(fits, text, ""))
    is_cut = tf.strings.length(text, unit="UTF8_CHAR") > READ_CHARACTERS
    return first_characters(text, READ_CHARACTERS), fits, is_cut


def export(words: Sequence[str], vectors: np.ndarray, path: str | os.PathLike[str]) -> None:
    """Writes the SavedModel. The words are distinct tokens, as the tokeniser gives them."""
    module = WordVectors(words, vectors)
    methods = {
        "serving_default": (module.vector, ["word"]),
        "embed": (module.embed, ["text"]),
        "neighbors": (module.neighbors, ["word"]),
        "wide": (module.wide, ["word"]),
        "analogy": (module.analogy, ["a", "b", "c"]),
        "wide_analogy": (module.wide_analogy, ["a", "b", "c"]),
    }
    signatures = {
        name: tf.function(method, autograph=False).get_concrete_function(
            *(tf.TensorSpec([None], tf.string, name=key) for key in inputs)
        )
        for name, (method, inputs) in methods.items()
    }
    warmup = {name: {key: [words[0]] for key in inputs} for name, (_, inputs) in methods.items()}
    save(module, signatures, os.fspath(path), "embeddings", warmup)


def read(path: str | os.PathLike[str]) -> tuple[list[str], np.ndarray]:
    """A SavedModel's words, commonest first, and their vectors, without loading its graph."""
    checkpoint = tf.train.load_checkpoint(os.path.join(local(path), "variables", "variables"))
    words, vectors = (
        checkpoint.get_tensor(f"{name}/.ATTRIBUTES/VARIABLE_VALUE") for name in ("words", "vectors")
    )
    return [word.decode() for word in words], vectors
