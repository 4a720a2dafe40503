"""Raw text in, a model's features out, in ops that TF Serving links."""

from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from keras_models.qa.features import windows
from keras_models.qa.features.windows import CONTEXT_WIDTH, UNKNOWN, Columns, Documents
from keras_models.qa.vocabulary import NAME_PARTS, Vocabulary
from keras_models.tables import owners
from keras_models.text.marks import CONTROL, LINK_END, LINK_START
from keras_models.text.names import NameFinder
from keras_models.text.reading import read_tokens
from keras_models.text.sentences import split_sentences
from keras_models.text.synonyms import Synonyms
from keras_models.text.tokenizer import BLANK, valid_utf8

MAX_QUESTION_BYTES = 400_000
"""Enough for 100,000 characters of any script."""
REACH = 400
"""How many characters are read on each side of a blank, which bounds the work for a row."""
CONTEXT_BYTES = 1000
"""How much of a context is read."""

NO_BLANK = f"The question has no {BLANK}."
SEVERAL_BLANKS = f"The question has more than one {BLANK}."
TOO_LONG = f"The question is longer than the limit of {MAX_QUESTION_BYTES:,} bytes."

_BREAK = "\x01"  # Stands between two words of a context that are not one name.


def _ids(names: Sequence[str], first: int, missing: int) -> tf.lookup.StaticHashTable:
    ids = np.arange(first, first + len(names), dtype=np.int64)
    pairs = tf.lookup.KeyValueTensorInitializer(tf.constant(list(names), tf.string), ids)
    return tf.lookup.StaticHashTable(pairs, missing)


class Featuriser(tf.Module):
    """Reads text by the steps that make the pipeline's training examples.

    Those are `split_sentences`, `read_tokens` and `windows`. Every input is `string[batch]`.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.synonyms = Synonyms(vocabulary.synonyms)
        self.finder = NameFinder(vocabulary.spellings)
        names = [*vocabulary.entities, *vocabulary.synonyms]
        self.context_finder = NameFinder({name: name for name in names if "-" in name})
        self.word_ids = _ids(vocabulary.words, 0, UNKNOWN)
        self.entity_ids = _ids(vocabulary.entities, 1, 0)
        self.name_words = tf.Variable(vocabulary.name_words, trainable=False)
        self._text_words, self._entities = vocabulary.text_word_count, len(vocabulary.entities)

    def __call__(self, question: tf.Tensor, context: tf.Tensor) -> Columns:
        """The window round each question's blank, with its `context_words`.

        A question without exactly one blank gets an empty window, false in `has_blank`, and a
        `problem`.
        """
        with tf.device("/CPU:0"):  # No variable is read here: it may lie on a GPU.
            text, problem = near_blank(question)
            documents, names = self.documents(text, context, tf.zeros_like(text))
            owner = tf.range(tf.size(text, tf.int64))
            found = windows.windows(documents, owner, *windows.link_spans(documents))
        del found["sentence"]
        return self.with_names(found, names) | {"has_blank": problem == "", "problem": problem}

    def entity(self, name: tf.Tensor) -> tf.Tensor:
        """The id + 1 of each name or synonym, or 0."""
        return self.entity_ids.lookup(self.synonyms(name))

    def documents(
        self, text: tf.Tensor, context: tf.Tensor, answer: tf.Tensor
    ) -> tuple[Documents, tf.Tensor]:
        """Texts as documents of ids, and the distinct names in their contexts.

        A context name that the vocabulary lacks gets an id past its end, for `with_names`.

        Args:
            text: In which a blank is marked as a link.
            answer: The entity that each text's link stands for.
        """
        tokens = read_tokens(split_sentences(text), self.finder)
        words = self.word_ids.lookup(tokens.words.values)
        given = self._context_names(context)
        names, places = tf.unique(given.values)
        ids = self.entity_ids.lookup(names) - 1
        ids = tf.where(ids >= 0, ids, self._entities + tf.range(tf.size(names, tf.int64)))
        ids = tf.where(names == _BREAK, np.int64(-1), ids)
        links = tokens.link_start
        return {
            "words": tokens.words.with_values(tf.where(words < self._text_words, words, UNKNOWN)),
            "entities": tokens.words.with_values(
                self.entity_ids.lookup(tokens.entities.values) - 1
            ),
            "link_start": links,
            "link_end": tokens.link_end,
            "link_entity": links.with_values(tf.gather(self.entity(answer) - 1, owners(links))),
            "context": given.with_values(tf.gather(ids, places)),
        }, names

    def with_names(self, blanks: Columns, names: tf.Tensor) -> Columns:
        """Adds the words of the context's names. An unknown name says something by its parts."""
        parts = tf.strings.split(tf.strings.regex_replace(names, "[-_]", " "))
        parts = self.word_ids.lookup(parts.to_tensor(shape=[None, NAME_PARTS]))
        parts = tf.pad(tf.where(parts > UNKNOWN, parts, 0), [[1, 0], [1, 0]])
        unknown = tf.maximum(blanks["context"] - self._entities, 0)
        context = tf.where(unknown > 0, np.int64(0), blanks["context"])
        words = tf.gather(self.name_words, context) + tf.gather(parts, unknown)
        words = tf.reshape(words, [-1, CONTEXT_WIDTH * (1 + NAME_PARTS)])
        return blanks | {"context": context, "context_words": words}

    def _context_names(self, context: tf.Tensor) -> tf.RaggedTensor:
        """Words that spell one name are joined, unless a comma or a tab is between them."""
        context = valid_utf8(tf.strings.substr(context, 0, CONTEXT_BYTES))
        context = tf.strings.regex_replace(context, r"(\S),(?:\s|$)|[\t\n]", rf"\1 {_BREAK} ")
        names, _ = self.context_finder(tf.strings.split(tf.strings.lower(context, "utf-8")))
        return names.with_values(self.synonyms(names.values))


def near_blank(question: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The text round each question's blank, which is marked as a link; and each one's problem."""
    fits = tf.strings.length(question) <= MAX_QUESTION_BYTES
    text = tf.strings.regex_replace(valid_utf8(tf.where(fits, question, "")), f"(?i){BLANK}", BLANK)
    pieces = tf.strings.split(text, BLANK, maxsplit=2)
    problem = tf.gather(
        [TOO_LONG, NO_BLANK, "", SEVERAL_BLANKS], pieces.row_lengths() * tf.cast(fits, tf.int64)
    )
    sides = tf.where(problem[:, None] == "", pieces.to_tensor(shape=[None, 2]), "")
    first = tf.maximum(tf.strings.length(sides, unit="UTF8_CHAR") - REACH, 0) * [1, 0]
    sides = tf.strings.substr(sides, first, tf.zeros_like(first) + REACH, unit="UTF8_CHAR")
    before, after = tf.unstack(tf.strings.regex_replace(sides, CONTROL, " "), 2, axis=1)
    return tf.strings.join([before, LINK_START + BLANK + LINK_END, after]), problem
