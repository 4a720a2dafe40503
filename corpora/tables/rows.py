"""Reads any table as rows whose cells go by role, whatever the columns are called."""

import functools
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from corpora import storage
from corpora.archives import suffix
from corpora.errors import InputError
from corpora.lines import head
from corpora.records import Reject
from corpora.source import Shard, Source
from corpora.tables import annif, arrow, conll, delimited, fasttext, json_rows, workbook, xml_rows
from corpora.tables.columns import Cells, Columns, Row, name_key
from corpora.tables.nested import ABSENT, at_path, flatten

# A format that has a header yields it first, as a row whose cells are all None.
Format = Callable[[Shard, Columns], Iterator[Row | Reject]]

FORMATS: dict[str, Format] = {
    ".csv": delimited.rows,
    ".tsv": delimited.rows,
    ".tab": delimited.rows,
    ".json": json_rows.rows,
    ".jsonl": json_rows.rows,
    ".ndjson": json_rows.rows,
    **dict.fromkeys(arrow.SUFFIXES, arrow.rows),
    ".xml": xml_rows.rows,
    **dict.fromkeys(workbook.SUFFIXES, workbook.rows),
}
_SAMPLE_ROWS = 1000  # JSON and XML have no header: their columns are the keys of these rows.


def table_format(source: Source) -> Format | None:
    """The file's format, if its name or its start shows it to be a table."""
    if source.format not in (None, "table"):
        return None
    known = FORMATS.get(suffix(source.path))
    if known not in (None, delimited.rows):
        return known
    return _by_start(source, known, storage.stat(source.path))


@functools.lru_cache(maxsize=16)
def _by_start(source: Source, known: Format | None, version: object) -> Format | None:
    start = head(source)
    if fasttext.is_labelled(start):
        return fasttext.rows
    if annif.is_short_texts(start):
        return annif.rows
    if conll.layout_of(start):
        return conll.rows
    if known:
        return known
    if re.match(r'\s*+(\[\s*+)?{\s*+"[^"\n]++"\s*+:', start):
        return json_rows.rows
    return delimited.rows if source.text or source.format or _has_tabbed_header(start) else None


def _has_tabbed_header(start: str) -> bool:
    """Spreadsheets save tab-separated tables as `.txt`."""
    names = set(map(name_key, start.lstrip().partition("\n")[0].split("\t")))
    texts = names & {"text", "body", "content", "description", "question"}
    is_entity_list = "entity" in names and len(names) > 1
    return is_entity_list or bool(texts and names & {"tags", "labels", "context", "id"})


def rows(shard: Shard, columns: Columns) -> Iterator[Row | Reject]:
    """The table's rows. A role for which a row has no cell is absent from it."""
    source = shard.source
    items = (table_format(source) or delimited.rows)(shard, columns)
    if paths := [name for name in columns.configured.values() if name and "." in name]:
        items = (_with_paths(item, paths) for item in items)
    sample = list(islice(items, _SAMPLE_ROWS))
    sound = [item for item in sample if not isinstance(item, Reject)]
    if sound and not (shard.span and shard.span[0]):
        header = {key: 0 for _, row in sound for key in row}
        columns.check(source, sound[0][0], list(header | (flatten(sound[-1][1]) if paths else {})))
    match = functools.lru_cache(maxsize=256)(
        lambda names: ([*columns.match(names).items()], columns.mark_columns(names))
    )
    is_empty = not shard.span
    for item in chain(sample, items):
        if isinstance(item, Reject):
            yield item
        elif is_filled(cells := item[1]):
            roles, marks = match(tuple(cells))
            row = {role: cells[name] for role, name in roles}
            yield item[0], (row | {"marks": _marks(cells, marks, columns.holder)} if marks else row)
        else:
            continue
        is_empty = False
    if is_empty:
        raise InputError(f"{source.path}: the table is empty.\nExport it again, or leave it out.")


def _marks(cells: Cells, names: list[str], holder: str) -> Cells:
    inner = at_path(cells, holder) if holder else None
    outer = {name.removeprefix(f"{holder}."): cells[name] for name in names}
    return inner | outer if isinstance(inner, dict) else outer


def _with_paths(item: Row | Reject, paths: list[str]) -> Row | Reject:
    """The row, with a column for each of these paths that leads to a value in it."""
    if isinstance(item, Reject):
        return item
    line, cells = item
    found = {path: value for path in paths if (value := at_path(cells, path)) is not ABSENT}
    return line, cells | found


def is_filled(cells: Cells) -> bool:
    """Whether the row is more than a list of its columns."""
    return any(cell is not None for cell in cells.values())
