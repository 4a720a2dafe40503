"""HTML as text. Navigation, quoted posts and struck-out words are left out."""

import html
import re
import threading
from typing import Any, TypeAlias
from urllib.parse import unquote

from lxml import etree

from corpora.markup.writer import Writer
from corpora.records import BlockKind, Post, entity_name
from corpora.rejects import Malformed

MAX_DEPTH = 1000

Element: TypeAlias = Any  # lxml has no public name for the type.

_BLOCK_NAMES = (
    "p div br hr li ul ol dl dt dd h1 h2 h3 h4 h5 h6 blockquote pre table tr td th caption section "
    "article header footer aside main figure figcaption details summary address body"
)
_BLOCKS = frozenset(_BLOCK_NAMES.split()) | {"ac:task", "ac:structured-macro", "ac:layout-cell"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_MARKED = {"code": "code", "tt": "code", "kbd": "code", "strong": "strong", "b": "strong"}
_NOTED = {*_HEADINGS, *_MARKED, "a", "ac:link"}
_CODE = ("pre", "ac:plain-text-body")
_KINDS: dict[str, BlockKind] = {"li": "item", "dt": "item", "ac:task": "item", "tr": "row"}
_KINDS |= dict.fromkeys(_HEADINGS, "heading")
_LEFT_OUT = {
    *("script", "style", "head", "nav", "template", "svg", "noscript", "iframe"),
    *("del", "s", "strike"),
    # Confluence's storage format: a macro's settings, and a task's state.
    *("ac:parameter", "ac:placeholder", "ac:adf-attribute"),
    *("ac:task-id", "ac:task-uuid", "ac:task-status"),
}
# What Discourse puts into a post: a quoted post, a link's preview, and a picture's size.
_LEFT_OUT_CLASSES = {"aside": {"quote", "onebox"}, "div": {"lightbox-wrapper"}}
_LEFT_OUT_CLASSES |= {"td": {"linenos", "gutter"}, "span": {"line-through"}}
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*+:[\w ]{0,40}line-through", re.I)
_NOT_CODE = {
    "linenos",
    "lineno",
    "lnt",
    "ln",
    "line-numbers-rows",
    "conum",
}  # Highlighters' classes.
_MARKUP = re.compile(
    rf"</({_BLOCK_NAMES.replace(' ', '|')}|a|b|i|em|strong|code|span|u|font|sub|sup|kbd"
    r"|del|strike|ac:[a-z-]+)>|<br ?/?>|\A\s*+<(p|div|img)[\s>]|<s>\w[^<]*+(?<! )</s>",
    re.I,
)
_TAG_LINK = re.compile(r"/questions/tagged/([^/?#+]+)$")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)
_MAX_ROW = 1000  # A table with longer rows lays out a page, and keeps its cells' lines.
_PER_THREAD = threading.local()


class Links:
    """Says what a post's links stand for. Outside a wiki, only a link to a tag is a mention."""

    def entity(self, address: str) -> str:
        """The entity that a link to this address mentions, or empty."""
        tagged = _TAG_LINK.search(address)
        return entity_name(unquote(tagged[1])) if tagged else ""

    def write(self, writer: Writer, text: str) -> None:
        """Adds text that is neither code nor a link's label, in which a wiki has links too."""
        writer.add(text)


def is_html(text: str) -> bool:
    """Whether the text is marked up, rather than prose that mentions `List<T>`."""
    return _MARKUP.search(text) is not None


def from_html(markup: str, links: Links | None = None) -> Post:
    return from_element(parse(markup), links)


def parse(markup: str) -> Element:
    """The document's tree, whatever faults its markup has."""
    if not hasattr(_PER_THREAD, "parser"):  # Making a parser costs more than parsing a post.
        _PER_THREAD.parser = etree.HTMLParser(
            encoding="utf-8", huge_tree=True, no_network=True, remove_comments=True, remove_pis=True
        )
    if "<![CDATA[" in markup:
        markup = _CDATA.sub(lambda found: html.escape(found[1]), markup)
    if "</html>" in markup:  # The parser would drop what follows.
        markup = markup.replace("</html>", "").replace("</body>", "")
    root = etree.fromstring(markup.encode() or b" ", _PER_THREAD.parser)
    return etree.Element("html") if root is None else root


