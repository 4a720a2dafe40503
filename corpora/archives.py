"""A file's bytes, with its compression undone."""

import bz2
import gzip
import io
import lzma
import os
import re
import shlex
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from corpora import storage
from corpora.errors import InputError

# Text packs to a tenth of its size at best, and logs to a fiftieth.
MAX_RATIO = 200
FREE_BYTES = 32 * 2**20  # So much is unpacked whatever the ratio.

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_UNPACK_COMMANDS = {r"\.7z(\.001)?$": "7z x", r"\.(tar|tgz)$": "tar xf", r"\.zst$": "zstd -d"}


def is_compressed(path: str) -> bool:
    """Whether the file can be read only from its start."""
    return storage.plain_name(path) != os.path.basename(path).lower()


def suffix(path: str) -> str:
    """The suffix of what the file holds: `.csv` for `a.CSV.gz`, or for a zip of one CSV file."""
    if not path.lower().endswith(".zip"):
        return os.path.splitext(storage.plain_name(path))[1]
    with open_bytes(path) as member:
        return os.path.splitext(member.name.lower())[1]


@contextmanager
def open_bytes(path: str) -> Iterator[IO[bytes]]:
    """Opens the file. A failure to read it, now or later in the block, is an `InputError`."""
    for pattern, command in _UNPACK_COMMANDS.items():
        if re.search(pattern, storage.plain_name(path)):
            raise InputError(
                f"{path}: this kind of archive is not read in place.\n"
                f"Unpack it and name what comes out: {command} {shlex.quote(path)}"
            )
    extension = os.path.splitext(path)[1].lower()
    try:
        with ExitStack() as stack:
            stream = packed = stack.enter_context(storage.open_binary(path))
            if extension in _DECOMPRESSORS:
                stream = stack.enter_context(_DECOMPRESSORS[extension](packed))
            elif extension == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(packed))
                check_zip(path, archive)
                stream = stack.enter_context(_only_member(path, archive))
            yield stream if stream is packed else io.BufferedReader(_Limited(path, stream, packed))
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
        raise InputError(
            f"{path}: truncated, damaged or not a {extension} file ({error}).\n"
            "Download or export it again."
        ) from error


def check_size(path: str, unpacked: int, packed: int) -> None:
    """Raises `InputError` if so few bytes stand for so many that they cannot be real text."""
    if unpacked > max(FREE_BYTES, MAX_RATIO * packed):
        raise InputError(
            f"{path}: unpacks to more than the limit of {MAX_RATIO} times its size.\n"
            "If that is really your text, unpack it, or save it as CSV or JSON Lines."
        )


def check_zip(path: str, archive: zipfile.ZipFile) -> None:
    """As `check_size`, by the sizes that the zip states, before anything is unpacked."""
    members = archive.infolist()
    check_size(path, sum(m.file_size for m in members), sum(m.compress_size for m in members))


class _Limited(io.RawIOBase):
    """Unpacked bytes. A stretch that is packed too well is refused before it is given out."""

    def __init__(self, path: str, stream: IO[bytes], packed: IO[bytes]) -> None:
        self.name = getattr(stream, "name", path)
        self._path, self._stream, self._packed = path, stream, packed
        self._ahead = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._ahead.readinto(buffer):
            return count
        self._ahead, start = io.BytesIO(), self._packed.tell()
        while self._ahead.write(self._stream.read(2**16)):
            sizes = self._ahead.tell(), self._packed.tell() - start
            if sizes[0] <= MAX_RATIO * sizes[1]:
                break
            check_size(self._path, *sizes)
        self._ahead.seek(0)
        return self._ahead.readinto(buffer)


def _only_member(path: str, archive: zipfile.ZipFile) -> IO[bytes]:
    # macOS adds hidden files of its own to a zip.
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.[^/]*$", name)]
    way_out = f"Unpack it and name what comes out: unzip {shlex.quote(path)}"
    if len(names) != 1:
        raise InputError(f"{path}: holds {len(names)} files, where one is expected.\n{way_out}")
    try:
        return archive.open(names[0])
    except RuntimeError as error:  # A password, or a compression method that Python lacks.
        raise InputError(f"{path}: {error}.\n{way_out}") from error
