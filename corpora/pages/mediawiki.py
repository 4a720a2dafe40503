"""A MediaWiki export, such as a Wikipedia dump. One page is in memory at a time."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from lxml import etree

from corpora.archives import open_bytes
from corpora.disk_map import DiskMap
from corpora.errors import InputError
from corpora.lines import first_bytes
from corpora.markup import wikitext
from corpora.markup.html import Element
from corpora.markup.spans import with_title
from corpora.pages.opening import opening
from corpora.records import Post, Reject, WordPair, entity_name, no_text
from corpora.rejects import Malformed
from corpora.source import Shard, Source
from corpora.tables.cells import web_address
from corpora.threads import digest

_START = re.compile(rb"(\xef\xbb\xbf)?\s*+(<[?!][^>]*+>\s*+)*+<mediawiki[\s>]")
_REDIRECT = re.compile(r"\s*+#REDIRECT\s*+:?\s*+\[\[([^\[\]|]++)", re.I)
_FIRST_CUSTOM = 100  # A wiki's own namespaces start here. The odd ones are for talk.
_NOT_ARTICLES = re.compile(
    "portal|draft|book|timedtext|module|gadget|property|form|concept|widget|user|blog|thread|board"
    "|message|forum|topic|translations|campaign|event|mos|education|summary|map"
)
_MAX_REDIRECTS = 3  # In a row. It also ends a cycle.


class _Page(NamedTuple):
    line: int
    id: str
    title: str
    text: str
    redirect: str
    is_article: bool


def is_export(path: str) -> bool:
    return _START.match(first_bytes(path)) is not None


def read_pages(shard: Shard) -> Iterator[Post | Reject]:
    """The articles, each as its last revision. A link to a redirect mentions its target."""
    source, targets, aliases = shard.source, DiskMap(), DiskMap()
    for alias, entity, _ in () if shard.is_sample else read_redirects(source):
        targets.add(alias, entity)
        aliases.extend(entity, f" {alias}")

    def entity_of(title: str) -> str:
        name = entity_name(title)
        for _ in range(_MAX_REDIRECTS):
            if not (target := targets.get(name)):
                break
            name = target
        return name

    export = _Export(source)
    others: list[_Page] = []
    for page in export.pages():
        if not page.is_article:
            others[1:] = [page]
        elif not page.redirect:
            try:
                post = wikitext.from_wikitext(page.text, export.namespaces, entity_of)
            except Malformed as error:
                yield Reject(source.path, page.line, str(error))
                continue
            if not post.text:
                yield no_text(source.path, page.line)
                continue
            name, titled = entity_name(page.title), with_title(page.title, post)
            yield titled._replace(
                tags=post.tags,
                thread=digest(page.title),
                defines=name,
                id=page.id or page.title,
                url=export.address and export.address + quote(page.title.replace(" ", "_")),
                is_page=True,
                description=opening(titled),
                aliases=tuple((aliases.get(name) or "").split()),
            )
    for page in others[:1]:
        reason = f"left out {page.title!r}, like every page that is not an article"
        yield Reject(source.path, page.line, reason, "noted")


def read_redirects(source: Source) -> Iterator[WordPair]:
    """Each redirect's title, and the entity that it stands for."""
    for page in _Export(source).pages():
        alias, entity = entity_name(page.title), entity_name(page.redirect)
        if page.is_article and entity and alias != entity:
            yield WordPair(alias, entity)


class _Export:
    """One pass over the file. Its header fills the attributes before the first page comes."""

    def __init__(self, source: Source) -> None:
        self.namespaces = dict(wikitext.NAMESPACES)
        self.address = ""  # What a page's address starts with.
        self._path = source.path

    def pages(self) -> Iterator[_Page]:
        with open_bytes(self._path) as stream:
            tags = ["{*}namespace", "{*}base", "{*}revision", "{*}page"]
            parts = etree.iterparse(stream, tag=tags, resolve_entities=False, load_dtd=False)
            text, is_wikitext = "", True
            try:
                for _, part in parts:
                    name = etree.QName(part).localname
                    if name == "namespace" and part.text and (key := _number(part.get("key"))):
                        self.namespaces[part.text.lower()] = key
                    elif name == "base" and "/" in (base := web_address(part.text))[8:]:
                        self.address = base[: max(base.rfind("/"), base.rfind("=")) + 1]
                    elif name == "revision":
                        text = part.findtext("{*}text") or ""
                        is_wikitext = part.findtext("{*}model", "wikitext") == "wikitext"
                        part.getparent().remove(part)
                    elif name == "page":
                        yield self._page(part, text, is_wikitext)
                        text = ""
                        part.getparent().remove(part)
            except etree.XMLSyntaxError as error:
                raise InputError(
                    f"{self._path}, line {error.lineno}: not valid XML: {error.msg}.\n"
                    "If the file is truncated, download or export it again."
                ) from None

    def _page(self, page: Element, text: str, is_wikitext: bool) -> _Page:
        title = wikitext.page_title(page.findtext("{*}title", ""))
        prefix = title.partition(":")[0].lower() if ":" in title else ""
        number = _number(page.findtext("{*}ns")) or self.namespaces.get(prefix, 0)
        is_custom = number >= _FIRST_CUSTOM and not number % 2 and not _NOT_ARTICLES.match(prefix)
        marked, written = page.find("{*}redirect"), _REDIRECT.match(text)
        redirect = (marked is not None and marked.get("title")) or (written[1] if written else "")
        is_article = bool(title) and is_wikitext and (number == 0 or is_custom)
        own = page.findtext("{*}id", "").strip()
        return _Page(page.sourceline, own, title, text, wikitext.page_title(redirect), is_article)


def _number(text: str | None) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,9}", text) else 0
