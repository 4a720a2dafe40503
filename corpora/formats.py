"""The readers of posts, and the choice among them, which `init`, `check` and a run share."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from corpora import full_texts, lines, post_tables, text_files
from corpora.archives import suffix
from corpora.conversations import mail, slack
from corpora.masking import without_key_lines
from corpora.pages import mediawiki
from corpora.pages.files import holds_page, is_page
from corpora.pages.includes import companions
from corpora.pages.page import read_page
from corpora.records import Post, Reject, ThreadTags
from corpora.source import Shard, Source
from corpora.tables.rows import FORMATS, table_format

MAX_PLAIN_LINE = 256 * 2**20  # Some corpora, such as text8, are a single line.


class Reader(NamedTuple):
    """One way of reading posts.

    Attributes:
        mask: The default of an input's `mask` key. A page's addresses say whom to write to.
        companions: The other files that it opens.
    """

    read: Callable[[Shard], Iterator[Post | ThreadTags | Reject]]
    mask: str
    companions: Callable[[Shard], Iterable[str]] = lambda shard: ()


def _read_lines(shard: Shard) -> Iterator[Post]:
    name, numbered = shard.name, lines.shard_lines(shard, MAX_PLAIN_LINE)
    posts = (Post(text, id=f"{name}:{at}") for at, line in numbered if (text := line.strip()))
    return without_key_lines(posts)


PAGE = Reader(read_page, "credentials", lambda shard: companions(shard.source, shard.root))
LINES = Reader(_read_lines, "credentials")
TABLE = Reader(post_tables.read_table, "all", post_tables.companions_of)
# Any other name is a page's markup.
_BY_NAME = {
    "lines": LINES,
    "table": TABLE,
    "mail": Reader(mail.read_mail, "all"),
    "slack": Reader(slack.read_export, "all", lambda shard: slack.listings(shard.source.path)),
    "mediawiki": Reader(mediawiki.read_pages, "credentials"),
    "full-text": Reader(full_texts.read_full_text, "credentials", full_texts.companions_of),
}
# The first that fits a file reads it.
_TESTS: list[tuple[str, Callable[[Source], object]]] = [
    ("page", lambda source: is_page(source.path)),
    ("slack", slack.is_export),
    ("mediawiki", lambda source: mediawiki.is_export(source.path)),
    ("full-text", lambda source: full_texts.subject_files(source.path)),
    ("mail", lambda source: suffix(source.path) not in FORMATS and mail.is_mail(source)),
    ("table", table_format),
    ("page", holds_page),
]


def named_format(source: Source) -> str | None:
    """The file's format, unless it is text that only `text_files` can judge."""
    return source.format or next((name for name, fits in _TESTS if fits(source)), None)


def reader_of(source: Source) -> tuple[Reader, Source]:
    """One file's reader, and the source to give to it."""
    if name := named_format(source):
        return _BY_NAME.get(name, PAGE), source
    markup = text_files.settled_markup(source)
    return (PAGE, source.model_copy(update={"format": markup})) if markup else (LINES, source)
