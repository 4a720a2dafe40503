"""The files that outlast a run, so that the next one makes again only what has changed.

A file is named by what it is made from, and never changes. An artifact lists the files that it
uses in place of copies of them, and `tfx_pipeline.clean` deletes those that no artifact lists.

A week's edits touch nearly every shard. So the tables that follow one another share a folder, and
a new one takes from the last the rows of each post or text that has not changed.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from corpora import storage
from keras_models.integer_sets import ranges, run_starts

LISTING = "cached.json"


def name_of(*inputs: object) -> str:
    """A file's name, from values that JSON can hold."""
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:20]


def key_of(text: str) -> int:
    """What the rows that are made from a text are stored under."""
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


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

    def before(self, name: str) -> pa.Table | None:
        """The newest table in the folder where this one is to go."""
        files = storage.snapshot(folder := os.path.dirname(self.path(name)))
        tables = [(time, own) for own, (_, time) in files.items() if own.endswith(".parquet")]
        return read_table(os.path.join(folder, max(tables)[1])) if tables else None

    def lend(self, artifact: str, names: Iterable[str]) -> None:
        """Notes in the artifact that it uses these files."""
        listing = {"folder": self.folder, "files": sorted(set(names))}
        storage.write_json(os.path.join(artifact, LISTING), listing)


def rows_for(
    keys: np.ndarray, earlier: pa.Table | None, make: Callable[[np.ndarray], pa.Table]
) -> pa.Table:
    """A table with each key's rows, in order. Those that an `earlier` result has are not made.

    Args:
        make: Given which keys are new, if any, a table with a row for each of them. If one may
            have several or none, the column `row` has each row's place among those keys.

    Returns:
        Its columns, the key that each row is `made_from`, and as `row` that key's place.
    """
    is_new = ~np.isin(keys, earlier["made_from"].to_numpy() if earlier else [])
    made = make(is_new)
    own = made["row"].to_numpy() if "row" in made.column_names else np.arange(len(made))
    if not earlier:
        return _numbered(made, keys[own], own)
    made = _numbered(made, keys[is_new][own], -1 - own)
    both = pa.concat_tables([earlier.select(made.column_names).cast(made.schema), made])
    starts = run_starts(both["row"].to_numpy())
    found = pc.index_in(keys, both["made_from"].take(starts)).fill_null(len(starts)).to_numpy()
    bounds = np.append(starts, [len(both)] * 2)
    sizes = np.diff(bounds)[found]
    own = np.repeat(np.arange(len(keys)), sizes)
    return _numbered(both.take(ranges(bounds[found], sizes)), keys[own], own)


def _numbered(table: pa.Table, keys: np.ndarray, rows: np.ndarray) -> pa.Table:
    columns = dict(zip(table.column_names, table.columns, strict=True))
    return pa.table(columns | {"made_from": keys, "row": rows})


def used_by(artifact: str) -> list[str]:
    path = os.path.join(artifact, LISTING)
    return storage.read_json(path)["files"] if storage.is_file(path) else []


def write_table(path: str, table: pa.Table) -> None:
    with storage.create(path) as file:
        pq.write_table(table, file, compression="zstd", write_statistics=False)


def read_table(path: str, columns: list[str] | None = None) -> pa.Table:
    with storage.open_binary(path) as file:
        return pq.ParquetFile(file).read(columns, use_threads=False)
