"""Keeping a second copy of an output folder's versions and scores, usually in a bucket.

The copy has the output folder's layout, so the server and the commands take its address too.
Whoever serves the models can read it, so it gets no text that they do not hold: the exams and the
report, which quote the data, stay behind.
"""

import os
from typing import Any

from corpora import storage
from corpora.errors import InputError
from serving import deployment
from serving.store.versions import DETAILS, HISTORY, Store, served_kinds

LINK = "tfx/publish.json"
_METRICS = "metrics.json"
# The texts in that file that are ours. Any other, such as a warning, may quote the data.
_OUR_WORDS = {"name", "finished_at", "verdict", "reason", "summary", "metric", "model_hash"}
_OUR_WORDS |= {"device", "exam", "result"}
_FETCHED = 2  # The version to compare a new model with, and one to roll back to.


def prepare(output: str, address: str | None) -> None:
    """Starts a run: fetches from the address, and notes it for commands that have no config.

    Raises `InputError` unless it can write there, so that a run does not find that out last.
    """
    path = os.path.join(output, LINK)
    if address:
        probe = os.path.join(address, "tfx/write-test")
        try:
            storage.write_text(os.path.join(probe, "file"), "test")
            storage.remove(probe)
        except OSError as error:
            raise InputError(f"{address}: cannot be written: {error}\nCheck `publish`.") from None
        fetch(output, address)
    if address or storage.is_file(path):
        storage.write_json(path, {"address": address, "options": storage.public_options()})


def linked(output: str) -> str | None:
    """The address that the folder's last run published to. Its server's options are restored."""
    path = os.path.join(output, LINK)
    if not storage.is_file(path):
        return None
    noted = storage.read_json(path)
    if noted["address"] and not storage.public_options():
        storage.use_options(noted["options"])
    return noted["address"]


def fetch(output: str, address: str) -> None:
    """Takes in the versions that only the copy has, so that the gate compares with what is served.

    They come from a rollback there, or from runs on a machine that is gone.
    """
    for kind in served_kinds(address):
        ours, theirs = Store(output, kind), Store(address, kind)
        shared = max(set(ours.versions()) & set(theirs.versions()), default=None)
        if shared is not None and ours.record(shared) != theirs.record(shared):
            raise InputError(
                f"{address}: its {kind} version {shared} is not the one in {output}, so another "
                "output folder publishes there.\nChoose another `publish`, or start from its "
                "versions with a new `output`."
            )
        _copy_newer(theirs, ours, _FETCHED)
    _take_back_text(output, address)


def publish(output: str, address: str) -> None:
    """Copies the new versions, each of which appears whole, and then the scores."""
    kinds = served_kinds(output)
    try:
        for kind in kinds:
            _copy_newer(Store(output, kind), copy := Store(address, kind))
            copy.keep_newest(versions_to_keep(output))
        if kinds:
            deployment.write_configs(address, served_kinds(address))
        if storage.is_file(path := os.path.join(output, _METRICS)):
            storage.write_json(os.path.join(address, _METRICS), _figures(_unnamed(path)))
    except (InputError, OSError) as error:
        raise OSError(
            f"{output} is up to date, but publishing it failed: {error}\nThe next run publishes it."
        ) from error


def versions_to_keep(output: str) -> int | None:
    """The last run's `keep`. A refused run with `forget` deletes nothing."""
    metrics = storage.read_json(path) if storage.is_file(path := f"{output}/{_METRICS}") else {}
    config = metrics.get("provenance", {}).get("config", {})
    is_refused = any(
        isinstance(r, dict) and r.get("verdict") == "refused" for r in metrics.values()
    )
    return None if config.get("forget") and is_refused else config.get("keep")


def _copy_newer(source: Store, target: Store, most: int = 0) -> None:
    newest = target.newest() or 0
    for version in [each for each in source.versions() if each > newest][-most:]:
        if record := source.record(version):
            content = record["evaluation"]["model_hash"]
            storage.copy(*(os.path.join(each.notes(content), DETAILS) for each in (source, target)))
        target.adopt(source, version)


def _unnamed(path: str) -> dict[str, Any]:
    """`metrics.json`, in which a damaged export's refusal no longer names what has vanished."""
    metrics = storage.read_json(path)
    for part in metrics.values() if "damage" in metrics else ():
        if isinstance(part, dict) and "reason" in part:
            part["reason"] = "The export looks damaged."
    return dict(metrics)


def _figures(table: dict[str, Any]) -> dict[str, Any]:
    """A part of `metrics.json`, with only its numbers, our own words and the provenance."""
    kept: dict[str, Any] = {}
    for key, value in table.items():
        if key == "provenance" or key in _OUR_WORDS or not isinstance(value, dict | list | str):
            kept[key] = value
        elif isinstance(value, dict):
            kept[key] = _figures(value)
        elif isinstance(value, list) and key == "comparisons":
            kept[key] = list(map(_figures, value))
    return kept


def _take_back_text(output: str, address: str) -> None:
    """Clears the copy of the exams and the report that earlier releases put there.

    An exam that the output folder lacks moves there, since this may be the only one.
    """
    ours, theirs = (os.path.join(each, HISTORY) for each in (output, address))
    for name in storage.names(theirs):
        if name.split("/")[2:3] != [DETAILS]:
            if not storage.is_file(os.path.join(ours, name)):
                storage.copy(theirs, ours, [name])
            storage.remove(os.path.join(theirs, name))
    storage.remove(os.path.join(address, "report.html"))
