"""Which of a table's columns play which role."""

import difflib
import functools
import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from corpora.errors import InputError
from corpora.masking import shortened
from corpora.source import Source

MAX_COLUMNS = 10_000

Cells = dict[str, Any]
Row = tuple[int, Cells]  # With the number of the line on which it starts.


@functools.lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """`PostTypeId`, `post_type_id` and `Post Type ID` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def check_width(path: str, width: int) -> None:
    if width > MAX_COLUMNS:
        raise InputError(
            f"{path}: the table is too wide: it has {width:,} columns, and the limit is "
            f"{MAX_COLUMNS:,}.\nExport only the columns that hold text, tags and ids."
        )


class MissingColumn(InputError):
    """The table can be read, but lacks a column that is needed."""


class Columns(NamedTuple):
    """The columns that a reader looks for.

    Attributes:
        names: For each role, the usual names of its column, best first, separated by spaces.
        required: The roles without which a table is of no use.
        by_position: Whether a table may lack a header, and have the roles in this order.
        configured: The roles whose column the config can name, with the name that it gives.
            A role's further columns are the roles "text 2", "text 3" and so on.
        stand_ins: For a required role, the others that will do in its place, separated by spaces.
        nested: Whether the columns may lie anywhere inside a record, and are yet to be found.
        marks: The names of further columns, which a row gathers under the role "marks".
        holder: The path of the object, such as `fields`, in which marks may lie too.
    """

    names: dict[str, str]
    required: tuple[str, ...]
    by_position: bool = False
    configured: dict[str, str | None] = {}
    stand_ins: dict[str, str] = {}
    nested: bool = False
    marks: frozenset[str] = frozenset()
    holder: str = ""

    def match(self, header: Iterable[str]) -> dict[str, str]:
        """The column for each role that has one."""
        free = {name_key(name): name for name in reversed(list(header))}
        found = {
            role: free.pop(name_key(name))
            for role, name in self.configured.items()
            if name and name_key(name) in free
        }
        for role, usual in self.names.items():
            keys = usual.split() + ([name_key(role)] if self.by_position else [])
            key = next((key for key in keys if key in free), None)
            if key and not self.configured.get(role):
                found[role] = free.pop(key)
        return found

    def mark_columns(self, header: Iterable[str]) -> list[str]:
        """The columns that are marks, or may hold some."""
        inside = f"{self.holder}."
        return [
            name
            for name in header
            if name_key(name.removeprefix(inside)) in self.marks or inside.startswith(f"{name}.")
        ]

    def fits(self, header: Iterable[str]) -> bool:
        """Whether every required role has a column."""
        found = self.match(header)
        return bool(found) and not self._lacking(found)

    def check(self, source: Source, line: int, header: list[str]) -> None:
        """Raises `InputError` if a required column is missing, or one that the config names."""
        found = self.match(header)
        named = [role for role, name in self.configured.items() if name]
        role = next((role for role in (*self._lacking(found), *named) if role not in found), None)
        if role:
            unused = [name for name in header if name and name not in found.values()]
            near = difflib.get_close_matches(self.configured.get(role) or role, unused, 1)
            others = [name for name in unused if not name_key(name).endswith("id")]
            raise self.missing(source, line, header, role, [*near, *others, "COLUMN"][0])

    def _lacking(self, found: dict[str, str]) -> list[str]:
        return [
            role
            for role in self.required
            if not found.keys() & {role, *self.stand_ins.get(role, "").split()}
        ]

    def missing(
        self, source: Source, line: int, header: list[str], role: str, likely: str
    ) -> MissingColumn:
        """The error for a role with no column, which `likely` may be."""
        if role in self.configured:
            path, key = os.path.basename(source.path), role.split()[0]
            way_out = (
                f'Name it in the config: {{ path = "{path}", {key} = "{shortened(likely, 60)}" }}'
            )
        else:
            way_out = f"Give it one of these names: {', '.join(self.names[role].split())}."
        named = self.configured.get(role)
        wanted = f'column "{named}"' if named else f"{role} column"
        shown = ", ".join(map(shortened, [name for name in header if name][:30]))
        return MissingColumn(f"{source.path}, line {line}: no {wanted} among {shown}.\n{way_out}")
