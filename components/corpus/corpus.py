"""ExampleGen's `corpus` artifact: the shards, the split, the catalogue and the smaller tables."""

import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from components.corpus.cache import LISTING, Cache, read_table
from components.corpus.records import questions_in
from components.corpus.shard import Shard
from components.corpus.splits import Splits, draw, group
from corpora import storage
from corpora.records import Fact, Question, WordPair
from keras_models.catalogue import Catalogue

_ROWS_A_LINE = 4096
_FOR_THE_SPLIT = ["thread", "defines", "is_page", "draw"]


class Entry(NamedTuple):
    """A shard of the corpus.

    Attributes:
        number: Its place among them.
        name: Its file in the cache, which is named by its content and holds the posts as read.
        kind: "posts", "questions" for the user's training questions, or "made" for a task's.
    """

    number: int
    name: str
    kind: str = "posts"


class Joins(NamedTuple):
    """What only the other shards could say of a shard's posts.

    Attributes:
        dropped: The rows that are an older copy of a ticket, or belong to a private thread.
        joined: The row, thread and tags of each post that takes them from another.
    """

    dropped: Sequence[int] = ()
    joined: Sequence[tuple[int, str, Sequence[str]]] = ()


class Corpus:
    """Reads and writes the folder. Each line of a table is a JSON list of some of its rows."""

    def __init__(self, uri: str) -> None:
        self.uri = uri

    @classmethod
    def create(cls, uri: str, cache: Cache) -> Self:
        """One with no shards yet."""
        corpus = cls(uri)
        corpus.cache, corpus.entries = cache, []
        corpus.write("synonyms", [])
        return corpus

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Corpus, (self.uri,)  # A Beam worker reads for itself what it needs.

    def write(self, table: str, rows: Iterable[Any]) -> int:
        """Stores a table and returns its number of rows."""
        count, stream = 0, iter(rows)
        with storage.create(self._path(table)) as file:
            while chunk := list(itertools.islice(stream, _ROWS_A_LINE)):
                file.write(f"{json.dumps(chunk)}\n".encode())
                count += len(chunk)
        vars(self).pop(table, None)
        return count

    def rows(self, table: str) -> Iterator[Any]:
        with storage.open_binary(self._path(table)) as file:
            for line in file:
                yield from json.loads(line)

    def _path(self, table: str) -> str:
        return os.path.join(self.uri, f"{table}.jsonl")

    def trained_on(self) -> list[str]:
        """The files whose content bears on training. The others follow the files' times."""
        others = (LISTING, "summary", "test_set_", "inventory")
        return [name for name in storage.names(self.uri) if not name.startswith(others)]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The counts as read, the warnings, and how the test set was made."""
        return dict(self.rows("summary"))

    def write_catalogue(self, catalogue: Catalogue) -> None:
        storage.write_text(self._path("catalogue"), catalogue.to_json() + "\n")
        self.catalogue = catalogue

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.from_json(storage.read_bytes(self._path("catalogue")))

    def write_splits(self, splits: Splits) -> None:
        splits.save(self._path("splits"))
        self.splits = splits
        vars(self).pop("held_out", None)

    @cached_property
    def splits(self) -> Splits:
        return Splits.load(self._path("splits")) or Splits()

    @cached_property
    def synonyms(self) -> dict[str, str]:
        """The main name for each of the user's other names."""
        return dict(self.rows("synonyms"))

    def add(self, name: str, kind: str = "posts", joins: Joins | None = None) -> Entry:
        """Lists a shard that the cache has."""
        entry = Entry(len(self.entries), name, kind)
        self.write(f"joins/{entry.number}", joins or Joins())
        self.entries.append(entry)
        return entry

    def write_entries(self, also_used: Iterable[str] = ()) -> None:
        """Stores the list of the shards that were added."""
        self.cache.lend(self.uri, [*also_used, *(entry.name for entry in self.entries)])
        self.write("entries", self.entries)

    def joins(self, entry: Entry) -> Joins:
        return Joins(*self.rows(f"joins/{entry.number}"))

    @cached_property
    def entries(self) -> list[Entry]:
        return list(map(Entry._make, self.rows("entries")))

    @cached_property
    def cache(self) -> Cache:
        return Cache.of(self.uri)

    def shard(self, entry: Entry, columns: list[str] | None = None) -> Shard:
        """A shard's posts, with their threads' tags, and each entity under its main name.

        It has two more columns: `held_out`, and `trained`, which is mostly its opposite.

        Args:
            columns: Those that are wanted, if not all.
        """
        wanted = columns and list(dict.fromkeys([*columns, *_FOR_THE_SPLIT]))
        table = read_table(self.cache.path(entry.name), wanted)
        (dropped, joined), splits = self.joins(entry), self.splits
        shard = Shard(_renamed(_joined(table, joined), self.synonyms))
        if entry.kind == "posts":
            held_out = splits.posts.holds_out(shard["draw"]) & ~shard.is_definition
            held_out |= _is_in(shard, splits.definitions)
            trained = ~held_out & ~(shard.is_definition & _is_in(shard, splits.asked))
        else:
            held_out = splits.questions.holds_out(shard["draw"]) & (entry.kind == "questions")
            trained = ~held_out
        table = shard.table.append_column("held_out", pa.array(held_out))
        shard = Shard(table.append_column("trained", pa.array(trained)))
        return shard.where(~np.isin(np.arange(len(shard)), dropped))

    def read(self, columns: list[str] | None = None, kind: str | None = "posts") -> Iterator[Shard]:
        """The shards of one kind, or of all, in the order in which they were read."""
        return (self.shard(e, columns) for e in self.entries if kind in (None, e.kind))

    def select(self, wanted: Callable[[Shard], np.ndarray], columns: Sequence[str] = ()) -> Shard:
        """A few posts from all over. `wanted` sees these columns, and those of the split."""
        own = (entry for entry in self.entries if entry.kind == "posts")
        masks = ((entry, wanted(self.shard(entry, [*columns, "draw"]))) for entry in own)
        return Shard.joined(self.shard(entry).where(mask) for entry, mask in masks if mask.any())

    @cached_property
    def held_out(self) -> Shard:
        """The posts from which the tasks make their test sets."""
        return self.select(lambda shard: shard["held_out"])

    def questions(self, held_out: bool = False) -> list[Question]:
        """The user's training questions, on one side of the split."""
        shards = (s.where(s["held_out"] == held_out) for s in self.read(["questions"], "questions"))
        return [renamed(q, self.synonyms) for shard in shards for q in questions_in(shard)]

    def test_set(self, task: str) -> list[dict[str, Any]]:
        """The examples on which the gate judges a task. They may be shown, but not trained on."""
        return list(self.rows(f"test_set_{task}"))

    def lexicon(self) -> Iterator[WordPair]:
        return map(WordPair._make, self.rows("lexicon"))

    def types(self) -> Iterator[WordPair]:
        """The user's table of a word and its type. The catalogue has the entities' types too."""
        return itertools.starmap(WordPair, self.rows("types"))

    def facts(self) -> Iterator[Fact]:
        return map(Fact._make, self.rows("facts"))

    def outside_counts(self) -> Iterator[WordPair]:
        """Context, answer and count, from outside the corpus. A pair may come more than once."""
        return map(WordPair._make, self.rows("outside_counts"))


