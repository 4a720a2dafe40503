"""The markup within a line of AsciiDoc."""

import html
import re

from corpora.markup.asciidoc.attributes import Attributes
from corpora.markup.context import LABEL, element, link

# Each pattern gives up at the next opening mark of its kind, which keeps the search linear.
_LABEL = r"\[(?P<{}>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]"
_INLINE = re.compile(
    "|".join(
        [
            r"\\(?P<escaped>[*_`#+<\[^~]|https?:|--)",
            r"(?:\+\+\+|pass:[a-z,]{0,20}+\[)(?P<raw>(?:[^+\[\]]|\+(?!\+\+))*+)(?:\+\+\+|\])",
            r"(?<![\w+])\+\+(?P<plain>[^+]++)\+\+",
            r"(?<![\w+])\+(?P<plain2>[^\s+][^+]*+)(?<! )\+(?!\w)",
            r"[\"']`(?P<quoted>[^`]++)`(?P<quote>[\"'])",
            r"``(?P<old_quoted>[^`']++)''",
            r"``(?P<code>[^`]++)``|(?<!\w)`(?P<code2>[^\s`][^`]*+)(?<! )`(?!\w)",
            r"<<(?P<anchor>[\w#/.][^<>,]*+)(?:,(?P<anchor_label>[^<>]*+))?>>",
            r"\[\[\[?[\w:][^\[\]]*+\]\]\]?|\(\(\([^()]*+\)\)\)|\(\((?P<term>[^()]++)\)\)",
            r"(?P<macro>\b(?:https?|ftp|link\w{0,9}|xref|mailto|image|icon|kbd|btn|menu|anchor|stem"
            r"|latexmath|indexterm2?)|footnote(?:ref)?):(?P<target>[^\s\[]{0,500}+)"
            + _LABEL.format("label"),
            r"(?P<url>\bhttps?://[^\s\[\]<>]++)",
            r"(?:\[(?P<role>[\w.# -]{1,60}+)\])?(?:(?P<twice>\*\*|__|##)(?P<inner>[^\s*_#]"
            r"(?:(?!(?P=twice)).)*+)(?P=twice)|(?<![\w*#&])(?P<once>[*_#])(?P<inner2>[^\s*#]"
            r"(?:(?!(?P=once)).|(?<=\w)_(?=\w))*+)(?<! )(?P=once)(?!\w))",
        ]
    ),
    re.S,
)
_ENTITY = re.compile(r"&amp;(?=#?\w{2,8};)")
_MAX_DEPTH = 8


def to_html(text: str, attributes: Attributes) -> str:
    # What a passthrough holds keeps its braces.
    parts = re.split(r"(`\+[^`]*+`)", text)
    parts[::2] = map(attributes.filled, parts[::2])
    return _marked("".join(parts), attributes, 0).replace(" +\n", "<br>")


def _marked(text: str, attributes: Attributes, depth: int) -> str:
    pieces: list[str] = []
    at = 0
    for found in _INLINE.finditer(text) if depth < _MAX_DEPTH else ():
        pieces += _escaped(text[at : found.start()]), _one(found, attributes, depth + 1)
        at = found.end()
    return "".join(pieces) + _escaped(text[at:])


def _escaped(text: str) -> str:
    return _ENTITY.sub("&", html.escape(text, quote=False))


def _one(found: re.Match[str], attributes: Attributes, depth: int) -> str:
    def inner(text: str | None) -> str:
        return _marked(text or "", attributes, depth)

    if plain := found["escaped"] or found["plain"] or found["plain2"] or found["url"]:
        return _escaped(plain)
    if raw := found["raw"]:
        return _escaped(re.sub(r"</?[a-z][^<>]*+>", "", raw))
    if quoted := found["quoted"] or found["old_quoted"]:
        return inner(quoted).join([found["quote"] or '"'] * 2)
    if code := found["code"] or found["code2"]:
        passed = re.fullmatch(r"(\+{1,3}+)(.+)\1|pass:\w*+\[(.*)\]", code, re.S)
        return element("code", _escaped(passed[2] or passed[3] if passed else code))
    if found["anchor"]:
        return _reference(found["anchor"], inner(found["anchor_label"]).strip(), attributes)
    if words := found["inner"] or found["inner2"]:
        is_bold = "*" in (found["twice"] or found["once"])
        tag = "del" if "line-through" in (found["role"] or "") else "b" if is_bold else "span"
        return element(tag, inner(words))
    if found["macro"]:
        label = found["label"]
        return _macro(found["macro"], found["target"], label, inner(_words(label)), attributes)
    return inner(found["term"])


def _words(label: str) -> str:
    """A link's label without the settings that may follow it."""
    return re.split(r"(?:^|, ?)(?:window|role|opts|xrefstyle)=", label)[0].rstrip("^").strip('"')


def _macro(name: str, target: str, label: str, markup: str, attributes: Attributes) -> str:
    if name == "xref":
        return _reference(target, markup, attributes)
    if name in ("http", "https", "ftp", "mailto", "link"):
        address = target.strip("+") if name == "link" else f"{name}:{target}"
        return link(address, markup or _escaped(address.removeprefix("mailto:")))
    if name.startswith("link"):  # A project's own, for its other manual pages.
        return link(target, _escaped(target))
    if name.startswith("footnote"):
        return f" ({markup})" if markup else ""
    if name == "menu":
        return element("b", _escaped(f"{target} > {label}" if label else target))
    if name in ("kbd", "stem", "latexmath"):
        return element("code", _escaped(label))
    return markup if name in ("btn", "indexterm2") else ""


def _reference(target: str, markup: str, attributes: Attributes) -> str:
    page, has_anchor, anchor = target.partition("#")
    if not has_anchor and not page.endswith(".adoc"):
        page, anchor = "", page
    address = page or LABEL + anchor
    title = markup or _escaped(
        (anchor and attributes.context.title(LABEL + anchor))
        or attributes.context.title(address)
        or (anchor or page.removesuffix(".adoc")).replace("_", " ").strip()
    )
    return link(address, title)
