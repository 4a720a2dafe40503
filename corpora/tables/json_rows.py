"""JSON Lines, JSON arrays, and the objects that pandas and web APIs write."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from corpora import storage
from corpora.archives import suffix
from corpora.errors import InputError
from corpora.lines import head, shard_lines
from corpora.records import Reject
from corpora.source import Shard, Source
from corpora.tables import envelope
from corpora.tables.columns import Columns, Row
from corpora.tables.json_stream import DECODER, JsonStream, cause_of
from corpora.tables.nested import ABSENT, at_path

_FENCE = re.compile(r"\s*+```\w*+\s*+")


def rows(shard: Shard, columns: Columns) -> Iterator[Row | Reject]:
    """Each record in the file."""
    source, is_empty = shard.source, True
    path = records_path(source, columns)
    if is_line_by_line(source):
        values = _line_values(shard, path)
    else:
        values = _file_values(source, path, columns)
    for item in values:
        is_empty = False
        if isinstance(item, Reject):
            yield item
        elif (record := envelope.as_record(item[1])) is not None:
            yield item[0], record
        else:
            yield Reject(source.path, item[0], "not a JSON object")
    if is_empty and path and not shard.span:
        lists = ", ".join(envelope.record_lists(_first_document(source)[0])) or "none"
        raise InputError(
            f'{source.path}: no records at "{path}". Its lists of records: {lists}.\n'
            "Correct the `records` key, or leave it out."
        )


def records_path(source: Source, columns: Columns) -> str:
    """Where the file's outer objects keep their records. Empty if they are the records."""
    if source.records is not None:
        return source.records
    document, is_only = _first_document(source)
    return envelope.records_path(document, columns, is_only)


def is_line_by_line(source: Source) -> bool:
    """Whether the file is JSON Lines, which is often named `.json` too."""
    start = head(source).lstrip()
    first, _, rest = start[fence.end() if (fence := _FENCE.match(start)) else 0 :].partition("\n")
    if re.match(r'\[\s*+([{\[\]"]|$)', first) or first.rstrip().endswith(("{", "[", ",")):
        return False
    return suffix(source.path) != ".json" or rest.lstrip().startswith("{")


def _first_document(source: Source) -> tuple[dict[str, Any], bool]:
    """An outline of the first object, and whether it is all that the file holds."""
    return _outlined(source.path, source.encoding, storage.stat(source.path))


@functools.lru_cache(maxsize=2)
def _outlined(path: str, encoding: str, version: object) -> tuple[dict[str, Any], bool]:
    stream = JsonStream(Source(path=path, encoding=encoding))
    try:
        if stream.peek() == "{":
            return stream.outline(), not stream.peek()
        _, first = next(stream.records(""), (0, None))
    except InputError:  # It is reported where the records are read.
        return {}, False
    return first if isinstance(first, dict) else {}, False


def _line_values(shard: Shard, path: str) -> Iterator[tuple[int, Any] | Reject]:
    for number, line in shard_lines(shard):
        try:
            value = DECODER.decode(line)
        except (ValueError, RecursionError) as error:
            if not line.isspace() and not _FENCE.fullmatch(line):
                yield Reject(shard.source.path, number, cause_of(error))
            continue
        if not path:
            yield number, value
        elif (found := at_path(value, path)) is not ABSENT:
            for item in found if isinstance(found, list | tuple) else [found]:
                yield number, item
        elif not _first_document(shard.source)[1]:
            yield Reject(shard.source.path, number, f'there are no records at "{path}"')


def _file_values(source: Source, path: str, columns: Columns) -> Iterator[tuple[int, Any]]:
    stream = JsonStream(source)
    if not path and _first_document(source)[1]:
        # These rows have no lines of their own, so they are numbered.
        yield from enumerate(_unwrap(stream.value(), columns), 1)
    # An array of strings is a table of one column.
    only = columns.configured.get(columns.required[0]) or columns.required[0]
    while stream.peek():  # A client that fetches page after page writes one after the other.
        for line, item in stream.records(path):
            yield line, {only: item} if isinstance(item, str) else item


def _unwrap(document: dict[str, Any], columns: Columns) -> list[Any]:
    """The rows of pandas' layouts, or of a map from ids to records, or else the document."""
    match document:
        case {"columns": [*names], "data": [*data]} if all(isinstance(row, list) for row in data):
            return [dict(zip(map(str, names), row, strict=False)) for row in data]
        case dict() if document and all(isinstance(part, dict) for part in document.values()):
            index = dict.fromkeys(key for column in document.values() for key in column)
            if not columns.fits(document) and not all(map(str.isdigit, index)):
                return list(document.values())
            # pandas' default: for each column, a map from the index to the cell.
            return [{name: cells.get(key) for name, cells in document.items()} for key in index]
    return [document]
