"""From a MODEL argument, which is an output folder or one SavedModel, to the folder to load."""

import os
from pathlib import Path

from corpora import storage
from corpora.errors import InputError
from serving.store.saved_models import is_saved_model, saved_kind
from serving.store.versions import Store, served_kinds


def kinds(model: storage.Place) -> list[str]:
    """The tasks whose models an output folder, or one SavedModel folder, holds. Never empty."""
    path = storage.address(model)
    if is_saved_model(path):
        return [saved_kind(path)]
    if found := served_kinds(path):
        return found
    if storage.is_remote(path) or os.path.isdir(path):
        cause = "no pushed model in this folder"
    else:
        cause = "a file, not a folder" if os.path.exists(path) else "no such folder"
    raise InputError(
        f"{path}: {cause}.\nGive a run's output folder, or one SavedModel folder such as "
        "OUTPUT/serving/qa/1. To train a model: clozeflow run CONFIG"
    )


def stores(output: storage.Place, only: str | None = None) -> dict[str, Store]:
    """The store of each task that has a version in an output folder, or of `only`. Never empty."""
    if is_saved_model(output):
        raise InputError(f"{output}: this is one version.\nGive the run's output folder.")
    found = kinds(output)
    if only is not None and only not in found:
        raise InputError(
            f"{output}: no {only} model has been pushed.\nIts models are: {', '.join(found)}."
        )
    return {kind: Store(output, kind) for kind in ([only] if only else found)}


def resolve(model: storage.Place, kind: str) -> Path:
    """The SavedModel that `model` stands for: itself, or the newest one pushed under it."""
    path, found = storage.address(model), kinds(model)
    if is_saved_model(path):
        if kind not in found:
            raise InputError(
                f"{path}: this is the {found[0]} model, and the {kind} model is needed.\n"
                "Give the run's output folder, which holds them all."
            )
        return _on_disk(path)
    if kind not in found:
        raise InputError(
            f"{path}: no {kind} model has been pushed.\nThe config's `models` says what is "
            "trained; without it, text with no tags, links or questions trains word vectors only. "
            f"See {os.path.join(path, 'report.html')} for what the last run did."
        )
    store = Store(path, kind)
    paths = store.paths()
    # A bucket's highest folder may still be being filled.
    version = store.newest() if storage.is_remote(path) else None
    newest = _on_disk(paths[version or max(paths)])
    saved_kind(newest)
    return newest


def candidates(model: Path, kind: str) -> dict[int, Path]:
    """The folders that a server of `model`, which is on a disk, may load. The oldest is first."""
    if is_saved_model(model):
        return {int(model.name) if model.name.isdecimal() else 1: model}
    return {version: Path(path) for version, path in Store(model, kind).paths().items()}


def _on_disk(path: str) -> Path:
    return storage.local(path) if storage.is_remote(path) else Path(path)
