"""The calls that suggest tags for a post."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from clozeflow.calls.base import Calls, log, warnings_of
from clozeflow.calls.results import Results, Stream
from corpora.errors import InputError


class Tag(NamedTuple):
    """A suggested tag.

    Attributes:
        chosen: Whether it is likely enough to apply.
        words: Up to five words of the text that speak for it, the most telling first.
        posts: The ids of up to three similar posts that have it.
    """

    name: str
    probability: float
    chosen: bool
    words: list[str]
    posts: list[str]


class Tagged(NamedTuple):
    """The outcome for one post among many: its text, its tags, and why there are none."""

    text: str
    tags: Results[Tag]
    error: str = ""

    @property
    def chosen(self) -> list[str]:
        """The names of the tags to apply."""
        return [tag.name for tag in self.tags if tag.chosen]


_COLUMNS = ("text", "chosen", "tags", "probabilities", "error")


class TagsCalls(Calls):
    def tag(self, text: str) -> Results[Tag]:
        """The ten likeliest tags for a post, best first. Its title goes on the first line."""
        [tagged] = self.tag_many([text])
        if tagged.error:
            raise InputError(tagged.error)
        log(tagged.tags.warnings)
        return tagged.tags

    def tag_many(self, texts: Iterable[Any]) -> Stream[Tagged]:
        """The tags for each text, or for each post of a DataFrame, in order."""
        from clozeflow import text_file

        asked, again = itertools.tee(text_file.texts_of(texts))
        rows = self._rows_with_problems("tags", "explain", ["text"], ([text] for text in again))
        return Stream(map(_tagged, asked, rows), texts, _COLUMNS, _cells)


def _tagged(text: str, row: dict[str, Any]) -> Tagged:
    def filled(key: str) -> Iterator[list[str]]:
        return (list(filter(None, each)) for each in row[key])

    columns = row["tags"], row["probabilities"], row["chosen"], filled("words"), filled("post_ids")
    tags = (tag for tag in map(Tag, *columns) if tag.name)
    return Tagged(text, Results(tags, Tag._fields, warnings_of(row)), row["problem"])


def _cells(tagged: Tagged) -> tuple[Any, ...]:
    names, probabilities = ([tag[n] for tag in tagged.tags] for n in (0, 1))
    return tagged.text, tagged.chosen, names, probabilities, tagged.error
