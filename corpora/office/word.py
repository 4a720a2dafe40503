"""A Word file as its readers see it: with its changes accepted, and no comments or hidden text."""

import io
import re
import zipfile

import mammoth
from lxml import etree

from corpora.markup.html import Element, parse
from corpora.rejects import Malformed

MAX_XML = 2**25  # Bytes, unpacked. mammoth needs some thirty times as much memory.

_STYLES = [
    "p.Title => h1.title:fresh",
    "p[style-name='Title'] => h1.title:fresh",
    "p[style-name^='toc '] => !",
    "p[style-name='TOC Heading'] => !",
    "p[style-name^='Contents '] => !",
    "p[style-name='table of figures'] => !",
    "p[style-name^='List Bullet'] => ul > li:fresh",
    "p[style-name^='List Number'] => ol > li:fresh",
    "p.clozeflow-code => pre:separator('\\n')",
    "r.clozeflow-code => code",
    *(f"p.clozeflow-{level} => h{level + 1}:fresh" for level in range(6)),
]
_FIXED_WIDTH = re.compile(r"courier|consolas|menlo|monaco|mono\b|console|\bcode\b", re.I)
_CODE_STYLE = re.compile(r"\bcode|code\b|preformatted|verbatim|source text", re.I)
_NOT_TEXT = ("customXml/", "docProps/", "word/charts/", "word/theme/", "word/glossary/")
_UNSEEN = ("vanish", "dstrike")
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)


def read(content: bytes) -> tuple[dict[str, str], Element]:
    """The document's fields, and its text as HTML."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Malformed("locked by a password, or an old .doc; save it as .docx with no password")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            package = _text_parts(archive)
        markup = mammoth.convert_to_html(
            package,
            style_map="\n".join(_STYLES),
            include_embedded_style_map=False,
            convert_image=lambda _: [],
        ).value
    except Malformed:
        raise
    except Exception as error:  # mammoth has no error of its own.
        raise Malformed(f"damaged, or not a Word file ({error}); save it again") from None
    page = parse(markup.replace("\xad", "").replace("\u2011", "-"))  # Soft and unbreaking hyphens.
    for mark in page.xpath(
        "//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"
    ):
        mark.clear(keep_tail=True)
    for row in page.xpath("//table/tr[1][td//strong][not(td//text()[not(ancestor::strong)])]"):
        for cell in row:  # People make a header by making it bold.
            cell.tag = "th"
    titles = page.xpath("//h1[@class='title'][normalize-space()]") or page.xpath(
        "body/*[1][self::h1]"
    )
    is_title = titles and (titles[0].get("class") or len(page.findall(".//h1")) == 1)
    return {"title": " ".join(titles[0].xpath("string()").split()) if is_title else ""}, page


def _text_parts(archive: zipfile.ZipFile) -> io.BytesIO:
    """The package without its pictures, and with what mammoth would misread put right."""
    parts = [
        part
        for part in archive.infolist()
        if part.filename.endswith((".xml", ".rels")) and not part.filename.startswith(_NOT_TEXT)
    ]
    if sum(part.file_size for part in parts) > MAX_XML:
        raise Malformed(f"its text unpacks to more than the limit of {MAX_XML:,} bytes; split it")
    trees = {part.filename: etree.fromstring(archive.read(part), _PARSER) for part in parts}
    if any(tree.getroottree().docinfo.doctype for tree in trees.values()):
        raise Malformed("its XML declares a document type, which Word never does")
    styles = {
        _attribute(style, "styleId"): style
        for name, tree in trees.items()
        if name.startswith("word/styles")
        for style in tree.iterfind("{*}style")
    }
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as rewritten:
        for name, tree in trees.items():
            etree.strip_tags(tree, "{*}fldSimple")
            for paragraph in list(tree.iterfind(".//{*}p")):
                _put_right(paragraph, styles)
            rewritten.writestr(name, etree.tostring(tree))
    return package


def _put_right(paragraph: Element, styles: dict[str, Element]) -> None:
    """Empties hidden runs, and gives our own styles to headings and code, whatever theirs are."""
    inherited = _lineage(paragraph.find("{*}pPr/{*}pStyle"), styles)
    are_code = []
    for run in paragraph.findall("{*}r") + paragraph.findall("{*}*/{*}r"):
        holders = [run, *_lineage(run.find("{*}rPr/{*}rStyle"), styles), *inherited]
        if any(
            _setting(holders, f"rPr/{{*}}{name}") in ("", "1", "true", "on") for name in _UNSEEN
        ):
            run.clear()
        elif run.find("{*}t") is not None:
            is_fixed = _FIXED_WIDTH.search(_setting(holders, "rPr/{*}rFonts", "ascii") or "")
            are_code.append(bool(is_fixed))
            if is_fixed:
                _restyle(run, "r", "code")
    name = _setting(inherited, "name") or ""
    level = _setting([paragraph, *inherited], "pPr/{*}outlineLvl") or ""
    if level in tuple("012345") and name.lower() != "title" and not name.lower().startswith("toc"):
        _restyle(paragraph, "p", level)
    elif _CODE_STYLE.search(name) or (are_code and all(are_code)):
        _restyle(paragraph, "p", "code")


def _lineage(reference: Element | None, styles: dict[str, Element]) -> list[Element]:
    """The style that is referred to, and those on which it is based."""
    found: list[Element] = []
    while reference is not None and len(found) < 10:
        if (style := styles.get(_attribute(reference, "val"))) is None:
            break
        found.append(style)
        reference = style.find("{*}basedOn")
    return found


def _setting(holders: list[Element], path: str, attribute: str = "val") -> str | None:
    """The setting of the first holder that has it."""
    found = (holder.find("{*}" + path) for holder in holders)
    return next((_attribute(one, attribute) for one in found if one is not None), None)


def _attribute(element: Element, name: str) -> str:
    return element.get(element.tag.rpartition("}")[0] + "}" + name, "")


def _restyle(holder: Element, kind: str, style: str) -> None:
    space = holder.tag.rpartition("}")[0] + "}"
    if (settings := holder.find(f"{space}{kind}Pr")) is None:
        settings = etree.SubElement(holder, f"{space}{kind}Pr")
    settings.insert(0, etree.Element(f"{space}{kind}Style", {f"{space}val": f"clozeflow-{style}"}))
