"""The files that outlast a run, so that the next one makes again only what has changed.

A file is named by what it is made from, and never changes. An artifact lists the files that it
uses in place of copies of them, and `tfx_pipeline.clean` deletes those that no artifact lists.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from corpora import storage

LISTING = "cached.json"


def name_of(*inputs: object) -> str:
    """A file's name, from values that JSON can hold."""
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:20]


class Cache(NamedTuple):
    """A folder. A file's name, such as `corpus/…`, is its path there."""

    folder: str

    @classmethod
    def of(cls, artifact: str) -> Self:
        """The one that an artifact's files are in."""
        return cls(storage.read_json(os.path.join(artifact, LISTING))["folder"])

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def has(self, name: str) -> bool:
        return storage.is_file(self.path(name))

    def lend(self, artifact: str, names: Iterable[str]) -> None:
        """Notes in the artifact that it uses these files."""
        listing = {"folder": self.folder, "files": sorted(set(names))}
        storage.write_json(os.path.join(artifact, LISTING), listing)


def used_by(artifact: str) -> list[str]:
    path = os.path.join(artifact, LISTING)
    return storage.read_json(path)["files"] if storage.is_file(path) else []


def write_table(path: str, table: pa.Table) -> None:
    with storage.create(path) as file:
        pq.write_table(table, file, compression="zstd", write_statistics=False)


def read_table(path: str, columns: list[str] | None = None) -> pa.Table:
    with storage.open_binary(path) as file:
        return pq.ParquetFile(file).read(columns, use_threads=False)
