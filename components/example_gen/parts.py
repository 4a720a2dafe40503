"""Reads each part of the posts and training questions into shards of the corpus.

What a part gave is cached under its files' stamps, so an update reads only the parts that changed.
Of those, it tokenises only the posts that changed.
"""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from pydantic import TypeAdapter

from components.corpus.cache import Cache, name_of, write_table
from components.corpus.records import Record, as_shard, question_records
from components.corpus.survey import Survey
from components.example_gen.rejects import RejectCounts
from components.example_gen.settings import DataSettings
from corpora import read, storage
from corpora.errors import InputError
from corpora.records import Post, Reject, ThreadTags
from corpora.source import Source

SHARD_CHARACTERS = 2**21
"""The mean size of a shard. None is over three times that, but for its last post."""
_ROW_CHARACTERS = 64  # What a row costs beside its text.
_LONGEST_LINE = 2**17  # Some corpora are saved as a single line, which is cut into posts.
_OPENING = 200  # The characters by which a post is known, wherever it is edited further on.
_FILES_A_PART = 64
_SMALL_FILE = 2**18


@dataclass
class Reading:
    """What reading a part gave.

    Attributes:
        shards: Each one's name, and what it holds.
        error: Why a file could not be read. Raised on a Beam worker, it would be retried, and
            would come back wrapped in a traceback.
    """

    shards: list[tuple[str, Survey]] = field(default_factory=list)
    rejects: RejectCounts = field(default_factory=RejectCounts)
    error: str = ""


_READING = TypeAdapter(Reading)


class Part(NamedTuple):
    """Work for one worker: files of posts or ranges of them, or one file of questions.

    Attributes:
        source: The input that it is part of, as the config names it.
        code: A fingerprint of the readers and the tokeniser.
    """

    source: str
    pieces: list[read.Shard] | Source
    key: str
    code: str
    cache: Cache

    @property
    def kind(self) -> str:
        return "questions" if isinstance(self.pieces, Source) else "posts"

    @property
    def files(self) -> list[str]:
        """In the cache: its `Reading`, its rejects, and the tags that a second table gives."""
        return [f"read/{self.key}.{suffix}" for suffix in ("json", "rejects.jsonl", "tags.jsonl")]

    def is_read(self) -> bool:
        if not all(map(self.cache.has, self.files)):
            return False
        reading = self.reading()
        return not reading.error and all(self.cache.has(name) for name, _ in reading.shards)

    def reading(self) -> Reading:
        return _READING.validate_python(storage.read_json(self.cache.path(self.files[0])))

    def rejects(self) -> Iterator[Reject]:
        return map(Reject._make, self._lines(self.files[1]))

    def tags(self) -> Iterator[ThreadTags]:
        return map(ThreadTags._make, self._lines(self.files[2]))

    def _lines(self, name: str) -> Iterator[list]:
        with storage.open_binary(self.cache.path(name)) as file:
            yield from map(json.loads, file)

    def read(self) -> None:
        reading, (done, *lists) = Reading(), map(self.cache.path, self.files)
        with storage.create(lists[0]) as rejects, storage.create(lists[1]) as tags:
            try:
                for records in _in_shards(self._records(reading.rejects, rejects, tags)):
                    name = store(records, self.cache, self.code)
                    reading.shards.append((name, Survey.of(self.source, records)))
            except InputError as error:
                reading.error = str(error)
        storage.write_json(done, _READING.dump_python(reading), indent=None)

    def _records(
        self, counts: RejectCounts, rejects: IO[bytes], tags: IO[bytes]
    ) -> Iterator[Record]:
        def sifted(found: Iterable) -> Iterator:
            return counts.sift(self.source, found, lambda reject: _write_line(rejects, reject))

        if isinstance(self.pieces, Source):
            yield from question_records(sifted(read.read_questions(self.pieces)))
            return
        for piece in self.pieces:
            place = f"{piece.name}:"
            for post in sifted(read.read_posts(piece)):
                if not isinstance(post, Post):
                    _write_line(tags, post)
                elif len(post.text) > _LONGEST_LINE and post == Post(post.text, id=post.id):
                    yield from (Record(post._replace(text=text)) for text in _cut(post.text))
                else:
                    file = piece.source.path if post.ticket else ""
                    yield Record(post, file, not post.id.startswith(place))


def parts(data: DataSettings, cache: Cache, code: str) -> list[Part]:
    def part(source: str, pieces: list[read.Shard] | Source, stamp: object) -> Part:
        return Part(source, pieces, name_of(source, ascii((pieces, stamp)), code), code, cache)

    found = [part(source.path, *group) for source in data.posts for group in _groups(source)]
    for source in data.questions.train:
        found += [part(source.path, file, read.stamp(file)) for file in read.files(source)]
    return found


def store(records: list[Record], cache: Cache, code: str) -> str:
    """Makes a shard unless the cache has it, and returns its name.

    Its folder goes by how it starts, which seldom changes from one run to the next.
    """
    folder = name_of(records[0].post.text[:_OPENING], code)
    if not cache.has(name := f"corpus/{folder}/{name_of(records)}.parquet"):
        write_table(cache.path(name), as_shard(records, cache.before(name)).table)
    return name


def _groups(source: Source) -> Iterator[tuple[list[read.Shard], list]]:
    """Pieces with their files' stamps. Small files share a part.

    A part ends at a file whose name says so, so that a new file changes only its own part.
    """
    pieces: list[read.Shard] = []
    stamps: list = []
    for piece in read.shards(source):
        stamp = read.stamp(piece.source)
        pieces, stamps = [*pieces, piece], stamps + stamp
        if _chance(piece.name) < 1 / _FILES_A_PART or stamp[0][1] > _SMALL_FILE:
            yield pieces, stamps
            pieces, stamps = [], []
    if pieces:
        yield pieces, stamps


def _in_shards(records: Iterable[Record]) -> Iterator[list[Record]]:
    """A shard ends at a post whose text says so, so that an edit changes only its own shard."""
    shard: list[Record] = []
    size = 0
    for record in records:
        shard.append(record)
        size += (own := len(record.post.text) + _ROW_CHARACTERS)
        ends = size > SHARD_CHARACTERS / 4 and _chance(record.post.text) < own / SHARD_CHARACTERS
        if ends or size > 3 * SHARD_CHARACTERS:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def _cut(line: str) -> Iterator[str]:
    start = 0
    while start < len(line):
        end = line.find(" ", start + _LONGEST_LINE) + 1 or len(line)
        yield line[start:end].removesuffix(" ")
        start = end


def _chance(text: str) -> float:
    return zlib.crc32(text[:_OPENING].encode(errors="replace")) / 2**32


def _write_line(file: IO[bytes], record: tuple) -> None:
    file.write(f"{json.dumps(record)}\n".encode())
