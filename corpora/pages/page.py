"""A file that is one post."""

from collections.abc import Iterator

from corpora.lines import is_blank
from corpora.markup import wikitext
from corpora.markup.html import from_element
from corpora.markup.spans import under_title, with_title
from corpora.pages import documents, names
from corpora.pages.addresses import with_anchors
from corpora.pages.context import PageContext
from corpora.pages.links import PageLinks
from corpora.pages.opening import opening
from corpora.pages.site import Site, site_of
from corpora.records import Post, Reject, entity_name, no_text
from corpora.rejects import parse_each
from corpora.source import Shard
from corpora.tables.cells import web_address
from corpora.tags import parse_tags
from corpora.threads import digest

_TAG_FIELDS = ("tags", "tag", "categories", "category", "keywords")
_RUN_OCR = "add a text layer with an OCR program"


def read_page(shard: Shard) -> Iterator[Post | Reject]:
    """The page, with its front matter's tags, and its links to other pages as mentions."""
    path, site = shard.source.path, site_of(shard)
    if is_blank(shard.source):
        return iter([no_text(path, 1)])
    if site.is_private(path):
        return iter([Reject(path, 1, "a draft, or a page that is not published", "private")])
    if site.is_partial(path):
        reason = "a partial page, which is read only where another includes it"
        return iter([Reject(path, 1, reason, "noted")])
    if site.frames_pages(path):
        reason = "left out, like every file that is a template or only navigation"
        return iter([Reject(path, 1, reason, "noted")])
    return parse_each(path, [(1, site)], lambda site: _page(shard, site))


def _page(shard: Shard, site: Site) -> Iterator[Post | Reject]:
    source, path = shard.source, shard.source.path
    document = documents.load(source)
    if document.markup == "markdown" and site.generator(path) == "docusaurus":
        document = document._replace(markup="mdx")
    fields = document.fields
    links = PageLinks(site, path, document.markup in ("markdown", "mdx", "html", "text"))
    context = PageContext(site, path, fields)
    if document.markup == "wikitext":
        post = wikitext.from_wikitext(document.body, wikitext.NAMESPACES, entity_name)
    else:
        post = from_element(documents.tree(document, context), links)
    if document.scanned and not post.text:
        yield Reject(path, 1, f"a scan with no text in it; {_RUN_OCR}", "skipped")
        return
    if scanned := document.scanned:
        reason = f"no text on {len(scanned)} of its pages, first on page {scanned[0]}"
        yield Reject(path, 1, f"{reason}; if they are scans, {_RUN_OCR}", "noted")
    for target in context.unread[:1]:
        reason = f"left out {target[:100]!r}, like every include that is not in the input's folder"
        yield Reject(path, 1, reason, "noted")
    if title := names.text_field(fields, (source.title or "title").lower()):
        post = with_title(title, post)
    else:
        is_headed = document.heading and post.sections
        post = under_title(post.sections[0].heading if is_headed else site.title(path), post)
    if not post.text:
        yield no_text(path, 1)
        return
    body = document.body if isinstance(document.body, str) else ""
    post = with_anchors(post, document.markup, site.generator(path), body)
    keys = [key.lower() for key in source.tag_columns] or _TAG_FIELDS
    listed = parse_tags(next(filter(None, map(fields.get, keys)), None), source.tag_separator)
    tags = (*(tag.removeprefix("#") or tag for tag in listed), *post.tags, *links.tags)
    yield post._replace(
        tags=tuple(dict.fromkeys(tags)),
        # Neither an edit nor a move to another folder makes it another page.
        thread=digest(post.title, names.stem(path)),
        defines=site.entity(path),
        id=shard.name,
        url=web_address(fields.get("url") or fields.get("canonical_url")),
        is_page=True,
        description=opening(post) or names.text_field(fields, "description"),
        aliases=site.aliases(path),
    )
