"""Deletes the artifacts and the cached files that the next run will not look for."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from components.corpus.cache import used_by
from corpora import storage
from corpora.errors import InputError
from serving.store import Store
from serving.store.versions import HISTORY, STAGING
from tfx_pipeline.layout import Layout

_LAST_NODE = "Report"
_OLD_CACHES = ("tfx/read", "tfx/passages")  # Format 2's.


def free_artifacts(output: Path, everything: bool) -> int:
    """Keeps what the last finished run used and what any later one made; returns bytes freed."""
    layout = Layout(output)
    if not Path(layout.metadata).is_file():
        raise InputError(
            f"{output}: no pipeline has run on this machine with this output folder.\n"
            "Give the folder that the config names as `output`."
        )
    with layout.lock():
        return _free(layout, everything)


def tidy(layout: Layout) -> None:
    """Frees what earlier runs made, after one whose caller holds the lock."""
    _free(layout, everything=False)


def drop_stale_frames(layout: Layout, used: Iterable[str]) -> None:
    """Deletes the copies of earlier runs' DataFrames, but for those at these paths."""
    kept = {Path(path).resolve() for path in used}
    for path in Path(layout.frames).glob("*.jsonl"):
        if not kept.intersection([path.resolve(), path.parent.resolve()]):
            path.unlink()


def _free(layout: Layout, everything: bool) -> int:
    output, store = Path(layout.output), _open_metadata(layout.metadata)
    kept, has_finished = (set(), True) if everything else _in_use(store)
    root, trash = Path(layout.artifacts), Path(layout.trash)
    # Folders are found on disk, never by their recorded addresses: in a copy of an output folder
    # those still point into the original.
    old = [
        folder
        for folder in root.glob("*/*/*")
        if folder.parent.name == ".system" or (folder.name.isdigit() and _place(folder) not in kept)
    ]
    if has_finished:
        old += [output / STAGING, Path(layout.checkpoints), *(output / n for n in _OLD_CACHES)]
    for kind in storage.subfolders(str(output / HISTORY)):
        old += map(Path, Store(output, kind).stale_notes())
    freed = _delete(trash)
    for folder in filter(Path.exists, old):
        # TFX's cache takes any folder that exists for whole, so it must vanish in one step.
        folder.rename(trash)
        freed += _delete(trash)
    _mark_deleted(store, set(map(_place, old)))
    used = {name for artifact in root.glob("*/*/*") for name in used_by(str(artifact))}
    for name in set(storage.names(layout.cache)) - used if has_finished else ():
        freed += (path := Path(layout.cache, name)).stat().st_size
        path.unlink()
        if not any(path.parent.iterdir()):
            path.parent.rmdir()
    return freed


def _open_metadata(path: str) -> Any:
    try:
        import ml_metadata
    except ImportError:
        raise InputError(
            "`clean` reads TFX's metadata, and TFX is not installed here.\n"
            "Use the installation that ran the pipeline."
        ) from None
    config = ml_metadata.proto.ConnectionConfig()
    config.sqlite.filename_uri = path
    return ml_metadata.MetadataStore(config)


def _in_use(store: Any) -> tuple[set[tuple[str, ...]], bool]:
    """The places of the artifacts to keep, and whether the newest run reached its end."""
    kept: set[tuple[str, ...]] = set()
    runs = sorted(store.get_contexts_by_type("pipeline_run"), key=lambda run: -run.id)
    for run in runs:
        executions = store.get_executions_by_context(run.id)
        events = store.get_events_by_execution_ids([execution.id for execution in executions])
        artifacts = store.get_artifacts_by_id([event.artifact_id for event in events])
        kept |= {_place(Path(artifact.uri)) for artifact in artifacts}
        if any(_is_end(store, execution) for execution in executions):
            return kept, run is runs[0]
    return kept, False


def _is_end(store: Any, execution: Any) -> bool:
    contexts = store.get_contexts_by_execution(execution.id)
    is_last = any(context.name.endswith(f".{_LAST_NODE}") for context in contexts)
    return is_last and execution.last_known_state == execution.COMPLETE


def _mark_deleted(store: Any, places: set[tuple[str, ...]]) -> None:
    """Lineage stays, and says which artifacts are gone."""
    gone = [artifact for artifact in store.get_artifacts() if _place(Path(artifact.uri)) in places]
    for artifact in gone:
        artifact.state = artifact.DELETED
    store.put_artifacts(gone)


def _place(artifact: Path) -> tuple[str, ...]:
    """The node, the output's name and the execution's number."""
    return artifact.parts[-3:]


def _delete(folder: Path) -> int:
    if not folder.exists():
        return 0
    size = sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file())
    shutil.rmtree(folder)
    return size
