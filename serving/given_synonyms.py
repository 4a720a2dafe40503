"""The synonyms that a version of the word vectors was given, kept beside its graph."""

import json
import os
from typing import NamedTuple

from corpora import storage

_FILE = "assets.extra/synonyms.json"


class Given(NamedTuple):
    """What `clozeflow vectors synonyms` needs besides the vectors.

    Attributes:
        lexicon: The pairs of the user's lexicons.
        spellings: Pairs of an entity's name and another way to write it.
        seen: How many of the vocabulary's first words, with the phrases, are from the text.
    """

    lexicon: list[tuple[str, str]]
    spellings: list[tuple[str, str]]
    seen: int


def write(given: Given, saved_model: str | os.PathLike[str]) -> None:
    storage.write_text(os.path.join(saved_model, _FILE), json.dumps(given._asdict()))


def read(saved_model: str | os.PathLike[str]) -> Given | None:
    """None for a version that has no such file."""
    path = os.path.join(saved_model, _FILE)
    return Given(**storage.read_json(path)) if storage.is_file(path) else None
