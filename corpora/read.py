"""The readers' front door. Each takes a file, a folder or a glob, and streams its records.

A malformed record comes out as a `Reject`; a file that cannot be read raises `InputError`.
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import TypeVar

from corpora import entities, folders, lexicons, questions, storage, word_tests
from corpora.errors import InputError
from corpora.folders import files
from corpora.formats import reader_of
from corpora.pages import aliases
from corpora.posts import read_posts, shards
from corpora.records import Reject, WordPair
from corpora.source import Shard, Source

__all__ = [
    "Shard",
    "files",
    "read_analogies",
    "read_entities",
    "read_entity_pairs",
    "read_facts",
    "read_lexicon",
    "read_posts",
    "read_questions",
    "read_similarity",
    "read_spellings",
    "read_synonyms",
    "read_types",
    "shards",
    "stamp",
]

Record = TypeVar("Record")


def stamp(source: Source) -> list[tuple[str, int, str]]:
    """The path, size and stamp of every file that reading the source would open."""
    found, top = files(source), folders.root(source)
    for key in ("tags_path", "vocabulary_path"):
        if (path := getattr(source, key)) and not storage.is_file(path):
            raise InputError(f"{path}: no such file.\nCheck the `{key}` key.")
    paths = [file.path for file in found]
    for file in found:
        with contextlib.suppress(InputError):  # It holds no posts, or fails where they are read.
            paths += reader_of(file)[0].companions(Shard(file, root=top))
    return [(path, *storage.stat(path)) for path in dict.fromkeys(paths) if path]


def _of_every_file(
    read: Callable[[Source], Iterator[Record]],
) -> Callable[[Source], Iterator[Record]]:
    def read_all(source: Source) -> Iterator[Record]:
        for file in files(source):
            yield from read(file)

    return read_all


def _or_aliases(
    read: Callable[[Source], Iterator[WordPair | Reject]],
) -> Callable[[Source], Iterator[WordPair | Reject]]:
    return lambda source: (aliases.read_aliases if aliases.is_wiki(source) else read)(source)


read_questions = _of_every_file(questions.read)
read_lexicon = _or_aliases(_of_every_file(lexicons.read_lexicon))
read_synonyms = _or_aliases(_of_every_file(lexicons.read_synonyms))
read_entities = _of_every_file(entities.read_entities)
read_spellings = _of_every_file(entities.read_spellings)
read_types = _of_every_file(entities.read_types)
read_facts = _of_every_file(entities.read_facts)
read_entity_pairs = _of_every_file(entities.read_entity_pairs)
read_similarity = _of_every_file(word_tests.read_similarity)
read_analogies = _of_every_file(word_tests.read_analogies)