def renamed(question: Question, synonyms: Mapping[str, str]) -> Question:
    """The question with each entity under its main name."""
    return question._replace(
        context=tuple(_main_names(question.context, synonyms)),
        answer=synonyms.get(question.answer, question.answer),
        other_answers=tuple(_main_names(question.other_answers, synonyms)),
        mentions=tuple(
            m._replace(entity=synonyms.get(m.entity, m.entity)) for m in question.mentions
        ),
    )


def _main_names(names: Iterable[str], synonyms: Mapping[str, str]) -> list[str]:
    return list(dict.fromkeys(synonyms.get(name, name) for name in names))


def _renamed(table: pa.Table, synonyms: Mapping[str, str]) -> pa.Table:
    def links(own: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return [link | {"entity": synonyms.get(link["entity"], link["entity"])} for link in own]

    edits: dict[str, Callable[[Any], Any]] = {
        "tags": lambda tags: _main_names(tags, synonyms),
        "defines": lambda name: synonyms.get(name, name),
        "mentions": links,
    }
    for name in edits.keys() & table.column_names if synonyms else ():
        table = _with(table, name, list(map(edits[name], table[name].to_pylist())))
    return table


def _joined(table: pa.Table, joined: Sequence[tuple[int, str, Sequence[str]]]) -> pa.Table:
    if not joined:
        return table
    names = {"thread", "tags", "draw", "group"}.intersection(table.column_names)
    columns = table.select(names).to_pydict()
    for row, thread, tags in joined:
        own = {"thread": thread, "tags": tags}
        if thread != columns["thread"][row]:
            own |= {"draw": draw(thread), "group": group(thread)}  # type: ignore[dict-item]
        for name in names & own.keys():
            columns[name][row] = own[name]
    for name, values in columns.items():
        table = _with(table, name, values)
    return table


def _with(table: pa.Table, name: str, values: list[Any]) -> pa.Table:
    field = table.field(name)
    return table.set_column(table.column_names.index(name), field, pa.array(values, field.type))


def _is_in(shard: Shard, threads: frozenset[str]) -> np.ndarray:
    if not threads:
        return np.zeros(len(shard), bool)
    return np.array([thread in threads for thread in shard["thread"]], bool)
