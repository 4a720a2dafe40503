"""The words and entities that a model knows, and the words that make up each name."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from scipy import sparse

NAME_PARTS = 4
"""How many of a name's parts are kept beside the whole."""
_STEM = 6  # Parts match if they start alike, which needs no stemmer for each language.
_TELLING = 50  # A part of more names than this says nothing about any of them.


def parts(name: str) -> list[str]:
    """The words of a name.

    >>> parts("visual-studio")
    ['visual', 'studio']
    """
    return [part for part in re.split("[-_]", name) if part]


class Vocabulary:
    """Ids for words and entities.

    Args:
        words: By id. 0 closes a sentence and 1 is the unknown word.
        entities: By id, the answers first.
        display_names: How the entities that are named by ids are spelled.
        spellings: The entity that each spelling in a text stands for. By default, the names.
        synonyms: The entity that each other name stands for, in a context or as an answer.
        relations: The names of a knowledge base's relations, by id.

    Attributes:
        words: The given words, then the parts of names that are not among them.
        name_words: The word ids of each name and its parts, by entity id + 1, padded with 0.
    """

    def __init__(
        self,
        words: Sequence[str],
        entities: Sequence[str],
        answer_count: int,
        display_names: Mapping[str, str] | None = None,
        spellings: Mapping[str, str] | None = None,
        synonyms: Mapping[str, str] | None = None,
        relations: Sequence[str] = (),
    ) -> None:
        self.entities, self.answer_count = list(entities), answer_count
        self.display_names = dict(display_names or {})
        self.spellings = dict(spellings or {name: name for name in entities})
        self.synonyms, self.relations = dict(synonyms or {}), list(relations)
        self.text_word_count = len(words)
        ids = {word: index for index, word in enumerate(words)}
        self.name_words = np.zeros((len(entities) + 1, 1 + NAME_PARTS), np.int64)
        self._names = ["-".join(self.display_names.get(e, e).lower().split()) for e in entities]
        for row, name in zip(self.name_words[1:], self._names, strict=True):
            found = parts(name)[:NAME_PARTS]
            row[0] = ids.get(name, 0) if found != [name] else 0
            row[1 : 1 + len(found)] = [ids.setdefault(part, len(ids)) for part in found]
        self.words = list(ids)

    @property
    def answers(self) -> list[str]:
        """The entities that can fill a blank."""
        return self.entities[: self.answer_count]

    def to_json(self) -> str:
        names = "entities", "answer_count", "display_names", "spellings", "synonyms", "relations"
        words = self.words[: self.text_word_count]
        return json.dumps({"words": words} | {name: getattr(self, name) for name in names})

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls(**json.loads(text))

    def name_overlap(self) -> sparse.coo_array:
        """`[words, answers]`: how much of each answer's name the word holds."""
        stems: dict[str, int] = {}
        names = [{part[:_STEM] for part in parts(n)} for n in self._names[: self.answer_count]]
        cells = [
            (stems.setdefault(stem, len(stems)), answer, 1 / len(name))
            for answer, name in enumerate(names)
            for stem in sorted(name)
        ]
        of_answers = _matrix(cells, (len(stems), self.answer_count))
        telling = np.diff(of_answers.indptr) <= _TELLING
        cells = [
            (word, stems[stem], 1.0)
            for word, text in enumerate(self.words[2:], 2)
            for stem in {part[:_STEM] for part in parts(text)}
            if stem in stems and telling[stems[stem]]
        ]
        return (_matrix(cells, (len(self.words), len(stems))) @ of_answers).tocoo()

    def initials(self) -> sparse.coo_array:
        """`[words, answers]`: 1 where the word is made of the first letters of the name's words."""
        ids = {word: number for number, word in enumerate(self.words)}
        short = ("".join(part[0] for part in parts(n)) for n in self._names[: self.answer_count])
        cells = [(ids[s], answer, 1.0) for answer, s in enumerate(short) if s[1:] and s in ids]
        return _matrix(cells, (len(self.words), self.answer_count)).tocoo()


def _matrix(cells: list[tuple[int, int, float]], shape: tuple[int, int]) -> sparse.csr_array:
    rows, columns, values = np.reshape(cells, (-1, 3)).T
    return sparse.csr_array((values, (rows.astype(int), columns.astype(int))), shape=shape)
