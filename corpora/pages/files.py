"""Which files are pages, in which markup, and which only serve the site that they lie in."""

import functools
import os
import re

from corpora import storage, text_files
from corpora.archives import suffix
from corpora.lines import first_bytes, head
from corpora.pages import front_matter, generators, notion
from corpora.source import Source

MARKUPS = {
    **dict.fromkeys((".md", ".markdown", ".mkd", ".qmd", ".rmd"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".wiki", ".mediawiki"), "wikitext"),
    **dict.fromkeys((".rst", ".rest", ".rst.txt"), "rst"),
    **dict.fromkeys((".adoc", ".asciidoc"), "asciidoc"),
    **dict.fromkeys((".docx", ".docm"), "word"),
    ".mdx": "mdx",
    ".ipynb": "notebook",
    ".pdf": "pdf",
}
OFFICE = ("word", "pdf")

WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|\n]++)(?:\|([^\[\]\n]*+))?\]\]")
_SHORT_TEXT = 2**14  # A longer text file with `[[` in it is more likely a corpus than a page.
# What a site generator keeps beside the pages. Such a folder is left out whole.
_SITE_FOLDERS = re.compile(r"/(node_modules|_site|_layouts|_includes|overrides)/")
_ATTACHMENTS = re.compile(r"/(attachments|assets|static|_static|_sources|images|img|styles)/", re.I)
_SITE_FILES = re.compile(
    r"[^.]*+|(requirements|robots|licen[cs]e|constraints).*\.txt|.*\.(xls[xmb]?|ods)", re.I
)


def is_page(path: str) -> bool:
    """Whether the file's name shows it to be a page."""
    return _markup_by_name(path) is not None


def holds_page(source: Source) -> bool:
    """Whether the file is one post, as a text file is if it has front matter or wiki links."""
    return markup_of(source) is not None


def markup_of(source: Source) -> str | None:
    """One of the values of `MARKUPS`, or "text", or None for a file that is no page."""
    named = _markup_by_name(source.path) or MARKUPS.get(suffix(source.path))
    if source.format and named not in (*OFFICE, "notebook"):
        return source.format if source.format in (*MARKUPS.values(), "text") else None
    if named:
        return named
    start = head(source)
    has_links = len(start) < _SHORT_TEXT and WIKI_LINK.search(start)
    is_one = has_links or front_matter.has_front_matter(start)
    return (text_files.markup_of(source) or "text") if is_one else None


def without_site_files(paths: list[str], top: str) -> list[str]:
    """The files under the folder `top`, but for a site's attachments and machinery."""
    if not (pages := set(filter(is_page, paths))):
        return paths
    generator_in = functools.cache(generators.generator_in)

    def is_machinery(path: str) -> bool:
        for folder in generators.folders_above(path, top):
            pattern = generators.MACHINERY.get(generator_in(folder))
            if pattern and pattern.match(path.removeprefix(folder).lstrip("/")):
                return True
        return False

    paths = notion.without_repeats([path for path in paths if not is_machinery(path)] or paths)
    if len(pages.intersection(paths)) * 2 < len(paths):
        return paths
    is_site = any(_markup_by_name(path) not in OFFICE for path in pages)
    return [path for path in paths if not _serves_site(path, top, is_site)] or paths


def _markup_by_name(path: str) -> str | None:
    name = storage.plain_name(path)
    if name.startswith("~$"):  # Word keeps this beside a file that is open.
        return None
    if name.endswith(".txt") and not _SITE_FILES.fullmatch(name):
        return "rst" if name.endswith(".rst.txt") or generators.is_sphinx_text(path) else None
    return MARKUPS.get(os.path.splitext(name)[1])


def _serves_site(path: str, top: str, is_site: bool) -> bool:
    inside, markup = "/" + path.removeprefix(top).lstrip("/"), _markup_by_name(path)
    if _SITE_FOLDERS.search(inside) or "/_sources/" in inside:
        return True
    if markup:
        return markup in OFFICE and is_site and bool(_ATTACHMENTS.search(inside))
    if path.endswith(".json"):  # Settings are one object, and posts are a list or a line each.
        start = first_bytes(path)
        if start.lstrip().startswith(b"{") and not re.search(rb"\}\r?\n\{|\[\s*+\{", start):
            return True
    return bool(_ATTACHMENTS.search(inside) or _SITE_FILES.fullmatch(os.path.basename(path)))
