"""Finds the headings, paragraphs, lists, tables and code in printed lines, which name none."""

import html
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from corpora.markup.context import code_block, element

HYPHEN = "\ufdd1"  # Ends a line in the middle of a word.

_BULLET = re.compile(r"(?:[•◦▪■●○‣·\ue000-\uf8ff]\s*+|[*–-]\s++|o\t)")
_NUMBER = re.compile(r"\(?(?:\d{1,3}+(?:\.\d{1,3}+)*+\.?|[a-z])[.)]?\t|\(?\d{1,2}+[.)] ")
_PAGE_NUMBER = re.compile(r"\W*+(?:page )?(?:\d++|[ivx]++)(?: ?(?:of|/) ?\d++)?\W*+", re.I)
_CONTENTS_LINE = re.compile(r"(?:(?:[.·] ?){5}\s{0,9}+|\t)(\d{1,4}+)$")
_LARGER = 1.12  # A heading's size, over the body's.
_MAX_CELL = 12  # Its height, in font sizes. What is higher is a column of the page.
_CHARACTER_WIDTH = 0.6  # Of a font for code, in font sizes.


class Line(NamedTuple):
    """A line of a page. Places and the font's size are in points, and `bottom` grows upwards."""

    text: str
    left: float
    right: float
    bottom: float
    size: float
    is_bold: bool
    is_code: bool


def to_html(pages: list[list[Line]]) -> str:
    pages = list(_without_frames(pages))
    sizes: Counter[float] = Counter()
    for line in itertools.chain(*pages):
        sizes[line.size] += len(line.text) * (not line.is_code)
    if not sizes.total():  # Then it is all typewritten, and none of it is set off as code.
        pages = [[line._replace(is_code=False) for line in page] for page in pages]
        return to_html(pages) if sizes else ""
    body = sizes.most_common(1)[0][0]
    blocks = list(_blocks(pages, body))
    levels = sorted({lines[0].size for tag, lines in blocks if tag == "h"}, reverse=True)
    words = {word.lower() for page in pages for line in page for word in _words(line.text)}
    markup = []
    for tag, lines in blocks:
        if tag == "pre":
            markup.append(code_block(_code(lines)))
        elif tag == "tr":
            cell = "th" if lines[0].is_bold else "td"
            cells = html.escape(_text(lines, words)).split("\t")
            markup.append(element("table", element("tr", "".join(element(cell, c) for c in cells))))
        else:
            text = _text(lines, words)
            text = text[bullet.end() :] if tag == "li" and (bullet := _BULLET.match(text)) else text
            tag = f"h{min(levels.index(lines[0].size) + 1, 6)}" if tag == "h" else tag
            markup.append(element(tag, html.escape(text)))
    return "".join(markup)


def _without_frames(pages: list[list[Line]]) -> Iterator[list[Line]]:
    """Leaves out page numbers, running heads and feet, and the lines of a table of contents."""

    def edges(page: list[Line]) -> list[Line]:
        ordered = sorted(page, key=lambda line: line.bottom)
        return list(dict.fromkeys(ordered[:2] + ordered[-2:]))

    def repeated(line: Line, page: int) -> tuple[str, int]:
        return re.sub(rf"\b{page + 1}\b", "#", line.text, count=1), round(line.bottom / 4)

    def numbering(line: Line, page: int) -> set[tuple[int, int]]:
        """A head that changes with the chapter is known by its rising page number."""
        ends = {*line.text.split()[:1], *line.text.split()[-1:]}
        return {
            (int(n) - page, round(line.bottom / 4)) for n in ends if n.isdecimal() and len(n) < 6
        }

    counts = Counter(
        key
        for number, page in enumerate(pages)
        for line in edges(page)
        for key in (repeated(line, number), *numbering(line, number))
    )
    for number, page in enumerate(pages):
        frame = {
            line
            for line in edges(page)
            if _stands_apart(line, page)
            and (
                _PAGE_NUMBER.fullmatch(line.text)
                or counts[repeated(line, number)] >= max(2, min(len(pages) - 1, 4))
                or any(counts[key] > 3 for key in numbering(line, number))
            )
        }
        frame |= _contents(page, len(pages))
        yield [line for line in page if line not in frame]


def _contents(page: list[Line], page_count: int) -> set[Line]:
    """The lines of a table of contents. A list of prices has dots too, but no rising pages."""
    ends = {line: end for line in page if (end := _CONTENTS_LINE.search(line.text))}
    numbers = [int(end[1]) for end in ends.values()]
    has_dots = sum("\t" not in end[0] for end in ends.values()) > 2
    return (
        set(ends)
        if has_dots and numbers == sorted(numbers) and numbers[-1] <= page_count
        else set()
    )


