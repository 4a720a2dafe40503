"""CSV and TSV, as spreadsheets, databases and pandas write them."""

import csv
from collections.abc import Iterable, Iterator
from itertools import islice

from corpora import archives
from corpora.errors import InputError
from corpora.lines import MAX_RECORD, head, lines, too_long
from corpora.records import Reject
from corpora.source import Shard, Source
from corpora.tables.columns import Columns, Row
from corpora.tables.grid import SAMPLE_ROWS, Line, find_header, is_fence, named_rows

_DELIMITERS = "\t,;|"


def rows(shard: Shard, columns: Columns) -> Iterator[Row | Reject]:
    """The header, then the rows below it. What stands above it is a title."""
    source = shard.source
    start = _start(source)
    delimiters = _DELIMITERS
    if columns.by_position and archives.suffix(source.path) not in (".csv", ".tsv"):
        delimiters += " "
    samples = {delimiter: _sample(start, delimiter) for delimiter in delimiters}
    delimiter = max(samples, key=lambda delimiter: _merit(samples[delimiter], columns))
    split = _split(source.path, lines(source), delimiter, _is_quoted(start, delimiter))
    return named_rows(source.path, samples[delimiter], split, columns)


def _start(source: Source) -> str:
    """The first lines. A wide table's header alone may be longer than the file's head."""
    start = head(source)
    if start.count("\n") < SAMPLE_ROWS:
        first = "".join(line for _, line in islice(lines(source), 3))
        return max(start, first, key=len)
    return start


def _split(
    path: str, numbered: Iterable[tuple[int, str]], delimiter: str, quoted: bool
) -> Iterator[Line | Reject]:
    """The cells of each row that is not empty."""
    first, size = 1, 0

    def within_limit() -> Iterator[str]:
        nonlocal size
        for _, line in numbered:
            size += len(line)
            if size > MAX_RECORD:
                raise too_long(path, first)
            yield line

    csv.field_size_limit(max(MAX_RECORD, csv.field_size_limit()))
    reader = csv.reader(
        within_limit(),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        first, size = reader.line_num + 1, 0
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            if "end of data" in str(error):
                raise InputError(
                    f"{path}, line {first}: the file ends inside a quoted cell of this row.\n"
                    "Close the quote; if the file is truncated, export it again."
                ) from None
            yield Reject(
                path, first, f"a stray quote, in the row that ends on line {reader.line_num}"
            )
        else:
            if any(cells):
                yield first, cells


def _is_quoted(start: str, delimiter: str) -> bool:
    """pandas quotes the cells of a TSV file, but in most others a quote is a quote."""
    if delimiter not in "\t ":
        return True
    try:
        list(csv.reader(start.split("\n"), delimiter=delimiter, strict=True))
    except csv.Error as error:
        return "end of data" in str(error)  # The sample may well end inside a cell.
    return True


def _sample(start: str, delimiter: str) -> list[Line]:
    csv.field_size_limit(max(MAX_RECORD, csv.field_size_limit()))
    reader = csv.reader(start.split("\n"), delimiter=delimiter, skipinitialspace=True)
    stripped = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    filled = (row for row in stripped if any(row[1]) and not is_fence(row[1]))
    return list(islice(filled, SAMPLE_ROWS))


def _merit(sample: list[Line], columns: Columns) -> tuple[int, ...]:
    """How well a delimiter splits the sample: into known names, or else into even rows."""
    line, header = find_header(sample, columns)
    known = len(columns.match(header)) if line and columns.fits(header) else 0
    even = sum(len(cells) == len(header) > 1 for _, cells in sample)
    enough = sum(len(columns.required) <= len(cells) <= len(header) for _, cells in sample)
    split = sum(len(cells) > 1 for _, cells in sample)
    return known, enough if columns.by_position else even, even, split
