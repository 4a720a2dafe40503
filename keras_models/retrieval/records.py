"""What an index is built from."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

LEVEL = " > "
"""What stands between the levels of a heading."""
STATEMENTS = 8
"""The most in a passage. Each is a sentence, an item or a row, with the code that it introduces."""

PASSAGES = pa.schema(
    {
        # Of the passage's post.
        "id": pa.large_string(),
        "title": pa.large_string(),
        "url": pa.large_string(),
        "thread": pa.large_string(),
        "held_out": pa.bool_(),
        "tags": pa.list_(pa.string()),
        "place": pa.int32(),  # A post's passages follow one another, from place 0.
        "heading": pa.large_string(),
        "anchor": pa.large_string(),
        "lead": pa.large_string(),  # What stands between it and the one before, such as headings.
        "text": pa.large_string(),  # If it starts inside a table, that table's header comes first.
        # A letter for the kind of each line of the text, and at place 0 of the whole post.
        "kinds": pa.large_string(),
        "post_kinds": pa.large_string(),
        # The byte of the text at which each statement starts, and then its length until it is full.
        "statements": pa.list_(pa.int32(), STATEMENTS + 1),
        "key": pa.int64(),  # That of its vector.
        "terms": pa.large_list(pa.int32()),
        "words": pa.int32(),  # How many of those are not its heading's.
        "phrases": pa.large_list(pa.uint16()),
        # The answers that it names, how much each counts, and how its text writes each, if it does.
        "entities": pa.large_list(pa.int32()),
        "strengths": pa.large_list(pa.float32()),
        "spellings": pa.large_list(pa.large_string()),
    }
)
"""The columns of a table of passages."""


class Use(NamedTuple):
    """The sentence round an entity's name: `before + spelling + after`.

    Attributes:
        rank: The uses with the least are kept. It is negative for the entity's description.
        entity: The answer's number in the catalogue.
    """

    rank: int
    entity: int
    before: str = ""
    spelling: str = ""
    after: str = ""
    heading: str = ""
    thread: str = ""
    held_out: bool = False

    @property
    def is_description(self) -> bool:
        return self.rank < 0

    @property
    def text(self) -> str:
        return self.before + self.spelling + self.after

    def with_name(self, name: str) -> str:
        """The use as the encoder reads it."""
        return f"{name}: {self.text}" if self.text else name


def flat(lists: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """A column of lists as all their values, and where each list starts."""
    lengths = pc.list_value_length(lists).to_numpy()
    return pc.list_flatten(lists).to_numpy(), np.append(0, np.cumsum(lengths))
