"""Calls the SavedModels in this process."""

import os
import threading
from typing import Any

import numpy as np

from corpora import storage
from serving import store
from serving.clients import Columns, Outputs
from serving.errors import MissingSignature
from serving.runtime import Runtime


def plain(array: np.ndarray) -> list[Any]:
    """An output as nested lists, its strings decoded."""
    if array.dtype == object:
        texts = [item.decode(errors="replace") for item in array.flat]
        array = np.array(texts, object).reshape(array.shape)
    return array.tolist()


class LocalClient:
    """Loads each model when it is first asked, and then keeps to that version."""

    def __init__(self, model: str | os.PathLike[str]) -> None:
        store.kinds(model)  # A wrong folder is refused before TensorFlow starts.
        self._model = storage.absolute(model)
        self._runtimes: dict[str, Runtime] = {}
        self._loading = threading.Lock()

    def predict(self, kind: str, signature: str, columns: Columns) -> Outputs:
        with self._loading:
            if kind not in self._runtimes:
                self._runtimes[kind] = Runtime(store.resolve(self._model, kind))
        if signature not in self._runtimes[kind].signatures:
            raise MissingSignature(kind, signature)
        encoded = {name: [text.encode() for text in column] for name, column in columns.items()}
        outputs = self._runtimes[kind].run(signature, encoded)
        return {name: plain(array) for name, array in outputs.items()}

    def close(self) -> None:
        while self._runtimes:
            self._runtimes.popitem()[1].close()
