"""What a workbook would take in memory, where every cell between two filled ones has a place."""

import re
import zipfile

_CELL_BYTES = 16
_PLACE = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"([^<>]*+)(?<!/)>(?:<(?:\w++:)?v>(\d{1,9})<)?')
_SHARED_END = re.compile(rb"</(?:\w++:)?si>|<(?:\w++:)?si/>")
_ROW_OR_CELL = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*+)>")
_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')


def size_in_memory(archive: zipfile.ZipFile) -> int:
    """In bytes, roughly, for `.xlsx` and `.ods`."""
    names = archive.namelist()
    if "content.xml" in names:
        return _of_open_document(archive.read("content.xml"))
    shared = b"".join(archive.read(name) for name in names if "sharedstrings" in name.lower())
    lengths = list(map(len, _SHARED_END.split(shared)))
    sheets = (name for name in names if "worksheets/" in name and name.endswith(".xml"))
    return sum(_of_sheet(archive.read(name), lengths) for name in sheets)


def _of_sheet(sheet: bytes, shared_lengths: list[int]) -> int:
    """Each cell that refers to a shared text gets a copy of it."""
    columns, last_row, text = {b"A"}, 0, 0
    for cell in _PLACE.finditer(sheet):
        column, row, attributes, value = cell.groups()
        columns.add(column)
        last_row = max(last_row, int(row))
        if value and b't="s"' in attributes and int(value) < len(shared_lengths):
            text += shared_lengths[int(value)]
    width = max(sum((c - 64) * 26**at for at, c in enumerate(name[::-1])) for name in columns)
    return text + _CELL_BYTES * width * last_row


def _of_open_document(content: bytes) -> int:
    """A row or a cell may say that it is repeated. Empty ones at the end take no room."""
    size = row = column = height = width = 0
    row_repeats = 1
    for tag in _ROW_OR_CELL.finditer(content):
        repeats = int(found[1]) if (found := _REPEATS.search(tag[2])) else 1
        if tag[1] == b"table":
            size, row, height, width = size + _CELL_BYTES * height * width, 0, 0, 0
        elif tag[1] == b"table-row":
            row, column, row_repeats = row + repeats, 0, repeats
        else:
            column += repeats
            if b"value-type" in tag[2]:
                height, width = row, max(width, column)
                end = _ROW_OR_CELL.search(content, tag.end())
                size += ((end.start() if end else len(content)) - tag.end()) * repeats * row_repeats
    return size + _CELL_BYTES * height * width
