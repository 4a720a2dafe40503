"""The places where a post writes something as names are written."""

import bisect
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from components.corpus.shard import Shard
from components.corpus.tokens import covered
from components.entities.common_words import GRAMMAR_WORDS

MAX_WORDS = 5
_MAX_CHARACTERS = 60
_PIECE = r"\w++(?:\+\+\w*+|#)?+"
# These are several tokens, but no name is to be found inside them.
_ADDRESS = re.compile(r"(?:https?://|www\.)\S++|(?<![\w.-])[\w.-]*+@\w[\w.-]*+|(?<!\w)[#$]\w++")
_WORD = re.compile(rf"\.?+(?=[\d.-]*+[^\W\d_]){_PIECE}(?:[-.]{_PIECE})*+")
_VERSION = re.compile(r"v\d{1,2}(?:\.\d{1,2})?|\d{3,5}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LEADS_IN = frozenset(".!?:|-–—•*>")  # What follows these has a capital whatever it is.
_OPENERS = frozenset("\"'“‘([")
_VERBS = frozenset(
    [
        "is",
        "was",
        "has",
        "can",
        "will",
        "runs",
        "uses",
        "makes",
        "lets",
        "allows",
        "provides",
        "offers",
        "helps",
    ]
)
_ARTICLES = frozenset(["the", "a", "an", "our", "your"])
_JOINS = frozenset(["of", "&"])


class Line(NamedTuple):
    """A line's tokens, where each starts in its shard's text, and whether the line is a heading."""

    tokens: list[str]
    starts: list[int]
    is_heading: bool

    def opens(self, at: int) -> bool:
        """Whether the token is the first of a sentence, a list's item or a table's cell."""
        at -= at > 0 and self.tokens[at - 1] in _OPENERS
        return not at or self.tokens[at - 1] in _LEADS_IN or not _is_text(self.tokens[at - 1])

    def written(self, start: int, end: int) -> str:
        """The tokens with the spaces that they have in the text."""
        pieces = []
        for at in range(start, end):
            is_apart = self.starts[at] > self.starts[at - 1] + len(self.tokens[at - 1])
            pieces.append(" " * (at > start and is_apart) + self.tokens[at])
        return "".join(pieces).replace("’", "'")


class Span(NamedTuple):
    """Tokens `start` to `end` of a line, and the sign that they are a name, such as "link"."""

    start: int
    end: int
    sign: str


def lines(shard: Shard) -> Iterator[Line]:
    """The shard's prose, with each token as it is written."""
    text, tokens = shard.text, shard.tokens
    addresses = np.array([found.span() for found in _ADDRESS.finditer(text)], int).reshape(-1, 2)
    goes_on = covered(addresses[:, 0] + 1, addresses[:, 1], len(text))[tokens.starts]
    firsts = np.flatnonzero(~goes_on)
    is_prose = shard.is_prose(tokens)[firsts]
    starts = tokens.starts[firsts][is_prose]
    ends = tokens.ends(np.append(firsts, len(goes_on))[1:] - 1)[is_prose]
    written = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    sections, splits = shard.lists("sections")
    headings = sections.field("start").to_numpy() + np.repeat(shard.starts[:-1], np.diff(splits))
    pages = zip(shard.starts, shard["is_page"], shard["title"], strict=False)
    titles = (at for at, is_page, title in pages if is_page and text.startswith(f"{title}\n", at))
    is_heading = {*headings.tolist(), *titles}
    breaks = np.array([0, *(found.end() for found in re.finditer("\n", text))])
    for first, last in itertools.pairwise(np.unique(np.searchsorted(starts, breaks)).tolist()):
        own = starts[first:last].tolist()
        yield Line(written[first:last], own, own[0] in is_heading)


def is_word(token: str) -> bool:
    return token.isalpha() or _WORD.fullmatch(token) is not None


def has_shape(word: str) -> bool:
    """Whether no ordinary word is written so, as with `GitHub`, `AWS` and `ec2`."""
    parts = word.split("-")
    has_digits = any(part[:1].isalpha() and not part.isalpha() for part in parts)
    return has_digits or any(part[1:] != part[1:].lower() for part in parts)


def candidates(shard: Shard) -> Iterator[tuple[Line, list[Span]]]:
    """Each line of the posts, with what may be names in it."""
    marked, links = (zip(*shard.spans(name), strict=True) for name in ("marked", "mentions"))
    spans = sorted([*marked, *((start, end, "link") for start, end, _ in links)], reverse=True)
    for line in lines(shard):
        found: list[Span] = []
        titled: set[int] = set()
        while spans and line.starts and spans[-1][0] <= line.starts[-1]:
            first, last, sign = spans.pop()
            start, end = (bisect.bisect_left(line.starts, place) for place in (first, last))
            found += _phrases(line, start, end, sign)
            if _is_title(line.tokens[start:end]):
                titled.update(range(start, end))
        if line.is_heading or _is_title(line.tokens):
            titled.update(range(len(line.tokens)))
        if line.is_heading:
            found += _phrases(line, 0, len(line.tokens), "heading")
        else:
            found += _term(line)
        found += [*_capitals(line, titled), *_spelt_out(line), *_quoted(line)]
        yield line, [s for s in found if _length(line, s) <= _MAX_CHARACTERS]


def _length(line: Line, span: Span) -> int:
    return sum(map(len, line.tokens[span.start : span.end]))


def _is_text(token: str) -> bool:
    """False for an emoji or a bullet."""
    return token.isascii() or token[0].isalnum() or token in "’”"


def _is_title(tokens: list[str]) -> bool:
    """Whether this is a sentence in title case, whose capitals say nothing."""
    words = [token for token in tokens if token.isalpha() and len(token) > 3]
    is_long = len(tokens) > MAX_WORDS and tokens.count(",") < 2 and "|" not in tokens
    return is_long and len(words) > 3 and not any(word.islower() for word in words)


def _phrases(line: Line, start: int, end: int, sign: str) -> Iterator[Span]:
    """The stretch's short parts, between its punctuation: "2. Single sign-on (SSO)" has two."""
    tokens = line.tokens

    def is_inside(at: int) -> bool:
        joins = tokens[at] in ("'s", "’s", "'", "’", "&") and start < at < end - 1
        return tokens[at][-1].isalnum() or is_word(tokens[at]) or joins

    runs = [list(run) for inside, run in itertools.groupby(range(start, end), is_inside) if inside]
    if sign == "code" and [len(run) for run in runs] != [end - start]:
        return  # An expression.
    for run in runs if len(runs) <= 3 else ():
        first, last = run[0], run[-1] + 1
        first += tokens[first].lower() in _ARTICLES or not is_word(tokens[first])  # "2.1 Costs"
        words = [token.lower() for token in tokens[first:last]]
        if 0 < len(words) <= MAX_WORDS and GRAMMAR_WORDS.isdisjoint(set(words[1:-1]) - _JOINS):
            yield Span(first, last, sign)


def _term(line: Line) -> Iterator[Span]:
    """What a glossary's line, a list's item or a table's row starts with, before it explains it."""
    for at, token in enumerate(line.tokens[1 : MAX_WORDS + 1], 1):
        if token in (":", "-", "–", "—", "|") and len(line.tokens) > at + 3:
            return _phrases(line, 0, at, "term")
    return iter(())


def _quoted(line: Line) -> Iterator[Span]:
    marks = [at for at, token in enumerate(line.tokens) if token in '"“”']
    for start, end in zip(marks[::2], marks[1::2], strict=False):
        if end - start <= MAX_WORDS:
            yield from _phrases(line, start + 1, end, "quotes")


def _capitals(line: Line, titled: set[int]) -> Iterator[Span]:
    """Runs of words with capitals, and the words that have a name's shape."""
    tokens = line.tokens
    is_capital = [not token.islower() and is_word(token) for token in tokens]
    at = 0
    while at < len(tokens):
        if not is_capital[at] or at in titled or tokens[at].lower() in GRAMMAR_WORDS:
            if not tokens[at].isalpha() or is_capital[at]:
                yield from _shaped(tokens, at, at + 1)
            at += 1
            continue
        end = at + 1
        while end < len(tokens) and end not in titled:
            is_possessive = tokens[end] in "'’" and tokens[end - 1].endswith("s")
            step = 1 + (tokens[end] in _JOINS or is_possessive)
            if end + step > len(tokens) or not is_capital[end + step - 1]:
                break
            if tokens[end + step - 1].lower() in GRAMMAR_WORDS:
                break
            end += step
        yield from _run(line, at, end)
        yield from _shaped(tokens, at, end)
        at = end


def _run(line: Line, start: int, end: int) -> Iterator[Span]:
    if end - start > MAX_WORDS:
        return
    after, then = [*line.tokens[end : end + 2], "", ""][:2]
    if not line.opens(start):
        yield Span(start, end, "capitals")
    elif end > start + 1:
        yield Span(start, end, "subject")
        if is_word(line.tokens[start + 1]):
            yield Span(start + 1, end, "part")  # "Open Slack" may be a verb and a name.
    else:
        is_listed = after in ("", "(") or (after in (",", "and", "or") and then[:1].isupper())
        yield Span(start, end, "subject" if is_listed or after in _VERBS else "opening")
    if _VERSION.fullmatch(after) and not _YEAR.fullmatch(after):
        yield Span(start, end + 1, "number")


def _shaped(tokens: list[str], start: int, end: int) -> Iterator[Span]:
    for at in range(start, end):
        if is_word(tokens[at]) and has_shape(tokens[at]):
            yield Span(at, at + 1, "shape")


def _spelt_out(line: Line) -> Iterator[Span]:
    """The words before their initials in brackets, as in "single sign-on (SSO)"."""
    tokens = line.tokens
    for at in range(2, len(tokens) - 2):
        if tokens[at] == "(" and tokens[at + 2] == ")" and has_shape(tokens[at + 1]):
            short = tokens[at + 1].removesuffix("s").lower()
            for start in range(at - 2, max(at - MAX_WORDS, 0) - 1, -1):
                if not (is_word(tokens[start]) or tokens[start] == "&"):
                    break
                if short in initials("-".join(tokens[start:at]).lower()):
                    yield Span(start, at, "initials")
                    break


def initials(name: str) -> set[str]:
    """The short forms of a name of several words, with and without its small words."""
    words = [word for word in name.split("-") if word[:1].isalnum()]
    forms = (words, [word for word in words if word not in ("of", "and", "the", "for", "a", "to")])
    return {"".join(word[0] for word in form) for form in forms if len(form) > 1}
