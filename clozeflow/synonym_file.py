"""A search engine's synonyms, added to a file that the user reviews."""

from collections import Counter
from collections.abc import Iterable, Sequence

from clozeflow.output_file import EditedList
from corpora import solr
from corpora.records import entity_name

SPELLINGS, LEXICON = "The entities' spellings", "From the lexicons"

Pairs = Iterable[Sequence[str]]


def add_pairs(
    listed: EditedList, given: dict[str, Pairs], close: dict[str, Pairs], excluded: Pairs
) -> Counter[str]:
    """Appends the pairs that the file has never held, and counts them by what became of them.

    Args:
        given: The user's own pairs, by heading. They are written as rules.
        close: Our guesses, by heading. They are written as comments, for the user to accept.
    """
    lines = listed.text.split("\n")
    known = {_key(pair) for line in lines for pair in solr.pairs_in(line)} | (
        listed.offered or set()
    )
    # We wrote such a file, but cannot tell what has been deleted from it.
    is_unsure = listed.offered is None and any(
        line.startswith((f"# {SPELLINGS}", f"# {LEXICON}", "# To review")) for line in lines
    )
    unwanted, counts, parts = set(map(_key, excluded)), Counter[str](), []
    for heading, pairs in (given | close).items():
        added = []
        for pair in pairs:
            if (key := _key(pair)) in known or "\t" not in key:
                continue
            rule = solr.rule(pair)
            if key in unwanted or not rule:
                counts["excluded" if rule else "punctuation"] += 1
                continue
            known.add(key)
            is_live = heading in given and not is_unsure
            counts["rules" if is_live else "comments"] += 1
            added.append(rule if is_live else f"# {rule}")
        if added:
            parts.append("\n".join([f"# {heading}", *added, "\n"]))
    with listed.adding("".join(parts), known):
        return counts


def _key(pair: Sequence[str]) -> str:
    return "\t".join(sorted(set(map(entity_name, pair))))
