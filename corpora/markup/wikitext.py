"""MediaWiki's markup as text. Templates, references, pictures and struck-out words are left out."""

import html
import re
import textwrap
from collections.abc import Callable, Mapping

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.parser import ParserError
from mwparserfromhell.wikicode import Wikicode

from corpora.markup.writer import Writer
from corpora.records import Post, entity_name
from corpora.rejects import Malformed

_MEDIA, _FILE, _CATEGORY = -2, 6, 14
# Every wiki knows these names, beside those in its own language.
NAMESPACES = {"media": _MEDIA, "special": -1, "talk": 1, "user": 2, "project": 4, "wp": 4}
NAMESPACES |= {"file": _FILE, "image": _FILE, "template": 10, "help": 12, "category": _CATEGORY}
_OTHER_WIKIS = re.compile(r"w|wikt|wiktionary|wikipedia|wikisource|commons|meta|mw|[bcdmnqsv]")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_PICTURE = re.compile(r"\.(jpe?g|png|gif|svg|webp|tiff?)$", re.I)
_LEFT_OUT = {
    *("ref", "references", "gallery", "imagemap", "timeline", "math", "chem", "score", "graph"),
    *("s", "del", "strike", "includeonly", "templatedata", "inputbox", "mapframe"),
    *("script", "style", "categorytree", "dynamicpagelist"),
}
_CODE = ("pre", "source", "syntaxhighlight")
_ITEMS = ("li", "dt")
_LINES = {"br", "hr", "p", "div", "li", "dt", "dd", "tr", "table", "caption", "blockquote"}
_CODE_BLOCK = rf"(?P<code><({'|'.join(_CODE)})(?:\s[^<>]*+)?>(?:[^<]|<(?!/?\2\b))*+</\2>)"
_NOT_TEXT = re.compile(rf"{_CODE_BLOCK}|<!--.*?(?:-->|\Z)|__[A-Z]++(?:_[A-Z]++)*+__", re.S)
# HTML lets these stay open, and they only part the text.
_NEVER_CLOSED = re.compile(rf"{_CODE_BLOCK}|</?(?:p|li|d[dt]|t[rdh])(?:\s[^<>]*+)?>", re.I)
# Lines that start with a space are code too, unless they need to be read as markup.
_INDENTED = re.compile(rf"{_CODE_BLOCK}|(?<=\n)(?: (?! *+[|!])[^\n<{{}}\[]*+(?:\n|\Z))++")
_QUOTES = re.compile(r"'{2,5}")
# The parser's time grows with the square of the number of marks that are never closed.
_PAIRS = [
    (re.compile(opening, re.M), re.compile(closing, re.M))
    for opening, closing in (
        (r"\{\{", r"\}\}"),
        (r"\[\[|\[(?=http|//)", r"\]\]?"),
        (r"^[ :]*+\{\|", r"^ *+\|\}"),
        (r"<(?!br|hr)[a-zA-Z]", r"</|/>"),
    )
]
_MAX_UNCLOSED = 200


def from_wikitext(text: str, namespaces: Mapping[str, int], entity: Callable[[str], str]) -> Post:
    """The text, with its links as mentions and its categories as tags.

    Args:
        namespaces: Each namespace's number, by its name in lower case.
        entity: Gives the entity of the page that has a title.
    """
    text = _NOT_TEXT.sub(lambda found: found["code"] or "", text)
    text = _INDENTED.sub(_as_code, text) if "\n " in text else text
    text = _NEVER_CLOSED.sub(lambda found: found["code"] or "<br>", text)
    for opening, closing in _PAIRS:
        if len(opening.findall(text)) - len(closing.findall(text)) > _MAX_UNCLOSED:
            raise Malformed(f"the page has over {_MAX_UNCLOSED} marks that are never closed")
    page = _Page(namespaces, entity)
    try:
        page.write(mwparserfromhell.parse(text, skip_style_tags=True))
    except (ParserError, RecursionError):
        raise Malformed("the page's markup cannot be read") from None
    return page.writer.post()._replace(tags=tuple(page.tags))


def page_title(target: str) -> str:
    """The title that a link's target stands for."""
    return " ".join(target.partition("#")[0].replace("_", " ").split())


