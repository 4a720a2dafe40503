"""Keeps the newest working version of each model loaded."""

import asyncio
import ctypes
import gc
import logging
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, TypeVar

from tensorflow_serving.apis import get_model_metadata_pb2, get_model_status_pb2

from corpora import storage
from corpora.errors import InputError
from serving import store
from serving.errors import Refusal
from serving.server import loading, metrics
from serving.server.mirror import Mirror
from serving.server.request_log import RequestLog
from serving.server.servable import Servable

POLL_SECONDS = 1.0
BUCKET_POLL_SECONDS = 5.0  # A store charges for each listing.
_MAX_VERSION = 2**63 - 1  # What the API can carry. TF Serving ignores larger numbers too.

logger = logging.getLogger("clozeflow")

Stamp = tuple[Path, dict[str, tuple[int, int]]]
Found = TypeVar("Found")


def _stamp(path: Path) -> Stamp:
    """Changes when a folder does, as when a half-copied version is completed."""
    return path, storage.snapshot(str(path))


def _utf8(text: str) -> str:
    """A path may hold bytes that have no UTF-8 form, and a reply may not."""
    return text.encode(errors="replace").decode()


def _release_memory() -> None:
    gc.collect()  # A graph is full of cycles.
    # glibc otherwise keeps an old version's pages, and each swap looks like a leak.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Manager:
    """The models under an output folder, or one SavedModel, by the rules of TF Serving's API.

    A request must be queued in the same step of the event loop as `find` gave its servable:
    a swap then answers all that the old version took before it unloads it.
    """

    def __init__(self, model: Path, log: RequestLog | None = None) -> None:
        address = storage.address(model)
        self._mirror = Mirror(address) if storage.is_remote(address) else None
        self._model, self._log = self._mirror.folder if self._mirror else model, log
        self._loader = ThreadPoolExecutor(1, "load")
        self._is_watching = self._is_closing = False
        self.served: dict[str, Servable] = {}
        self._served_stamps: dict[str, Stamp] = {}
        self._broken: dict[Path, Stamp] = {}
        self._complaints: dict[str, str] = {}
        # For each model, the versions that are no longer served, with the error if they failed.
        self._ended: dict[str, dict[int, str]] = defaultdict(dict)
        self._only = store.saved_kind(model) if store.is_saved_model(model) else None

    async def refresh(self) -> None:
        """Swaps in each model's newest working version, if that is not the one being served."""
        if self._mirror:
            await self._look("versions", self._mirror.update)
        names = await self._look("models", self._names) or []
        # If all are gone at once, it is the volume that is away, and no run has withdrawn them.
        for name in self.served.keys() - names if names else ():
            await self._withdraw(name)
        for name in names:
            new = await self._look(f"versions of {name}", partial(self._load_newest, name))
            if new:
                old, self.served[name] = self.served.get(name), new
                self._ended[name].pop(new.version, None)
                metrics.VERSION.labels(name).set(new.version)
                logger.info("Serving %s version %d", name, new.version)
                if old:
                    if old.version != new.version:
                        self._ended[name].setdefault(old.version, "")
                    await old.close()
                    del old
                await asyncio.get_running_loop().run_in_executor(self._loader, _release_memory)

    async def _withdraw(self, name: str) -> None:
        old = self.served.pop(name)
        del self._served_stamps[name]
        self._ended[name].setdefault(old.version, "")
        metrics.VERSION.remove(name)
        logger.info("No longer serving %s, since its folder is gone", name)
        await old.close()

    async def watch(self) -> None:
        self._is_watching = True
        try:
            while True:
                await asyncio.sleep(BUCKET_POLL_SECONDS if self._mirror else POLL_SECONDS)
                await self.refresh()
        finally:
            self._is_closing = True

    async def close(self) -> None:
        for servable in self.served.values():
            await servable.close()
        self._loader.shutdown()
        if self._mirror:
            self._mirror.close()

    async def _look(self, what: str, work: Callable[[], Found]) -> Found | None:
        """Works on the loading thread. A failure is logged once, and the next look may work."""
        try:
            found = await asyncio.get_running_loop().run_in_executor(self._loader, work)
        except Exception as error:
            if self._complaints.get(what) != str(error):
                logger.warning("Cannot look for new %s: %s", what, error)
            self._complaints[what] = str(error)
            return None
        self._complaints.pop(what, None)
        return found

    def _names(self) -> list[str]:
        return [self._only] if self._only else store.served_kinds(self._model)

    def _versions(self, name: str) -> dict[int, Path]:
        found = store.candidates(self._model, name)
        return {version: path for version, path in found.items() if version <= _MAX_VERSION}

    def _load_newest(self, name: str) -> Servable | None:
        versions = self._versions(name)
        for version, path in reversed(versions.items()):
            stamp = _stamp(path)
            if stamp == self._served_stamps.get(name):
                return None
            if stamp == self._broken.get(path):
                continue
            try:
                servable = self._load(name, version, versions, stamp)
            except Exception as error:  # Whatever a version holds, the one being served stays.
                cause = str(error) if isinstance(error, InputError) else f"{path}: {error!r}"
                self._broken[path], self._ended[name][version] = stamp, _utf8(cause)
                metrics.LOADS.labels(_utf8(str(path)), "fail").inc()
                logger.error("Cannot serve %s version %d. %s", name, version, cause)
            else:
                if servable:
                    self._served_stamps[name] = stamp
                return servable
        return None

    def _load(
        self, name: str, version: int, versions: dict[int, Path], stamp: Stamp
    ) -> Servable | None:
        """None if the folder changes meanwhile, or the server stops."""
        path = versions[version]

        def is_wanted() -> bool:
            return not self._is_closing and (self._versions(name), _stamp(path)) == (
                versions,
                stamp,
            )

        if (found := store.saved_kind(path)) != name:
            raise InputError(f"{path}: this is the {found} model, not the {name} model.")
        # At the start there are no clients to protect, but there may be a version to fall back on.
        has_much_to_lose = self._is_watching or version > min(versions)
        is_doubtful = has_much_to_lose and not loading.is_as_pushed(self._model, name, version)
        if is_doubtful and not loading.try_apart(path, is_wanted):
            return None
        start = perf_counter()
        servable = Servable(name, version, loading.load(path), self._log)
        metrics.LOADS.labels(_utf8(str(path)), "success").inc()
        metrics.LOAD_LATENCY.labels(_utf8(str(path))).inc(metrics.microseconds_since(start))
        return servable

    def find(self, name: str, version: int | None = None, label: str = "") -> Servable:
        if not name:
            raise Refusal("INVALID_ARGUMENT", "ModelSpec is missing name")
        if label:
            raise Refusal("INVALID_ARGUMENT", f"Unrecognized servable version label: {label}")
        servable = self.served.get(name)
        if servable is None or version not in (None, servable.version):
            asked = f"Latest({name})" if version is None else f"Specific({name}, {version})"
            raise Refusal("NOT_FOUND", f"Servable not found for request: {asked}")
        return servable

    def status(self, name: str, version: int | None = None, label: str = "") -> Any:
        """A `GetModelStatusResponse`."""
        if label or not name:
            self.find(name, label=label)
        states = {v: ("END", error) for v, error in dict(self._ended.get(name, {})).items()}
        if name in self.served:
            states[self.served[name].version] = ("AVAILABLE", "")
        if not states:
            raise Refusal("NOT_FOUND", f"Could not find any versions of model {name}")
        if version is not None and version not in states:
            raise Refusal("NOT_FOUND", f"Could not find version {version} of model {name}")
        response = get_model_status_pb2.GetModelStatusResponse()
        for number in sorted(states, reverse=True) if version is None else [version]:
            state, error = states[number]
            status = {"error_code": "UNKNOWN" if error else "OK", "error_message": error}
            response.model_version_status.add(version=number, state=state, status=status)
        return response

    def metadata(self, name: str, version: int | None = None, label: str = "") -> Any:
        """A `GetModelMetadataResponse`."""
        servable = self.find(name, version, label)
        response = get_model_metadata_pb2.GetModelMetadataResponse(
            model_spec={"name": name, "version": {"value": servable.version}}
        )
        signatures = get_model_metadata_pb2.SignatureDefMap(signature_def=servable.signatures)
        response.metadata["signature_def"].Pack(signatures)
        return response
