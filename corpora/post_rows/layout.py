"""Which columns of a table of posts play which role, by their names and their first cells."""

import functools
import re
from typing import NamedTuple

from corpora import storage
from corpora.post_rows.columns import NAMES, numbered, post_columns
from corpora.post_rows.faq import faq_columns
from corpora.post_rows.sample import Sample
from corpora.post_rows.tickets import is_day_first
from corpora.source import Source
from corpora.tables import json_rows
from corpora.tables.columns import Columns, name_key
from corpora.tables.rows import table_format
from corpora.tables.sample import first_rows
from corpora.tags import usual_separator

_TEXTS = NAMES["text"].split()[:-1]  # Here a title is a title, even where it is all the text.
_MORE_TAGS = re.compile(r"components?")
_NUMBERED_TAGS = re.compile(r"(labels?|tags?)\d++(name)?")  # As in `labels/0/name` and `Tag 1`.
_KEPT_TAGS = re.compile(r"meta(data)?\.(labels|tags)")  # Where Confluence has them.
_ISSUE_KEY = re.compile(r"[A-Z][A-Z0-9_]*+-\d++")
_ISSUE_OF_COMMENT = ("issueurl", "issuenumber", "ticketid")


class Layout(NamedTuple):
    """How to read a table of posts.

    Attributes:
        source: The source, with the path of its records settled.
        roles: The column of each role that has one in the first rows.
        separators: For each role that holds tags, what stands between them.
        header: Every column's name or path.
        guess: The column that seems to hold the text, if it has none of the usual names.
        unread: Other columns that hold much text.
        private_notes: The roles of the comments that are for the staff alone.
        is_day_first: How the time of update is written, if the first rows show it.
    """

    source: Source
    columns: Columns
    roles: dict[str, str]
    separators: dict[str, str | None]
    header: list[str]
    guess: str | None
    unread: list[str]
    private_notes: frozenset[str]
    is_day_first: bool | None

    @property
    def has_subjects(self) -> bool:
        """Whether the tags may be URIs, which a vocabulary labels."""
        is_named = name_key(self.roles.get("tags", "")) in ("subjects", "subjecturis")
        return is_named or bool(self.source.vocabulary_path)

    @property
    def is_jira(self) -> bool:
        keys = {name_key(name.rpartition(".")[2]) for name in self.header}
        return "summary" in keys and bool(keys & {"issuekey", "key"})

    @property
    def is_labelled(self) -> bool:
        """Whether the rows have spans that name entities."""
        return bool(self.columns.configured.get("spans"))


def layout_of(source: Source) -> Layout:
    return _layout(source, storage.stat(source.path))


@functools.lru_cache(maxsize=8)
def _layout(source: Source, version: object) -> Layout:
    usual = post_columns(source)
    if table_format(source) is json_rows.rows:
        source = source.model_copy(update={"records": json_rows.records_path(source, usual)})
    sample = Sample(first_rows(source, usual))
    columns = _settled(source, usual, sample)
    paths = [name for name in columns.configured.values() if name and "." in name]
    roles = columns.match([*sample.top, *paths])
    separators = {
        role: source.tag_separator or _separator(role, name, sample)
        for role, name in {"tags": "", **roles}.items()
        if role.startswith("tags")
    }
    for role in roles.keys() & {"tag", "tags"}:
        if not source.tag_separator and sample.joins_labels_by_hash(roles[role]):
            separators[role] = "#"
    replies = (role for role in roles if role.startswith("replies"))
    notes = frozenset(role for role in replies if sample.holds_private_notes(roles[role]))
    day_first = is_day_first(sample.cells.get(roles.get("updated", ""), ()))
    guess, unread = (None, []) if source.text else sample.wordy_columns(roles)
    header = list(sample.cells)
    return Layout(source, columns, roles, separators, header, guess, unread, notes, day_first)


