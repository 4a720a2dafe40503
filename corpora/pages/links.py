"""The links and inline tags of one page."""

import re

from corpora.markup.html import Links
from corpora.markup.writer import Writer
from corpora.pages.files import WIKI_LINK
from corpora.pages.site import Site
from corpora.records import entity_name

_INLINE_TAG = re.compile(r"(?<!\S)#((?=[\d_/-]*+[^\W\d])[\w/-]++)")
_COLOUR = re.compile(r"(?=.*\d)([0-9a-f]{6}|[0-9a-f]{8})")
_ATTACHMENT = re.compile(r"://|\.(png|jpe?g|gif|svg|webp|pdf|mp[34]|zip|canvas)$", re.I)


class PageLinks(Links):
    """A link to another page of the site is a mention of that page's entity.

    Attributes:
        tags: The inline tags, such as `#greenhouse`, that have been taken out of the text so far.
    """

    def __init__(self, site: Site, path: str, has_wiki_links: bool) -> None:
        self._site, self._path, self._has_wiki_links = site, path, has_wiki_links
        self.tags: list[str] = []

    def entity(self, address: str) -> str:
        page = self._site.linked(self._path, address)
        if page is None or page == self._path or self._site.is_private(page):
            return super().entity(address)
        return self._site.entity(page)

    def write(self, writer: Writer, text: str) -> None:
        if not self._has_wiki_links:
            writer.add(text)
            return
        at = 0
        for link in WIKI_LINK.finditer(text):
            writer.add(self._without_tags(text[at : link.start()]))
            at = link.end()
            if not link[1]:  # Else it shows a picture, or a page that is read by itself.
                self._write_link(writer, link[2], link[3] or "")
        writer.add(self._without_tags(text[at:]))

    def _write_link(self, writer: Writer, target: str, label: str) -> None:
        if label and self._has_label_first(target, label):
            target, label = label, target
        name, place = _page_name(target), writer.place()
        if _ATTACHMENT.search(target.strip()):
            writer.add("" if "=" in label else label)
            return
        writer.add(label or name or target[1:])
        if name:
            page = self._site.named(name)
            is_read = page is not None and not self._site.is_private(page)
            writer.mention(
                place, self._site.entity(page) if page and is_read else entity_name(name)
            )

    def _has_label_first(self, first: str, second: str) -> bool:
        is_page = [bool(self._site.named(_page_name(part))) for part in (first, second)]
        if self._site.is_github:
            return is_page != [True, False]
        return is_page == [False, True] and not self._site.is_vault

    def _without_tags(self, text: str) -> str:
        if "#" not in text or not self._site.is_vault:
            return text
        return _INLINE_TAG.sub(self._take_tag, text)

    def _take_tag(self, found: re.Match[str]) -> str:
        tag = found[1].lower()
        if _COLOUR.fullmatch(tag):
            return found[0]
        self.tags.append(tag)
        return ""


def _page_name(target: str) -> str:
    """Without its folder and heading. The marks in `C#` and `TCP/IP` belong to the name."""
    page = re.sub(r"^#.*|#[^#\s].*", "", target.strip()).removesuffix(".md")
    return page if page.isupper() else page.rpartition("/")[2]
