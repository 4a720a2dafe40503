"""Names that stand for one thing. The sure cases are merged, and the likely ones flagged."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from components.entities.candidates import initials
from components.entities.proposing import Proposal


def _letters(name: str) -> str:
    """What `GitHub` and `Git Hub` share. `C`, `C++` and `.NET` keep their marks."""
    return re.sub(r"[-_'\s]", "", name.lower())


def _singular(written: str) -> str:
    """`PRs` is a plural, and `HTTPS` is not."""
    return _letters(written.removesuffix("s") if len(written) > 2 else written)


def merge(ranked: Iterable[Proposal], known: Mapping[str, str]) -> list[Proposal]:
    """Makes one proposal of those that differ in spaces, hyphens or a plural, under the best name.

    Args:
        known: The entity that each name in the data, such as a tag, stands for. A proposal that
            joins one takes its name.
    """
    groups = defaultdict(list)
    for proposal in ranked:
        groups[_singular(proposal.written)].append(proposal)
    by_letters = {_letters(name): entity for name, entity in sorted(known.items())}
    merged = []
    for group in groups.values():
        best = group[0]
        name = known.get(best.name) or by_letters.get(_letters(best.name), best.name)
        others = (p.name for p in group if p.name != name and p.name not in known)
        score = sum(proposal.score for proposal in group)
        merged.append(best._replace(name=name, score=score, spellings=tuple(others)))
    return sorted(merged, key=lambda proposal: (-proposal.score, proposal.name))


def likely_duplicates(mentions: Mapping[str, int]) -> dict[str, str]:
    """For each name that may be short for another, or its plural, that other.

    >>> likely_duplicates({"aws": 9, "amazon-web-services": 5, "k8s": 1, "kubernetes": 7})
    {'aws': 'amazon-web-services', 'k8s': 'kubernetes'}

    Args:
        mentions: How often each name occurs. Of two long forms, the commoner is taken.
    """
    by_use = sorted(mentions, key=lambda name: (-mentions[name], name))
    forms: dict[str, str] = {}
    for name in by_use:
        plural = [_letters(name) + "s"] if len(name) > 3 else []
        numbered = f"{name[:1]}{len(name) - 2}{name[-1:]}"  # As in k8s.
        # Two letters fit many a phrase, so the long form must be in real use.
        short = [form for form in initials(name) if len(form) > 2 or mentions[name] > 2]
        for form in (*plural, numbered, *short):
            forms.setdefault(form, name)
    for name in by_use:
        forms.setdefault(_letters(name), name)
    return {name: other for name in mentions if (other := forms[_letters(name)]) != name}
