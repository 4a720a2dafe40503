"""What reading learns about the data. Its size follows the names, not the text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from components.corpus.looks import look_at
from components.corpus.records import Record, fills_blank
from corpora.records import Post, Question

_MAX_DESCRIPTION = 1000


class Home(NamedTuple):
    """An entity's own page, or its tag's excerpt."""

    id: str
    thread: str
    description: str
    aliases: tuple[str, ...]
    is_page: bool


@dataclass
class Survey:
    """Counts and names from any part of the data. Surveys of parts merge in any order.

    Attributes:
        uses: How many records name each entity, as a tag, a link, an answer or their subject.
        link_uses: How often each link occurs, written as "entity its wording".
        looks: For each input, the kinds of words in a sample of it.
    """

    counts: Counter[str] = field(default_factory=Counter)
    uses: Counter[str] = field(default_factory=Counter)
    link_uses: Counter[str] = field(default_factory=Counter)
    homes: dict[str, Home] = field(default_factory=dict)
    looks: dict[str, Counter[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, source: str, records: Sequence[Record]) -> Self:
        """A survey of records from the input `source`."""
        survey, posts = cls(), [record.post for record in records if not record.questions]
        texts = [post.text for post in posts]
        survey.counts.update(posts=len(texts), words=sum(map(len, map(str.split, texts))))
        survey.looks[source] = look_at(texts)
        for post in posts:
            if post.thread or post.tags or post.mentions or post.defines:
                survey._add_post(post)
        for record in records:
            for question in record.questions:
                survey._add_question(question)
        return survey

    def _add_post(self, post: Post) -> None:
        self.counts["in_threads"] += bool(post.thread)
        if post.defines:
            description = post.description if post.is_page else post.text
            home = Home(
                post.id, post.thread, description[:_MAX_DESCRIPTION], post.aliases, post.is_page
            )
            self._add_home(post.defines, home)
        if post.is_definition:
            self._see([post.defines], [])
        else:
            self._see([*post.tags, post.defines], self._links(post))

    def unlinked_pages(self) -> set[str]:
        """The entities that only a page's title proposes: no link or tag names them."""
        return {name for name, home in self.homes.items() if home.is_page and self.uses[name] == 1}

    def _add_question(self, question: Question) -> None:
        self.counts["questions"] += 1
        self.counts["blank_questions"] += fills_blank(question)
        links = self._links(question)
        if question.spelling:
            links.append((question.spelling, question.answer))
        self._see([*question.context, question.answer, *question.other_answers], links)

    def _links(self, record: Post | Question) -> list[tuple[str, str]]:
        self.counts["links"] += len(record.mentions)
        return [(record.text[start:end], entity) for start, end, entity in record.mentions]

    def _see(self, names: Iterable[str], links: list[tuple[str, str]]) -> None:
        self.uses.update({*names, *(entity for _, entity in links)} - {""})
        for wording, entity in links:
            self.link_uses[" ".join([entity, *wording.split()])] += 1

    def _add_home(self, entity: str, home: Home) -> None:
        homes = (home, self.homes.get(entity, home))
        best = min(homes, key=lambda home: (not home.description, home))
        aliases = tuple(sorted({alias for home in homes for alias in home.aliases}))
        self.homes[entity] = best._replace(aliases=aliases)

    def merge(self, other: "Survey", synonyms: Mapping[str, str]) -> None:
        """Takes in another, with each of its entities under its main name."""
        self.counts.update(other.counts)
        for name, count in other.uses.items():
            self.uses[synonyms.get(name, name)] += count
        for link, count in other.link_uses.items():
            name, space, wording = link.partition(" ")
            self.link_uses[synonyms.get(name, name) + space + wording] += count
        for name, home in other.homes.items():
            self._add_home(synonyms.get(name, name), home)
        for source, kinds in other.looks.items():
            self.looks.setdefault(source, Counter()).update(kinds)
