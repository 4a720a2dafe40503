"""The config's `[data]` section."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from corpora.source import Source


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Sources = Annotated[list[Source], BeforeValidator(_as_list)]


class Section(BaseModel):
    """A table of the config, in which an unknown key or a wrong type is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class QuestionFiles(Section):
    train: Sources = Field([], description="Questions to train on.")
    eval: Sources = Field([], description="Questions for the gate. Default: held out of the data.")


class OutsideFiles(Section):
    pairs: Sources = Field([], description="Tables of context, answer and an optional count.")
    posts: Sources = Field([], description="Posts that give co-occurrence counts and nothing else.")


class DataSettings(Section):
    posts: Sources = Field([], description="The text: files, folders or globs.")
    entities: Sources = Field(
        [], description="What a short answer or a blank may name. Default: the data's own entities."
    )
    propose_entities: bool = Field(
        False, description="With no `entities`, also take the names found in the text."
    )
    synonyms: Sources = Field([], description="Other names for entities, such as tag synonyms.")
    lexicons: Sources = Field([], description="Related words, for the word vectors.")
    types: Sources = Field([], description="Each entity's type, for the type analysis.")
    facts: Sources = Field([], description="Subject, relation and object, for the memory models.")
    questions: QuestionFiles = QuestionFiles()
    outside: OutsideFiles = OutsideFiles()
    max_rejected: float = Field(
        0.01, ge=0, le=1, description="The share of an input's records that may be malformed."
    )


class ExampleGenSettings(Section):
    """All that ExampleGen reads.

    Attributes:
        tasks: Those that are trained, each with the files that its `Task.test_settings` name.
        accepts_losses: Whether an export is taken even if it looks damaged.
    """

    data: DataSettings
    tasks: dict[str, dict[str, list[Source]]]
    accepts_losses: bool = False

    @property
    def proposes(self) -> bool:
        """Whether the names found in the text join the answers."""
        return self.data.propose_entities and not self.data.entities


class RunFolders(Section):
    """The places in the output folder that outlast a run.

    Attributes:
        rejects: The file in which the records that were left out are listed, or empty for none.
        cache: The folder of the `components.corpus.cache.Cache`.
        splits: The file that says which threads are held out.
        thread_names: The file by which an edited thread keeps its side of the split.
        serving: The pushed versions.
        artifacts: The outputs of earlier runs.
    """

    rejects: str
    cache: str
    splits: str
    thread_names: str
    serving: str
    artifacts: str


def sources_in(value: object) -> Iterator[Source]:
    """Every `Source` in a settings object, however deep."""
    if isinstance(value, Source):
        yield value
    elif isinstance(value, BaseModel):
        yield from sources_in([field for _, field in value])
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from sources_in(item)
