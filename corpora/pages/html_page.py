"""Tells an HTML page's own content from the frame that its site puts around every page."""

import re
from typing import Any

from lxml import etree

from corpora.markup.html import Element

# Best first: Confluence, MediaWiki, then what most site generators write.
_CONTENT = [
    etree.XPath(path)
    for path in (
        "//*[@id='main-content' and contains(@class, 'wiki-content')]",
        "//*[@id='mw-content-text']",
        "//article",
        "//*[@role='main']",
        "//main",
        "//*[@id='main-content']",
    )
]
_FRAME_ROLES = {"navigation", "contentinfo", "banner", "search"}
_FRAME_NAME = re.compile(
    r"(site-|page-|md-|theme-doc-)?(breadcrumbs?|footer|sidebar|navbar|navigation|pagination|toc)"
    r"|toc-macro|toctree-wrapper|page-metadata|headerlink|hash-link|mw-editsection|navbox"
    r"|breadcrumb-section|plugin_pagetree|childpages-macro|plugin_attachments_container"
    r"|expand-control|codeHeader|md-source-file|skip-link"
)
_STRUCK_CLASS = re.compile(r"(?:^|\})\s*+\.([\w-]++)\s*+\{[^{}]*?line-through")
_FRAME_HOLDERS = ("div", "span", "a", "ul", "ol", "aside", "section", "table", "p", "form")


def fields(page: Element) -> dict[str, Any]:
    """What front matter would say: the title, and the `<meta>` elements."""
    found = {meta.get("name", "").lower(): meta.get("content", "") for meta in page.iter("meta")}
    title = " ".join(page.findtext("head/title", "").split())
    if is_confluence(page):
        title = title.partition(" : ")[2] or title  # The space's name comes first.
    elif (heading := next(_main(page).iter("h1"), None)) is not None:
        words = " ".join("".join(heading.itertext()).split()).rstrip("¶#\u200b ")
        title = words if words and words in title else title  # It may add the site's name.
    links = (link for link in page.iter("link") if link.get("rel") == "canonical")
    return found | {"title": title, "url": next((link.get("href") for link in links), "")}


def is_confluence(page: Element) -> bool:
    return bool(page.xpath("//*[@id='title-heading']//*[@id='title-text']"))


def content(page: Element) -> Element:
    """The part that is the page's own, without navigation. This changes the tree."""
    main = _main(page)
    frame = [part for part in main.iterdescendants(*_FRAME_HOLDERS) if _is_frame(part)]
    frame += main.iterdescendants("footer", "button")
    # Google Docs strikes words out by a class.
    styles = "".join(style.text or "" for style in page.iter("style"))
    if struck := set(_STRUCK_CLASS.findall(styles)):
        frame += (s for s in main.iter("span") if struck.intersection(s.get("class", "").split()))
    if main is page:
        frame += (part for part in page.iter("header") if part.find(".//h1") is None)
    for part in frame:
        part.clear(keep_tail=True)
    return without_contents_list(main)


def without_contents_list(page: Element) -> Element:
    """Empties each list item that is only a link to one of the page's own headings."""
    for link in page.xpath(".//li/a[starts-with(@href, '#')] | .//li/p/a[starts-with(@href, '#')]"):
        is_alone = link.getprevious() is None and not (link.tail or "").strip()
        if (
            is_alone
            and (holder := link.getparent()) is not None
            and not (holder.text or "").strip()
        ):
            link.clear()
    return page


def _main(page: Element) -> Element:
    return next((found[0] for path in _CONTENT if len(found := path(page)) == 1), page)


def _is_frame(part: Element) -> bool:
    if not part.attrib:
        return False
    names = part.get("class", "").split()
    # A section's id is made from its heading, which may well be "Navigation".
    if part.tag != "section" and "section" not in names:
        names.append(part.get("id", ""))
    return part.get("role") in _FRAME_ROLES or any(map(_FRAME_NAME.fullmatch, names))
