"""A grid of cells as people lay it out, with a title above the header and a total below."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from corpora.records import Reject
from corpora.tables.columns import Columns, Row, check_width

Line = tuple[int, list[str]]

SAMPLE_ROWS = 50  # The header is looked for among these.
FENCE = re.compile(r"```\w*+")  # Text copied from a chat or a README may still have one.

_JOINED = ("text", "tags", "tag", "replies")
_NEVER_NEEDED = ("replies", "url", "updated")
_TOTAL = re.compile(r"(grand )?totals?:?|sum(me)?:?|gesamt:?", re.I)
_FIGURE = re.compile(r"[-+$€£%\d., ]*+(e[-+]?\d++)?|=SUM\(.*", re.I)


class Repeated(str):
    """The cells of columns that share a name, as Jira's labels and comments do, a line each."""

    parts: list[str]

    def __new__(cls, parts: Iterable[str]) -> "Repeated":
        filled = list(dict.fromkeys(filter(None, parts)))
        joined = super().__new__(cls, "\n".join(filled))
        joined.parts = filled
        return joined


def named_rows(
    path: str, sample: list[Line], lines: Iterable[Line | Reject], columns: Columns
) -> Iterator[Row | Reject]:
    """The header, then the rows below it. `sample` is the first few of the lines."""
    header_line, header = find_header(sample, columns)
    check_width(path, max(len(header), *(len(cells) for _, cells in sample[:1]), 0))
    found = columns.match(header)
    needed = [
        name
        for role, name in found.items()
        if role in columns.required or not (columns.by_position or role.split()[0] in _NEVER_NEEDED)
    ]
    least = 1 + max(map(header.index, needed), default=0)
    if header_line:
        yield header_line, dict.fromkeys(header)
    places = _places(header)
    # Of two columns with one name, the first counts where a role takes only one value.
    single = {name for role, name in found.items() if role.split()[0] not in _JOINED}
    joined = {name: ats for name, ats in places.items() if ats[1:] and name and name not in single}
    firsts = [(name, ats[0]) for name, ats in places.items()]

    for item in _without_total(path, lines):
        if isinstance(item, Reject):
            yield item
            continue
        line, cells = item
        if line <= header_line or (header_line and cells == header) or is_fence(cells):
            continue
        if len(cells) < least or any(cells[len(header) :]):
            yield Reject(path, line, f"expected {len(header)} cells, found {len(cells)}")
            continue
        row = {name: cells[at] for name, at in firsts if at < len(cells)}
        for name, repeats in joined.items():
            row[name] = Repeated(cells[at] for at in repeats if at < len(cells))
        yield line, row


def find_header(sample: list[Line], columns: Columns) -> Line:
    """The header and its line, which is 0 if the columns go by position."""
    widths = Counter(len(cells) for _, cells in sample)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    # Only a title or a note, of a cell or two, may stand above the header.
    start = next((at for at, (_, cells) in enumerate(sample) if _fills(cells, usual)), 0)
    # So may a row that names groups of columns, and has gaps or repeats for that.
    is_grouped = bool(sample) and len({*sample[start][1]} - {""}) < usual
    # Or it has only words, as the header does, above a column of figures.
    is_grouped |= [bool(_figures(cells)) for _, cells in sample[start : start + 3]] == [0, 0, 1]
    candidates = sample[: start + (1 + is_grouped if columns.by_position else 5)]
    fitting = [row for row in candidates if columns.fits(row[1])]
    if fitting:
        return max(fitting, key=lambda row: len(columns.match(row[1])))
    if columns.by_position:
        return 0, list(columns.names)
    is_asked = [len(cells) == 2 and cells[0].endswith("?") for _, cells in sample]
    if is_asked[:1] == [True] and sum(is_asked) * 2 > len(sample) > 1:  # An FAQ with no header.
        return 0, ["question", "answer"]
    return sample[start] if sample else (1, [])


def is_fence(cells: list[str]) -> bool:
    return bool(FENCE.fullmatch(cells[0])) and not any(cells[1:])


def _fills(cells: list[str], width: int) -> bool:
    return sum(map(bool, cells)) >= min(width, max(2, width // 2 + 1))


def _places(header: list[str]) -> dict[str, list[int]]:
    """The columns with each name. pandas saves the later ones as `name.1` and so on."""
    places = defaultdict[str, list[int]](list)
    for at, name in enumerate(header):
        stem, _, number = name.rpartition(".")
        places[stem if number.isdigit() and stem in places else name].append(at)
    return places


def _without_total(path: str, lines: Iterable[Line | Reject]) -> Iterator[Line | Reject]:
    """Holds back a row such as `Total, 5` until it is known whether it is the last."""
    held = None
    for item in lines:
        if held and (isinstance(item, Reject) or not is_fence(item[1])):
            yield held
            held = None
        if not isinstance(item, Reject) and _is_total(item[1]):
            held = item
        else:
            yield item
    if held:
        yield Reject(path, held[0], "left out this last row, which is a total", "noted")


def _is_total(cells: list[str]) -> bool:
    is_named = len(cells) > 1 and any(len(cell) < 14 and _TOTAL.fullmatch(cell) for cell in cells)
    return is_named and _figures(cells) == len(cells) - 1


def _figures(cells: list[str]) -> int:
    return sum(_FIGURE.fullmatch(cell) is not None for cell in cells)
