"""What is counted, and which counts a blank looks up.

A *trigger* (Rosenfeld 1996) is something known about a blank, such as a tag or the word before it.
A *table* counts answers by trigger. A *channel* reads one table with one kind of trigger, and gives
one piece of evidence for every answer. Triggers use only slices and arithmetic, so that the same
lines run on NumPy arrays in training and on tensors in the exported graph.
"""

import enum
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from keras_models.qa.features.windows import WINDOW

Triggers = Callable[[Mapping[str, Any]], Any]
TRIGGER_LIMIT = 2**30
_PRIME, _MIXER = TRIGGER_LIMIT - 35, 2_654_435_761
_NEAR = 5  # Words on each side, whose pairs are counted.


class Table(enum.IntEnum):
    """Which answers a trigger's row counts. The numbers are stored in Transform's output."""

    TAG_MENTIONS = 0  # those mentioned under the tag
    TAG_LINKS = 1  # the same, but only links and questions' answers
    ENTITY = 2  # those mentioned near the entity
    ENTITY_TAGS = 3  # the tags of the documents that name the entity
    WORD = 4  # those mentioned near the word
    WORD_TAGS = 5  # the tags of the documents that hold the word
    BEFORE = 6  # those that follow the word
    AFTER = 7  # those that the word follows
    PAIR_BEFORE = 8
    PAIR_AFTER = 9
    SAME = 10  # the entity itself
    NAME = 11  # those whose names share a part with the word
    TAG = 12  # the paper's #(a, c): TAG_LINKS if the posts have links, else TAG_MENTIONS
    PHRASE = 13  # those mentioned where two things held at once, by a hash of the two
    INITIALS = 14  # those whose names the word is the initials of


def key(table: Table, triggers: Any) -> Any:
    """The row of each trigger among all the tables' rows."""
    return triggers + int(table) * TRIGGER_LIMIT


def _field(name: str) -> Triggers:
    return lambda blank: blank[name]


def _word(offset: int, count: int = 1) -> Triggers:
    return lambda blank: blank["words"][:, WINDOW + offset : WINDOW + offset + count]


def _pair(near: int, far: int) -> Triggers:
    return lambda blank: (_word(near)(blank) * 1_000_003 + _word(far)(blank)) % TRIGGER_LIMIT


def _both(first: Triggers, second: Triggers, kind: int) -> Triggers:
    """A hash, which is 0 where the first is padding. Each `kind` has other ones."""
    salt = pow(_MIXER, kind + 2, _PRIME)
    return lambda blank: first(blank) * ((second(blank) * _MIXER + salt) % _PRIME) % _PRIME


CONTEXT, CONTEXT_WORDS = _field("context"), _field("context_words")
ENTITIES, WORDS = _field("entities"), _field("words")

COUNTED_AT_BLANKS: dict[Table, Triggers] = {
    Table.TAG_MENTIONS: CONTEXT,
    Table.TAG_LINKS: CONTEXT,
    Table.ENTITY: ENTITIES,
    Table.WORD: WORDS,
    Table.BEFORE: _word(-1),
    Table.AFTER: _word(0),
    Table.PAIR_BEFORE: _pair(-1, -2),
    Table.PAIR_AFTER: _pair(0, 1),
}
PHRASES = [
    _both(first, second, kind)
    for kind, (first, second) in enumerate(
        [
            *((known, _word(side)) for known in (CONTEXT, ENTITIES) for side in (-1, 0)),
            (_word(-1), _word(0)),
            (_word(-_NEAR, 2 * _NEAR - 1), _word(1 - _NEAR, 2 * _NEAR - 1)),
            *((_word(beyond), _word(beyond)) for beyond in (-2, 1)),
        ]
    )
]
"""What `Table.PHRASE` counts: a tag or an entity with the word on either side of the blank; those
two words together; each pair of words nearby; and the second word on either side."""


class Channel(NamedTuple):
    """One table read with one kind of trigger."""

    table: Table
    triggers: Triggers

    @property
    def is_context(self) -> bool:
        """Whether the evidence comes from the context and not from the sentence."""
        return self.triggers in (CONTEXT, CONTEXT_WORDS)


COOCCURRENCE = Channel(Table.TAG, CONTEXT)
"""The paper's g."""

EVIDENCE: dict[str, list[Channel]] = {
    "tags": [
        Channel(Table.TAG_MENTIONS, CONTEXT),
        Channel(Table.ENTITY, CONTEXT),
        Channel(Table.ENTITY_TAGS, CONTEXT),
    ],
    "entities": [
        Channel(Table.TAG_MENTIONS, ENTITIES),
        Channel(Table.ENTITY, ENTITIES),
        Channel(Table.ENTITY_TAGS, ENTITIES),
    ],
    "words": [
        Channel(Table.WORD, WORDS),
        Channel(Table.WORD_TAGS, WORDS),
        Channel(Table.WORD, CONTEXT_WORDS),
    ],
    "neighbors": [
        Channel(table, COUNTED_AT_BLANKS[table])
        for table in (Table.BEFORE, Table.AFTER, Table.PAIR_BEFORE, Table.PAIR_AFTER)
    ],
    "names": [
        Channel(Table.SAME, CONTEXT),
        Channel(Table.SAME, ENTITIES),
        Channel(Table.NAME, CONTEXT_WORDS),
        Channel(Table.NAME, WORDS),
    ],
    "phrases": [Channel(Table.PHRASE, found) for found in PHRASES],
    "initials": [Channel(Table.INITIALS, CONTEXT_WORDS), Channel(Table.INITIALS, WORDS)],
}


def channels(groups: Sequence[str]) -> list[Channel]:
    """The paper's counts, then the channels of the named groups."""
    return [COOCCURRENCE, *(c for name in EVIDENCE if name in groups for c in EVIDENCE[name])]


def each_context(width: int) -> list[Channel]:
    """The paper's counts, kept apart for each place in the context."""

    def place(index: int) -> Triggers:
        return lambda blank: blank["context"][:, index : index + 1]

    return [Channel(Table.TAG, place(index)) for index in range(width)]
