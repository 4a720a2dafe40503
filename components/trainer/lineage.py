"""What a trained model was made from, by which a rerun on the same data is known."""

import os
from typing import Any, NamedTuple, Self

from corpora import storage
from serving.store.versions import DETAILS

_FILE = "lineage.json"


class Lineage(NamedTuple):
    """A file in each model artifact.

    Attributes:
        key: A hash of the content of all that the Trainer was given, but for the served version.
        cold: Whether the user asked for training from nothing.
        diverged: Whether training failed so. The model has the served weights, for the tasks that
            start from it.
    """

    key: str | None = None
    cold: bool = False
    diverged: bool = False

    @classmethod
    def read(cls, artifact: str) -> Self:
        path = os.path.join(artifact, _FILE)
        return cls(**storage.read_json(path)) if storage.is_file(path) else cls()

    def write(self, artifact: str) -> None:
        storage.write_json(os.path.join(artifact, _FILE), self._asdict())

    def repeats(self, evaluation: dict[str, Any]) -> bool:
        """Whether the version with this evaluation in its record already is this training.

        Training on from it would give slightly other weights at every run, and nothing new.
        """
        return bool(self.key) and not self.cold and evaluation.get("training") == self.key


def read_summary(artifact: str) -> dict[str, Any]:
    """The `summary.json` that a task's training wrote."""
    return dict(storage.read_json(os.path.join(artifact, DETAILS, "summary.json")))
