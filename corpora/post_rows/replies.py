"""The comments that a row holds: objects in a list, or text in cells."""

import functools
from collections.abc import Iterator
from typing import Any

from corpora.post_rows.body import in_best_form
from corpora.post_rows.columns import NAMES
from corpora.post_rows.journal import comments_in
from corpora.post_rows.private import private_mark
from corpora.tables.cells import has_words, structure
from corpora.tables.columns import Cells, Columns, name_key
from corpora.tables.envelope import REPLY_LISTS
from corpora.tables.grid import Repeated

_REPLY = Columns(
    {
        "text": NAMES["text"].removesuffix(" title") + " note notes",
        "id": "id commentid answerid postid",
        "url": NAMES["url"],
        "thread": "topicid",
        "position": NAMES["position"],
    },
    (),
)
_HOLDERS = REPLY_LISTS | {"nodes", "edges", "node", "posts", "children", "results", "data"}


def replies_in(cell: Any) -> Iterator[Cells]:
    """Each reply's cells, replies to replies included. A count or an address holds none.

    A private reply, and each one under it, has the name of the mark as its "private" cell.
    """
    unread = [(cell.parts if isinstance(cell, Repeated) else structure(cell), "")]
    while unread:
        value, mark = unread.pop()
        if isinstance(value, list | tuple):
            unread += ((item, mark) for item in reversed(value))
        elif isinstance(value, dict):
            inner = {
                key: part
                for key, part in value.items()
                if isinstance(in_best_form(part), list | dict) and name_key(key) in _HOLDERS
            }
            mark = mark or private_mark(value)
            unread += ((part, mark) for part in reversed(inner.values()))
            cells = _cells({key: part for key, part in value.items() if key not in inner})
            if "text" in cells and value.get("system") is not True:  # As in "changed the title".
                yield marked(cells, mark)
        elif has_words(value):
            yield from (marked(cells, mark) for cells in comments_in(value))


def marked(reply: Cells, mark: str) -> Cells:
    return reply | {"private": mark} if mark else reply


def _cells(reply: dict[str, Any]) -> Cells:
    cells = {role: reply[name] for role, name in _match(tuple(reply)).items()}
    if "text" not in cells:  # It has a name that we do not know.
        texts = (text for text in reply.values() if has_words(text) and text.count(" ") > 2)
        if text := max(texts, key=len, default=""):
            cells["text"] = text
    return cells


@functools.lru_cache(maxsize=256)
def _match(names: tuple[str, ...]) -> dict[str, str]:
    return _REPLY.match(names)
