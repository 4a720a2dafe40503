"""Finds the list of records in the object that a web API wraps around it."""

import re
from typing import Any

from corpora.tables.columns import Columns, name_key
from corpora.tables.nested import by_holder, flatten

# What a record calls its comments, and its labels. Neither is a list of records.
REPLY_LISTS = frozenset(
    ["comments", "comment", "replies", "answers", "notes", "journals", "discussions", "poststream"]
)
_LABEL_LISTS = frozenset(["labels", "tags", "components", "categories"])
_RECORD_LISTS = re.compile(
    "items|data|results|records|rows|values?|nodes|edges|hits|children|(latest)?posts|issues"
    "|tickets|articles|pages|documents|entries|questions|topics|result|faqs?|qas|mainentity|\\*"
)


def record_lists(document: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Each list of objects in the document, by its path."""
    lists = {path: value for path, value in flatten(document).items() if isinstance(value, list)}
    records = {path: list(filter(None, map(as_record, items))) for path, items in lists.items()}
    return {path: items for path, items in records.items() if items}


def as_record(item: Any) -> dict[str, Any] | None:
    """An object, or spaCy's pair of a text and an object that labels it."""
    match item:
        case {"number": {"display_value": _}} | {"short_description": {"display_value": _}}:
            return {name: _displayed(name, field) for name, field in item.items()}
        case dict():
            return item
        case [str(text), dict(labels)]:
            return {"text": text, **labels}
    return None


def _displayed(name: str, field: Any) -> Any:
    """ServiceNow can give each field as stored and as shown. Its times are shown in any form."""
    if not isinstance(field, dict):
        return field
    return field.get("value" if name.startswith("sys_") else "display_value")


def records_path(document: dict[str, Any], columns: Columns, is_only: bool) -> str:
    """The path of the records, or empty if the document is itself a record.

    Args:
        is_only: Whether the file holds nothing else. One of many is more likely a record.
    """
    lists = record_lists(document)
    for path, groups in list(lists.items()):  # An FAQ keeps its questions in categories.
        inner = {name: items for group in groups for name, items in record_lists(group).items()}
        lists |= {f"{path}.{name}": items for name, items in inner.items() if _is_faq(items[0])}
    for holder, inner in by_holder(lists).items():  # Or each list is named after its category.
        if len(faqs := [items for items in inner.values() if _is_faq(items[0])]) > 1:
            lists[f"{holder}.*".lstrip(".")] = [item for items in faqs for item in items]
    merits = {path: _merit(items, columns) for path, items in lists.items()}
    is_record, own_words = _merit([document], columns)
    if not columns.nested and (is_record or not is_only):
        return ""
    if is_record:
        has_replies = any(_names(path) & REPLY_LISTS for path in lists)
        if columns.fits(document) and (has_replies or not is_only):
            return ""
        merits = {
            path: merit
            for path, merit in merits.items()
            if merit[1] > own_words and _may_be_records(path, is_only and len(lists[path]) > 1)
        }
    elif not is_only:
        merits = {
            path: merit for path, merit in merits.items() if merit[0] and _may_be_records(path)
        }
    return max(merits, key=lambda path: (merits[path], len(lists[path])), default="")


def _is_faq(record: dict[str, Any]) -> bool:
    names = set(map(name_key, record))
    return names >= {"question", "answer"} or names >= {"q", "a"}


def _may_be_records(path: str, under_any_name: bool = False) -> bool:
    is_named = bool(_RECORD_LISTS.fullmatch(name_key(path.rpartition(".")[2])))
    is_part = _names(path) & (REPLY_LISTS | _LABEL_LISTS) - {"discussions"}
    return not is_part and (is_named or (under_any_name and "." not in path))


def _names(path: str) -> set[str]:
    return set(map(name_key, path.split(".")))


def _merit(items: list[dict[str, Any]], columns: Columns) -> tuple[bool, int]:
    """Whether the items have the columns, and about how many words they have in them."""
    fits, words = False, 0
    for item in items:
        if columns.nested and _is_faq(item):
            fits, words = True, words + str(item).count(" ")
            continue
        flat = flatten(item)
        for fields in [flat, *by_holder(flat).values()] if columns.nested else [flat]:
            if columns.fits(fields):
                cells = [fields[name] for name in columns.match(fields).values()]
                fits = True
                words += sum(cell.count(" ") for cell in cells if isinstance(cell, str))
    return fits, words
