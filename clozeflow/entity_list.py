"""The entities of a config's data as a table, which the user can edit and name in the config."""

import itertools
from collections import Counter, defaultdict

from clozeflow.checking import read_data
from clozeflow.entity_file import Row
from components.example_gen.entities.duplicates import likely_duplicates
from components.example_gen.intake import Intake
from components.example_gen.reading.batches import Batch
from components.example_gen.settings import ExampleGenSettings, RunFolders
from components.example_gen.text.blanking import Blanker
from components.example_gen.text.documents import documents, unmarked

_EXAMPLE_LENGTH = 100
_MAX_EXAMPLE = 300


def list_entities(inputs: ExampleGenSettings, folders: RunFolders) -> list[Row]:
    """The answers of a run with proposals and no list: tags and pages, then the proposals."""
    data = inputs.data.model_copy(update={"entities": [], "propose_entities": True})
    with read_data(inputs.model_copy(update={"data": data, "with_qa": True}), folders) as intake:
        mentions, posts, examples = _occurrences(intake)
    signs = {proposal.name: ", ".join(proposal.signs[:3]) for proposal in intake.proposals}
    spellings: dict[str, list[str]] = defaultdict(list)
    for proposal in intake.proposals:
        spellings[proposal.name] += proposal.spellings
    uses, homes = intake.survey.uses, intake.survey.homes
    named = sorted(intake.named.answers, key=lambda name: (-uses[name] - mentions[name], name))
    signs |= {n: "page" if n in homes and homes[n].is_page else "tag or link" for n in named}
    names = [*named, *intake.proposed]
    duplicates = likely_duplicates({name: mentions[name] + uses[name] for name in names})
    return [
        Row(
            name,
            mentions[name],
            posts[name],
            signs[name],
            ", ".join(spellings[name]),
            duplicates.get(name, ""),
            examples.get(name) or intake.catalogue[name].description[:_MAX_EXAMPLE],
        )
        for name in names
    ]


def _occurrences(intake: Intake) -> tuple[Counter[str], Counter[str], dict[str, str]]:
    """Each entity's mentions, its posts, and a sentence of handy length that names it."""
    mentions: Counter[str] = Counter()
    posts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    blanker = Blanker(intake.catalogue)
    for batch in itertools.chain(intake.batches(), [Batch(posts=intake.survey.definitions)]):
        for document, sentences in blanker.sentences(documents(batch)):
            for line, sentence in zip(document.text.split("\n"), sentences, strict=False):
                for _, _, name in sentence.mentions:
                    mentions[name] += 1
                    examples[name] = min(examples.get(name, line), line, key=_misfit)
            posts.update({name for sentence in sentences for _, _, name in sentence.mentions})
    return mentions, posts, {name: unmarked(line[:_MAX_EXAMPLE]) for name, line in examples.items()}


def _misfit(line: str) -> int:
    return abs(len(line) - _EXAMPLE_LENGTH)
