"""Annif's short texts: on each line a text, a tab, and its subjects' URIs in angle brackets."""

import re
from collections.abc import Iterator

from corpora.lines import shard_lines
from corpora.records import Reject
from corpora.source import Shard
from corpora.tables.columns import Columns, Row

URI = r"<[A-Za-z][\w+.-]{0,20}+:[^\s<>]++>"
_LINE = re.compile(rf'(?!"?{URI})[^\t]*+\t"?(?:{URI}\s*+)++"?')
_SAMPLE_LINES = 50


def is_short_texts(start: str) -> bool:
    lines = [line for line in start.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    return sum(_LINE.fullmatch(line) is not None for line in lines) * 2 > len(lines)


def rows(shard: Shard, columns: Columns) -> Iterator[Row | Reject]:
    for number, line in shard_lines(shard):
        text, tab, uris = line.partition("\t")
        if tab and (text.strip() or uris.strip()):
            if number > 1 or ":" in uris or not uris.strip():  # Else it is a header.
                subjects = [uri.strip('<>"') for uri in uris.split()]
                yield number, {"text": _unquoted(text), "subject_uris": subjects}
        elif text.strip():
            yield Reject(shard.source.path, number, "no tab between the text and its subjects")


def _unquoted(text: str) -> str:
    """Annif quotes nothing, but a spreadsheet that saved the file again does."""
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"'
    inner = text[1:-1]
    return inner.replace('""', '"') if is_quoted and '"' not in inner.replace('""', "") else text
