"""AsciiDoc's blocks: headings, paragraphs, lists, tables and whatever stands between delimiters."""

import csv
import re
import textwrap
from collections.abc import Iterable, Iterator

from corpora.markup.asciidoc import inline
from corpora.markup.asciidoc.attributes import ENTRY, Attributes, is_underline, settings
from corpora.markup.context import Context, code_block, element
from corpora.rejects import Malformed

HEADING = re.compile(r"(={1,6}+|#{1,6}+) ++(\S.*+)")
_DELIMITER = re.compile(
    r"-{4,}+|\.{4,}+|={4,}+|\*{4,}+|_{4,}+|\+{4,}+|/{4,}+|--|[|,:!]={3,}+|```.*+"
)
_SETTINGS = re.compile(r"\[(?:[\w.#%{,\"'\[].*)?\]")
_ITEM = re.compile(r"\s*+(?:\*{1,5}+|-|\.{1,5}+|\d++\.|<(?:\d++|\.)>) ++(?:\[[ x*]\] )?(\S.*+)")
_TERM = re.compile(
    r"(?!//)((?:[^:;]|:(?!:{1,3}+(?: |$))|;(?!;(?: |$)))++)(?::{2,4}+|;;)(?: (.*+))?"
)
_UNSHOWN = re.compile(r"//(?!/).*+|\w++::(?:[^\s\[][^\[]*+)?\[.*\]|'{3,}+|<<<|\+|-{3}|\*{3}")
_NOTE = re.compile(r"(NOTE|TIP|IMPORTANT|WARNING|CAUTION): ")
_CALLOUT = re.compile(r"(?<! ) ++(?:(?://|#|;;) ?)?(?:<(?:\d++|\.)> ?){1,5}+$", re.M)
_CELL_STYLE = re.compile(
    r"(?<!\S)(?:(\d{1,3}+)?(?:\.(\d{1,3}+))?([+*]))?[<^>]?(?:\.[<^>])?([a-z])?\Z"
)
_CODE_STYLES = ("source", "listing", "literal", "verse")
_MAX_DEPTH = 50


def to_html(text: str, context: Context) -> str:
    attributes = Attributes(context)
    return "".join(_blocks(_Lines(attributes.lines(text, context)), attributes, 0))


