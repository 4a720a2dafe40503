"""The readers' front door. Each takes a file, a folder or a glob, and streams its records.

A malformed record comes out as a `Reject`; a file that cannot be read raises `InputError`.
"""

import os
from collections.abc import Callable, Iterator
from typing import TypeVar

from corpora import entities, folders, lexicons, post_tables, questions, storage, word_tests
from corpora.archives import suffix
from corpora.errors import InputError
from corpora.folders import files
from corpora.pages import aliases
from corpora.posts import read_posts, shards
from corpora.records import Reject, WordPair
from corpora.source import Shard, Source
from corpora.tables.rows import FORMATS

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
    found = files(source)
    tables = [file for file in found if suffix(file.path) in FORMATS or file.tags_path]
    one_a_folder = {os.path.dirname(table.path): table.path for table in tables}.values()
    paths = [
        *(file.path for file in found),
        *map(post_tables.tags_table, tables),
        *(folders.questions_beside(table.path) for table in tables),
        *map(folders.tag_names_beside, one_a_folder),
    ]
    if source.tags_path and not storage.is_file(source.tags_path):
        raise InputError(f"{source.tags_path}: no such file.\nCheck the `tags_path` key.")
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
