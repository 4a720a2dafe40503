"""A cell's value as text, a name or a number, whichever type its format gave it."""

import ast
import json
import math
import re
import reprlib
import warnings
from typing import Any

from corpora.masking import shortened
from corpora.records import entity_name
from corpora.rejects import Malformed
from corpora.tables.columns import Cells

_STRUCTURE = re.compile(r"""\s*+(?:\[\s*+(?:[\[({\]]|u?['"])|\{\s*+u?['"])""")
_NO_WORDS = re.compile(r"[-+\d.,]*+|https?://\S++|NULL|NaN|None|N/?A|\\N")
_WHOLE_TEXTS = reprlib.Repr()
_WHOLE_TEXTS.maxstring = 2**16


def shown(value: Any) -> str:
    """The start of a value, for a message."""
    return shortened(_WHOLE_TEXTS.repr(value))


def as_text(value: Any, role: str) -> str:
    """The value as text; empty for null and NaN."""
    if isinstance(value, str):
        try:
            value.isascii() or value.encode()
        except UnicodeEncodeError:
            raise Malformed(f"the {role} holds half of a surrogate pair") from None
        return str(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, int | float):
        return str(value)
    raise Malformed(f"the {role} is not text but {shown(value)}")


def as_id(value: Any) -> str:
    """An id, or empty. pandas writes 12 as 12.0 in a column that has gaps."""
    if value is None:
        return ""
    if isinstance(value, str) and value.isdigit():
        return value
    text = as_text(value, "id").strip()
    if text.endswith(".0") and text[:-2].isdigit():
        return text[:-2]
    return "" if text in ("NULL", "NA", "NaN", "\\N") else text


def has_words(value: Any) -> bool:
    """Whether the value is text, and is not empty, a count or a web address."""
    return isinstance(value, str) and not _NO_WORDS.fullmatch(value.strip())


def web_address(value: Any) -> str:
    """The value if a browser can open it, or else empty."""
    is_address = isinstance(value, str) and re.fullmatch(r"https?://[^\s\ud800-\udfff]++", value)
    return value if is_address else ""


def word(cells: Cells, role: str) -> str:
    """The cell in the form of an entity's name. It may not be empty."""
    if name := entity_name(as_text(cells.get(role), role)):
        return name
    raise Malformed(f"the {role} is missing")


def number(cells: Cells, role: str) -> float:
    """The cell as a finite number, written with a decimal point or a decimal comma."""
    text = as_text(cells.get(role), role).strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise Malformed(f"the comma in the {role} {text} may mark decimals or thousands")
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Malformed(f"the {role} {shown(text)} is not a number")
    return value


def literal(text: str, role: str) -> Any:
    """The value of a Python literal. Nothing in it is run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        raise Malformed(f"the {role} {shown(text)} cannot be read") from None


def structure(value: Any) -> Any:
    """A list or an object that was saved as JSON's or Python's text; any other value as it is."""
    if not isinstance(value, str) or not _STRUCTURE.match(value):
        return value
    try:
        return json.loads(value, strict=False)
    except (ValueError, RecursionError):
        pass
    try:
        # NumPy writes no commas between an array's items.
        return literal(
            re.sub(r"""(?<=[}'"])\n? (?=\{['"])|(?<=['"])\n (?=['"])""", ", ", value), ""
        )
    except Malformed:
        return value
