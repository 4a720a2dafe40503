"""The pipeline's own tokens and split, in the form that the baselines take."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from bm25s.stopwords import STOPWORDS_EN

from components.transform.transformed import Transformed
from corpora.records import BLANK, Question
from keras_models.text.names import NameFinder
from keras_models.text.tokenizer import tokenize

Tokens = tuple[int, ...]


class Passage(NamedTuple):
    """A sentence or a whole post, with the post's tags."""

    tokens: Tokens
    tags: tuple[str, ...] = ()


class Cloze(NamedTuple):
    """The tokens on each side of a blank. `answer` is -1 if it is not among the answers."""

    left: Tokens
    right: Tokens
    tags: tuple[str, ...] = ()
    answer: int = -1


class Text:
    """A corpus in which every link to an answer, and every name of one, is that answer's token.

    Tokens below `answer_count` are the answers, and the words follow.

    Attributes:
        sentences, posts: The short and the long documents to search.
        questions: The training questions.
        stop_words: Common English words, punctuation and the unknown word.
    """

    def __init__(self, corpus: Transformed) -> None:
        self._corpus, self.answer_count = corpus, corpus.answer_count
        self._words = {word: i for i, word in enumerate(corpus.words, self.answer_count)}
        self._answers = {name: i for i, name in enumerate(corpus.catalogue.answers)}
        self.token_count = self.answer_count + len(corpus.words)
        self.stop_words = {
            token
            for word, token in self._words.items()
            if word in STOPWORDS_EN or word.startswith("@") or not any(map(str.isalnum, word))
        }
        self.sentences: list[Passage] = []
        self.posts: list[Passage] = []
        self.questions: list[Cloze] = []
        for document in corpus.dataset().as_numpy_iterator():
            tags = tuple(corpus.entities[tag] for tag in document["context"])
            found = list(sentences(document, self.answer_count))
            if document["is_question"]:
                self.questions += [
                    Cloze(tokens[:at], tokens[at + 1 :], tags, tokens[at])
                    for tokens, links in found
                    for at in links
                ]
            else:
                self.sentences += [Passage(tokens, tags) for tokens, _ in found]
                self.posts.append(Passage(tuple(t for tokens, _ in found for t in tokens), tags))

    def token(self, word: str, entity: str) -> int:
        """The token of a word that may name an entity."""
        return self._answers.get(entity, self._words.get(word, self.answer_count + 1))

    def clozes(self, questions: Sequence[Question]) -> list[Cloze]:
        """Evaluation questions, read as the exported model reads them."""
        finder = NameFinder(self._corpus.catalogue.spellings)
        words, names = finder(tokenize(tf.constant([question.text for question in questions])))
        clozes = []
        for question, row, named in zip(questions, words.to_list(), names.to_list(), strict=True):
            pairs = zip(row, named, strict=True)
            tokens = tuple(self.token(word.decode(), name.decode()) for word, name in pairs)
            at, answer = row.index(BLANK.encode()), self._answers.get(question.answer, -1)
            clozes.append(Cloze(tokens[:at], tokens[at + 1 :], question.context, answer))
        return clozes


def sentences(
    document: Mapping[str, np.ndarray], answer_count: int
) -> Iterator[tuple[Tokens, list[int]]]:
    """Each sentence of one of Transform's documents, and the places of its links to answers."""
    spans = zip(
        *(document[f"link_{key}"].tolist() for key in ("start", "end", "entity")), strict=True
    )
    links = {start: (end, entity) for start, end, entity in spans if 0 <= entity < answer_count}
    words, entities = document["words"].tolist(), document["entities"].tolist()
    tokens: list[int] = []
    places: list[int] = []
    resume = 0
    for at, (word, entity) in enumerate(zip(words, entities, strict=True)):
        if at in links:
            resume, entity = links[at]
            places.append(len(tokens))
            tokens.append(entity)
        elif word == 0:
            if tokens:
                yield tuple(tokens), places
            tokens, places = [], []
        elif at >= resume:
            tokens.append(entity if 0 <= entity < answer_count else answer_count + word)
