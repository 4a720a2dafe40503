"""What other pages need of an AsciiDoc page, found without reading all its blocks."""

import re

from corpora.markup.asciidoc.attributes import ENTRY, is_underline
from corpora.markup.asciidoc.blocks import HEADING

_COMMENT = re.compile(r"^////++$(?s:.*?)(?:^////++$|\Z)", re.M)
_ANCHOR = re.compile(r"\[(?:\[|#|id=[\"']?)([\w:.-]++)(?:[^\[\]\n]*+\]++\n=++ ++(.++))?")
_BEFORE_TITLE = re.compile(r"|//.*+|\[.*+|:.*+|\w++::.*+")


def fields(text: str) -> dict[str, str]:
    """The attributes of the page's header, without Antora's `page-`, and its title."""
    lines = _COMMENT.sub("", text).split("\n")
    at = next((n for n, line in enumerate(lines) if not _BEFORE_TITLE.fullmatch(line.strip())), 0)
    first, second = (line.rstrip() for line in [*lines[at : at + 2], ""][:2])
    heading = HEADING.fullmatch(first)
    title = heading[2].rstrip("= ") if heading else first * is_underline(first, second)
    header = "\n".join(lines[:at]) + "\n" + "\n".join(lines[at:]).partition("\n\n")[0]
    found = {name.removeprefix("page-"): value for name, value in variables(header).items()}
    if found.get("draft") == "":
        found["draft"] = "true"
    return found | {"title": re.sub(r"[`*]", "", title), "aliases": ""}


def labels(text: str) -> dict[str, str]:
    """The heading that each anchor stands before, or empty."""
    return {name: title.replace("`", "") for name, title in _ANCHOR.findall(text)}


def variables(text: str) -> dict[str, str]:
    entries = ENTRY.findall(_COMMENT.sub("", text))
    return {name.lower(): value.strip() for a, name, b, value in entries if not a and not b}