def _as_code(lines: re.Match[str]) -> str:
    return lines["code"] or f"<pre>{textwrap.dedent(_QUOTES.sub('', lines[0]))}</pre>\n"


class _Page:
    def __init__(self, namespaces: Mapping[str, int], entity: Callable[[str], str]) -> None:
        self.writer = Writer()
        self.tags: dict[str, None] = {}
        self._namespaces, self._entity = namespaces, entity

    def write(self, code: Wikicode | None, gap: str = "\n") -> None:
        """Adds the nodes' text, with `gap` for each line break."""
        writer = self.writer
        for node in code.nodes if code else ():
            if isinstance(node, nodes.Text):
                first, *rest = _QUOTES.sub("", node.value).split("\n")
                writer.add(first)
                for line in rest:
                    self._end_line(gap)
                    writer.add(line)
            elif isinstance(node, nodes.HTMLEntity):
                writer.add(node.normalize().encode(errors="replace").decode())
            elif isinstance(node, nodes.Heading):
                writer.begin("heading")
                place = writer.place()
                self.write(node.title, " ")
                writer.heading(place, node.level)
                writer.begin("prose")
            elif isinstance(node, nodes.Wikilink):
                self._link(node)
            elif isinstance(node, nodes.ExternalLink) and node.brackets:
                place = writer.place()
                self.write(node.title, " ")
                writer.mark(place, "link")
            elif isinstance(node, nodes.Tag):
                self._tag(node, gap)

    def _end_line(self, gap: str) -> None:
        if gap == "\n":
            self.writer.begin("prose")
        else:
            self.writer.part(gap)

    def _tag(self, node: nodes.Tag, gap: str) -> None:
        name = str(node.tag).strip().lower()
        if name in _LEFT_OUT or any("line-through" in setting for setting in node.attributes):
            return
        if name in _CODE:
            code = str(node.contents or "")
            if name == "pre":
                code = html.unescape(code.replace("<nowiki>", "").replace("</nowiki>", ""))
            is_inline = node.has("inline") or (gap != "\n" and "\n" not in code.strip())
            (self.writer.add if is_inline else self.writer.code)(code)
            return
        if name in ("td", "th"):
            self.writer.part(" | ")
            gap = " "
        elif name in ("tr", "table"):  # The first row needs no mark of its own.
            cells = {str(cell.tag) for cell in node.contents.filter_tags(recursive=False)}
            self.writer.begin("header" if "th" in cells and "td" not in cells else "row")
            gap = " "
        elif name in _ITEMS and gap == "\n":
            self.writer.begin("item")
        elif name in _LINES:
            self.writer.part(gap)
        place = self.writer.place()
        contents = node.contents
        if name == "td" and contents and contents.startswith("+"):  # The caption, `|+ …`.
            contents.nodes[0] = nodes.Text(str(contents.nodes[0])[1:])
        self.write(contents, gap)
        if name in ("code", "tt"):
            self.writer.mark(place, "code")
        elif name in ("tr", "table"):
            self.writer.begin("prose")

    def _link(self, node: nodes.Wikilink) -> None:
        target = node.title.strip_code().strip()
        is_shown = target.startswith(":")  # As in [[:Category:Towns]], which is only a link.
        target = target.removeprefix(":")
        prefix, colon, name = target.partition(":")
        namespace = self._namespaces.get(page_title(prefix).lower()) if colon else None
        is_elsewhere = bool(colon and _OTHER_WIKIS.fullmatch(prefix.lower()))
        is_translation = bool(colon and not is_elsewhere and _LANGUAGE.fullmatch(prefix))
        if not is_shown:
            if namespace == _CATEGORY and (tag := entity_name(page_title(name))):
                self.tags[tag] = None
            is_picture = namespace == _FILE or (colon and _PICTURE.search(name))
            if namespace == _CATEGORY or is_picture or (is_translation and not node.text):
                return
        place = self.writer.place()
        if node.text:
            self.write(node.text, " ")
        else:
            self.writer.add(page_title(target) or target.lstrip("#"))
        is_article = namespace is None and not is_elsewhere and not is_translation
        if is_article and "{{" not in node.title and (title := page_title(target)):
            self.writer.mention(place, self._entity(title))