class _Lines:
    """Lines are taken only as they are needed, since an entry may decide a condition below it."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self._ahead: list[str] = []

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        return self._ahead.pop() if self._ahead else next(self._lines)

    def peek(self) -> str:
        self._ahead = self._ahead or [next(self._lines, "")]
        return self._ahead[0]

    def until(self, delimiter: str) -> Iterator[str]:
        return iter(lambda: next(self, delimiter), delimiter)

    def paragraph(self, first: str, in_list: bool = False) -> str:
        lines = [first]
        while (line := self.peek()) not in ("", "+") and not _starts_block(line, in_list):
            next(self)
            lines += [line] * (not line.startswith("//"))
        return "\n".join(lines)


def _starts_block(line: str, in_list: bool) -> bool:
    is_item = in_list and (_ITEM.fullmatch(line) or _TERM.fullmatch(line))
    return bool(is_item or _DELIMITER.fullmatch(line) or _SETTINGS.fullmatch(line))


def _blocks(lines: _Lines, attributes: Attributes, depth: int) -> Iterator[str]:
    def text(tag: str, markup: str) -> str:
        return element(tag, inline.to_html(markup, attributes))

    if depth > _MAX_DEPTH:
        raise Malformed(f"AsciiDoc nested more than {_MAX_DEPTH} deep")
    given, in_list, after_term, is_top = "", False, False, not depth
    for line in lines:
        if not line or _UNSHOWN.fullmatch(line):
            given = "" if "::" in line and not line.startswith("//") else given
            continue
        style = re.split("[,#.%]", given)[0]
        if ENTRY.fullmatch(line):
            _set(line, lines, attributes)
            continue
        if _SETTINGS.fullmatch(line):
            given = given if line.startswith(("[[", "[#")) else f"{line[1:-1]},{given}"[:1000]
            continue
        if re.match(r"\.\.?[^\s.]", line):
            yield text("p", line[1:])
            continue
        is_term = False
        if _DELIMITER.fullmatch(line):
            inside = lines.until("```" if line[0] == "`" else line)
            yield _delimited(line, inside, given, attributes, depth)
        elif (heading := HEADING.fullmatch(line)) or is_underline(line, lines.peek()):
            level = len(heading[1]) if heading else "=-~^+".index(next(lines)[0]) + 1
            yield text(f"h{level}", heading[2].rstrip("= ") if heading else line)
            while is_top and level == 1 and lines.peek() and not HEADING.fullmatch(lines.peek()):
                # The header names the authors and the revision. Prose in its place is kept.
                if ENTRY.fullmatch(line := next(lines)):
                    _set(line, lines, attributes)
                elif line.endswith((".", "!", "?", ":")) and not line.startswith(("//", "v")):
                    yield text("p", line)
            in_list = False
        elif style in _CODE_STYLES or style == "comment":
            code = lines.paragraph(line)
            yield "" if style == "comment" else code_block(textwrap.dedent(code))
        elif item := _ITEM.fullmatch(line):
            yield text("li", lines.paragraph(item[1], in_list := True))
        elif ((term := _TERM.fullmatch(line)) and not line.startswith((" ", "\t"))) or (
            term and in_list
        ):
            words = term[1] + (f": {lines.paragraph(term[2], True)}" if term[2] else "")
            yield text("li", words)
            in_list, is_term = True, not term[2]
        elif line[0] in " \t" and not after_term and not style:
            yield code_block(textwrap.dedent(lines.paragraph(line)))
        else:
            words = lines.paragraph(line, after_term)
            words = re.sub(
                r"(?m)^> ?", "", _NOTE.sub("", words, 1) if _NOTE.match(words) else words
            )
            words = words.replace("\n", " +\n") if "hardbreaks" in given else words
            yield "" if "line-through" in given else text("p", words)
        given, after_term, is_top = "", is_term, False


def _set(line: str, lines: _Lines, attributes: Attributes) -> None:
    parts = [line]
    while parts[-1].endswith(" \\"):
        parts[-1:] = parts[-1][:-1], next(lines, "").strip()
    if entry := ENTRY.fullmatch("".join(parts)):
        attributes.set(entry)


def _delimited(
    delimiter: str, inside: Iterator[str], given: str, attributes: Attributes, depth: int
) -> str:
    style = re.split("[,#.%]", given)[0]
    is_unshown = delimiter[0] == "/" or style == "comment"
    is_code = (delimiter[0] in "-.`" and delimiter != "--") or style in _CODE_STYLES
    if not (is_unshown or is_code or delimiter[0] in "|,:!+"):
        return "".join(_blocks(_Lines(inside), attributes, depth + 1))
    text = "\n".join(inside)
    if is_unshown:
        return ""
    if is_code:
        return code_block(
            _CALLOUT.sub("", attributes.filled(text) if "attributes" in given else text)
        )
    if delimiter[0] == "+":
        return element("div", text)
    return _table(delimiter[0], text.strip("\n"), given, attributes, depth)


def _table(mark: str, text: str, given: str, attributes: Attributes, depth: int) -> str:
    named = settings(given)
    mark = {"csv": ",", "dsv": ":", "tsv": "\t"}.get(named.get("format", ""), mark)
    text = re.sub(r"(?m)^//.*+\n?", "", text)
    if mark in "|!":
        rows = _rows(text, named.get("separator") or mark, named.get("cols", ""))
    else:
        try:
            rows = [row for row in csv.reader(text.split("\n"), delimiter=mark) if row]
        except csv.Error as error:
            raise Malformed(f"a table cannot be read: {error}") from None
    first, _, rest = text.partition("\n")
    has_header = "header" in given or (rest.startswith("\n") and first.count(mark) > 1)
    markup: list[str] = []
    for row in rows:
        tag = "th" if has_header and "noheader" not in given and not markup else "td"
        cells = (
            "".join(_blocks(_Lines(cell.strip().split("\n")), attributes, depth + 1))
            if "\n" in cell.strip()
            else inline.to_html(cell, attributes)
            for cell in row
        )
        markup.append(element("tr", "".join(element(tag, cell) for cell in cells)))
    return element("table", "".join(markup))


def _rows(text: str, separator: str, columns: str) -> list[list[str]]:
    """A row ends when it has a cell for each column, on whichever lines they stand."""
    before, *parts = re.split(rf"(?<!\\){re.escape(separator)}", text)
    cells: list[tuple[str, int, int]] = []  # With how many columns and rows each spans.
    width, style = 0, _CELL_STYLE.search(before)
    for number, part in enumerate(parts, 1):
        across, down = (int(style[1] or 1), int(style[2] or 1)) if style else (1, 1)
        style = _CELL_STYLE.search(part, max(len(part) - 12, 1)) if number < len(parts) else None
        if style and style[4] and not style[3] and part[style.start() - 1] != "\n":
            style = style if style[4] in "ahlmsde" and part[: style.start()].strip() else None
        cells.append((part[: style.start() if style else None].replace("\\|", "|"), across, down))
        if not width and "\n" in part:
            width = sum(cell[1] for cell in cells)
    if columns := columns.strip():
        counts = [re.match(r"\s*+(\d{1,3})\*", column) for column in re.split("[,;]", columns)]
        width = sum(int(count[1]) if count else 1 for count in counts)
        width = int(columns[:3]) if columns.isdecimal() else width
    rows: list[list[str]] = [[]]
    taken: dict[int, int] = {}  # How many of each row's columns are filled.
    for cell, across, down in cells:
        if rows[-1] and taken[len(rows)] >= (width or len(cells)):
            rows.append([])
        rows[-1].append(cell)
        for below in range(max(down, 1)):
            taken[len(rows) + below] = taken.get(len(rows) + below, 0) + across
    return rows
