"""Hands a file to the module for its format. Those with a library of their own load when needed."""

import functools
import html
from typing import Any, NamedTuple

from corpora import storage
from corpora.archives import open_bytes
from corpora.lines import whole
from corpora.markup import markdown, rst_outline, templates
from corpora.markup.asciidoc import blocks as asciidoc
from corpora.markup.asciidoc import outline as asciidoc_outline
from corpora.markup.context import Context
from corpora.markup.html import Element, parse
from corpora.pages import front_matter, html_page, notebook, notion
from corpora.pages.files import OFFICE, markup_of
from corpora.rejects import Malformed
from corpora.source import Source

MAX_OFFICE_BYTES = 2**28


class Document(NamedTuple):
    """A file as far as it is read without its site.

    Attributes:
        fields: Its front matter, or what its format has instead.
        body: The rest: its text, a notebook's cells, or the tree of an HTML, Word or PDF file.
        heading: The heading with which it starts, which is its title unless a field gives one.
        labels: The names by which other pages link to its sections, and their headings.
        variables: What it defines for other pages to use.
        scanned: The numbers of its printed pages that are only pictures.
    """

    markup: str
    fields: dict[str, Any]
    body: Any
    heading: str = ""
    labels: dict[str, str] = {}
    variables: dict[str, str] = {}
    scanned: list[int] = []


def load(source: Source) -> Document:
    markup = markup_of(source) or "text"
    if markup in OFFICE:
        return _office(source.path, markup, storage.stat(source.path))
    text = whole(source)
    if markup == "notebook":
        fields, cells = notebook.split(text)
        prose = "\n\n".join(cell for kind, cell in cells if kind == "markdown")
        return Document(markup, fields, cells, markdown.heading(prose), markdown.labels(prose))
    fields, text = front_matter.split(text) if _may_have_fields(markup, text) else ({}, text)
    if markup == "html":
        page = parse(templates.literal(templates.without_tags(text, Context())) if fields else text)
        return Document(markup, html_page.fields(page) | fields, page)
    if outline := {"rst": rst_outline, "asciidoc": asciidoc_outline}.get(markup):
        own = outline.fields(text)
        heading = own.pop("title")
        return Document(
            markup, own | fields, text, heading, outline.labels(text), outline.variables(text)
        )
    properties, text = notion.split(source.path, text)
    heading, labels = markdown.heading(text), markdown.labels(text)
    return Document(markup, properties | fields, text, heading, labels)


def tree(document: Document, context: Context) -> Element:
    """The page's own content as HTML."""
    markup, body = document.markup, document.body
    if markup in OFFICE:
        return body
    if markup == "html":
        return html_page.content(body)
    if markup == "rst":
        from corpora.markup import rst

        return parse(rst.to_html(body, context))
    if markup == "asciidoc":
        return parse(asciidoc.to_html(body, context))
    if markup == "text":
        return parse(html.escape(body).replace("\n", "<br>"))
    if markup == "notebook":
        return html_page.without_contents_list(parse(notebook.to_html(body, context)))
    page = parse(markdown.page_to_html(body, context, is_mdx=markup == "mdx"))
    return html_page.without_contents_list(page)


def _may_have_fields(markup: str, text: str) -> bool:
    """In reStructuredText, dashes may stand over a title."""
    return markup != "rst" or front_matter.has_front_matter(text)


@functools.lru_cache(maxsize=1)  # A page's outline is asked for just before its text.
def _office(path: str, markup: str, version: object) -> Document:
    with open_bytes(path) as stream:
        content = stream.read(MAX_OFFICE_BYTES + 1)
    if len(content) > MAX_OFFICE_BYTES:
        raise Malformed(f"larger than the limit of {MAX_OFFICE_BYTES:,} bytes; split it")
    if markup == "word":
        from corpora.office import word

        return Document(markup, *word.read(content))
    from corpora.office import pdf

    fields, page, scanned = pdf.read(content)
    return Document(markup, fields, page, scanned=scanned)
