"""The checkpoint of every Trainer: one `.npz` file, which is replaced whole or not at all."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from corpora import storage

WORK_PER_SAVE = 50
"""Saving takes at most a fiftieth of the time."""
_FORMAT_VERSION = 3


class Snapshot(NamedTuple):
    """`state` is anything that JSON can hold, and `arrays` has lists of them by name."""

    state: Any
    arrays: Mapping[str, Sequence[np.ndarray]]


class Checkpoint:
    """Saves a training now and then, but not within `least_seconds` of its start or last save."""

    def __init__(self, path: str, least_seconds: float = 0) -> None:
        self._path, self._least_seconds = path, least_seconds
        self._due = time.monotonic() + least_seconds

    def load(self) -> Snapshot | None:
        """What was saved, or None if there is nothing whole and of this format to go on from."""
        if not storage.is_file(self._path):
            return None
        try:
            stored = storage.read_arrays(self._path)
            version, header = json.loads(str(stored["state"]))
            if version != _FORMAT_VERSION:
                return None
            sizes = header["sizes"].items()
            arrays = {name: [stored[f"{name}/{n}"] for n in range(size)] for name, size in sizes}
        except (BadZipFile, EOFError, ValueError):
            return None
        return Snapshot(header["state"], arrays)

    def save_if_due(self, snapshot: Callable[[], Snapshot]) -> None:
        if (began := time.monotonic()) < self._due:
            return
        state, groups = snapshot()
        header = {"state": state, "sizes": {name: len(group) for name, group in groups.items()}}
        arrays = {f"{name}/{n}": a for name, group in groups.items() for n, a in enumerate(group)}
        arrays["state"] = np.array(json.dumps([_FORMAT_VERSION, header]))
        storage.write_arrays(self._path, arrays)
        self._due = began + max(WORK_PER_SAVE * (time.monotonic() - began), self._least_seconds)