def _stands_apart(line: Line, page: list[Line]) -> bool:
    """Whether the line lies in a margin, with at most one other, and is no larger than the text."""
    near = sum(abs(other.bottom - line.bottom) < 1.8 * line.size for other in page)
    wider = sum(abs(other.bottom - line.bottom) < 3 * line.size for other in page)
    is_small = line.size <= _LARGER * sorted(other.size for other in page)[len(page) // 2] + 1
    return len(page) > near and is_small and (near == 1 or wider == 2)


def _blocks(pages: list[list[Line]], body: float) -> Iterator[tuple[str, list[Line]]]:
    """Each block's tag and lines. A paragraph may go on in the next column or on the next page."""
    steps = Counter(
        round((a.bottom - b.bottom) / a.size, 1)
        for page in pages
        for a, b in itertools.pairwise(page)
        if a.size == b.size == body and a.bottom > b.bottom
    )
    leading = min((step for step, n in steps.items() if n * 3 >= max(steps.values())), default=1.2)
    tag, block = "", list[Line]()
    for page in pages:
        margins = _margins(page)
        for line, margin in zip(page, margins, strict=True):
            kind = _kind(line, body)
            if block and _is_next_cell(tag, block[-1], line):
                tag = "tr"
                block.append(line._replace(text=f"\t{line.text}"))
                continue
            if block and _goes_on(tag, block, kind, line, leading, margin):
                block.append(line)
                continue
            if block:
                yield _settled(tag, block), block
            tag, block = kind, [line]
    if block:
        yield _settled(tag, block), block


def _margins(page: list[Line]) -> list[float]:
    """For each line, how far to the right the lines of its column reach."""
    near = (page[max(at - 8, 0) : at + 8] for at in range(len(page)))
    return [
        max(other.right for other in others if abs(other.left - line.left) <= 6 * line.size)
        for line, others in zip(page, near, strict=True)
    ]


def _kind(line: Line, body: float) -> str:
    if line.is_code:
        return "pre"
    if line.size >= _LARGER * body and len(line.text) < 200:
        return "h"
    mark = _BULLET.match(line.text) or _NUMBER.match(line.text)
    if "\t" in line.text[mark.end() if mark else 0 :]:
        return "tr"
    return "li" if mark else "p"


def _is_next_cell(tag: str, last: Line, line: Line) -> bool:
    """A cell of several lines is written whole, and then the one to its right."""
    step = (last.bottom - line.bottom) / last.size
    return tag != "h" and line.left > last.right and -_MAX_CELL < step < (3 if tag == "tr" else 0.7)


def _goes_on(
    tag: str, block: list[Line], kind: str, line: Line, leading: float, margin: float
) -> bool:
    last = block[-1]
    step = (last.bottom - line.bottom) / last.size
    if tag == "tr":
        return line.left > block[0].left + 2 * line.size and 0 < step < leading + 0.25
    if last.text.endswith(HYPHEN) and kind == "p":
        return True
    if tag in ("pre", "h"):
        return (
            kind == tag
            and last.size == line.size
            and (0 < step < 1.6 or (tag == "pre" and step < 3))
        )
    is_lone_name = kind == "pre" and last.text[-1] not in ".:" and step < leading + 0.15
    if (kind != "p" and not is_lone_name) or abs(last.size - line.size) > 1.1:
        return False
    is_open = last.text[-1] not in ".!?:" and line.text[0].islower()
    if step < 0:
        return is_open
    if step > leading + 0.25:
        return False
    first_word = len(line.text.split()[0]) * (line.right - line.left) / len(line.text)
    was_full = last.right + first_word + 1.5 * line.size > margin and len(last.text) > 20
    is_indented = tag == "p" and line.left > last.left + 0.8 * line.size and last.text[-1] in ".!?:"
    return is_open or (was_full and not is_indented and last.is_bold == line.is_bold)


def _settled(tag: str, lines: list[Line]) -> str:
    """A short line in bold that stands by itself is a heading too."""
    is_short = len(lines) == 1 and len(lines[0].text) < 80 and lines[0].text[-1] not in ".,;:"
    return "h" if tag in ("p", "li") and is_short and lines[0].is_bold else tag


def _words(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text)


def _text(lines: list[Line], words: set[str]) -> str:
    """A hyphen at a line's end stays if the document writes that word with it elsewhere."""
    pieces = []
    for line, after in itertools.zip_longest(lines, lines[1:]):
        if line.text.endswith(HYPHEN) and after:
            start, end = "".join(_words(line.text)[-1:]), "".join(_words(after.text)[:1])
            is_compound = (
                f"{start}-{end}".lower() in words
                or end[:1].isdigit()
                or (end[:1].isupper() and not start.isupper())
            )
            pieces.append(line.text[:-1] + "-" * is_compound)
        else:
            pieces.append(line.text + " ")
    return "".join(pieces).replace(HYPHEN, "-")


def _code(lines: list[Line]) -> str:
    margin, written = min(line.left for line in lines), []
    for before, line in zip([lines[0], *lines], lines, strict=False):
        indent = min(round((line.left - margin) / (_CHARACTER_WIDTH * line.size)), 80)
        written += [""] * (before.bottom - line.bottom > 1.9 * line.size)
        written.append(" " * indent + line.text.replace(HYPHEN, "-"))
    return "\n".join(written)
