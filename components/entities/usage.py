"""How a body of text uses each word and each possible name."""

import itertools
import sys
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from components.corpus.shard import Shard
from components.entities.candidates import MAX_WORDS, Line, candidates, is_word
from components.entities.common_words import GRAMMAR_WORDS

_BEFORE_VERBS = frozenset(
    ["to", "will", "can", "should", "must", "may", "please", "not", "we", "you", "i", "they"]
)
_BEFORE_NOUNS = frozenset(
    [
        "a",
        "an",
        "any",
        "each",
        "every",
        "some",
        "no",
        "this",
        "these",
        "those",
        "their",
        "your",
        "my",
        "its",
    ]
)
_BEFORE_NAMES = frozenset(
    ["use", "uses", "used", "using", "via", "install", "installed", "called", "named", "with"]
)
_BEFORE_TERMS = _BEFORE_NAMES | frozenset(["the", "a", "an", "our", "of", "for", "in"])


def _is_content(token: str) -> bool:
    return token.lower() not in GRAMMAR_WORDS and is_word(token)


@dataclass
class Candidate:
    """A possible name.

    Attributes:
        written: The ways in which it is written where it looks like a name.
        signs: How often it was seen with each sign of a name.
        uses: How often it occurs outside headings, in any letter case.
        plain: How often it occurs there with no capital.
    """

    written: Counter[str] = field(default_factory=Counter)
    signs: Counter[str] = field(default_factory=Counter)
    uses: int = 0
    plain: int = 0


class Usage:
    """Counts from some posts. It stands in for a dictionary, which would not know their jargon.

    Attributes:
        candidates: By their tokens in lower case, joined by hyphens.
        plain: How often each word is written with no capital.
        as_verb: How often it follows a word such as "to" or "should".
        as_noun: How often it follows a word such as "a" or "each".
    """

    def __init__(self, posts: Shard) -> None:
        self.candidates: dict[str, Candidate] = defaultdict(Candidate)
        self.plain: Counter[str] = Counter()
        self.as_verb: Counter[str] = Counter()
        self.as_noun: Counter[str] = Counter()
        prose = self._read(posts)
        parts = (key.split("-") for key in self.candidates)
        starts = {"-".join(words[:n]) for words in parts for n in range(1, len(words))}
        for line in prose:
            self._count(line, starts)

    def _read(self, posts: Shard) -> list[list[str]]:
        """Notes the candidates, and returns the tokens of the lines but for the headings."""
        prose = []
        for line, found in candidates(posts):
            for start, end, sign in found:
                self._note(line, start, end, sign)
            if not line.is_heading:
                prose.append(list(map(sys.intern, line.tokens)))
                self._count_words(line)
        return prose

    def _note(self, line: Line, start: int, end: int, sign: str) -> None:
        candidate = self.candidates["-".join(line.tokens[start:end]).lower()]
        candidate.signs[sign] += 1
        candidate.written[line.written(start, end)] += 1

    def _count_words(self, line: Line) -> None:
        tokens = line.tokens
        self.plain.update(filter(str.islower, tokens))
        for at, before in enumerate(map(str.lower, tokens[:-1]), 1):
            if before in _BEFORE_VERBS and tokens[at].islower():
                self.as_verb[tokens[at]] += 1
            elif before in _BEFORE_NOUNS:
                self.as_noun[tokens[at].lower()] += 1
            elif before in _BEFORE_NAMES and tokens[at].islower() and is_word(tokens[at]):
                self._note(line, at, at + 1, "used")
            if before in _BEFORE_TERMS:
                self._note_term(line, at)

    def _note_term(self, line: Line, start: int) -> None:
        """Two or three words between small ones, as in "the golden path is"."""
        words = list(itertools.takewhile(_is_content, line.tokens[start : start + 4]))
        if 1 < len(words) < 4 and words[-1].islower():
            self._note(line, start, start + len(words), "phrase")

    def _count(self, tokens: list[str], starts: set[str]) -> None:
        # The tokeniser will find the name `HTTPS` in every address, so those count against it.
        tokens = [token.partition("://")[0] for token in tokens]
        lower = list(map(str.lower, tokens))
        for at, key in enumerate(lower):
            for end in range(at + 1, at + MAX_WORDS + 2):
                if candidate := self.candidates.get(key):
                    candidate.uses += 1
                    candidate.plain += tokens[at:end] == lower[at:end]
                if key not in starts or end == len(lower):
                    break
                key = f"{key}-{lower[end]}"
