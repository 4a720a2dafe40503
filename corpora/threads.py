"""The name of a post's thread, which decides whether the post is trained on or held out.

It must not change when rows are added, reordered, or repeated in another file. So a thread is
known by the words of its first post, or by its id where the config names a `site`.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Iterator

from corpora import companions, storage
from corpora.disk_map import DiskMap
from corpora.markup.escapes import unescape
from corpora.post_rows.columns import all_of
from corpora.post_rows.layout import layout_of
from corpora.post_rows.private import private_mark
from corpora.records import Reject
from corpora.rejects import Malformed
from corpora.source import Shard, Source
from corpora.tables import xml_index
from corpora.tables.cells import as_id
from corpora.tables.columns import Cells
from corpora.tables.rows import rows

REPLY_TO = "reply to "  # Starts the thread of a reply whose first post is not in its table.
_MAX_DEPTH = 100  # Of replies to replies. It also ends a cycle.


def digest(*texts: str) -> str:
    """A short name for these words, whatever the spaces between them."""
    words = " ".join(" ".join(texts).split())
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]


def parent_of(cells: Cells) -> str:
    """The id of the post that this row answers, or empty."""
    parent = as_id(cells.get("parent"))
    if "/issues/" in parent:  # GitHub's comments give their issue's address.
        parent = parent.rpartition("/")[2]
    return "" if not parent or parent in ("0", "-1", as_id(cells.get("id"))) else parent


class PrivateThreads:
    """The threads of a table whose first post is private, which makes their replies private too."""

    def __init__(self, shard: Shard) -> None:
        source = shard.source
        if questions := companions.questions_beside(source.path):
            source = Source(path=questions, encoding=source.encoding)
        self._source, self._is_sample = source, shard.is_sample
        self._seen: set[str] = set()

    def add(self, cells: Cells) -> bool:
        """Notes a private row, and returns whether its whole thread is private."""
        if as_id(cells.get("thread")) and not as_id(cells.get("position")):
            return self.holds(cells)  # Only the rows' order tells which is the first.
        self._seen.add(thread := _opened_by(cells))
        return bool(thread)

    def holds(self, cells: Cells) -> bool:
        """Whether the row is a reply in one of them."""
        thread = as_id(cells.get("thread")) or parent_of(cells)
        return bool(thread) and (thread in self._seen or thread in self._anywhere)

    @functools.cached_property
    def _anywhere(self) -> frozenset[str]:
        if self._is_sample:
            return frozenset()
        return _private_threads(self._source, storage.stat(self._source.path))


@functools.lru_cache(maxsize=2)
def _private_threads(source: Source, version: object) -> frozenset[str]:
    layout, found, opened = layout_of(source), set(), DiskMap()
    if not layout.columns.mark_columns(layout.header):  # Spares most tables a second pass.
        return frozenset()
    table = rows(Shard(layout.source), layout.columns)
    for cells in (row[1] for row in table if not isinstance(row, Reject)):
        with contextlib.suppress(Malformed):
            if opened.add(thread := _opened_by(cells), "") and private_mark(cells.get("marks", {})):
                found.add(thread)
    return frozenset(found)


def _opened_by(cells: Cells) -> str:
    """The thread that the row may be the first post of, or empty."""
    if parent_of(cells) or as_id(cells.get("position")) not in ("", "1"):
        return ""
    return as_id(cells.get("thread")) or as_id(cells.get("id"))


class Threads:
    """Names the threads of one table."""

    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._prefix = f"{shard.source.site}:" if shard.source.site else ""
        self._seen = DiskMap()
        self._questions = companions.questions_beside(shard.source.path)

    def remember(self, post: str, thread: str) -> bool:
        """Notes a post's thread, for its replies to find, and returns whether its id is new."""
        return self._seen.add(post, thread)

    def of_row(self, cells: Cells) -> str:
        if named := as_id(cells.get("thread")):
            return named
        if parent := parent_of(cells):
            return self.of_id(parent)
        own = self._prefix and as_id(cells.get("id"))
        return self._prefix + (own or _opening(cells))

    def of_id(self, post: str) -> str:
        """The thread of the post that has this id."""
        if self._prefix:
            return self._prefix + post
        if not self._questions and (seen := self._seen.get(post)):
            return seen
        thread = REPLY_TO + post
        for _ in range(0 if self._shard.is_sample else _MAX_DEPTH):
            if not (found := self._by_id(thread.removeprefix(REPLY_TO))):
                break
            if not (thread := found).startswith(REPLY_TO):
                break
        return thread

    def of_tag(self, tag: str) -> str:
        return f"{self._prefix}tag:{tag}"

    @functools.cached_property
    def _by_id(self) -> Callable[[str], str | None]:
        source = self._shard.source
        if self._questions:
            source = Source(path=self._questions, encoding=source.encoding)
        return _threads_by_id(source, storage.stat(source.path))


@functools.lru_cache(maxsize=2)
def _threads_by_id(source: Source, version: storage.Stat) -> Callable[[str], str | None]:
    """One pass over the table, which its shards share until the file's `version` changes."""
    layout = layout_of(source)
    if xml_index.can_index(source) and layout.roles.get("id") == "Id":
        index = xml_index.RowIndex(source.path)

        def look_up(post: str) -> str | None:
            row = index.row(post) or {}
            cells = {role: row[name] for role, name in layout.columns.match(row).items()}
            return _link(cells) if cells else None

        return look_up

    def pairs() -> Iterator[tuple[str, str]]:
        for row in rows(Shard(layout.source), layout.columns):
            with contextlib.suppress(Malformed):  # It is reported where the posts are read.
                if not isinstance(row, Reject) and (own := as_id(row[1].get("id"))):
                    yield own, _link(row[1])

    return DiskMap(pairs()).get


def _link(cells: Cells) -> str:
    """A post's thread, or for a reply, where to look next."""
    return REPLY_TO + parent if (parent := parent_of(cells)) else _opening(cells)


def _opening(cells: Cells) -> str:
    texts = [cells.get("title"), *all_of("text", cells)]
    parts = [unescape(str(text)) for text in texts if text]
    return digest(*parts or [as_id(cells.get("id"))])
