"""All of ExampleGen's work, in order. The executor runs it on Beam, and `check` in a loop."""

import contextlib
import itertools
import json
import os
import pkgutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from components.corpus.cache import Cache
from components.corpus.corpus import Corpus
from components.corpus.records import Record, question_records
from components.corpus.splits import MAX_HELD_OUT, Splits, group
from components.corpus.survey import Survey
from components.entities.cataloguing import build_catalogue, unlisted_pages
from components.entities.choosing import propose
from components.entities.proposing import Proposal
from components.example_gen import parts, summary, upgrade
from components.example_gen.rejects import RejectCounts
from components.example_gen.settings import ExampleGenSettings, RunFolders
from components.example_gen.tables import Tables
from components.example_gen.test_set import LEAST_THREADS, HoldOut, TestSet
from components.example_gen.thread_names import ThreadNames
from components.example_gen.threads import Threads
from components.task import tasks_in
from corpora import storage
from corpora.errors import InputError
from corpora.notes import read_note
from corpora.records import Reject

# Calls a function on each of some items, on any machine, and gives the results, which are JSON's
# values. The label names the step.
Map = Callable[[str, Callable[[Any], Any], Sequence[Any]], list[Any]]
_DROPPED = {
    "superseded": "{} is an older copy of a ticket",
    "private": "{} belongs to a private thread",
}