def _settled(source: Source, usual: Columns, sample: Sample) -> Columns:
    """The usual columns, with those set that their names alone would get wrong."""
    barred = {name_key(name) for name in sample.top if sample.is_no_text(name)}
    found: dict[str, str] = {}
    if verdict := sample.verdict_column():
        found["verdict"] = verdict
    if spans := sample.span_column():
        found["spans"] = spans
    if sample.has_stamped_comments():
        barred.add("comment")
    names = NAMES | {"text": " ".join(key for key in _TEXTS if key not in barred)}
    if verdict:
        names["tags"] += " accept"  # Prodigy's chosen options.
    columns = usual._replace(names=names, stand_ins={"text": "title"}, nested=False)
    given = {role: name for role, name in usual.configured.items() if name}
    columns = columns._replace(configured=usual.configured | found)

    is_flat = columns.fits(sample.top) and not any("." in name for name in source.text_columns)
    holder = "" if is_flat else sample.holder(source.text_columns)
    fields = {name.removeprefix(holder): name for name in sample.inside(holder)}
    if holder:
        usable = [key for key, name in fields.items() if not sample.is_no_text(name)]
        inner = Columns(NAMES | {"text": " ".join(_TEXTS)}, ()).match(usable)
        found = {role: fields[key] for role, key in inner.items() if role != "spans"} | found
    roles = columns.match(sample.top) | found | given
    if "text" not in roles and sample.is_doccano:
        roles["text"] = found["text"] = "data"
    faq = {} if spans else faq_columns(roles, fields, sample)
    if faq and source.text_columns in ([], [faq["text"]]):
        found, roles = found | faq, roles | faq
        names["parent"] = "parentid"
    if not roles.keys() & {"text", "title"} and not sample.wordy_columns(roles)[0]:
        names["text"] = " ".join(_TEXTS)  # `check` will say what is odd about such a text.

    if not source.tags:
        found |= _tag_columns(roles, fields, sample)
    if source.replies is None and not spans:
        taken = {name for role, name in roles.items() if role != "replies"}
        replies = sample.reply_columns([*dict.fromkeys([*fields.values(), *sample.top])], taken)
        found = {role: name for role, name in found.items() if role != "replies"}
        found |= numbered("replies", replies)
        # The usual names stand only for a column that the first rows lack.
        seen = set(map(name_key, sample.top))
        names["replies"] = " ".join(key for key in names["replies"].split() if key not in seen)
    else:
        del names["replies"]
        found.pop("replies", None)
    found |= _links_to_threads(roles, names, sample)
    configured = usual.configured | found | given
    # Jira can give its fields again as HTML, but without their marks.
    marked = holder.removesuffix(".").replace("renderedFields", "fields")
    return columns._replace(configured=configured, holder=marked)


def _tag_columns(roles: dict[str, str], fields: dict[str, str], sample: Sample) -> dict[str, str]:
    """Jira's components are tags beside its labels, and some tables have a column for each tag."""
    main = roles.get("tags")
    if (classes := sample.class_columns()) and "tokens" not in sample.top:
        return numbered("tags", [*dict.fromkeys(filter(None, [main, *classes]))])
    if not roles.keys() & {"tags", "tag"} and (
        kept := [*filter(_KEPT_TAGS.fullmatch, sample.cells)]
    ):
        return {"tags": kept[0]}
    more = [name for key, name in fields.items() if _NUMBERED_TAGS.fullmatch(name_key(key))]
    if main or not all(sample.holds_names(name) for name in more):
        more = []
    if not main or name_key(main) != "tags":
        more += [name for key, name in fields.items() if _MORE_TAGS.fullmatch(name_key(key))]
    more = [name for name in more if name not in roles.values()]
    if more and not main and "tag" in roles and not _NUMBERED_TAGS.fullmatch(name_key(more[0])):
        return {}
    return numbered("tags", [*filter(None, [main]), *more]) if more else {}


def _links_to_threads(
    roles: dict[str, str], names: dict[str, str], sample: Sample
) -> dict[str, str]:
    """The columns of ids that only some kinds of table have."""
    by_key = {name_key(name): name for name in sample.top}
    key = by_key.get("issuekey") or by_key.get("key")
    if key and sample.all_match(key, _ISSUE_KEY):
        del names["parent"]  # In Jira, an issue with a parent is no reply.
        return {"id": key}
    if "position" in roles and "topicid" in by_key and "thread" not in roles:
        return {"thread": by_key["topicid"]}
    issues = [by_key[key] for key in _ISSUE_OF_COMMENT if key in by_key]
    is_comments = not roles.keys() & {"title", "tags", "tag", "parent", "thread"}
    return {"parent": issues[0]} if is_comments and issues and issues[0] != roles.get("id") else {}


def _separator(role: str, name: str, sample: Sample) -> str | None:
    key = name_key(name.rpartition(".")[2])
    is_one_name = _MORE_TAGS.fullmatch(key) or _NUMBERED_TAGS.fullmatch(key) or role != "tags"
    return usual_separator(sample.cells.get(name, ())) or ("," if is_one_name else None)
