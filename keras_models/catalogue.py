"""The entity catalogue: the candidates that every source of evidence scores."""

import json
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple


class Entity(NamedTuple):
    """A thing with a name.

    Attributes:
        name: Lower case, with `-` for inner spaces, as its spellings and synonyms are.
        spellings: Other ways in which the text writes it, such as the wording of links to it.
        synonyms: Other names that the user gave it. They also stand for it in a tag or a context.
        display_name: How it is usually written, if its name is an id such as `q42`.
        description: What it is: the opening of its page, or its tag's excerpt.
        types: The kinds of thing that it is.
        home: The id of its own page, or of its tag's excerpt.
        thread: The thread of that post. A question made from this thread must not be scored with
            the description, which may hold it word for word.
        termhood: Where entities were proposed from the text, the log of the evidence that this is
            a name at all.
        is_common_word: Whether its name, such as a page's `if`, is too common a word to stand for
            it in running text. Links to it still count.
    """

    name: str
    spellings: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    display_name: str = ""
    description: str = ""
    types: tuple[str, ...] = ()
    home: str = ""
    thread: str = ""
    termhood: float = 0.0
    is_common_word: bool = False

    @property
    def phrase(self) -> str:
        """The name as words, for a model that reads meaning."""
        return self.display_name or self.name.replace("-", " ")


class Catalogue:
    """The entities that may be an answer. An answer's id is its place among them.

    >>> catalogue = Catalogue([Entity("kubernetes", synonyms=("k8s",)), "Visual Studio"])
    >>> catalogue.answers
    ['kubernetes', 'visual-studio']
    >>> catalogue.spellings["k8s"]
    'kubernetes'

    Args:
        entities: The possible answers, each an `Entity` or only its name.
        others: Entities that the text names, and that may be context, but are never an answer.
    """

    def __init__(
        self, entities: Iterable[Entity | str] = (), others: Iterable[Entity | str] = ()
    ) -> None:
        self.entities = list(map(_as_entity, entities))
        self.others = list(map(_as_entity, others))
        self._by_name = {entity.name: entity for entity in [*self.entities, *self.others]}
        if len(self._by_name) < len(self.entities) + len(self.others):
            raise ValueError("Two entities of a catalogue have the same name.")

    def __len__(self) -> int:
        return len(self.entities)

    def __getitem__(self, name: str) -> Entity:
        return self._by_name[name]

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    @cached_property
    def answers(self) -> list[str]:
        """The names of the possible answers."""
        return [entity.name for entity in self.entities]

    @cached_property
    def synonyms(self) -> dict[str, str]:
        """The entity that each synonym stands for."""
        return {other: e.name for e in self._by_name.values() for other in e.synonyms}

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The entity that each name, synonym and spelling stands for, as `NameFinder` takes it."""
        found = {name: name for name, entity in self._by_name.items() if not entity.is_common_word}
        spelt = ((other, e.name) for e in self._by_name.values() for other in e.spellings)
        for spelling, name in [*self.synonyms.items(), *spelt]:
            found.setdefault(spelling, name)
        return found

    @cached_property
    def display_names(self) -> dict[str, str]:
        """How each entity whose name is an id is usually written."""
        return {e.name: e.display_name for e in self._by_name.values() if e.display_name}

    def to_json(self) -> str:
        groups = {"entities": self.entities, "others": self.others}
        return json.dumps({key: list(map(_filled_fields, group)) for key, group in groups.items()})

    @classmethod
    def from_json(cls, text: str | bytes) -> "Catalogue":
        return cls(**{key: map(_from_fields, rows) for key, rows in json.loads(text).items()})


def _as_entity(entity: Entity | str) -> Entity:
    return Entity("-".join(entity.lower().split())) if isinstance(entity, str) else entity


def _filled_fields(entity: Entity) -> dict:
    return {key: value for key, value in entity._asdict().items() if value or key == "name"}


def _from_fields(fields: dict) -> Entity:
    lists = {key: tuple(value) for key, value in fields.items() if isinstance(value, list)}
    fields = fields | lists
    if "standing" in fields:  # Its name in format 2.
        fields["termhood"] = fields.pop("standing")
    return Entity(**fields)
