"""A Markdown, HTML, wikitext or text file that is one post."""

import functools
import html
from collections.abc import Iterator
from typing import Any

from corpora.archives import suffix
from corpora.lines import is_blank, whole
from corpora.markup import markdown, wikitext
from corpora.markup.html import from_element, from_html, parse
from corpora.markup.spans import under_title, with_title
from corpora.pages import front_matter, html_page, names
from corpora.pages.files import HTML, MARKDOWN, WIKITEXT
from corpora.pages.links import PageLinks
from corpora.pages.opening import opening
from corpora.pages.site import site_of
from corpora.records import Post, Reject, entity_name, no_text
from corpora.rejects import parse_each
from corpora.source import Shard
from corpora.tables.cells import web_address
from corpora.tags import parse_tags
from corpora.threads import digest

_TAG_FIELDS = ("tags", "tag", "categories", "keywords")


def read_page(shard: Shard) -> Iterator[Post | Reject]:
    """The page, with its front matter's tags, and its links to other pages as mentions."""
    path = shard.source.path
    if is_blank(shard.source):
        return iter([no_text(path, 1)])
    if site_of(shard).is_private(path):
        return iter([Reject(path, 1, "a draft, or a page that is not published", "private")])
    text = whole(shard.source)
    if site_of(shard).frames_pages(path, text):
        reason = "left out, like every file that is a template or only navigation"
        return iter([Reject(path, 1, reason, "noted")])
    return parse_each(path, [(1, text)], functools.partial(_page, shard))


def _page(shard: Shard, text: str) -> Iterator[Post | Reject]:
    source, site = shard.source, site_of(shard)
    links = PageLinks(site, source.path)
    fields, post = _body(suffix(source.path), text, links)
    title = names.text_field(fields, (source.title or "title").lower())
    if (
        not title
        and post.sections
        and post.sections[0].start == 0
        and site.outline(source.path).title
    ):
        title = post.sections[0].heading
    post = with_title(title, post) if title else under_title(site.title(source.path), post)
    if not post.text:
        yield no_text(source.path, 1)
        return
    keys = [key.lower() for key in source.tag_columns] or _TAG_FIELDS
    listed = parse_tags(next(filter(None, map(fields.get, keys)), None), source.tag_separator)
    tags = (*(tag.removeprefix("#") or tag for tag in listed), *post.tags, *links.tags)
    yield post._replace(
        tags=tuple(dict.fromkeys(tags)),
        # Neither an edit nor a move to another folder makes it another page.
        thread=digest(post.title, names.stem(source.path)),
        defines=site.entity(source.path),
        id=shard.name,
        url=web_address(fields.get("url") or fields.get("canonical_url")),
        is_page=True,
        description=opening(post) or names.text_field(fields, "description"),
        aliases=site.aliases(source.path),
    )


def _body(extension: str, text: str, links: PageLinks) -> tuple[dict[str, Any], Post]:
    fields, text = front_matter.split(text)
    if extension in MARKDOWN:
        page = parse(markdown.page_to_html(text, is_mdx=extension == ".mdx"))
        return fields, from_element(html_page.without_contents_list(page), links)
    if extension in HTML:
        page = parse(text)
        fields = html_page.fields(page) | fields
        return fields, from_element(html_page.content(page), links)
    if extension in WIKITEXT:
        return fields, wikitext.from_wikitext(text, wikitext.NAMESPACES, entity_name)
    return fields, from_html(html.escape(text).replace("\n", "<br>"), links)