def in_a_loop(label: str, work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    return list(map(work, items))


class Intake:
    """Reads the data into a corpus. Raises `InputError` if it will not do. Then call `split`.

    Args:
        code: A fingerprint of the readers. What other code read is read again.

    Attributes:
        named: The catalogue without the proposals.
        proposals: The names found in the text, if they are wanted. `named` may have some of them.
        written: The data's names as its files give them, before synonyms replace them.
        method: How the main test set is made, in words.
    """

    def __init__(
        self,
        settings: ExampleGenSettings,
        folders: RunFolders,
        uri: str,
        map_over: Map = in_a_loop,
        code: str = "",
    ) -> None:
        self.settings, self._folders, self.map, self._code = settings, folders, map_over, code
        self._cache = Cache(folders.cache)
        self.corpus = Corpus.create(uri, self._cache)
        self.tables = Tables(settings.data, self.corpus)
        self._earlier = Splits.load(folders.splits)
        self.survey, self.rejects, self.written = Survey(), RejectCounts(), set[str]()
        self._parts = parts.parts(settings.data, self._cache, code)
        self.map("Read", parts.Part.read, [part for part in self._parts if not part.is_read()])
        with contextlib.closing(Threads(self._cache)) as threads:
            self._join(threads)
            self._survey(threads)
            self._catalogue()
            self.test_sets: dict[str, TestSet] = {
                task.name: pkgutil.resolve_name(task.test_set)(self, settings.tasks[task.name])
                for task in tasks_in(settings.tasks)
            }
            self._check(threads.dropped())

    @property
    def proposed(self) -> list[str]:
        """The answers that are only proposed, the likeliest first."""
        return [proposal.name for proposal in self.proposals if proposal.name not in self.named]

    @property
    def new_pages(self) -> list[str]:
        """Those that the entity list lacks, unless the user took them out. The latest first."""
        notes = (read_note(Path(source.path)) for source in self.settings.data.entities)
        offered = {name for note in notes for name in note.get("offered", ())}
        earlier = (self._earlier or Splits()).unlisted
        lacking = unlisted_pages(self.survey, self.tables) - offered
        return sorted(lacking, key=lambda name: (group(name) in earlier, name))

    def _join(self, threads: Threads) -> None:
        numbers = itertools.count()
        for part in self._parts:
            if (reading := part.reading()).error:
                raise InputError(reading.error)
            self.rejects.merge(reading.rejects)
            threads.add_private(part.rejects())
            threads.add_tags(part.tags())
            for (name, _), number in zip(reading.shards, numbers, strict=False):
                if part.kind == "posts":
                    threads.add_shard(number, name)
        self.thread_names = threads.join(ThreadNames.load(self._folders.thread_names))
        self.repeated = threads.repeated()

    def _survey(self, threads: Threads) -> None:
        """Lists the shards, and surveys what the joins have left of them."""
        corpus, synonyms = self.corpus, self.tables.synonyms
        for part in self._parts:
            listed = Survey(uses=Counter(tag for _, tags in part.tags() for tag in tags))
            self.written.update(listed.uses)
            self.survey.merge(listed, synonyms)
            for name, survey in part.reading().shards:
                joins = threads.joins(len(corpus.entries))
                entry = corpus.add(name, part.kind, joins)
                self.written.update(survey.uses)
                if joins.dropped:
                    survey = Survey.of(part.source, list(map(Record, corpus.shard(entry).posts())))
                self.survey.merge(survey, synonyms)
        for name, home in self.survey.homes.items():
            if home.thread in threads.renamed:
                self.survey.homes[name] = home._replace(thread=threads.renamed[home.thread])
        self._write_entries()

    def _write_entries(self) -> None:
        self.corpus.write_entries(name for part in self._parts for name in part.files)

    def _catalogue(self) -> None:
        self.proposals: list[Proposal] = []
        self.catalogue = self.named = build_catalogue(self.survey, self.tables)
        if self.settings.proposes:
            earlier = (self._earlier or Splits()).proposed
            self.proposals = propose(self.corpus, self.survey, self.named, earlier)
            self.catalogue = build_catalogue(self.survey, self.tables, self.proposals)
        self.corpus.write_catalogue(self.catalogue)
        self.corpus.write("outside_counts", self.tables.outside_counts(self.catalogue))

    def _check(self, dropped: Iterable[tuple[str, str, str]]) -> None:
        """Lists the records left out. Fails if too many are malformed, or if no text is left."""
        data, rejects, path = self.settings.data, self.rejects, self._folders.rejects
        rejects.merge(self.tables.reject_counts)

        def left_out() -> Iterable[Reject]:
            yield from self.tables.rejects
            yield from (reject for part in self._parts for reject in part.rejects())
            for file, post, fate in dropped:
                rejects.private += fate == "private"
                rejects.superseded += fate == "superseded"
                fault: Any = "private" if fate == "private" else "skipped"
                yield Reject(file, 0, _DROPPED[fate].format(f"the post {post}"), fault)

        with storage.create(path) if path else open(os.devnull, "wb") as file:
            for reject in left_out():
                row = {name: getattr(reject, name) for name in ("path", "line", "reason", "fault")}
                file.write(f"{json.dumps(row)}\n".encode())
        if path and not rejects.skipped:
            storage.remove(path)
        rejects.check(data.max_rejected, path)
        if not (self.survey.counts["words"] or self.survey.counts["blank_questions"]):
            paths = ", ".join(source.path for source in [*data.posts, *data.questions.train])
            raise InputError(
                f"{paths}: there is no text to train on.{summary.all_private(rejects)}"
            )

    def split(self) -> dict[str, Any]:
        """Splits the corpus, and has each task make its test set.

        Returns the counts as read, how the test set was made, and what the user should know.
        """
        wanted = HoldOut()
        for test_set in self.test_sets.values():
            wanted = test_set.hold_out(wanted)
        self.method, upgraded = wanted.method, self._split(wanted)
        if wanted.made:
            name = parts.store(list(question_records(wanted.made)), self._cache, self._code)
            self.corpus.add(name, "made")
            self._write_entries()
        for task, test_set in self.test_sets.items():
            self.corpus.write(f"test_set_{task}", test_set.examples())
        found: dict[str, Any] = summary.counts(self) | {
            "evaluation": self.method,
            "evaluation_questions": 0,
            "unfair_versions": self.corpus.splits.unfair_versions,
            "warnings": list(summary.warnings(self)),
        }
        for test_set in self.test_sets.values():
            found |= test_set.figures()
            found["warnings"] += test_set.warnings()
        found["warnings"] += upgraded
        return found

    @property
    def problems(self) -> list[str]:
        """After `split`: why some task cannot be trained."""
        return [test_set.problem for test_set in self.test_sets.values() if test_set.problem]

    def _split(self, wanted: HoldOut) -> list[str]:
        """Returns what the user should know of the served version's split."""
        earlier, warnings = self._earlier or Splits(), []
        splits = replace(
            earlier,
            posts=earlier.posts.updated(self._lowest("posts"), wanted.posts, wanted.at_least),
            questions=earlier.questions.updated(
                self._lowest("questions"), wanted.questions, LEAST_THREADS
            ),
            definitions=wanted.definitions,
            asked=frozenset(question.thread for question in wanted.made),
            proposed=frozenset(self.proposed),
            unlisted=frozenset(map(group, self.new_pages)),
        )
        if wanted.posts and upgrade.versions(self._folders.serving):
            if self._earlier and splits.posts.cutoff > earlier.posts.cutoff:
                warnings.append(
                    "More of the text is held out than in the last run, since the data or the "
                    "config is of another kind. The served version may have trained on the new "
                    "test set."
                )
            elif not self._earlier and self.survey.counts["in_threads"]:
                splits, done = upgrade.keep_split(splits, wanted.method, self._folders, self.corpus)
                warnings.append(done)
        self.corpus.write_splits(splits)
        return warnings

    def _lowest(self, kind: str) -> np.ndarray:
        """The lowest draws, from which the split's cutoff is chosen."""
        lowest = np.zeros(0)
        for shard in self.corpus.read(["draw"], kind):
            lowest = np.union1d(lowest, shard["draw"][~shard.is_definition])[: MAX_HELD_OUT + 1]
        return lowest
