"""A copy on this disk of a bucket's newest versions, so that a look for news is one listing."""

import os
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from corpora import storage
from serving.store import is_saved_model
from serving.store.saved_models import GRAPH

_KEPT = 2  # The newest version, and one to fall back on.


class Mirror:
    """Follows a published output folder, or one SavedModel, in `folder`."""

    def __init__(self, address: str) -> None:
        self._address, self._is_one = address.rstrip("/"), is_saved_model(address)
        self._scratch = tempfile.TemporaryDirectory(prefix="clozeflow-")
        self.folder = Path(self._scratch.name, os.path.basename(self._address))
        self._copied: dict[str, object] = {}

    def update(self) -> None:
        """Downloads the files that are new or have changed, and deletes those no longer needed."""
        wanted = self._wanted()
        for name in self._copied.keys() - wanted.keys():
            storage.remove(str(self.folder / name))
            del self._copied[name]
        for folder, _, _ in os.walk(self.folder, topdown=False):
            if not os.listdir(folder):
                os.rmdir(folder)
        for name in sorted(wanted, key=lambda name: name.endswith(GRAPH)):
            if self._copied.get(name) != wanted[name]:
                storage.copy(self._address, str(self.folder), [name])
                self._copied[name] = wanted[name]

    def close(self) -> None:
        self._scratch.cleanup()

    def _wanted(self) -> dict[str, object]:
        if self._is_one:
            return dict(storage.snapshot(self._address))
        files = storage.snapshot(f"{self._address}/serving")
        whole = defaultdict(list)
        for name in files:
            if version := re.fullmatch(rf"(\w+)/([0-9]+)/{re.escape(GRAPH)}", name):
                whole[version[1]].append(version[2])
        kept = tuple(
            f"{kind}/{number}/"
            for kind, numbers in whole.items()
            for number in sorted(numbers, key=int)[-_KEPT:]
        )
        return {f"serving/{name}": about for name, about in files.items() if name.startswith(kept)}
