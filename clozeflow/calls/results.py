"""Results that show as a table in a notebook, and become a DataFrame in one call."""

import html
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from corpora.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Item = TypeVar("Item")

_PREVIEW_ROWS = 10
_CELL_CHARACTERS = 300


class Results(list[Item]):
    """A list of named tuples, best first.

    Attributes:
        warnings: What to know in reading them, such as that the end of the text was not read.
    """

    def __init__(
        self, items: Iterable[Item] = (), columns: Sequence[str] = (), warnings: Iterable[str] = ()
    ) -> None:
        super().__init__(items)
        self._columns, self.warnings = tuple(columns), list(warnings)

    def to_frame(self) -> "pd.DataFrame":
        """A DataFrame with a row for each item, and a column for each of its attributes."""
        return frame(self._rows(), self._columns)

    def _repr_html_(self) -> str:
        return html_table(self._columns, self._rows())

    def _rows(self) -> list[list[Any]]:
        return [[getattr(item, name) for name in self._columns] for item in self]


class Stream(Generic[Item]):
    """One result for each record, in order, worked out in batches as it is read.

    Args:
        given: The caller's records. The DataFrame takes over their index, if they have one.
        columns: The names of the DataFrame's columns.
        cells: Gives a result's value for each column.
    """

    def __init__(
        self,
        items: Iterator[Item],
        given: Iterable[Any],
        columns: Sequence[str],
        cells: Callable[[Item], Sequence[Any]],
    ) -> None:
        self._items, self._columns, self._cells = items, columns, cells
        self._index = given.index if hasattr(given, "iloc") else None  # type: ignore[attr-defined]
        self._shown: list[Item] = []
        self._taken = 0

    def __iter__(self) -> Iterator[Item]:
        return self

    def __next__(self) -> Item:
        item = self._shown.pop(0) if self._shown else next(self._items)
        self._taken += 1
        return item

    def to_frame(self) -> "pd.DataFrame":
        """A DataFrame of the results that have not been read yet."""
        index = None if self._index is None else self._index[self._taken :]
        return frame(map(self._cells, self), self._columns, index)

    def _repr_html_(self) -> str:
        """Shows the first results, which are still there to be read afterwards."""
        self._shown += itertools.islice(self._items, _PREVIEW_ROWS + 1 - len(self._shown))
        table = html_table(self._columns, map(self._cells, self._shown[:_PREVIEW_ROWS]))
        more = "<p>There are more: <code>.to_frame()</code> gives them all.</p>"
        return table + more * (len(self._shown) > _PREVIEW_ROWS)


def html_table(columns: Sequence[str], rows: Iterable[Any]) -> str:
    """A table without the columns that are empty throughout."""
    cells = [[_cell(value) for value in row] for row in rows]
    kept = [n for n in range(len(columns)) if not cells or any(row[n] for row in cells)]

    def line(tag: str, texts: Sequence[str]) -> str:
        opening = f'<{tag} style="text-align: left">'
        return f"<tr>{''.join(f'{opening}{html.escape(texts[n])}</{tag}>' for n in kept)}</tr>"

    body = "".join(line("td", row) for row in cells)
    return as_written(f"<table><thead>{line('th', columns)}</thead><tbody>{body}</tbody></table>")


def as_written(markup: str) -> str:
    """Keeps a notebook from setting what lies between two `$` as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value[:3])) + ", …" * (len(value) > 3)
    text = f"{value:.3f}" if isinstance(value, float) else "" if value is None else str(value)
    return text[:_CELL_CHARACTERS] + "…" * (len(text) > _CELL_CHARACTERS)


def frame(rows: Iterable[Any], columns: Sequence[str] = (), index: Any = None) -> "pd.DataFrame":
    """The rows, which are dicts or have a value for each of the `columns`, as a DataFrame."""
    try:
        import pandas as pd
    except ModuleNotFoundError:
        raise InputError("A DataFrame needs pandas.\nInstall it: pip install pandas") from None
    return pd.DataFrame(list(rows), index, list(columns) or None)
