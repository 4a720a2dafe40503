"""The many ways of writing a list of tags in one cell."""

import re
from collections.abc import Iterable
from typing import Any

from corpora.markup.escapes import unescape
from corpora.records import entity_name
from corpora.rejects import Malformed
from corpora.tables.cells import as_text, literal, shown, structure
from corpora.tables.class_labels import ClassName

_MARKS = ("|", ";", ",", "\n")
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.?)*+(?:'|\Z)|"(?:[^"\\]|\\.?)*+(?:"|\Z)""")
_QUOTED_LIST = re.compile(rf"(?:\[|c?\(|{{)\s*(?:u?(?:{_QUOTED.pattern})[\s,]*+)++[\])}}]")
_NAME_KEYS = (
    "name",
    "title",
    "label",
    "value",
    "slug",
    "nodes",
    "edges",
    "node",
    "results",
    "choices",
    "uri",
)
_MAX_DEPTH = 5
_NOTHING = ("", "NULL", "NaN", "None", "NA", "N/A", "#N/A", "\\N")


def parse_tags(value: Any, separator: str | None = None) -> tuple[str, ...]:
    """The entity names in a cell, in order and each once.

    Args:
        value: A list, a list written as text, `<a><b>`, or names with something between them.
        separator: What is between them; by default `|`, `;` or `,`, or else spaces.
    """
    if isinstance(value, ClassName):
        value = [value]
    elif isinstance(value, str) and "{" in value and not _QUOTED_LIST.fullmatch(value):
        value = structure(value)
    if isinstance(value, list | tuple | dict):
        spellings = _names(value)
    else:
        spellings = _split(unescape(as_text(value, "list of tags")).strip(), separator)
    if separator == "#":  # In `c##java`, the first is part of a name.
        spellings = [name for names in spellings for name in re.split("#(?=[^#])", names)]
    return tuple(dict.fromkeys(name for name in map(entity_name, spellings) if name))


def usual_separator(values: Iterable[Any]) -> str | None:
    """The mark that a column uses, so that a lone `machine learning` in it stays one tag."""
    cells = [unescape(value).strip() for value in values if isinstance(value, str)]
    commonest = max(_MARKS[:-1], key=lambda mark: sum(mark in cell for cell in cells))
    for mark in (commonest, "\n"):  # A line break parts tags whatever else does.
        marked = sum(mark in cell for cell in cells)
        spaced = sum(" " in cell and mark not in cell for cell in cells)
        # An odd comma in a column of space-separated tags does not decide it.
        if marked and marked * 10 >= spaced:
            return mark
    return None


def _names(value: Any, depth: int = 0) -> list[str]:
    """The names in a list. GitHub's labels, for one, are objects with a name."""
    if isinstance(value, tuple) or (isinstance(value, list) and depth < _MAX_DEPTH):
        return [name for item in value for name in _names(item, depth + 1)]
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        if key := next((key for key in _NAME_KEYS if value.get(key) is not None), None):
            return _names(value[key], depth + 1)
        if all(isinstance(score, int | float) and 0 <= score <= 1 for score in value.values()):
            return [name for name, score in value.items() if score > 0.5]  # spaCy's `cats`.
    return [as_text(value, "tag")]


def _split(text: str, separator: str | None) -> list[str]:
    if text in _NOTHING:
        return []
    if _QUOTED_LIST.fullmatch(text):  # Python's, JSON's, R's, or NumPy's, which has no commas.
        return [_unquote(quoted) for quoted in _QUOTED.findall(text)]
    if text[0] == "<" and re.fullmatch(r"(?:<[^<>]++>[\s,]*+)++", text):
        return re.findall(r"<([^<>]+)>", text)
    if re.match(r"""\[\s*['"{]""", text):
        raise Malformed(f"the tags {shown(text)} are not a whole list of names")
    if text[0] + text[-1] in ("[]", "{}"):  # YAML's and PostgreSQL's lists.
        return [name.strip(' "') for name in text[1:-1].split(",")]
    separator = separator or next((mark for mark in _MARKS if mark in text), " ")
    lines = text.split("\n")
    if separator == "#":
        return lines
    return [name for line in lines for name in line.split(None if separator == " " else separator)]


def _unquote(quoted: str) -> str:
    if "\\" not in quoted:
        return quoted[1:-1]
    text = literal(quoted.replace("\\/", "/"), "tag")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins JSON's pairs.
