"""The end of `run --forget`: deleting all that earlier runs kept.

Each step can be repeated, and none touches a served version, so a rerun finishes what a kill left.
"""

import os
from collections.abc import Collection
from pathlib import Path

from corpora import storage
from serving.deployment import write_configs
from serving.store import Store, served_kinds
from serving.store.versions import HISTORY, STAGING
from serving.store.withdrawal import WITHDRAWN
from tfx_pipeline.layout import Layout


def forget(layout: Layout, publish: str | None, trained: Collection[str]) -> None:
    """Leaves the newest version of each trained task. The caller holds the lock."""
    for output in filter(None, (publish, layout.output)):
        _keep_only_served(output, trained)
    logs = {store.logs(store.newest() or 0) for store in (Store(layout.output, k) for k in trained)}
    for folder in _inside(layout.logs):
        for path in set(_inside(folder)) - logs:
            _erase(path)

    # This run's own artifacts go too: the cache also holds private records, the schema the last
    # run's tags, and SQLite its deleted rows. The artifacts vanish first and in one step, since
    # TFX's cache takes any folder that exists for whole.
    _erase(layout.trash)
    if os.path.isdir(layout.artifacts):
        os.rename(layout.artifacts, layout.trash)
    for path in set(_inside(os.path.dirname(layout.artifacts))) - layout.lasting:
        _erase(path)
    Path(layout.run_log).write_bytes(b"")


def _keep_only_served(output: str, trained: Collection[str]) -> None:
    # TF Serving is told first, since it keeps a model whose folder has vanished.
    write_configs(output, [kind for kind in served_kinds(output) if kind in trained])
    for part in ("serving", HISTORY):
        for kind in set(storage.subfolders(os.path.join(output, part))).difference(trained):
            _erase(os.path.join(output, part, kind))
    for store in (Store(output, kind) for kind in trained):
        store.keep_newest(1)
        for path in [*[*store.paths().values()][:-1], *store.stale_notes()]:
            _erase(path)
    for name in (WITHDRAWN, STAGING):
        _erase(os.path.join(output, name))


def _inside(folder: str) -> list[str]:
    return [str(path) for path in Path(folder).glob("*")]


def _erase(path: str) -> None:
    storage.remove(path)
    if storage.is_file(path) or storage.names(path):
        raise OSError(
            f"{path}: could not be deleted, so old text may remain.\n"
            "Make it writable, and run again with --forget."
        )
