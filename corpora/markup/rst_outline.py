"""What other pages need of a reStructuredText page, found without the cost of parsing it."""

import re

# Fields that Sphinx and Pelican take as a page's settings.
FIELDS = {"orphan", "tocdepth", "nosearch", "nocomments", "no-search", "hide-toc", "template"}
FIELDS |= {"tags", "category", "keywords", "slug", "status", "date", "modified", "draft"}

TITLE = re.compile(r"^(?![=~^*#+`'\"-]{3}|\.\. ) *+(\S.*+)\n([=~^*#+`'\"-])\2{2,}+[ \t]*+$", re.M)
_LABEL = re.compile(r"^ *+\.\. (?:_`?([^`:\n]++)`?: *+$|(?:py:)?module:: *+(\S++))", re.M)
_BEFORE_TITLE = re.compile(r"(?:\s*+\.\. _[^\n]*+){0,9}+\s*+(?:[=~^*#+`'\"-]{3,}+\n)?")
_SUBSTITUTION = re.compile(r"^ *+\.\. \|([^|\n]++)\| ++replace:: ++(.++)", re.M)
_FIELD = re.compile(r"^(?::([\w-]++):| ++:(keywords|description):|\.\. (tags)::) *+(.*+)", re.M)
_MARK = re.compile(r"(?<![\w:-]):[\w:-]++(?=`)|(?<=\S) <[^<>]*+>(?=`)|`_{0,2}+|\*\*|\\")
_TOP = 2000


def fields(text: str) -> dict[str, str]:
    """The page's settings, and its first heading as its title."""
    found = {(a or b or c).lower(): value for a, b, c, value in _FIELD.findall(text[:_TOP])}
    title = TITLE.search(text)
    return found | {"title": _plain(title[1]) if title else ""}


def labels(text: str) -> dict[str, str]:
    """The heading that each label stands before, or empty."""
    found = {}
    for label in _LABEL.finditer(text):
        after = text[label.end() : label.end() + 1000]
        skipped = _BEFORE_TITLE.match(after)
        title = TITLE.match(after[skipped.end() :]) if skipped else None
        found[label[1] or label[2]] = _plain(title[1]) if title else ""
    return found


def variables(text: str) -> dict[str, str]:
    return {name: _plain(value) for name, value in _SUBSTITUTION.findall(text)}


def _plain(markup: str) -> str:
    return _MARK.sub("", markup).strip()
