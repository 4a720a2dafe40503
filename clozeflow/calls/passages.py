"""The user's own text, as a question's source or a search's result."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple, Self


class Placed:
    """Where a passage stands in its post. These are attributes, and no fields of the tuple.

    Attributes:
        heading: The headings above it, as in "Expenses > Travel", or empty.
        tags: The post's tags.
        kinds: A letter for each line of the text, as `blocks` reads them.
    """

    heading = kinds = ""
    tags: tuple[str, ...] = ()

    def at(self, heading: str, tags: str, kinds: str) -> Self:
        """Takes them as a signature gives them."""
        self.heading, self.tags, self.kinds = heading, split_tags(tags), kinds
        return self


class _PassageFields(NamedTuple):
    id: str
    title: str
    text: str
    url: str = ""
    mention: str = ""


class Passage(_PassageFields, Placed):
    """A source of an answer: a passage of one of the user's posts.

    Attributes:
        id: The post's id in the user's data; for a page, its path.
        text: The passage, or empty if the model was trained without `qa.quote`.
        url: The address of its heading or its post, or empty if the data gave none.
        mention: The first entity as this passage spells it, or empty.
    """

    def pieces(self) -> list[str]:
        """The text, cut so that every second piece is the mention: before, mention, after, …"""
        if not self.mention:
            return [self.text]
        mention = r"\s+".join(map(re.escape, self.mention.split()))
        whole = re.split(rf"(?i)(?<![^\W_])({mention})(?![^\W_])", self.text)
        # Not every script puts spaces between its words.
        return whole if len(whole) > 1 else re.split(f"({mention})", self.text)


class _MatchFields(NamedTuple):
    id: str
    title: str
    text: str
    score: float
    url: str = ""


class Match(_MatchFields, Placed):
    """A post that was found, with its best passage.

    Attributes:
        id: The post's id in the user's data; for a page, its path.
        text: The passage, or empty if the model was trained without `qa.quote`.
        score: Higher is better. It ranks the results of one search, and is no probability.
        url: The address of its heading or its post, or empty if the data gave none.
    """


def split_tags(joined: str) -> tuple[str, ...]:
    return tuple(filter(None, joined.split("\t")))


def place(passage: Passage | Match) -> str:
    """Its title and heading. A heading's path starts with the title, where there is one."""
    title, heading = (" ".join(text.split()) for text in (passage.title, passage.heading))
    if f"{heading} > ".startswith(f"{title} > "):
        return heading
    return " > ".join(filter(None, [title, heading]))


def blocks(text: str, kinds: str) -> Iterator[tuple[bool, str]]:
    """Each run of code and each other line, and whether it is code.

    Args:
        kinds: For each line: h heading, p prose, i item, t table header, r row or c code.
    """
    lines = zip(text.split("\n"), itertools.chain(kinds, itertools.repeat("p")), strict=False)
    for is_code, run in itertools.groupby(lines, lambda line: line[1] == "c"):
        if is_code:
            yield True, "\n".join(line for line, _ in run)
        else:
            yield from ((False, "- " * (kind == "i") + line) for line, kind in run if line.strip())
