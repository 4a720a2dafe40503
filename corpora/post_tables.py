"""Posts from any table: a dump's `Posts.xml`, a tracker's export, labelled text, a workbook."""

import functools
from collections.abc import Iterator
from typing import Any

from corpora import companions, storage
from corpora.masking import masked, shortened
from corpora.post_rows import spans, tickets
from corpora.post_rows.body import titled_body
from corpora.post_rows.columns import all_of
from corpora.post_rows.layout import Layout, layout_of
from corpora.post_rows.private import private_mark
from corpora.post_rows.replies import marked, replies_in
from corpora.records import Post, Reject, ThreadTags, WordPair, entity_name, no_text
from corpora.rejects import Malformed, parse_each, parse_numbered, strict
from corpora.source import Shard, Source
from corpora.tables import workbook
from corpora.tables.cells import as_id, as_text, shown, web_address, word
from corpora.tables.columns import Cells, Columns
from corpora.tables.rows import rows, table_format
from corpora.tags import parse_tags
from corpora.threads import PrivateThreads, Threads, parent_of
from corpora.vocabulary import Subjects, vocabularies

TAG_TABLE = Columns({"id": "postid questionid id", "tag": "tag tagname tags label"}, ("id", "tag"))
_TAG_NAMES = Columns({"tag": "tagname", "excerpt": "excerptpostid", "wiki": "wikipostid"}, ("tag",))
_EXCERPT, _WIKI = "4", "5"  # Stack Exchange's post types for a tag's definition and its page.
_UNUSED = ("reject", "ignore")  # Prodigy's verdicts on a row that is not to be learnt from.
_IN_PRIVATE_THREAD = "it is a reply in a private thread"


def tags_table(source: Source) -> str | None:
    """The path of the second table that holds these posts' tags, if there is one."""
    return source.tags_path or companions.tags_beside(source.path)


def companions_of(shard: Shard) -> list[str]:
    """The other files that a table is read with."""
    source = shard.source
    paths = [tags_table(source), companions.questions_beside(source.path)]
    layout = layout_of(source)
    if "type" in layout.roles:
        paths.append(companions.tag_names_beside(source.path))
    return [
        *filter(None, paths),
        *(vocabularies(source, shard.root) if layout.has_subjects else ()),
    ]


def read_table(shard: Shard) -> Iterator[Post | ThreadTags | Reject]:
    """Each row's post, and its comments as replies."""
    layout = layout_of(shard.source)
    source = layout.source
    if layout.guess:
        raise layout.columns.missing(source, 1, layout.header, "text", layout.guess)
    posts = _Posts(shard, layout)
    table = rows(shard._replace(source=source), layout.columns)
    yield from parse_numbered(source.path, table, posts.parse)
    yield from (Reject(source.path, 1, note, "noted") for note in left_out(layout))
    yield from posts.notes.values()
    yield from posts.subjects.notes()


def left_out(layout: Layout) -> Iterator[str]:
    """What the user should know of the parts of a table that are not read."""
    if layout.unread:
        names = ", ".join(
            f'"{name}"' for name in [layout.roles.get("text"), *layout.unread] if name
        )
        yield f"not read: the text in {', '.join(layout.unread)}. To read it, set text = [{names}]"
    is_workbook = table_format(layout.source) is workbook.rows
    if is_workbook and (others := workbook.sheet_names(layout.source, layout.columns)[1]):
        yield f'other sheets are not read. To read one, add an entry with sheet = "{others[0]}"'


def read_tags(source: Source, path: str) -> Iterator[ThreadTags | Reject]:
    """The tags that the table at `path` gives to the source's posts."""
    if not source.tags_path and "tags" in layout_of(source).roles:
        return iter(())  # Then the Tags.csv beside it lists the tags, and its ids are their own.
    threads = Threads(Shard(source))
    table = Source(path=path, encoding=source.encoding)
    columns = TAG_TABLE._replace(configured=dict(zip(["tag"], source.tag_columns, strict=False)))

    def parse(cells: Cells) -> Iterator[ThreadTags]:
        if not (post := as_id(cells.get("id"))):
            raise Malformed("the id is missing")
        if tags := parse_tags(cells.get("tag"), source.tag_separator or "|"):
            yield ThreadTags(threads.of_id(post), tags)

    return parse_each(path, rows(Shard(table), columns), parse)


