"""What tells that rows of two exports are one ticket, and which of them is the newer."""

import datetime
import re
import warnings
from collections.abc import Iterable
from typing import Any

from dateutil import parser

# Jira's `SHOP-1` and ServiceNow's `INC0010001`. A plain number may be any table's.
_KEY = re.compile(r"[A-Z][A-Z0-9_]*+-\d++|[A-Z]{2,8}+\d{7,}+")
_ADDRESS = re.compile(r"https?://(\S{1,300}/(?:issues|pull|tickets)/\d++)(?:\.json)?")
_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2\d\d")
_SECONDS = re.compile(r"\d{9,13}+(\.\d++)?")
_DEFAULTS = [datetime.datetime(year, year - 2000, year - 2000) for year in (2001, 2003)]


def tracker_key(own: str, url: str) -> str:
    """What a tracker calls the ticket in every export, or empty."""
    if _KEY.fullmatch(own):
        return own
    return address[1] if (address := _ADDRESS.fullmatch(url)) else ""


def is_day_first(cells: Iterable[Any]) -> bool | None:
    """How a column writes dates such as 04/03/2024, if any of its cells shows it."""
    for cell in cells:
        if isinstance(cell, str) and (date := _NUMERIC_DATE.match(cell)):
            if date[2] == "." or int(date[1]) > 12:
                return True
            if int(date[3]) > 12:
                return False
    return None


def seconds(value: Any, day_first: bool | None) -> float:
    """The time since 1970, taken as UTC if it names no zone. 0 if it is unknown or ambiguous."""
    text = str(value or "").strip()[:100]
    if _SECONDS.fullmatch(text):
        return float(text) / (1000 if float(text) > 1e11 else 1)
    try:
        time = _time(text, day_first)
        return time.replace(tzinfo=time.tzinfo or datetime.UTC).timestamp() if time else 0.0
    except (ValueError, OverflowError):
        return 0.0


def _time(text: str, day_first: bool | None) -> datetime.datetime | None:
    try:
        return datetime.datetime.fromisoformat(text)
    except ValueError:
        date = _NUMERIC_DATE.match(text)
    if day_first is None:
        day_first = is_day_first([text])
    if date and day_first is None and int(date[1]) != int(date[3]):
        return None
    with warnings.catch_warnings(action="ignore"):  # Of a zone's name that it does not know.
        one, other = (
            parser.parse(text, dayfirst=bool(date and day_first), default=default)
            for default in _DEFAULTS
        )
    return one if one == other else None  # Else a part of the date is missing.
