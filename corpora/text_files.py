"""Tells a plain corpus from a document, where the file's name says only that it is text."""

import os
import re
from collections import Counter

from corpora import storage
from corpora.errors import InputError
from corpora.lines import head
from corpora.source import FormatName, Markup, Source

_MAX_PAGE = 2**20  # Bytes. A longer file with some markup in it may as well be a corpus.
_OPENING_LINES = 40
_LINES_A_SIGN = 100
_HTML = re.compile(r"\s*+(?:<\?xml[^<>]*+>\s*+)?<(?:!doctype html|html|head|body)[\s>]", re.I)
# Signs that lines of a corpus, or a list's comments, are unlikely to have by chance.
_SIGNS: dict[Markup, re.Pattern[str]] = {
    "asciidoc": re.compile(
        r"^={1,5}+ \S[^\n]*+(?<![= ])\n(?=\n|:|\w)|^:[a-z][\w-]++:$|^\[source[,\]]|^\|===$", re.M
    ),
    "markdown": re.compile(
        r"(?:\A|(?<=\n\n))#{1,6}+ \w[^\n]*+\n\n|(?<=\n\n)#{2,6}+ \w|(?<=\n)```\w++$"
        r"|^\|? ?:?-{3,}+:? ?\|",
        re.M,
    ),
    "rst": re.compile(
        r"^\.\. (?:[\w:-]{1,40}::|_[^\n:]++:$)"
        r"|(?:\A|(?<=\n\n)|(?<=[=*#]\n)) ?\w[^\n]{0,120}+(?<![.,])\n"
        r"(?:={3,}+|-{3,}+|~{3,}+|\*{3,}+|#{3,}+)$",
        re.M,
    ),
}
_ONLY_ASCIIDOC = re.compile(
    r"^(?:\[(?:source,[\w ]++|verse|NOTE|\[[\w-]++\])\]$|(?:include|ifdef)::\S)", re.M
)
_FOREIGN_NAME = re.compile(
    r"\.(tex|org|pod|textile|rtf|srt|vtt|ya?ml|toml|ini|ics|vcf|sql|ttl|rdf|bib|texi|sgml|dita|po)$"
)
_FOREIGN_START = re.compile(
    r"\s*+(?:<\?xml |\{\\rtf|\\documentclass|WEBVTT|%PDF-|%YAML|BEGIN:V|@prefix |#\+(?i:title):"
    r"|1\n\d\d:\d\d:\d\d,\d+ -->)"
)


class UnclearFormat(InputError):
    """A file could be read in several ways.

    Attributes:
        likely: The best guess, if any is good.
    """

    likely: FormatName | None = None


def markup_of(source: Source) -> Markup | None:
    """The markup that the file's start is written in, if it shows one."""
    start = head(source).lstrip("\n")
    if _HTML.match(start):
        return "html"
    counts: Counter[Markup] = Counter()
    for markup, pattern in _SIGNS.items():
        places = [sign.start() for sign in pattern.finditer(start)]
        if places and start.count("\n", 0, places[0]) < _OPENING_LINES:
            counts[markup] = len(places)
    if counts["markdown"] and not re.search(r"^\.\. ", start, re.M):
        counts["markdown"] += counts.pop("rst", 0)  # Both may underline a heading.
    if counts["rst"] and _ONLY_ASCIIDOC.search(start):  # Its older headings are underlined too.
        counts["asciidoc"] += counts.pop("rst")
    elif not re.match(r"(?://[^\n]*+\n++)*+= ", start):
        del counts["asciidoc"]
    best = [name for name, count in counts.most_common(1) if count]
    return best[0] if best and counts[best[0]] * _LINES_A_SIGN > start.count("\n") else None


def settled_markup(source: Source) -> Markup | None:
    """The document's markup, or None for a plain corpus. Raises `UnclearFormat` if unsure."""
    markup = markup_of(source)
    if markup and storage.stat(source.path)[0] > _MAX_PAGE:
        error = _unclear(source, f"it has {markup} markup, but is very long for one page", markup)
        error.likely = markup if storage.stat(source.path)[0] < 8 * _MAX_PAGE else "lines"
        raise error
    is_foreign = _FOREIGN_NAME.search(storage.plain_name(source.path))
    if not markup and (is_foreign or _FOREIGN_START.match(head(source))):
        cause = "it is no plain text, and its format is not read. Best save it as HTML or CSV"
        raise _unclear(source, cause, "text")
    return markup


def _unclear(source: Source, cause: str, markup: Markup) -> UnclearFormat:
    return UnclearFormat(
        f'{source.path}: {cause}.\nTo read it as one page, or with "lines" as a post a line, '
        f'say so in the config: {{ path = "{os.path.basename(source.path)}", format = "{markup}" }}'
    )
