"""What can be told of one SavedModel folder without loading it."""

import os

from corpora import storage
from corpora.errors import InputError
from serving.store.record import RECORD

FORMAT_VERSION = 1
GRAPH = "saved_model.pb"
MANIFEST = "assets.extra/clozeflow.json"


def is_saved_model(path: storage.Place) -> bool:
    return storage.is_file(os.path.join(storage.address(path), GRAPH))


def saved_kind(path: storage.Place) -> str:
    """The task whose model a SavedModel folder holds."""
    try:
        manifest = storage.read_json(os.path.join(storage.address(path), MANIFEST))
        kind, version = manifest["kind"], int(manifest["format_version"])
        if not str.isidentifier(kind):
            raise ValueError(kind)
    except (InputError, OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise InputError(
            f"{path}: not a complete clozeflow model ({MANIFEST} is missing or damaged).\n"
            "Copy the whole folder again, or train a model with: clozeflow run CONFIG"
        ) from None
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: written by a newer clozeflow (format {version}; this one reads "
            f"{FORMAT_VERSION}).\nUpgrade clozeflow."
        )
    return str(kind)


def model_hash(path: str) -> str:
    """A hash of the graph, weights and assets. `fingerprint.pb` differs at every export."""
    parts = (GRAPH, "variables/", "assets/")
    return storage.digest(path, (name for name in storage.names(path) if name.startswith(parts)))


def extras_hash(path: str) -> str:
    """A hash of what a server reads besides: the manifest and the warm-up requests."""
    extras = (name for name in storage.names(path) if name.startswith("assets.extra/"))
    return storage.digest(path, (name for name in extras if name != RECORD))
