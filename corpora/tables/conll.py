"""CoNLL: a token on each line with a tag such as `B-ORG`, and an empty line after a sentence."""

import csv
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from corpora.lines import MAX_RECORD, head, lines, too_long
from corpora.records import Reject
from corpora.source import Shard
from corpora.tables.cells import shown
from corpora.tables.columns import Cells, Columns, Row

_TAG = re.compile(r"O|[BIESLU][-_]\S++|[BI]")
_BARE_TAG = re.compile(r"[A-Z][A-Z_]*+")  # As in `PERSON`, with no mark of where a name begins.
_CHUNK = re.compile(r".-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|[NVP]C)")  # Grammar.
_SIGN = re.compile(r"\bO\b|\t_\b")  # Spares most other files a closer look.
_SENTENCE = re.compile(r"sent(ence)?[ _]?(#|id|idx|no|number)?", re.I)
_PHRASE = re.compile(r"\A\S++( \S++){2,}+")
_MAX_LINE = 10_000
_UNIVERSAL_WIDTH = 10  # CoNLL-U, whose columns are all about grammar.


class Layout(NamedTuple):
    """Which columns hold the token, its tag and, if no empty line ends a sentence, its number."""

    token: int
    tag: int | None
    width: int
    delimiter: str = ""
    sentence: int | None = None


def layout_of(start: str) -> Layout | None:
    """The layout of a file that starts like this, if it is in this format."""
    if not _SIGN.search(start):
        return None
    layouts = (_layout(start, delimiter) for delimiter in ("", ",", ";"))
    return next(filter(None, layouts), None)


def _layout(start: str, delimiter: str) -> Layout | None:
    table = [fields for line in start.split("\n")[:2000] if (fields := _fields(line, delimiter))]
    width = len(table[len(table) // 2]) if table else 0
    even = [fields for fields in table if len(fields) == width]
    if not 2 <= width <= _UNIVERSAL_WIDTH or len(even) < max(3, 0.9 * len(table) - 1):
        return None
    columns = list(zip(*even, strict=True))
    is_numbered = _share(re.compile(r"\d++([-.]\d++)?"), columns[0]) > 0.9
    if is_numbered and width == _UNIVERSAL_WIDTH and "_" in columns[-2] + columns[-1]:
        return Layout(1, None, width)
    tagged = [at for at, column in enumerate(columns) if _is_tags(column, "\n\n" in start)]
    sentence = next((at for at, name in enumerate(even[0]) if _SENTENCE.fullmatch(name)), None)
    tokens = [at for at in range(is_numbered and width > 2, width) if at not in (*tagged, sentence)]
    # A table of posts may have a column of such tags too.
    if not tagged or not tokens or any(_share(_PHRASE, columns[at]) > 0.2 for at in tokens):
        return None
    tag = max(reversed(tagged), key=lambda at: sum(map(_names_something, columns[at])))
    return Layout(tokens[0], tag, width, delimiter, sentence)


def rows(shard: Shard, columns: Columns) -> Iterator[Row | Reject]:
    """Each sentence, with the spans of its names."""
    path, layout = shard.source.path, layout_of(head(shard.source))
    assert layout
    sentence: list[list[str]] = []
    first, size, numbered = 0, 0, ""
    for number, line in lines(shard.source):
        fields = _fields(line, layout.delimiter)
        is_end = not fields and not line.startswith("#")
        if layout.sentence is not None and len(fields) == layout.width and fields[layout.sentence]:
            is_end, numbered = fields[layout.sentence] != numbered, fields[layout.sentence]
        if is_end and sentence:
            yield first, _sentence(sentence, layout)
            sentence, size = [], 0
        if not fields:
            continue
        if len(fields) != layout.width:
            yield Reject(path, number, f"expected {layout.width} columns, found {len(fields)}")
        elif not _is_token(fields, layout):
            if first and layout.tag is not None:  # Above the first token, it is a header.
                yield Reject(path, number, f"{shown(fields[layout.tag])} is no tag like B-ORG or O")
        else:
            first, size = first if sentence else number, size + len(line)
            sentence.append(fields)
            if size > MAX_RECORD:
                raise too_long(path, first)
    if sentence:
        yield first, _sentence(sentence, layout)


def _fields(line: str, delimiter: str) -> list[str]:
    """None for an empty line, a comment or a document's start. `#` may be a token too."""
    line = line.strip()
    is_saved_as_csv = delimiter or (line.startswith('"') and '"\t"' in line)
    if is_saved_as_csv and len(line) < _MAX_LINE:
        fields = next(csv.reader([line], delimiter=delimiter or "\t"), [])
    else:
        fields = line.split("\t" if "\t" in line else None)
    fields = [field.strip() for field in fields]
    is_comment = line.startswith(("#", "```")) and not any(map(_TAG.fullmatch, fields[1:]))
    return [] if is_comment or "-DOCSTART-" in line or not any(fields) else fields


def _is_token(fields: list[str], layout: Layout) -> bool:
    if layout.tag is None:
        return fields[0].isdigit()  # `3-4` is a contraction, whose parts follow it.
    return bool(_TAG.fullmatch(fields[layout.tag]) or _BARE_TAG.fullmatch(fields[layout.tag]))


def _is_tags(column: tuple[str, ...], has_sentences: bool) -> bool:
    is_marked = any(tag[1:2] in ("-", "_") and _TAG.fullmatch(tag) for tag in column)
    if is_marked and "O" in column and _share(_TAG, column[1:]) > 0.9:
        return True
    is_bare = column.count("O") * 2 > len(column) and _share(_BARE_TAG, column[1:]) > 0.9
    return is_bare and has_sentences


def _share(pattern: re.Pattern[str], column: tuple[str, ...]) -> float:
    return sum(pattern.fullmatch(cell) is not None for cell in column) / len(column)


def _names_something(tag: str) -> bool:
    return tag != "O" and not _CHUNK.fullmatch(tag)


def tagged_sentence(tokens: list[Any], tags: list[Any]) -> Cells:
    """The text and the spans of a sentence that is given as two lists."""
    pairs = [[str(token), str(tag)] for token, tag in zip(tokens, tags, strict=False)]
    return _sentence(pairs, Layout(0, 1, 2))


def _sentence(tokens: list[list[str]], layout: Layout) -> Cells:
    spans: list[list[Any]] = []
    start, open_kind = 0, None
    for fields in tokens:
        end = start + len(fields[layout.token])
        tag = "O" if layout.tag is None else fields[layout.tag]
        mark, kind = (tag[0], tag[2:]) if _TAG.fullmatch(tag) else ("I", tag)
        if is_name := _names_something(tag):
            if kind == open_kind and mark in "IEL":
                spans[-1][1] = end
            else:
                spans.append([start, end, kind])
        start, open_kind = end + 1, kind if is_name and mark in "BI" else None
    return {"text": " ".join(fields[layout.token] for fields in tokens), "spans": spans}
