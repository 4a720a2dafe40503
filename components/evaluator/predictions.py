"""A test set, with one model's result for each example."""

import gzip
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from corpora import storage

Row = dict[str, Any]
PREDICTIONS = "exam.json.gz"


@dataclass(frozen=True)
class Predictions:
    """`["rank"]` is a column, of the results or else of the examples. Values are JSON's."""

    examples: list[Row]
    results: list[Row]

    def __len__(self) -> int:
        return len(self.examples)

    def __getitem__(self, key: str) -> np.ndarray:
        rows = self.results if self.results and key in self.results[0] else self.examples
        values = [row[key] for row in rows]
        if values and isinstance(values[0], str | list):
            return np.fromiter(values, object, len(values))
        return np.array(values) if values else np.zeros(0, bool)

    def rows(self) -> Iterator[Row]:
        """Each example with its result."""
        return (example | found for example, found in zip(self.examples, self.results, strict=True))

    def where(self, wanted: np.ndarray) -> Self:
        """The rows for which `wanted` is true."""
        rows = np.flatnonzero(wanted)
        return type(self)([self.examples[i] for i in rows], [self.results[i] for i in rows])

    def are_among(self, examples: list[Row]) -> np.ndarray:
        """Which of the examples another test set has too."""
        keys = set(map(example_key, examples))
        return np.array([example_key(example) in keys for example in self.examples], bool)

    @classmethod
    def joined(cls, by_model: Iterable[Self]) -> Self:
        whole = cls([], [])
        for predictions in by_model:
            whole.examples.extend(predictions.examples)
            whole.results.extend(predictions.results)
        return whole

    def save(self, path: str, marking: int) -> None:
        stored = {"marking": marking, "examples": self.examples, "marks": self.results}
        storage.write_bytes(path, gzip.compress(json.dumps(stored).encode(), 1, mtime=0))

    @classmethod
    def load(cls, path: str) -> tuple[Self, int]:
        """Saved predictions, and the `Exam.marking` by which they were scored."""
        stored = json.loads(gzip.decompress(storage.read_bytes(path)))
        return cls(stored["examples"], stored["marks"]), stored["marking"]


def union(*test_sets: Iterable[Row]) -> list[Row]:
    """The distinct examples of several test sets."""
    return list({example_key(example): example for each in test_sets for example in each}.values())


def example_key(example: Row) -> str:
    return json.dumps(example, sort_keys=True)
