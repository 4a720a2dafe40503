"""Joins the posts that belong together, in whichever files they are.

The work is done in a database on the disk, so that memory does not grow with the number of posts.
It holds ids and tags, and no text.
"""

import sqlite3
from collections.abc import Iterable

from components.corpus.cache import Cache, read_table
from components.corpus.corpus import Joins
from components.corpus.records import LINE
from components.example_gen.thread_names import ThreadNames
from corpora.records import Reject, ThreadTags
from corpora.threads import REPLY_TO

_COLUMNS = ["id", "thread", "is_reply", "tags", "ticket", "updated", "file"]
_TABLES = """
CREATE TABLE posts(shard, row, id, thread, is_reply, tags, ticket, updated, file, fate);
CREATE TABLE listed(thread, tags);
CREATE TABLE private(thread, ticket, updated, file);
"""
_JOIN = """
CREATE INDEX by_shard ON posts(shard);
CREATE INDEX by_thread ON posts(thread) WHERE NOT is_reply;
CREATE INDEX by_id ON posts(id) WHERE NOT is_reply;
CREATE INDEX listed_by_thread ON listed(thread);
CREATE TABLE copies AS
    SELECT ticket, updated, file FROM posts WHERE ticket != ''
    UNION SELECT ticket, updated, file FROM private WHERE ticket != '';
CREATE INDEX by_ticket ON copies(ticket);
UPDATE posts SET fate = 'superseded' WHERE ticket != '' AND EXISTS (
    SELECT 1 FROM copies AS other WHERE other.ticket = posts.ticket
    AND (other.updated, other.file) > (posts.updated, posts.file));
DELETE FROM private WHERE thread = '' OR EXISTS (
    SELECT 1 FROM copies AS other WHERE other.ticket = private.ticket
    AND (other.updated, other.file) > (private.updated, private.file));
UPDATE posts SET fate = 'private' WHERE fate IS NULL AND thread IN (SELECT thread FROM private);
"""
# Of two exports that overlap, the later has replies whose question is in the other. The id may be
# another site's, so such a reply takes that thread's side of the split, but not its tags.
_CHANGED = """
SELECT row, fate, thread, tags,
    CASE WHEN thread GLOB :reply_to || '*' THEN (
        SELECT min(thread) FROM posts WHERE NOT is_reply AND fate IS NULL
        AND id = substr(post.thread, length(:reply_to) + 1)) END,
    CASE WHEN is_reply THEN (
        SELECT group_concat(tags, ' ') FROM posts WHERE NOT is_reply AND fate IS NULL
        AND thread = post.thread) END,
    (SELECT group_concat(tags, ' ') FROM listed WHERE thread = post.thread)
FROM posts AS post WHERE shard = :shard ORDER BY row
"""
# Ids that several threads share are told apart by their order.
_FIRST_POSTS = f"""
SELECT id || ' ' || row_number() OVER (PARTITION BY id ORDER BY min(rowid)), thread FROM posts
WHERE NOT is_reply AND fate IS NULL AND thread GLOB '{"[0-9a-f]" * 16}' GROUP BY id, thread
"""


class Threads:
    """Add all that was read, call `join`, and then ask for each shard's `joins`.

    Attributes:
        renamed: After `join`, the name that each thread keeps whose first post has been edited.
    """

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._database = sqlite3.connect("")  # A temporary file, which goes when it is closed.
        self._database.executescript(_TABLES)

    def close(self) -> None:
        self._database.close()

    def add_shard(self, number: int, name: str) -> None:
        columns = read_table(self._cache.path(name), _COLUMNS).to_pydict()
        columns["tags"] = list(map(" ".join, columns["tags"]))
        rows = enumerate(zip(*(columns[name] for name in _COLUMNS), strict=True))
        self._database.executemany(
            "INSERT INTO posts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            ((number, row, *own) for row, own in rows if not own[1].startswith(LINE)),
        )

    def add_tags(self, listed: Iterable[ThreadTags]) -> None:
        rows = ((_text(thread), _text(" ".join(tags))) for thread, tags in listed)
        self._database.executemany("INSERT INTO listed VALUES (?, ?)", rows)

    def add_private(self, rejects: Iterable[Reject]) -> None:
        """A private record takes its replies with it, and the older copies of its ticket."""
        rows = (
            (_text(reject.thread), _text(reject.ticket), reject.updated, _text(reject.path))
            for reject in rejects
            if reject.thread or reject.ticket
        )
        self._database.executemany("INSERT INTO private VALUES (?, ?, ?, ?)", rows)

    def join(self, earlier: ThreadNames) -> ThreadNames:
        """Returns what the next run is to be given."""
        self._database.executescript(_JOIN)
        names = ThreadNames.of(self._database.execute(_FIRST_POSTS)).after(earlier)
        self.renamed = names.renamed()
        return names

    def joins(self, number: int) -> Joins:
        dropped, joined = [], []
        found = self._database.execute(_CHANGED, {"shard": number, "reply_to": REPLY_TO})
        for row, fate, thread, own, elsewhere, inherited, listed in found:
            if fate:
                dropped.append(row)
            elif elsewhere or inherited or listed or thread in self.renamed:
                tags = sorted({*own.split(), *(inherited or "").split(), *(listed or "").split()})
                name = elsewhere or thread
                joined.append((row, self.renamed.get(name, name), tags))
        return Joins(dropped, joined)

    def dropped(self) -> Iterable[tuple[str, str, str]]:
        """The file, id and fate of each post that is left out: "superseded" or "private"."""
        return self._database.execute("SELECT file, id, fate FROM posts WHERE fate IS NOT NULL")

    def repeated(self) -> tuple[int, str]:
        """How many threads were read more than once, and the id of one."""
        return self._database.execute(
            """SELECT coalesce(sum(copies - 1), 0), min(id) FROM (
                SELECT id, count(*) AS copies FROM posts WHERE NOT is_reply AND fate IS NULL
                GROUP BY thread, id HAVING copies > 1)"""
        ).fetchone()


def _text(text: str) -> str:
    return text.encode(errors="replace").decode()