def from_element(root: Element, links: Links | None = None) -> Post:
    """The text of an element and of all that it holds."""
    writer, links = Writer(), links or Links()
    places: list[int] = []  # For each open element: where its text starts, if that is needed.
    kinds: list[BlockKind] = ["prose"]  # Of the lines in each open item, row or heading.
    in_row = False  # Whether a table's row is being written as one line.
    literal = 0  # How many open elements are code or links.
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag in _KINDS and (tag == "tr" or not in_row):
            if event == "start":
                kinds.append(_row_kind(element) if tag == "tr" else _KINDS[tag])
            else:
                kinds.pop()
            in_row = kinds[-1] in ("header", "row")
            writer.begin(kinds[-1])
        elif tag in _BLOCKS:
            is_cell = tag in ("td", "th")
            writer.part(" | " if in_row and is_cell else " " if in_row else "\n")
        if event == "start":
            places.append(writer.place() if tag in _NOTED else -1)
            if len(places) > MAX_DEPTH:
                raise Malformed(f"HTML nested more than {MAX_DEPTH} deep")
            literal += tag == "code" or tag == "a"
            text = element.text
            if tag in _LEFT_OUT or (element.attrib and _is_left_out(element)):
                walk.skip_subtree()
                continue
            if tag in _CODE:
                walk.skip_subtree()
                (writer.add if in_row else writer.code)(_code(element))
                continue
        else:
            if (place := places.pop()) >= 0:
                literal -= tag == "code" or tag == "a"
                if not (in_row and tag in _HEADINGS):
                    _note(writer, links, element, place)
            text = element.tail if places else None
        if text and text != "\n" and not literal:
            links.write(writer, text)
        elif text:
            writer.add(text)
    return writer.post()


def _note(writer: Writer, links: Links, element: Element, place: int) -> None:
    tag = element.tag
    if tag in _HEADINGS:
        writer.heading(place, _HEADINGS[tag], _id_of(element))
    elif tag in _MARKED:
        writer.mark(place, _MARKED[tag])
    elif tag == "ac:link":  # With no label of its own, it shows the page's title.
        if len(element) and (title := element[0].get("ri:content-title", "").strip()):
            if writer.place() == place:
                writer.add(title)
            writer.mention(place, entity_name(title))
    elif address := element.get("href"):
        if entity := links.entity(address):
            writer.mention(place, entity)
        elif not address.startswith(("#", "mailto:")):
            writer.mark(place, "link")


def _id_of(heading: Element) -> str:
    """Its own, or that of the section which it opens."""
    around = heading.getparent()
    is_section = around is not None and "section" in (around.tag, around.get("class"))
    opens = is_section and next(around.iterchildren(*_HEADINGS)) is heading
    return heading.get("id") or (around.get("id", "") if opens else "")


def _code(block: Element) -> str:
    """Highlighters end a line with a break, with an element around it, or with both."""
    parts = [""]
    walk = etree.iterwalk(block, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            if element.tag == "br" or (element.tag == "div" and not parts[-1].endswith("\n")):
                parts.append("\n")
            text = None if element is block else element.tail
        elif element.tag in _LEFT_OUT or _NOT_CODE.intersection(element.get("class", "").split()):
            walk.skip_subtree()
            continue
        else:
            text = element.text
        if text:
            parts.append(text)
    return "".join(parts)


def _row_kind(row: Element) -> BlockKind:
    """A row that is too long for one line, or holds a table or lines of code, is prose."""
    if next(row.iterdescendants("tr"), None) is not None:
        return "prose"
    if sum(map(len, row.itertext())) > _MAX_ROW:
        return "prose"
    if any("\n" in _code(block).strip() for block in row.iterdescendants(*_CODE)):
        return "prose"
    is_header = row.find("td") is None or row.getparent().tag == "thead"
    return "header" if is_header else "row"


def _is_left_out(element: Element) -> bool:
    if (style := element.get("style")) and _STRUCK.search(style):
        return True
    classes = _LEFT_OUT_CLASSES.get(element.tag)
    return classes is not None and not classes.isdisjoint(element.get("class", "").split())
