"""Annif's full texts: `101.txt` is one post, and `101.tsv` or `101.key` lists its subjects."""

import os
import re
from collections.abc import Iterator

from corpora import storage
from corpora.lines import filled_lines, first_bytes, is_blank, whole
from corpora.records import Post, Reject, entity_name, no_text
from corpora.source import Shard, Source
from corpora.tables.annif import URI
from corpora.threads import digest
from corpora.vocabulary import Subjects

# A table may lie beside its description, and a `.key` may be a secret one or a presentation.
_SUBJECTS = {
    ".tsv": re.compile(rf"\s*+(?:{URI}|[^\t\0]*+\Z)"),
    ".key": re.compile(r"(?![^\0]*?(?:-----BEGIN|[A-Za-z0-9+/=]{60}))[^\0]*+\Z"),
}


def subject_files(path: str) -> list[str]:
    """The files that list this text's subjects, the one that counts first."""
    stem, suffix = os.path.splitext(path)
    return [
        stem + other
        for other, pattern in (_SUBJECTS.items() if suffix == ".txt" else ())
        if storage.is_file(stem + other)
        and pattern.match(first_bytes(stem + other).decode("utf-8-sig", "replace"))
    ]


def companions_of(shard: Shard) -> list[str]:
    return [*subject_files(shard.source.path), *filter(None, [shard.source.vocabulary_path])]


def read_full_text(shard: Shard) -> Iterator[Post | Reject]:
    source, subjects = shard.source, Subjects(shard)
    if is_blank(source):
        yield no_text(source.path, 1)
        return
    lines = (" ".join(line.split()) for line in whole(source).split("\n"))
    text = "\n".join(filter(None, lines))
    listed = [name for path in subject_files(source.path)[:1] for name in _names(source.at(path))]
    yield Post(text, subjects.labelled(listed), thread=digest(text), id=shard.name)
    yield from subjects.notes()


def _names(source: Source) -> Iterator[str]:
    """Each line's label, or its URI if it has none."""
    for _, line in () if is_blank(source) else filled_lines(source):
        first, *others = line.split("\t")
        yield entity_name(others[0] if others and re.fullmatch(URI, first) else first)
