"""The numbered versions of one task's model. The highest number is served."""

import contextlib
import errno
import os
from typing import Any

from corpora import storage
from corpora.errors import InputError
from serving.runtime import Runtime
from serving.store.record import FORMAT_VERSION, RECORD, Record, now, parse_record
from serving.store.saved_models import GRAPH, extras_hash, is_saved_model, model_hash, saved_kind

HISTORY = "history"
DETAILS = "details"  # What training left, among a version's notes. It is published, so has no text.
STAGING = "tfx/staging"  # Under the output folder, so that a rename into `serving/` is atomic.


def served_kinds(output: storage.Place) -> list[str]:
    """The tasks that have a version in an output folder, in alphabetical order."""
    folders = storage.subfolders(os.path.join(storage.address(output), "serving"))
    return [kind for kind in folders if kind.isidentifier() and Store(output, kind).paths()]


class Store:
    """The versions under `output/serving/<kind>/`, where `kind` is a task's name."""

    def __init__(self, output: storage.Place, kind: str) -> None:
        self.output, self.kind = storage.address(output), kind
        self._base = os.path.join(self.output, "serving", kind)

    def paths(self) -> dict[int, str]:
        """Each version's folder, oldest first. As in TF Serving, `007` is version 7."""
        names = [
            name for name in storage.subfolders(self._base) if name.isascii() and name.isdigit()
        ]
        return {int(name): os.path.join(self._base, name) for name in sorted(names, key=int)}

    def path(self, version: int) -> str:
        """The folder of a version that is there."""
        if (path := self.paths().get(version)) is None or not is_saved_model(path):
            raise self._impossible(f"has no version {version}")
        return path

    def versions(self) -> list[int]:
        """The versions that have a graph, oldest first. One that is being copied has none yet."""
        return [version for version, path in self.paths().items() if is_saved_model(path)]

    def newest(self) -> int | None:
        return max(self.versions(), default=None)

    def record(self, version: int) -> Record:
        """What a version stores about itself. It is empty for one put there by hand."""
        return _read_record(self.path(version))

    def records(self) -> dict[int, Record]:
        """Each version's record, oldest first."""
        paths = self.paths().items()
        return {version: _read_record(path) for version, path in paths if is_saved_model(path)}

    def notes(self, content_hash: str) -> str:
        """The folder for what is kept about a model but is not served with it, such as its exam."""
        return os.path.join(self.output, HISTORY, self.kind, content_hash[:16])

    def details(self, version: int) -> str | None:
        """The folder of what a version's training left, if that is kept."""
        if not (record := self.record(version)):
            return None
        folder = os.path.join(self.notes(record["evaluation"]["model_hash"]), DETAILS)
        return folder if storage.names(folder) else None

    def logs(self, version: int) -> str:
        """The folder of TensorBoard's events from a version's training."""
        return os.path.join(self.output, "logs", self.kind, f"version-{version}")

    def keep_newest(self, count: int | None) -> None:
        """Deletes the other versions, with their notes and logs. None keeps all."""
        if not (count and (kept := self.versions()[-count:])):
            return
        for version, path in self.paths().items():
            if version < kept[0]:
                # Without its graph a folder is no version, so none is ever seen in part.
                for each in (os.path.join(path, GRAPH), self.logs(version), path):
                    storage.remove(each)
        for notes in self.stale_notes():
            storage.remove(notes)

    def stale_notes(self) -> list[str]:
        """The folders of notes whose versions have been deleted."""
        folder = os.path.join(self.output, HISTORY, self.kind)
        records = filter(None, self.records().values())
        needed = {self.notes(record["evaluation"]["model_hash"]) for record in records}
        return sorted({os.path.join(folder, name) for name in storage.subfolders(folder)} - needed)

    def is_intact(self, version: int) -> bool:
        """Whether a version's files match the hashes in its record, as far as it has any."""
        path, record = self.path(version), self.record(version)
        if record and record["evaluation"]["model_hash"] != model_hash(path):
            return False
        return "extras_hash" not in record or record["extras_hash"] == extras_hash(path)

    def checked_newest(self) -> int | None:
        """The served version, for a run to start from and compare with."""
        if (version := self.newest()) and not self.is_intact(version):
            raise InputError(
                f"{self.path(version)}: this model's files have changed since it was pushed, so a "
                "new model cannot be compared with it.\nDelete that folder, and run again."
            )
        return version

    def push(self, saved_model: str, **facts: Any) -> int:
        """Adds a version with these facts in its record, and returns its number."""
        stamp = {"format_version": FORMAT_VERSION, "pushed_at": now()}
        return self._add(saved_model, stamp | facts | {"extras_hash": extras_hash(saved_model)})

    def adopt(self, other: "Store", version: int) -> None:
        """Copies another store's version, under the same number."""
        self._add(other.path(version), other.record(version), version)

    def roll_back(self, target: int | None = None) -> tuple[int, int]:
        """Serves `target` again, by default the version before the served model's first push.

        Servers follow the highest number, so the old model is copied to a new one, and nothing is
        deleted. Returns the version that was copied and the number of the copy.
        """
        known = self.records()
        if not known:
            raise InputError(f"{self.output}: no {self.kind} model has been pushed.")
        served = max(known)
        first_push = {version: record.get("restores", version) for version, record in known.items()}
        if target is None:
            target = max((n for n in self.paths() if n < first_push[served]), default=None)
        if target is None:
            raise self._impossible("has no version before the one served")
        if target in self.paths() and target not in known:
            raise self._damaged(target, f"it has no {GRAPH}")
        path = self.path(target)
        if first_push[target] == first_push[served]:
            raise self._impossible(f"version {target} is the one served")
        self._verify(target)

        record = known[target]
        if record:
            # The Pusher reads this, so that the next unchanged run does not undo the rollback.
            withdrawn = dict(known[served].get("withdrawn", {}))
            if known[served]:
                withdrawn[known[served]["evaluation"]["model_hash"]] = first_push[served]
            withdrawn.pop(record["evaluation"]["model_hash"], None)
            record |= {"pushed_at": now(), "restores": first_push[target], "withdrawn": withdrawn}
        return target, self._add(path, record)

    def _verify(self, version: int) -> None:
        """Checks the hashes. A version whose record does not cover every file is loaded too."""
        path = self.path(version)
        try:
            if not self.is_intact(version):
                raise InputError("its files have changed since it was pushed")
            if (found := saved_kind(path)) != self.kind:
                raise InputError(f"it holds the {found} model")
            if "extras_hash" not in self.record(version):
                _try_loading(path)
        except InputError as error:
            cause = str(error).partition("\n")[0].removeprefix(f"{path}: ").rstrip(".")
            raise self._damaged(version, cause) from None

    def _damaged(self, version: int, cause: str) -> InputError:
        return InputError(
            f"{self.paths()[version]}: this version is damaged, so it is not served again: "
            f"{cause}.\nRestore the folder from a backup, or name another version: "
            f"clozeflow rollback {self.output} {self.kind} VERSION"
        )

    def _add(self, saved_model: str, record: Record, version: int | None = None) -> int:
        """The new version appears whole or not at all."""
        version = version or max(self.paths(), default=0) + 1
        final = os.path.join(self._base, str(version))
        staging = os.path.join(self.output, STAGING, self.kind)
        try:
            self._discard(staging, final)
            if record:
                storage.write_json(os.path.join(staging, RECORD), record)
            storage.copy(saved_model, staging, sorted(set(storage.names(saved_model)) - {RECORD}))
            _move(staging, final)
        except (InputError, OSError) as error:
            cause, _, advice = str(getattr(error, "strerror", None) or error).partition("\n")
            raise OSError(
                f"{self.output}: no version of {self.kind} could be added ({cause}), so what is "
                f"served has not changed.\n{advice or _way_out(error)}"
            ) from error
        finally:
            with contextlib.suppress(InputError, OSError):  # The next attempt starts with this.
                self._discard(staging, final)
        return version

    def _discard(self, staging: str, final: str) -> None:
        """Deletes what an unfinished attempt has left. TF Serving would take it for a version."""
        if not is_saved_model(final):
            storage.remove(final)
        storage.remove(staging)

    def _impossible(self, cause: str) -> InputError:
        return InputError(
            f"{self.output}: {self.kind} {cause}.\nTo list them: clozeflow versions {self.output}"
        )


def _move(staging: str, final: str) -> None:
    """A bucket cannot rename a folder, but a copy within it is quick.

    TF Serving tries any numbered folder, and gives up after five minutes, which an upload may take.
    The graph comes last, so that until then nobody loads the version.
    """
    if storage.is_remote(final):
        storage.copy(staging, final, sorted(storage.names(staging), key=lambda name: name == GRAPH))
    else:
        os.makedirs(os.path.dirname(final), exist_ok=True)
        os.rename(staging, final)


def _read_record(version: str) -> Record:
    path = os.path.join(version, RECORD)
    return parse_record(storage.read_bytes(path), path) if storage.is_file(path) else {}


def _try_loading(path: str) -> None:
    runtime = Runtime(storage.local(path))
    try:
        runtime.warm_up()
    except Exception as error:  # A damaged file raises anything from OSError to DecodeError.
        raise InputError(f"the warm-up requests failed ({error})") from None
    finally:
        runtime.close()


def _way_out(error: Exception) -> str:
    number = getattr(error, "errno", None)
    if number in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space (`clozeflow clean`), and try again."
    if number in (errno.EACCES, errno.EPERM, errno.EROFS):
        return "The folder is read-only for you. Make it writable, and try again."
    return "Mend that, and try again."
