"""The inputs that are small beside the text, read in one place and stored with the corpus."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from components.corpus.corpus import Corpus, renamed
from components.corpus.documents import Documents
from components.corpus.shard import Shard
from components.corpus.tokens import owners
from components.example_gen.rejects import RejectCounts
from components.example_gen.settings import DataSettings
from corpora import read
from corpora.records import Post, Reject, WordPair
from corpora.source import Source
from keras_models.catalogue import Catalogue

Record = TypeVar("Record")
_POSTS_AT_ONCE = 2048


class Tables:
    """Reads every input but the posts and the training questions."""

    def __init__(self, data: DataSettings, corpus: Corpus) -> None:
        self.reject_counts = RejectCounts()
        self.rejects: list[Reject] = []
        spellings = (pair for source in data.entities for pair in read.read_spellings(source))
        self.synonyms = _main_names([*spellings, *self._read(data.synonyms, read.read_synonyms)])
        corpus.write("synonyms", sorted(self.synonyms.items()))
        self.entities_as_written = list(self._read(data.entities, read.read_entities))
        self.entities = list(dict.fromkeys(map(self._main, self.entities_as_written)))
        self.eval_questions = [
            renamed(question, self.synonyms)
            for question in self._read(data.questions.eval, read.read_questions)
        ]
        self.lexicon_pairs = corpus.write("lexicon", self._read(data.lexicons, read.read_lexicon))
        self.types: dict[str, dict[str, None]] = {}  # Each entity's, in order and once each.
        for entity, kind, _ in self._read(data.types, read.read_types):
            self.types.setdefault(self._main(entity), {})[kind] = None
        corpus.write("types", ((name, kind) for name in self.types for kind in self.types[name]))
        facts = self._read(data.facts, read.read_facts)
        corpus.write("facts", ((self._main(s), r, self._main(o)) for s, r, o in facts))
        self._outside = data.outside

    def by_file(
        self, sources: list[Source], reader: Callable[[Source], Iterable[Record | Reject]]
    ) -> Iterator[tuple[str, Record]]:
        """Each record with its file's name, or the whole path where names are not distinct."""
        files = [file for source in sources for file in read.files(source)]
        names = [os.path.basename(file.path) for file in files]
        for file, name in zip(files, names, strict=True):
            for record in self._read([file], reader):
                yield (name if names.count(name) == 1 else file.path), record

    def outside_counts(self, catalogue: Catalogue) -> Iterator[WordPair]:
        """Counts of answers with their contexts, from outside the corpus."""
        for context, answer, count in self._read(self._outside.pairs, read.read_entity_pairs):
            yield WordPair(self._main(context), self._main(answer), count)
        counts, stream = Counter[tuple[str, str]](), self._outside_posts()
        while posts := list(islice(stream, _POSTS_AT_ONCE)):
            documents = Documents(Shard.of(posts), catalogue)
            first, _, entities = documents.mentions
            for row, entity in zip(owners(documents.rows, first), entities, strict=True):
                counts.update((tag, documents.names[entity]) for tag in set(posts[row].tags))
        yield from (WordPair(*pair, count) for pair, count in sorted(counts.items()))

    def _outside_posts(self) -> Iterator[Post]:
        """With their threads' tags."""

        def records(source: Source) -> Iterator:
            return (record for shard in read.shards(source) for record in read.read_posts(shard))

        tags: dict[str, tuple[str, ...]] = {}
        for record in self._read(self._outside.posts, records):
            if record.thread and record.tags:
                tags[record.thread] = tags.get(record.thread, ()) + record.tags
        for source in self._outside.posts:
            for post in (post for post in records(source) if isinstance(post, Post)):
                yield post._replace(
                    tags=tuple(map(self._main, tags.get(post.thread, post.tags))),
                    mentions=tuple(m._replace(entity=self._main(m.entity)) for m in post.mentions),
                )

    def _main(self, name: str) -> str:
        return self.synonyms.get(name, name)

    def _read(
        self, sources: list[Source], reader: Callable[[Source], Iterable[Record | Reject]]
    ) -> Iterator[Record]:
        for source in sources:
            yield from self.reject_counts.sift(source.path, reader(source), self.rejects.append)


def _main_names(pairs: Iterable[WordPair]) -> dict[str, str]:
    """Follows chains of synonyms to their end. In a cycle, the first name in order is the main."""
    direct = {synonym: entity for synonym, entity, _ in pairs if synonym != entity}
    resolved = {}
    for synonym in direct:
        chain = [synonym]
        while chain[-1] in direct and direct[chain[-1]] not in chain:
            chain.append(direct[chain[-1]])
        end = chain[-1]
        main = min(chain[chain.index(direct[end]) :]) if end in direct else end
        if main != synonym:
            resolved[synonym] = main
    return resolved
