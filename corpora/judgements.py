"""A server's request log as judged questions.

Each request is a line, and so is each mark that a reader gave a source. Both have a `time` and a
`version`, by which they are told from the rows of any other file of questions.
"""

from collections.abc import Iterable, Iterator

from corpora.records import Reject
from corpora.tables.columns import Cells, Columns, Row

RIGHT, WRONG = "sources", "wrong_sources"
NAMES = {"time": "time", "version": "version", WRONG: "wrongsources"}
_LOGGED = "time", "version", "question", "found"
REQUESTS = Columns({name: name for name in _LOGGED}, _LOGGED)
"""The columns by which a log is known, even if nobody has judged its first lines."""

_ANSWERS = {"answer", "answers", "holds"}


def judged(path: str, rows: Iterable[Row | Reject]) -> Iterator[Row | Reject]:
    """The rows, with one for all the marks of a question, in which a source's last mark counts.

    A request that nobody has judged is skipped. So is a question with only wrong sources, since
    the text may still answer it elsewhere.
    """
    marked: dict[str, tuple[int, Cells, dict[str, bool]]] = {}
    for row in rows:
        if isinstance(row, Reject) or not row[1].keys() >= {"time", "version"}:
            yield row
            continue
        line, cells = row
        if marks := _marks(cells):
            marked.setdefault(str(cells.get("text")).strip(), (line, cells, {}))[2].update(marks)
        elif cells.keys() & {RIGHT, *_ANSWERS}:
            yield row
        else:
            yield Reject(path, line, "nobody has judged this request", "skipped")
    for line, cells, marks in marked.values():
        if right := [source for source, is_right in marks.items() if is_right]:
            yield line, cells | {RIGHT: right}
        else:
            yield Reject(path, line, "no source of this question is marked right", "skipped")


def _marks(cells: Cells) -> dict[str, bool]:
    """Whether each source is right. Empty for a row to which someone has added an answer."""
    keys = [key for key in (RIGHT, WRONG) if isinstance(cells.get(key), list)]
    if cells.keys() & _ANSWERS:
        return {}
    return {str(source): key == RIGHT for key in keys for source in cells[key]}
