"""Notion's Markdown and CSV export, which holds a database's row as a page and in two tables."""

import os
import re

from corpora import storage

ID = re.compile(r" [0-9a-f]{32}$")
_TABLE = re.compile(r"(.*) [0-9a-f]{32}(_all)?\.csv")
_PROPERTIES = re.compile(r"\s*+(# .*+\n)\n((?:[^\s:#>|*-][^:\n]{0,60}+: .*+\n?)++)(?=\n|\Z)")
_TAGS = ("tags", "tag", "category", "categories", "labels", "topics")
_PROSE = ("description", "summary", "notes", "text", "answer", "definition")
_HISTORY = re.compile(r"(date )?created\b.*|last (edited|updated|modified)\b.*|updated")
_RELATION = re.compile(r"(?<![^ ])([^\s,()][^,()\n]{0,200}?) \(([^\s()]++)\)")


def without_repeats(paths: list[str]) -> list[str]:
    """The files, but for tables whose rows are pages too, or are all in the fuller table."""
    folders, names = set(map(os.path.dirname, paths)), set(paths)

    def is_repeat(path: str) -> bool:
        if not path.endswith(".csv") or not (table := _TABLE.fullmatch(path)):
            return False
        has_pages = not folders.isdisjoint({table[1], path[:-4].removesuffix("_all")})
        return has_pages or f"{path[:-4]}_all.csv" in names

    return [path for path in paths if not is_repeat(path)]


def split(path: str, text: str) -> tuple[dict[str, str], str]:
    """A page's fields, and its Markdown with a row's other properties as prose or as a list."""
    if not ID.search(os.path.splitext(path)[0]):
        return {}, text
    text = re.sub(r"(?m)^( *+)</?aside>$", "", text)  # Markdown is not read inside a tag.
    if not (top := _PROPERTIES.match(text)) or not (top[2].count("\n") > 1 or _is_row(path)):
        return {}, text
    fields: dict[str, str] = {}
    lines: list[str] = []
    for line in top[2].splitlines():
        name, _, value = line.partition(": ")
        value = _RELATION.sub(_linked, value)
        if name.lower() in _TAGS:
            fields["tags"] = f"{fields.get('tags', '')}{value},"
        elif name.lower() in _PROSE:
            lines.insert(0, f"{value}\n")
        elif not _HISTORY.fullmatch(name.lower()):
            lines.append(f"- {name}: {value}")
    return fields, "\n".join([top[1], *lines, text[top.end() :]])


def _is_row(path: str) -> bool:
    folder = os.path.dirname(storage.absolute(path))
    tables = filter(None, map(_TABLE.fullmatch, storage.listed(os.path.dirname(folder))))
    return any(table[1] == ID.sub("", folder) for table in tables)


def _linked(relation: re.Match[str]) -> str:
    is_page = relation[2].endswith(".md") or "notion.so" in relation[2]
    return f"[{relation[1]}]({relation[2]})" if is_page else relation[0]
