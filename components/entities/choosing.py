"""Choosing the proposals that join the catalogue, from a sample of the text."""

from collections.abc import Collection

from components.corpus.corpus import Corpus
from components.corpus.shard import Shard
from components.corpus.survey import Survey
from components.entities.duplicates import merge
from components.entities.proposing import Proposal, rank
from keras_models.catalogue import Catalogue

MAX_ANSWERS = 1500
_MIN_ROOM = 500  # For proposals, however many pages and tags there are.
_SAMPLE_WORDS = 2_000_000


def propose(
    corpus: Corpus, survey: Survey, named: Catalogue, earlier: Collection[str] = ()
) -> list[Proposal]:
    """The best proposals. Those that `named` already has are among them, with their spellings.

    Args:
        named: The catalogue of the data's own tags, pages and links.
        earlier: The names that the last run proposed.
    """
    share = _SAMPLE_WORDS / max(survey.counts["words"], 1)
    sample = Shard.joined(shard.where(shard["digest"] / 2**48 < share) for shard in corpus.read())
    known = {name: name for name in named.answers} | named.synonyms
    known |= {alias: page for page, home in survey.homes.items() for alias in home.aliases}
    merged = merge(rank(sample, earlier), known)
    new = [proposal for proposal in merged if proposal.name not in named]
    room = max(MAX_ANSWERS - len(named), _MIN_ROOM)
    return [proposal for proposal in merged if proposal.name in named] + new[:room]
