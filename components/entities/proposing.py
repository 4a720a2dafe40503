"""Ranking possible names by how they are written and how they are spread over the posts."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

from components.corpus.shard import Shard
from components.entities.candidates import is_word
from components.entities.common_words import COMMON_WORDS, GRAMMAR_WORDS
from components.entities.usage import Candidate, Usage
from corpora.records import entity_name

# What one sign of each kind says. Further ones add as their logarithm.
_WEIGHTS = {
    "initials": 3.0,
    "capitals": 1.5,
    "shape": 1.0,
    "subject": 1.2,
    "number": 1.0,
    "link": 1.0,
    "heading": 1.0,
    "strong": 0.7,
    "term": 0.6,
    "code": 0.6,
    "opening": 0.6,
    "part": 0.6,
    "used": 0.5,
    "quotes": 0.5,
    "phrase": 0.5,
}
_ENOUGH = 1.0
_ENDINGS = ("s", "es", "d", "ed", "ing", "ly", "er", "ion", "ation", "ment", "al", "ity", "ness")
_NOT_A_NOUN = re.compile(r"[a-z-]{3,}(?:ly|ed|ous|ful|able|ible)")
_FILE = re.compile(r".+\.(?:png|jpe?g|gif|svg|pdf|md|html?|txt|zip|docx?|xlsx?)|[0-9a-f-]{7,}")


class Proposal(NamedTuple):
    """A name that the text seems to use.

    Attributes:
        written: How it is usually written.
        signs: Why it is taken for one, the strongest sign first.
        evidence: The `score` without the bonus for having been proposed before.
    """

    name: str
    written: str
    score: float
    signs: tuple[str, ...]
    spellings: tuple[str, ...] = ()
    evidence: float = _ENOUGH


def rank(posts: Shard, earlier: Collection[str] = ()) -> list[Proposal]:
    """The likely names in the posts, the likeliest first.

    Args:
        earlier: The last run's proposals. They need half the evidence, so that an answer does
            not come and go from week to week.
    """
    usage, found = Usage(posts), {}
    for candidate in usage.candidates.values():
        written = min(candidate.written, key=lambda form: (-candidate.written[form], form))
        signs = {s: _WEIGHTS[s] * math.log2(1 + n) for s, n in sorted(candidate.signs.items())}
        name = entity_name(written)
        evidence = sum(signs.values()) * _trust(written, candidate, usage)
        if (score := evidence * (1 + (name in earlier))) >= _ENOUGH:
            strongest = tuple(sorted(signs, key=lambda sign: -signs[sign]))
            found[name] = Proposal(name, written, score, strongest, evidence=evidence)
    return sorted(found.values(), key=lambda proposal: (-proposal.score, proposal.name))


def _trust(written: str, candidate: Candidate, usage: Usage) -> float:
    """How far the signs count, given the ways in which the words are otherwise used."""
    words = written.lower().split()
    is_named = any(is_word(word) and word not in COMMON_WORDS for word in words)
    is_named = is_named or bool(candidate.signs["number"])  # As in "Section 508".
    if not is_named or len(written) < 2 or written[0] in "@#$" or _FILE.fullmatch(words[-1]):
        return 0
    if words[0] in GRAMMAR_WORDS or words[-1] in GRAMMAR_WORDS or not is_word(words[0]):
        return 0
    if len(words) == 1:
        return _trust_in_word(words[0], candidate, usage)
    return _trust_in_phrase(written, words, candidate, usage)


def _trust_in_word(word: str, candidate: Candidate, usage: Usage) -> float:
    signs = candidate.signs
    set_off = max(signs["capitals"] + signs["part"], signs["shape"]) + signs["code"]
    plain = max(candidate.plain - signs["code"] - signs["link"], 0)
    if not _is_ordinary(word, usage):
        # Some names are often written with no capital, but then as things that one uses.
        is_bare = 4 * signs["used"] >= plain and signs["used"] > 1
        named = set_off + signs["subject"] + signs["link"] + signs["strong"]
        return max(_share(named, plain / 2), 0.8 * is_bare) if plain else 1
    return _share(set_off, plain + 0.5) ** 2 if set_off else 0


def _share(named: float, plain: float) -> float:
    return named / (named + plain)


def _is_ordinary(word: str, usage: Usage) -> bool:
    """Whether the text inflects the word, or counts it, or has it as a verb. Names stand bare."""
    stems = {word, word.removesuffix("e"), word.removesuffix("y") + "i"}
    forms = {stem + ending for stem in stems for ending in _ENDINGS}
    for ending in _ENDINGS:
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 2:
            forms |= {stem, stem + "e", stem.removesuffix("i") + "y"}
    if len(word) > 3 and any(usage.plain[form] for form in forms - {word}):
        return True
    if "-" in word and all(usage.plain[part] or part in COMMON_WORDS for part in word.split("-")):
        return True
    counted = usage.as_noun[word] + usage.as_verb[word]
    return bool(_NOT_A_NOUN.fullmatch(word)) or 3 * counted > usage.plain[word] > 1


def _trust_in_phrase(written: str, words: list[str], candidate: Candidate, usage: Usage) -> float:
    signs, first = candidate.signs, words[0]
    if signs["initials"]:
        return 1
    trust = 1.0 if len(words) < 4 or "of" in words else 0.7
    if set(signs) == {"phrase"}:
        # Words that happen to meet are each far more often seen apart.
        rarest = min(usage.plain[word] or usage.plain[words[-1]] for word in words)
        trust *= min(1.5 * candidate.uses / max(rarest, 1), 1)
    shorter = (usage.candidates.get("-".join(part)) for part in (words[1:], words[:-1]))
    if len(words) > 2 and any(part and part.uses > 2 * candidate.uses for part in shorter):
        trust *= 0.7  # "Acme Security Policy" is a way to say "Security Policy".
    is_verb = 3 * usage.as_verb[first] > usage.plain[first] > 0
    if is_verb or (first.endswith("ing") and _is_ordinary(first, usage)):
        trust *= 0.8 if signs["capitals"] else 0.3  # "Create tickets", but "Pull Request".
    if words[-1] in COMMON_WORDS:
        trust *= 0.5
    if not (signs["capitals"] or written.istitle()):
        trust *= 0.8
    # A heading or a link's label is a term only if the text also speaks of it.
    spoken = candidate.uses - signs["link"] - signs["strong"] - signs["term"] - signs["code"]
    if not signs["capitals"]:
        trust *= 1 if spoken <= 0 or set(signs) <= {"phrase", "subject", "quotes"} else 1.3
    return trust
