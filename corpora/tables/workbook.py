"""Workbooks: `.xlsx`, `.xls` and `.ods`. A row's number stands for its line."""

import functools
import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from corpora import storage
from corpora.archives import check_zip, open_bytes
from corpora.errors import InputError
from corpora.records import Reject
from corpora.source import Shard, Source
from corpora.tables.columns import Columns, Row
from corpora.tables.grid import SAMPLE_ROWS, Line, find_header, named_rows
from corpora.tables.workbook_size import size_in_memory

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_BYTES = 2**29  # Unpacked. A workbook is read into memory whole.


def rows(shard: Shard, columns: Columns) -> Iterator[Row | Reject]:
    """The rows of the sheets that `sheet_names` chooses."""
    source = shard.source
    for name in sheet_names(source, columns)[0]:
        lines = _sheets(source)[name]
        yield from named_rows(source.path, lines[:SAMPLE_ROWS], lines, columns)


def sheet_names(source: Source, columns: Columns) -> tuple[list[str], list[str]]:
    """The sheets to read, and the others.

    Unless the source names one, they are the sheet whose header has most of the columns, and any
    with the same header, such as one for each month.
    """
    sheets = _sheets(source)
    if source.sheet is not None:
        return list(sheets), []
    headers = {name: find_header(lines[:SAMPLE_ROWS], columns) for name, lines in sheets.items()}

    def merit(name: str) -> tuple[int, int]:
        line, header = headers[name]
        known = len(columns.match(header)) if line and columns.fits(header) else 0
        return known, 0 if known or columns.by_position else len(sheets[name])

    best = max(sheets, key=merit)
    line, header = headers[best]
    alike = [name for name in sheets if line and headers[name][1] == header] or [best]
    return alike, [name for name in sheets if name not in alike]


def as_text(source: Source) -> str:
    """The first rows of the first sheet, with tabs between their cells."""
    lines = next(iter(_sheets(source).values()))
    return "\n".join("\t".join(cells) for _, cells in lines[:SAMPLE_ROWS])


def _sheets(source: Source) -> dict[str, list[Line]]:
    return _load(source.path, source.sheet, storage.stat(source.path))


@functools.lru_cache(maxsize=1)
def _load(path: str, wanted: str | None, version: object) -> dict[str, list[Line]]:
    """The filled rows of the wanted sheet, or of each that is neither hidden nor empty."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(_content(path))
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(
                f'{path}: no sheet "{wanted}" among {", ".join(book.sheet_names)}.\n'
                "Correct the `sheet` key, or leave it out."
            )
        shown = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        names = shown if wanted is None else [wanted]
        sheets = {name: _lines(book.get_sheet_by_name(name)) for name in names}
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path}: truncated, locked by a password or not a workbook ({error}).\n"
            "Save it again as .xlsx without a password, or as CSV."
        ) from None
    if not (filled := {name: lines for name, lines in sheets.items() if lines}):
        raise InputError(f"{path}: the table is empty.\nExport it again, or leave it out.")
    return filled


def _content(path: str) -> io.BytesIO:
    with open_bytes(path) as stream:
        content = io.BytesIO(stream.read(MAX_BYTES + 1))
    size = content.getbuffer().nbytes
    if size <= MAX_BYTES and zipfile.is_zipfile(content):
        check_zip(path, archive := zipfile.ZipFile(content))
        if (size := sum(member.file_size for member in archive.infolist())) <= MAX_BYTES:
            size = max(size, size_in_memory(archive))
    if size > MAX_BYTES:
        raise InputError(
            f"{path}: the workbook unpacks to more than the limit of {MAX_BYTES:,} bytes.\n"
            "Delete any stray cell far from the table, or save the sheet as CSV, which may have "
            "any size."
        )
    content.seek(0)
    return content


def _lines(sheet: Any) -> list[Line]:
    first = 1 + (sheet.start or (0, 0))[0]
    lines = enumerate(([_text(cell) for cell in row] for row in sheet.to_python()), first)
    return [line for line in lines if any(line[1])]


def _text(cell: Any) -> str:
    """As the cell would be in a CSV file. A workbook stores the id 101 as 101.0."""
    is_whole = isinstance(cell, float) and cell.is_integer()
    return str(int(cell) if is_whole else cell).replace("\r\n", "\n").strip()
