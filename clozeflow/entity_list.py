"""The entities of a config's data as a table, which the user can edit and name in the config."""

from collections import Counter, defaultdict

from clozeflow.checking import read_data
from clozeflow.entity_file import Row
from components.corpus.documents import Documents
from components.corpus.tokens import owners
from components.entities.duplicates import likely_duplicates
from components.example_gen.intake import Intake
from components.example_gen.settings import ExampleGenSettings, RunFolders

_EXAMPLE_LENGTH = 100
_MAX_EXAMPLE = 300


def list_entities(inputs: ExampleGenSettings, folders: RunFolders) -> list[Row]:
    """The answers of a run with proposals and no list: tags and pages, then the proposals."""
    data = inputs.data.model_copy(update={"entities": [], "propose_entities": True})
    with read_data(inputs.model_copy(update={"data": data, "tasks": {}}), folders) as intake:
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
    for shard in intake.corpus.read(kind=None):
        documents = Documents(shard, intake.catalogue)
        first, _, entities = documents.mentions
        names = [documents.names[entity] for entity in entities]
        mentions.update(names)
        posts.update(name for name, _ in {*zip(names, owners(documents.rows, first), strict=True)})
        for name, start, end in zip(names, *documents.written(first), strict=True):
            line = shard.text[start : min(end, start + _MAX_EXAMPLE)]
            examples[name] = min(examples.get(name, line), line, key=_misfit)
    return mentions, posts, examples


def _misfit(line: str) -> int:
    return abs(len(line) - _EXAMPLE_LENGTH)
