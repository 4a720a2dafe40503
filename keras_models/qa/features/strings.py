"""Lists of strings, as a Keras user has them, made into a vocabulary, counts and blanks."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
import tensorflow as tf

from keras_models.catalogue import Catalogue
from keras_models.qa.features import cooccurrences, windows
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.features.featuriser import Featuriser
from keras_models.qa.features.windows import Arrays, Documents
from keras_models.qa.vocabulary import Vocabulary
from keras_models.text.marks import CONTROL, LINK_END, LINK_START
from keras_models.text.names import NameFinder
from keras_models.text.reading import END, UNKNOWN, read_tokens
from keras_models.text.tokenizer import BLANK

Text = str | tuple[str, str | Sequence[str]]
"""A text, or a text and its context: entity names, as a list or joined by spaces."""

_TEXTS_AT_ONCE = 1024


def _name(written: str) -> str:
    return "-".join(written.lower().split())


class Texts(NamedTuple):
    """Posts, or questions that each have a blank, as columns. A post's answer is ""."""

    text: list[str]
    context: list[str]
    answer: list[str]

    @classmethod
    def of(cls, x: Iterable[Text], y: Iterable[str] | None = None) -> Self:
        if isinstance(x, str) or not (pairs := [(t, "") if isinstance(t, str) else t for t in x]):
            raise ValueError(f"`x` must be a list of one or more texts. Received: x={x!r}")
        texts = [text for text, _ in pairs]
        contexts = [c if isinstance(c, str) else "\t".join(map(_name, c)) for _, c in pairs]
        if y is None:
            return cls(texts, contexts, [""] * len(texts))
        answers = list(map(_name, y))
        if len(answers) != len(texts):
            raise ValueError(f"`x` has {len(texts)} questions, but `y` has {len(answers)} answers.")
        return cls(texts, contexts, answers).with_blanks()

    def with_blanks(self) -> Self:
        """Checks that these are questions."""
        for text in self.text:
            if text.count(BLANK) != 1:
                raise ValueError(f"A question needs exactly one {BLANK}. Received: {text!r}")
        return self

    def learn_vocabulary(self, catalogue: Catalogue, min_count: int) -> Vocabulary:
        """The answers, then the other names among the contexts; the words by falling count."""
        names = " ".join(self.context).lower().replace(", ", " ").split()
        entities = list(dict.fromkeys([*catalogue.answers, *names]))
        finder = NameFinder({name: name for name in entities})
        counts: Counter[bytes] = Counter()
        for text, _, _ in self._batches():
            counts.update(read_tokens(text, finder).words.values.numpy())
        common = (word.decode() for word, count in counts.most_common() if count >= min_count)
        return Vocabulary(list(dict.fromkeys([END, UNKNOWN, *common])), entities, len(catalogue))

    def count_tables(self, vocabulary: Vocabulary) -> CountTables:
        batches = self._documents(Featuriser(vocabulary), vocabulary)
        parts = [
            cooccurrences.count(documents, vocabulary.answer_count) for documents, _ in batches
        ]
        return CountTables(cooccurrences.merge(parts), vocabulary)

    def blanks(self, featuriser: Featuriser, vocabulary: Vocabulary) -> Iterator[Arrays]:
        """Each question's blank, or each mention of an answer in a post."""
        for documents, names in self._documents(featuriser, vocabulary):
            found = windows.find_blanks(documents, vocabulary.answer_count)
            yield windows.as_arrays(featuriser.with_names(found, names))

    def _documents(
        self, featuriser: Featuriser, vocabulary: Vocabulary
    ) -> Iterator[tuple[Documents, tf.Tensor]]:
        known = {"", *vocabulary.answers}
        for answer in self.answer:
            if vocabulary.synonyms.get(answer, answer) not in known:
                raise ValueError(f"{answer!r} in `y` is not among the model's answers.")
        for text, context, answer in self._batches():
            documents, names = featuriser.documents(text, context, answer)
            # A text falls in the same fold whenever it is given, so it never sees its own counts.
            groups = np.array([zlib.crc32(row) for row in text.numpy()], np.int64)
            extra = {"is_question": tf.cast(answer != "", tf.int64), "group": tf.constant(groups)}
            yield {**documents, **extra}, names

    def _batches(self) -> Iterator[tuple[tf.Tensor, ...]]:
        """The columns, with each question's answer written in as a link."""
        for start in range(0, len(self.text), _TEXTS_AT_ONCE):
            text, context, answer = (tf.constant(c[start : start + _TEXTS_AT_ONCE]) for c in self)
            text = tf.strings.regex_replace(text, CONTROL, " ")
            before, after = tf.unstack(
                tf.strings.split(text, BLANK, 1).to_tensor(shape=[None, 2]), axis=1
            )
            filled = tf.strings.join([before, LINK_START, answer, LINK_END, after])
            yield tf.where(answer == "", text, filled), context, answer