def read_span_types(source: Source) -> Iterator[WordPair]:
    """Each entity that a span names, with the span's label. Faults show where posts are read."""
    layout = layout_of(source)

    def parse(cells: Cells) -> list[tuple[str, str]]:
        is_private = not source.include_private and private_mark(cells.get("marks", {}))
        if is_private or cells.get("verdict") in _UNUSED:
            return []
        labels, text = spans.labels_of(cells, True), as_text(cells.get("text"), "text")
        if source.mask != "none":
            text = masked(text, with_addresses=source.mask != "credentials")
        return [pair for pair in labels.types if pair[0] in entity_name(text)] if labels else []

    found = parse_each(source.path, rows(Shard(layout.source), layout.columns), parse)
    pairs = dict.fromkeys(pair for pair in found if not isinstance(pair, Reject))
    return (WordPair(*pair) for pair in pairs)


class _Posts:
    """Makes posts of one table's rows.

    Attributes:
        notes: The first note of each kind.
    """

    def __init__(self, shard: Shard, layout: Layout) -> None:
        source = shard.source
        self.notes: dict[str, Reject] = {}
        self._path, self._name, self._threads = source.path, shard.name, Threads(shard)
        self._separators = {"tag": source.tag_separator or ",", **layout.separators}
        self._layout, self._is_labelled, self._is_jira = layout, layout.is_labelled, layout.is_jira
        self._site, self._include_private = source.site, source.include_private
        self._private_threads = PrivateThreads(shard)
        self._has_tags_elsewhere = bool(
            source.site or tags_table(source) or companions.questions_beside(source.path)
        )
        # A table with no tags of its own or beside it may go by the ids of the one that has them.
        has_tags = layout.roles.keys() & {"tags", "tag"} or tags_table(source)
        self._shares_ids = self._has_tags_elsewhere and not has_tags
        self._has_threads = bool(layout.roles.keys() & {"parent", "thread"})
        self._tag_of = _tags_by_post(source) if "type" in layout.roles else {}
        self.subjects, self._has_subjects = Subjects(shard), layout.has_subjects
        self._rows = self._last_line = 0

    def parse(self, line: int, cells: Cells) -> Iterator[Post | ThreadTags | Reject]:
        if (verdict := cells.get("verdict")) in _UNUSED:
            yield Reject(self._path, line, f'its answer is "{verdict}"', "skipped")
            return
        replies = self._replies(cells)
        if replies and "text" not in cells and as_id(replies[0].get("position")) == "1":
            cells = replies.pop(0) | cells  # A forum's topic has its text in its first post.
        ticket = self._ticket(line, cells)
        if not self._include_private and (reason := self._why_private(cells, replies)):
            yield from self._private_thread(
                Reject(self._path, line, reason, "private", **ticket), cells, replies
            )
            return
        if not (cells.keys() & {"text", "title", "type"} or all_of("text", cells)):
            raise Malformed("the text is missing")
        post = self._post(line, cells)._replace(**ticket)
        if post.text.strip():
            yield post
        else:
            yield no_text(self._path, line)
            is_joined = replies or self._has_threads or self._has_tags_elsewhere
            if post.tags and is_joined and as_id(cells.get("type")) not in (_EXCERPT, _WIKI):
                yield ThreadTags(post.thread, post.tags)
        for number, reply in enumerate(replies, 1):
            if "private" in reply and not self._include_private:
                reason = f"a comment is marked as private, by `{reply['private']}`"
                yield Reject(self._path, line, reason, "private")
            elif not (body := titled_body({"text": reply["text"]}, is_jira=self._is_jira)).text:
                yield no_text(self._path, line)
            elif number > 1 or not _repeats(body, post):
                yield body._replace(
                    thread=post.thread,
                    is_reply=True,
                    id=as_id(reply.get("id")) or f"{post.id}#{number}",
                    title=post.title,
                    url=web_address(reply.get("url")) or post.url,
                    **ticket,
                )

    def _replies(self, cells: Cells) -> list[Cells]:
        """The row's comments. ServiceNow may give each twice, in a column that mixes two others."""
        found: dict[object, Cells] = {}
        for role in (role for role in cells if role.startswith("replies")):
            mark = self._layout.roles[role] if role in self._layout.private_notes else ""
            for reply in replies_in(cells[role]):
                key = (reply["stamp"], reply["text"]) if "stamp" in reply else len(found)
                found[key] = found.get(key, {}) | marked(reply, mark)
        return list(found.values())

    def _why_private(self, cells: Cells, replies: list[Cells]) -> str:
        mark = cells.get("private") or private_mark(cells.get("marks", {}))
        if not mark and replies and _is_description(replies[0], cells):
            mark = replies[0].get("private")
        if mark:
            return f"it is marked as private, by `{mark}`"
        return _IN_PRIVATE_THREAD if self._private_threads.holds(cells) else ""

    def _private_thread(self, reject: Reject, cells: Cells, replies: list[Cells]) -> list[Reject]:
        """Nothing of its text is parsed, so that no message can quote it."""
        if self._private_threads.add(cells) and (self._site or cells.get("thread")):
            reject = reject._replace(thread=self._threads.of_row(cells))
        count = sum(not _is_description(reply, cells) for reply in replies)
        return [reject, *[Reject(*reject[:2], _IN_PRIVATE_THREAD, "private")] * count]

    def _ticket(self, line: int, cells: Cells) -> dict[str, Any]:
        """A post's `ticket` and `updated`, if it is sure to be the same in another export."""
        if not self._site and not cells.get("updated"):
            return {}
        own = as_id(cells.get("id"))
        key = tickets.tracker_key(own, web_address(cells.get("url")))
        if self._site and own:  # Comments in a file of their own may be numbered like tickets.
            key = f"{self._site}:{as_id(cells.get('thread')) or parent_of(cells)}/{own}"
        if not key:
            return {}
        updated = tickets.seconds(cells.get("updated"), self._layout.is_day_first)
        if not updated and cells.get("updated"):
            reason = (
                f"the time of update {shown(cells['updated'])} is ambiguous or no date, so it "
                "cannot show which export of a ticket is the newer. Write it as 2024-03-04 09:00"
            )
            self._note("times", line, reason)
        return {"ticket": key, "updated": updated} if updated or self._site else {}

    def _post(self, line: int, cells: Cells) -> Post:
        labels = spans.labels_of(cells, self._is_labelled)
        post = titled_body(cells, labels.mentions if labels else None, self._is_jira)
        if labels and labels.passages:
            self._note("spans", line, f"a span of over {spans.MAX_NAME} characters is no mention")
        tags = self._tags(cells, labels)
        defines = entity_name(as_text(cells["defines"], "name")) if "defines" in cells else ""
        own, thread = as_id(cells.get("id")), self._threads.of_row(cells)
        if own and not self._threads.remember(own, thread):
            reason = (
                f"the id {shortened(own, 60)} is repeated. "
                "Each of its rows is read, as a post of its own"
            )
            self._note("ids", line, reason)
        kind = as_id(cells.get("type"))
        if kind in (_EXCERPT, _WIKI) and (tag := self._tag_of.get(own) or next(iter(tags), "")):
            # A wiki often repeats the excerpt, so the two must be held out together.
            tags, thread = (tag,), self._threads.of_tag(tag)
            defines = tag if kind == _EXCERPT else ""
        is_reply = not tags and bool(
            self._shares_ids or parent_of(cells) or as_id(cells.get("thread"))
        )
        return post._replace(
            tags=tags,
            thread=thread,
            is_reply=is_reply,
            defines=defines,
            id=own or self._place(line),
            url=web_address(cells.get("url")),
        )

    def _tags(self, cells: Cells, labels: spans.Labels | None) -> tuple[str, ...]:
        found = {
            role: parse_tags(cell, separator)
            for role, separator in self._separators.items()
            if (cell := cells.get(role)) is not None and not (labels and spans.holds_spans(cell))
        }
        single = found.pop("tag", ())
        listed = [tag for tags in found.values() for tag in tags] or single
        if self._has_subjects:
            listed = self.subjects.labelled(listed)
        return tuple(dict.fromkeys([*listed, *(labels.tags if labels else ())]))

    def _place(self, line: int) -> str:
        """An id for a row that has none. A whole JSON file may be one line."""
        self._rows += 1
        if line <= self._last_line:
            return f"{self._name}:{line}.{self._rows}"
        self._last_line = line
        return f"{self._name}:{line}"

    def _note(self, kind: str, line: int, reason: str) -> None:
        self.notes.setdefault(kind, Reject(self._path, line, reason, "noted"))


def _is_description(reply: Cells, cells: Cells) -> bool:
    return bool(reply["text"]) and reply["text"] == cells.get("text")


def _repeats(reply: Post, post: Post) -> bool:
    """Zendesk lists a ticket's description again, as its first comment."""
    return reply.text.split() == post.text.removeprefix(post.title).split()


def _tags_by_post(source: Source) -> dict[str, str]:
    """The tag that each excerpt or wiki is about, by the post's id."""
    path = companions.tag_names_beside(source.path)
    return _read_tag_names(path, storage.stat(path)) if path else {}


@functools.lru_cache(maxsize=1)
def _read_tag_names(path: str, version: object) -> dict[str, str]:
    def parse(cells: Cells) -> list[tuple[str, str]]:
        posts = (as_id(cells.get(role)) for role in ("excerpt", "wiki"))
        return [(post, word(cells, "tag")) for post in posts if post]

    return dict(strict(parse_each(path, rows(Shard(Source(path=path)), _TAG_NAMES), parse)))
