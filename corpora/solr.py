"""The synonym files of Solr, Elasticsearch and OpenSearch: `sofa, couch` and `tv => television`."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, product

from corpora.lines import filled_lines
from corpora.records import Reject, WordPair, entity_name
from corpora.rejects import Malformed, parse_each
from corpora.source import Source

_PIECE = re.compile(r"\\(.?)|(=>|,)|([^\\,=]++|=)")  # An escaped character, a mark, or text.
_SPECIAL = re.compile(r"[\\,=]|^#")
_JOINT = re.compile(r"(?<=[^-])-(?=[^-])")
_MAX_TERMS = 200  # The pairs grow with the square of this.
_MAX_WORDS = 6


def rules_in(start: str) -> list[str]:
    """The lines of a file that starts like this, if they are such rules."""
    lines = [line for line in map(str.strip, start.split("\n")) if line and line[0] != "#"]
    terms = [term for line in lines for term in re.split(",|=>", line)]
    are_names = sum(len(term.split()) <= _MAX_WORDS for term in terms) > 0.95 * len(terms)
    ruled = sum("=>" in line or ("," in line and "\t" not in line) for line in lines)
    return lines if are_names and ruled * 2 > len(lines) else []


def read_pairs(source: Source, to_first: bool = False) -> Iterator[WordPair | Reject]:
    """Each pair once: a list's terms with each other, and those before `=>` with those after.

    Args:
        to_first: Pair each term only with the one that stands for it: the first of its list, or
            the first after `=>`.
    """
    seen: set[frozenset[str]] = set()

    def parse(line: str) -> Iterator[WordPair]:
        if line.startswith(("#", "```")):
            return
        sides = _sides(line)
        if to_first:
            pairs = product(sides[0], sides[-1][:1])
        else:
            pairs = product(*sides) if sides[1:] else combinations(sides[0], 2)  # type: ignore[assignment]
        for pair in pairs:
            if len(key := frozenset(pair)) == 2 and key not in seen:
                seen.add(key)
                yield WordPair(*pair)

    return parse_each(source.path, filled_lines(source), parse)


def _sides(line: str) -> list[list[str]]:
    """The terms on each side of the arrow, if there is one."""
    written: list[list[list[str]]] = [[[]]]
    for escaped, mark, text in _PIECE.findall(line):
        if mark == "=>":
            written.append([[]])
        elif mark:
            written[-1].append([])
        else:
            written[-1][-1].append(escaped or text)
    sides = [[name for term in side if (name := entity_name("".join(term)))] for side in written]
    if len(sides) > 2 or (len(sides) == 2 and not all(sides)):
        raise Malformed("a rule has one =>, with terms on both sides")
    if sum(map(len, sides)) > _MAX_TERMS:
        raise Malformed(f"the rule has more than {_MAX_TERMS} terms")
    return sides


def rule(pair: Sequence[str]) -> str:
    """The line that makes two names synonyms both ways, or empty if Lucene would refuse it."""
    terms = list(map(_term, pair))
    if not all(any(c.isalpha() or c.isdecimal() for c in term) for term in terms):
        return ""
    return ", ".join(_SPECIAL.sub(r"\\\g<0>", term) for term in terms)


def pairs_in(line: str) -> Iterator[tuple[str, str]]:
    """Every two terms of a rule, even of one that is commented out."""
    with contextlib.suppress(Malformed):
        yield from combinations(chain(*_sides(line.lstrip("# "))), 2)


def _term(name: str) -> str:
    """A name as a search engine sees it, with spaces between its words."""
    return _JOINT.sub(" ", entity_name(name))
