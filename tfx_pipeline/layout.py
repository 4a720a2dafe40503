"""Where things are in an output folder."""

import errno
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from components.example_gen.settings import RunFolders
from corpora.errors import InputError
from corpora.storage import address, is_remote
from serving.store.publishing import LINK

FORMAT_VERSION = 3
_MARKER = "tfx/format_version"
_EARLIER = ("", "1")  # Formats 1 and 2 both say 1. A run takes such a folder as it is.


class Layout:
    """The paths under an output folder, which may be remote (`gs://…`) on Kubeflow."""

    def __init__(self, output: str | os.PathLike[str]) -> None:
        self.output = address(output)
        self.artifacts = self._at("tfx/artifacts")
        self.metadata = self._at("tfx/metadata.sqlite")
        self.schema = self._at("tfx/schema.pbtxt")
        self.checkpoints = self._at("tfx/checkpoints")
        self.cache = self._at("tfx/cache")
        self.trash = self._at("tfx/trash")
        self.frames = self._at("frames")
        self.logs = self._at("logs")
        self.serving = self._at("serving")
        self.rejects = self._at("rejects.jsonl")
        self.metrics = self._at("metrics.json")
        self.report = self._at("report.html")
        self.steps = self._at("steps.json")
        self.run_log = self._at("run.log")

    @property
    def for_example_gen(self) -> RunFolders:
        return RunFolders(
            rejects=self.rejects,
            cache=self.cache,
            splits=self._at("tfx/sides.json"),
            thread_names=self._at("tfx/threads.npz"),
            serving=self.serving,
            artifacts=self.artifacts,
        )

    @property
    def lasting(self) -> set[str]:
        """The files under `tfx/` that a run cannot make again. They hold no deleted text."""
        folders = self.for_example_gen
        return {folders.splits, folders.thread_names, self._at(LINK), self._at(_MARKER)}

    def _at(self, name: str) -> str:
        return os.path.join(self.output, name)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Holds the folder for one process. The system frees the lock if that process dies.

        A bucket has no locks, so there this does nothing.
        """
        import filelock

        if is_remote(self.output):
            yield
            return
        lock = filelock.FileLock(self._at("run.lock"), timeout=0)
        with ExitStack() as held:
            try:
                os.makedirs(self.output, exist_ok=True)
                if not os.access(self.output, os.W_OK):
                    raise OSError(errno.EROFS, "read-only")
                held.enter_context(lock)
                self._check_format()
            except filelock.Timeout:
                raise InputError(
                    f"{self.output}: another clozeflow process is using this folder.\n"
                    "Wait for it to end, or choose another `output`."
                ) from None
            except OSError as error:
                raise self._unusable(error) from None
            yield

    def _unusable(self, error: OSError) -> Exception:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return OSError(f"{self.output}: the disk is full.\nFree some space, and try again.")
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS) and os.path.isdir(self.output):
            return InputError(
                f"{self.output}: this folder is read-only, so nothing was changed.\n"
                "Make it writable, or work on a copy."
            )
        return InputError(
            f"{self.output}: cannot be used as a folder ({error.strerror}).\n"
            "Choose another `output`."
        )

    def _check_format(self) -> None:
        marker = Path(self._at(_MARKER))
        found = marker.read_text().strip() if marker.exists() else ""
        if found in _EARLIER:
            marker.parent.mkdir(exist_ok=True)
            marker.write_text(f"{FORMAT_VERSION}\n")
        elif found != str(FORMAT_VERSION):
            raise InputError(
                f"{self.output}: this folder has format {found}, and this clozeflow reads format "
                f"{FORMAT_VERSION}.\nUpgrade clozeflow, or choose another `output`."
            )
