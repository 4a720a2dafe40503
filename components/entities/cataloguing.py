"""Building the entity catalogue from the user's lists and from what the data names."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from components.corpus.survey import Home, Survey
from components.entities.common_words import COMMON_WORDS
from components.entities.proposing import Proposal
from corpora.records import entity_name
from keras_models.catalogue import Catalogue, Entity

# Freebase, Wikidata and the like: m.0rh6k, q42, sku-10442.
_ID = re.compile(r"[a-z]\.\w+|[a-z]*[-_:]?\d+")
_GIVEN = 8  # A tag or a link's target is as surely a name as a proposal with this evidence.
_NO_HOME = Home("", "", "", (), False)


class Lists(Protocol):
    """What the user's own files say of the entities."""

    @property
    def entities(self) -> Sequence[str]: ...
    @property
    def synonyms(self) -> Mapping[str, str]: ...
    @property
    def types(self) -> Mapping[str, Iterable[str]]: ...


def unlisted_pages(survey: Survey, tables: Lists) -> frozenset[str]:
    """The pages that the user's list leaves out. Their titles would hide the names in them."""
    pages = {entity for entity, home in survey.homes.items() if home.is_page}
    return frozenset(pages.difference(tables.entities) if tables.entities else ())


def build_catalogue(survey: Survey, tables: Lists, proposed: Iterable[Proposal] = ()) -> Catalogue:
    """The answers are the listed entities. With no list, they are those seen and those proposed.

    Held-out posts count too, since a user expects every page and tag to be known.
    """
    spelt: dict[str, list[str]] = {}
    evidence: dict[str, float] = {}
    for proposal in proposed:
        evidence[proposal.name] = max(evidence.get(proposal.name, 0), proposal.evidence)
        spelt.setdefault(proposal.name, []).extend(proposal.spellings)
    seen = sorted({*survey.uses, *spelt} - unlisted_pages(survey, tables))
    answers = tables.entities or seen
    synonyms = defaultdict(list)
    for synonym, entity in tables.synonyms.items():
        synonyms[entity].append(synonym)
    wordings, display_names = _wordings(survey.link_uses)
    homes = {alias: home for _, home in sorted(survey.homes.items()) for alias in home.aliases}
    homes |= survey.homes

    def described(name: str) -> Entity:
        home = homes.get(name, _NO_HOME)
        aliases = home.aliases if name in survey.homes else ()
        spellings = [*aliases, *wordings.get(name, ()), *spelt.get(name, ())]
        # A page's title is often a topic, such as "Getting started", and no name.
        is_given = bool(evidence) and name in survey.uses and not home.is_page
        return Entity(
            name,
            spellings=tuple(s for s in dict.fromkeys(spellings) if s != name),
            synonyms=tuple(synonyms.get(name, ())),
            display_name=display_names.get(name, ""),
            description=home.description,
            types=tuple(tables.types.get(name, ())),
            home=home.id,
            thread=home.thread,
            is_common_word=home.is_page and name in COMMON_WORDS,
            termhood=round(math.log(max(evidence.get(name, 0), _GIVEN * is_given, 1)), 2),
        )

    listed = set(answers)
    return Catalogue(
        map(described, answers), (described(name) for name in seen if name not in listed)
    )


def _wordings(link_uses: Mapping[str, int]) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The wordings of links that are spellings of each entity, and the commonest of each id."""
    links = {link: link.partition(" ")[::2] for link in link_uses}
    spelt_out = {entity for entity, wording in links.values() if entity_name(wording) == entity}
    meanings: dict[str, str] = {}
    display_names: dict[str, str] = {}
    for link in sorted(links, key=lambda link: (-link_uses[link], link)):
        entity, wording = links[link]
        is_id = entity not in spelt_out and _ID.fullmatch(entity)
        if is_id:
            display_names.setdefault(entity, wording)
        # A link may be worded "this page", or in any way once. An id has nothing better to offer.
        is_name = link_uses[link] > 1 and not COMMON_WORDS.issuperset(wording.lower().split())
        if wording and (is_id or is_name):
            meanings.setdefault(entity_name(wording), entity)
    wordings = defaultdict(list)
    for spelling, entity in meanings.items():
        wordings[entity].append(spelling)
    return wordings, display_names
