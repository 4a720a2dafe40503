"""An exam's examples with one model's marks."""

import gzip
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from corpora import storage

Row = dict[str, Any]
SHEET = "exam.json.gz"


@dataclass(frozen=True)
class Sheet:
    """`sheet["rank"]` is a column, of the marks or else of the examples. Values are JSON's."""

    examples: list[Row]
    marks: list[Row]

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, key: str) -> np.ndarray:
        rows = self.marks if self.marks and key in self.marks[0] else self.examples
        values = [row[key] for row in rows]
        if values and isinstance(values[0], str | list):
            return np.fromiter(values, object, len(values))
        return np.array(values) if values else np.zeros(0, bool)

    def rows(self) -> Iterator[Row]:
        """Each example with its marks."""
        return (example | mark for example, mark in zip(self.examples, self.marks, strict=True))

    def where(self, wanted: np.ndarray) -> Self:
        """The rows for which `wanted` is true."""
        rows = np.flatnonzero(wanted)
        return type(self)([self.examples[i] for i in rows], [self.marks[i] for i in rows])

    @classmethod
    def joined(cls, sheets: Iterable[Self]) -> Self:
        whole = cls([], [])
        for sheet in sheets:
            whole.examples.extend(sheet.examples)
            whole.marks.extend(sheet.marks)
        return whole

    def save(self, path: str, marking: int) -> None:
        stored = {"marking": marking, "examples": self.examples, "marks": self.marks}
        storage.write_bytes(path, gzip.compress(json.dumps(stored).encode(), 1, mtime=0))

    @classmethod
    def load(cls, path: str) -> tuple[Self, int]:
        """A saved sheet, and the `Exam.marking` by which its marks were given."""
        stored = json.loads(gzip.decompress(storage.read_bytes(path)))
        return cls(stored["examples"], stored["marks"]), stored["marking"]
