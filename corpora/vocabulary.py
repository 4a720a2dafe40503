"""Annif's vocabularies, which give a label to the URI of each subject."""

import functools
import os
import re
from collections.abc import Iterable

from corpora import storage
from corpora.lines import filled_lines, first_bytes
from corpora.records import Reject, entity_name
from corpora.source import Shard, Source
from corpora.tables.annif import URI
from corpora.tables.columns import Columns, name_key
from corpora.tables.rows import rows
from corpora.tables.sample import first_rows, header_of

_LABELLED_URI = re.compile(rf'\s*+"?{URI}"?\t(?!"?<)')
_HEADER = re.compile(r'\s*+"?uri"?[,;\t][^\n]{0,2000}?label_')
_IS_URI = re.compile(r"<?(?:https?://|urn:)")


def is_vocabulary(path: str) -> bool:
    """A full text's subjects are written as a vocabulary is, and have the text beside them."""
    if not storage.plain_name(path).endswith((".tsv", ".csv")):
        return False
    if storage.is_file(os.path.splitext(path)[0] + ".txt"):
        return False
    start = first_bytes(path).decode("utf-8-sig", "replace")
    return bool(_LABELLED_URI.match(start) or _HEADER.match(start))


def vocabularies(source: Source, root: str) -> list[str]:
    """The one that the config names, or else those in the nearest folder up to `root`."""
    if source.vocabulary_path:
        return [source.vocabulary_path]
    folder = os.path.dirname(source.path)
    while not (found := list(filter(is_vocabulary, storage.listed(folder or ".")))):
        if len(folder) <= len(root.rstrip("/")) or folder == os.path.dirname(folder):
            break
        folder = os.path.dirname(folder)
    return found


class Subjects:
    """Turns the URIs among one file's tags into labels."""

    def __init__(self, shard: Shard) -> None:
        self._shard = shard
        self._unknown = ""

    def labelled(self, tags: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._label(tag) if _IS_URI.match(tag) else tag for tag in tags))

    def notes(self) -> list[Reject]:
        reason = (
            f"no vocabulary has a label for {self._unknown}, so such a tag is the end of its URI. "
            "Put Annif's subjects.tsv or subjects.csv beside the file, or set `vocabulary_path`"
        )
        return [Reject(self._shard.source.path, 1, reason, "noted")] if self._unknown else []

    def _label(self, uri: str) -> str:
        if label := self._labels.get(uri := uri.strip("<>")):
            return label
        self._unknown = self._unknown or uri
        return re.split("[/#:]", uri.rstrip("/"))[-1]

    @functools.cached_property
    def _labels(self) -> dict[str, str]:
        source = self._shard.source
        paths = vocabularies(source, self._shard.root)
        return _read(tuple((path, storage.stat(path)) for path in paths), source.encoding)


@functools.lru_cache(maxsize=1)
def _read(versions: tuple[tuple[str, object], ...], encoding: str) -> dict[str, str]:
    """Of several files, as for several languages, the first that has a subject names it."""
    labels: dict[str, str] = {}
    for path, _ in versions:
        for uri, label in _pairs(Source(path=path, encoding=encoding)):
            if name := entity_name(label):
                labels.setdefault(entity_name(uri).strip("<>"), name)
    return labels


def _pairs(source: Source) -> Iterable[tuple[str, str]]:
    if not _HEADER.match(first_bytes(source.path).decode(source.encoding, "replace")):
        cells = ([cell.strip('"') for cell in line.split("\t")] for _, line in filled_lines(source))
        return ((row[0], row[1]) for row in cells if row[1:])
    columns = Columns({"uri": "uri"}, ("uri",))
    keys = [name_key(name) for name in header_of(first_rows(source, columns))]
    languages = sorted((key for key in keys if key.startswith("label")), key="labelen".__ne__)
    columns = columns._replace(names=columns.names | {key: key for key in languages})
    table = (row[1] for row in rows(Shard(source), columns) if not isinstance(row, Reject))
    return ((row["uri"], row.get(key, "")) for row in table for key in languages)
