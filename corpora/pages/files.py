"""Which files are pages, and which only serve the site that they lie in."""

import re

from corpora import storage
from corpora.archives import suffix
from corpora.lines import first_bytes, head
from corpora.pages import front_matter
from corpora.source import Source

MARKDOWN = (".md", ".markdown", ".mdx")
HTML = (".html", ".htm", ".xhtml")
WIKITEXT = (".wiki", ".mediawiki")
PAGES = MARKDOWN + HTML + WIKITEXT

WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|\n]++)(?:\|([^\[\]\n]*+))?\]\]")
_SHORT_TEXT = 2**14  # A longer text file with `[[` in it is more likely a corpus than a page.
# What a site generator keeps beside the pages. Such a folder is left out whole.
_SITE_FOLDERS = re.compile(r"/(node_modules|_site|_layouts|_includes|overrides)/")
_SITE_FILES = re.compile(
    r".*/(attachments|assets|static|_static|_sources|images|img|styles)/.*"
    r"|.*/([^./]*+|(requirements|robots|licen[cs]e|constraints)[^/]*\.txt|[^/]*\.(xls[xmb]?|ods))",
    re.I,
)


def is_page(path: str) -> bool:
    """Whether the file's name shows it to be a page."""
    return storage.plain_name(path).endswith(PAGES)


def holds_page(source: Source) -> bool:
    """Whether the file is one post. A text file is if it has front matter or wiki links."""
    if suffix(source.path) in PAGES:
        return True
    start = head(source)
    has_links = len(start) < _SHORT_TEXT and WIKI_LINK.search(start)
    return bool(has_links) or front_matter.has_front_matter(start)


def without_site_files(paths: list[str], top: str) -> list[str]:
    """The files under the folder `top`, but for a site's attachments and machinery."""
    if sum(map(is_page, paths)) * 2 < len(paths):
        return paths
    return [path for path in paths if not _serves_site(path, top)] or paths


def _serves_site(path: str, top: str) -> bool:
    inside = "/" + path.removeprefix(top).lstrip("/")
    if is_page(path) or _SITE_FOLDERS.search(inside):
        return bool(_SITE_FOLDERS.search(inside))
    if path.endswith(".json"):  # Settings are one object, and posts are a list or a line each.
        start = first_bytes(path)
        if start.lstrip().startswith(b"{") and not re.search(rb"\}\r?\n\{|\[\s*+\{", start):
            return True
    return bool(_SITE_FILES.fullmatch(inside))
