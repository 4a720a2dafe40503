"""The table of entities as a file: printed whole, or added to a list that the user has edited."""

import csv
import io
import logging
import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from clozeflow.output_file import EditedList
from corpora import entities
from corpora.errors import InputError
from corpora.records import entity_name
from corpora.source import Source
from corpora.storage import plain_name
from corpora.tables.columns import name_key
from corpora.tables.delimited import rows as delimited_rows
from corpora.tables.rows import FORMATS, table_format

_DELIMITERS = "\t,;|"
_HEADER_LINES = 50


class Row(NamedTuple):
    """One entity. The field names are the table's header."""

    entity: str
    mentions: int
    posts: int
    found_as: str
    spellings: str
    duplicate_of: str
    example: str


def table(rows: Iterable[Row], delimiter: str = "\t") -> str:
    return _lines([Row._fields, *rows], delimiter)


def check_kind(path: str) -> None:
    """Raises `InputError` unless lines can be added to a file of this name."""
    name = os.path.basename(path).lower()
    known = FORMATS.get(os.path.splitext(name)[1], delimited_rows)
    if known is not delimited_rows or plain_name(path) != name or name.endswith(".toml"):
        raise InputError(
            f"{path}: entities can be added only to a .tsv, .csv or .txt file.\n"
            "Save your list as one of those, and name that."
        )


def add_rows(listed: EditedList, rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """Appends the rows that the list has never held, in the list's own layout.

    Returns:
        The rows that were added, and those that are new or deleted, with no note to say which.
    """
    held = _names(listed.source) if listed.text else set()
    known = held | _commented_out(listed.text) | (listed.offered or set())
    if listed.text:
        known |= {pair.first for pair in entities.read_spellings(listed.source)}
    new = [row for row in rows if known.isdisjoint([row.entity, *row.spellings.split(", ")])]
    header, delimiter = _header(listed)
    unsure = new if listed.offered is None and "found_as" in header else []
    added = [row for row in new if not unsure and _can_hold(listed.source, row.entity)]
    if len(added) + len(unsure) < len(new):
        lost = ", ".join(row.entity for row in new if not _can_hold(listed.source, row.entity))
        logging.getLogger("clozeflow").warning(f"Save the list as UTF-8, to have: {lost[:200]}")
    if not listed.text:
        text = table(added, "," if listed.file.suffix.lower() == ".csv" else "\t")
    elif header:
        text = _lines(
            ([row._asdict().get(name, "") for name in header] for row in added), delimiter
        )
    else:
        text = "".join(f"{_cell(row.entity)}\n" for row in added)
    with listed.adding(text, known.union(row.entity for row in added + unsure)) as result:
        if added and _names(result) != held.union(entity_name(_cell(row.entity)) for row in added):
            raise InputError(
                f"{listed.file}: rows added at its end would be misread, so it is left as it is.\n"
                "Give it a header with an `entity` column, and nothing below its last entity."
            )
    return added, unsure


def _names(source: Source) -> set[str]:
    return {name for name in entities.read_entities(source) if isinstance(name, str)}


def _commented_out(text: str) -> set[str]:
    return set(map(entity_name, re.findall(rf'(?m)^"?#++ *+([^{_DELIMITERS}"\n]++)', text)))


def _header(listed: EditedList) -> tuple[list[str], str]:
    """For each of the list's columns, its field of `Row` or ""; none if it is a name a line."""
    lines = listed.text.split("\n", _HEADER_LINES)[:_HEADER_LINES]
    fields = {name_key(name): name for name in Row._fields}
    for line in lines if listed.text and table_format(listed.source) else ():
        delimiter = max(_DELIMITERS, key=line.count)
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter), [])]
        if named := entities.ENTITIES.match(cells).get("entity"):
            ours = fields | {name_key(named): "entity"}
            return [ours.get(name_key(cell), "") for cell in cells], delimiter
    return [], ""


def _can_hold(source: Source, name: str) -> bool:
    return name.encode(source.encoding, "replace").decode(source.encoding) == name


def _lines(rows: Iterable[Iterable[object]], delimiter: str) -> str:
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, lineterminator="\n")
    writer.writerows([_cell(str(value)) for value in row] for row in rows)
    return text.getvalue()


def _cell(text: str) -> str:
    """One printable line. After a space, which readers drop, `=1+1` is no spreadsheet's formula."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return " " * text.startswith(("=", "+", "-", "@")) + text
