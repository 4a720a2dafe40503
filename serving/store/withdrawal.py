"""What becomes of a served model whose task the config no longer trains.

Nothing brings it up to date any more. So one that shows posts would go on showing those that have
since been deleted or made private, and is taken out of service. Any other stays.
"""

import os
from collections.abc import Collection
from typing import Any

from corpora import storage
from serving.deployment import write_configs
from serving.store.record import Record, now
from serving.store.versions import HISTORY, Store, served_kinds

WITHDRAWN = "withdrawn"


def quotes(kind: str, record: Record) -> bool:
    """Whether the version holds the text of posts."""
    return bool(_settings(kind, record).get("quote"))


def withdraw_untrained(output: str, trained: Collection[str]) -> dict[str, dict[str, Any]]:
    """For each other task that was served: its `version`, and where it was `moved_to`, or None.

    That place is an output folder of its own, so nothing is lost.
    """
    found = {}
    for kind in served_kinds(output):
        store = Store(output, kind)
        if kind in trained or not (version := store.newest()):
            continue
        record, target = store.record(version), None
        # With passages and no text, it still gives the posts' titles.
        if quotes(kind, record) or _settings(kind, record).get("passages"):
            target = os.path.join(output, WITHDRAWN, now()[:19].replace(":", ""))
            # TF Serving is told first, since it keeps a model whose folder has vanished.
            write_configs(output, [other for other in served_kinds(output) if other != kind])
            for part in ("serving", HISTORY):
                move(os.path.join(output, part, kind), os.path.join(target, part, kind))
        found[kind] = {"version": version, "moved_to": target}
    return found


def _settings(kind: str, record: Record) -> dict[str, Any]:
    return record.get("provenance", {}).get("config", {}).get(kind, {})


def move(folder: str, target: str) -> None:
    if storage.is_remote(folder):
        storage.copy(folder, target)
        storage.remove(folder)
    elif os.path.isdir(folder):
        storage.remove(target)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.rename(folder, target)
