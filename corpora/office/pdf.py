"""A PDF file's lines of text, with where they stand and how they are set."""

import ctypes
import itertools
import math
import re
import threading
import unicodedata
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from corpora.lines import MAX_RECORD
from corpora.markup.html import Element, parse
from corpora.office.layout import HYPHEN, Line, to_html
from corpora.rejects import Malformed

MAX_PAGES = 5000

Box = tuple[float, float, float, float]  # Left, bottom, right and top.

_LOCK = threading.Lock()  # PDFium may not be called from two threads at once.
_FIXED_WIDTH = re.compile(r"courier|consol|menlo|monaco|mono(?!type)|mon[lo]-|cmtt|sftt|code", re.I)
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx", re.I)
# What programs put in the place of a title that nobody gave.
_NO_TITLE = re.compile(
    r"^(microsoft |untitled|document ?\d*+$|powerpoint |about:)|\.\w{2,4}$", re.I
)
_MAX_PATHS = 1000  # Those of a page that are looked at.
_CELL_GAP = 1.2  # In font sizes. The widest space of a justified line is narrower.
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def read(content: bytes) -> tuple[dict[str, str], Element, list[int]]:
    """The document's fields, its text as HTML, and the numbers of the pages that are pictures."""
    pages: list[list[Line]] = []
    scanned, length = [], 0
    try:
        with _LOCK, closing(pdfium.PdfDocument(content)) as document:
            if len(document) > MAX_PAGES:
                raise Malformed(f"it has more than the limit of {MAX_PAGES:,} pages; split it")
            title = " ".join(_title(document).split())
            for number in range(len(document)):
                with closing(document[number]) as page, closing(page.get_textpage()) as text:
                    if (length := length + text.count_chars()) > MAX_RECORD:
                        raise Malformed(f"it has more than {MAX_RECORD:,} characters; split it")
                    pages.append(_lines(text, _rules(page)))
                    if not pages[-1] and next(page.get_objects(), None):
                        scanned.append(number + 1)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise Malformed("locked by a password; save a copy without one") from None
        raise Malformed("damaged, or not a PDF file; download or export it again") from None
    tree = parse(to_html(pages))
    if not title or _NO_TITLE.search(title):
        title = tree.xpath("string(body/*[1][self::h1])")
    return {"title": title}, tree, scanned


def _title(document: pdfium.PdfDocument) -> str:
    try:
        return document.get_metadata_value("Title")
    except UnicodeError:
        return ""


def _rules(page: pdfium.PdfPage) -> list[Box]:
    """The thin, level strokes, of which some may strike words out."""
    paths = itertools.islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1), _MAX_PATHS)
    return [box for path in paths if (box := path.get_bounds())[3] - box[1] < 2.5 < box[2] - box[0]]


def _unstruck(words: list[Line], rules: list[Box]) -> list[Line]:
    """A stroke that reaches past the line's ends is part of a drawing."""
    first, size = words[0], words[0].size
    strokes = [
        (left, right)
        for left, bottom, right, top in rules
        if 0.15 * size < (bottom + top) / 2 - first.bottom < 0.45 * size
        and first.left - size < left < right < words[-1].right + size
    ]
    return [w for w in words if not any(a < (w.left + w.right) / 2 < b for a, b in strokes)]


def _lines(page: pdfium.PdfTextPage, rules: list[Box]) -> list[Line]:
    handle = page.raw
    codes = (raw.FPDFText_GetUnicode(handle, at) for at in range(page.count_chars()))
    text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
    lines: list[list[Line]] = []  # Each line's words.
    # PDFium puts this code for a hyphen at a line's end, and no break after it.
    for word in re.finditer(r"[^\s\x02\ufffe]++[\x02\ufffe]?", text):
        found = _word(page, word)
        last = lines[-1][-1] if lines else None
        if last and abs(found.bottom - last.bottom) < 0.6 * max(found.size, last.size):
            lines[-1].append(found)
        else:
            lines.append([found])
    kept = (_joined(words, set(_unstruck(words, rules))) for words in lines)
    return [line for line in kept if line.text]


def _word(page: pdfium.PdfTextPage, word: re.Match[str]) -> Line:
    handle, at = page.raw, word.start()
    matrix, name, flags = raw.FS_MATRIX(), ctypes.create_string_buffer(128), ctypes.c_int()
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(handle, at, matrix)
    raw.FPDFText_GetFontInfo(handle, at, name, len(name), flags)
    raw.FPDFText_GetCharOrigin(handle, at, x, y)
    font = name.value.decode(errors="replace")
    scale = math.hypot(matrix.c, matrix.d)
    # Places are taken along the line's own direction, since a page may be turned.
    angle = math.atan2(matrix.b, matrix.a)
    cos, sin = math.cos(angle), math.sin(angle)
    left, bottom, right, top = page.get_charbox(word.end() - 1, loose=True)
    text = (
        word[0].translate(_LIGATURES).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    )
    return Line(
        text=re.sub(r"[\x00-\x1f\xad]", "", re.sub(r"[\x02\ufffe\xad]$", HYPHEN, text)),
        left=x.value * cos + y.value * sin,
        right=max(left * cos, right * cos) + max(bottom * sin, top * sin),
        bottom=y.value * cos - x.value * sin,
        size=max(round(abs(raw.FPDFText_GetFontSize(handle, at)) * scale, 1), 1),
        is_bold=bool(_BOLD.search(font)),
        is_code=bool(_FIXED_WIDTH.search(font)),
    )


def _joined(words: list[Line], shown: set[Line]) -> Line:
    """The words that are shown as a line, with a tab for each gap that parts a table's cells."""
    is_code = all(word.is_code for word in words)
    pieces = [words[0].text * (words[0] in shown)]
    for before, word in itertools.pairwise(words):
        gap = (word.left - before.right) / word.size
        spaces = " " * min(max(round(gap / 0.6), 1), 80) if is_code else " "
        pieces += "\t" if gap > _CELL_GAP and not is_code else spaces, word.text * (word in shown)
    return words[0]._replace(
        text="".join(pieces).strip(),
        right=words[-1].right,
        size=max(words, key=lambda word: len(word.text)).size,
        is_bold=all(word.is_bold for word in words),
        is_code=is_code,
    )
