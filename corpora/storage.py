"""Files on a disk, under `s3://` or under `gs://`, behind one interface."""

import atexit
import contextlib
import fnmatch
import functools
import glob
import hashlib
import io
import json
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from corpora.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from corpora.buckets import Bucket

Place = str | os.PathLike[str]

_CHUNK = 1 << 22
_PARTIAL = ".partial-"
_options: dict[str, str] | None = None


class Stat(NamedTuple):
    """A file's size, and a text that changes whenever its content does."""

    size: int
    stamp: str


def use_options(beam_args: Sequence[str]) -> None:
    """Sets the options, such as `--s3_endpoint_url`, with which this process reaches buckets."""
    global _options
    _options = dict(re.findall(r"--(?:s3|aws)_(\w+)(?:[= ](?!--)(\S+))?", " ".join(beam_args)))


def public_options() -> list[str]:
    """Those of the options that say where an S3 server is, and not who we are."""
    given = (_options or {}).items()
    return [f"--s3_{name}={value}" for name, value in given if name.endswith(("_url", "_name"))]


def is_remote(path: str) -> bool:
    """Whether the path has a scheme, as `gs://bucket/posts.csv` does."""
    return re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+://", path) is not None


def address(place: Place) -> str:
    """A path as text, with `~` expanded and the `//` that `Path` takes out of `s3://` back."""
    return os.path.expanduser(re.sub("^(gs|s3):/(?!/)", r"\1://", os.fspath(place)))


def absolute(place: Place) -> str:
    """The address of a folder, whatever the current folder later is."""
    path = address(place)
    return path if is_remote(path) else os.path.abspath(path)


def _bucket(path: str) -> "Bucket":
    from corpora.buckets import Bucket

    return Bucket(path, _options)


def open_binary(path: str) -> IO[bytes]:
    """The file's bytes as they are stored."""
    if is_remote(path):
        return _bucket(path).open()
    if Path(path).is_fifo():  # Every file is opened more than once.
        raise InputError(f"{path}: a pipe can be read only once.\nSave it to a file first.")
    return open(path, "rb")


@contextlib.contextmanager
def staged(path: str) -> Iterator[str]:
    """A path on this disk, with the same suffix, whose file becomes `path` when the block ends.

    Nobody sees half a file, though Beam may kill a task, or run it twice at once.
    """
    name = _PARTIAL + uuid.uuid4().hex + os.path.splitext(path)[1]
    if is_remote(path):
        with tempfile.TemporaryDirectory(prefix="clozeflow-") as private:
            yield (partial := os.path.join(private, name))
            _bucket(path).copy_from(partial)
        return
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    partial = os.path.join(os.path.dirname(path), name)
    try:
        yield partial
        os.replace(partial, path)
    finally:
        Path(partial).unlink(missing_ok=True)


@contextlib.contextmanager
def create(path: str) -> Iterator[IO[bytes]]:
    """A new file, which appears whole when the block ends, or not at all."""
    with staged(path) as partial, open(partial, "wb") as file:
        yield file


def read_bytes(path: str) -> bytes:
    with open_binary(path) as file:
        return file.read()


def write_bytes(path: str, content: bytes) -> None:
    with create(path) as file:
        file.write(content)


def write_text(path: str, text: str) -> None:
    write_bytes(path, text.encode(errors="replace"))


def read_json(path: str) -> Any:
    return json.loads(read_bytes(path))


def write_json(path: str, value: Any, indent: int | None = 2) -> None:
    """A large value is written several times faster with no indent."""
    write_text(path, json.dumps(value, indent=indent) + "\n")


def read_arrays(path: str) -> Mapping[str, "np.ndarray"]:
    import numpy as np

    return np.load(io.BytesIO(read_bytes(path)), allow_pickle=False)


def write_arrays(path: str, arrays: Mapping[str, "np.ndarray"]) -> None:
    import numpy as np

    with create(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def stat(path: str) -> Stat:
    if is_remote(path):
        return Stat(*_bucket(path).stat())
    # A program can put a file's mtime back, but not its ctime. The inode tells two files apart.
    status = os.stat(path)
    return Stat(status.st_size, f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}")


def is_file(path: str) -> bool:
    """Whether one file has exactly this path."""
    if is_remote(path):
        return _bucket(path).is_file()
    return os.path.exists(path) and not os.path.isdir(path)


def exists(path: str) -> bool:
    """Whether there is such a file or folder. A bucket has a folder while it holds anything."""
    return is_file(path) or bool(_entries(path)) if is_remote(path) else os.path.exists(path)


def _entries(folder: str) -> dict[str, bool]:
    """Whether each name directly in a folder is a file's. A missing folder has none."""
    if is_remote(folder):
        found = _bucket(folder).entries(recursive=False)
        return {name: found[name].is_file for name in sorted(found)}
    if not os.path.isdir(folder):
        return {}
    with os.scandir(folder) as entries:
        return dict(sorted((entry.name, not entry.is_dir()) for entry in entries))


def listed(folder: str) -> list[str]:
    """The paths directly in a folder, in order, without those that start with a dot."""
    return [os.path.join(folder, name) for name in _entries(folder) if not name.startswith(".")]


def subfolders(folder: str) -> list[str]:
    """The names of the folders directly in a folder."""
    return [name for name, is_a_file in _entries(folder).items() if not is_a_file]


def names(folder: str) -> list[str]:
    """The files in a folder at any depth, relative to it. A missing folder has none."""
    if is_remote(folder):
        return list(snapshot(folder))
    return sorted(
        os.path.relpath(os.path.join(at, name), folder)
        for at, _, own in os.walk(folder, followlinks=True)
        for name in own
        if not name.startswith(_PARTIAL)
    )


def snapshot(folder: str) -> dict[str, tuple[int, int]]:
    """The size and the time of change of each file in a folder. In a bucket, it is one listing."""
    if is_remote(folder):
        found = sorted(_bucket(folder).entries(recursive=True).items())
        return {name: (each.size, each.mtime_ns) for name, each in found if each.is_file}
    paths = {name: os.path.join(folder, name) for name in names(folder)}
    stats = {name: os.stat(path) for name, path in paths.items() if os.path.isfile(path)}
    return {name: (each.st_size, each.st_mtime_ns) for name, each in stats.items()}


def make_folder(folder: str) -> None:
    """For a library that writes there. A bucket needs none, and nor does `create`."""
    if not is_remote(folder):
        os.makedirs(folder, exist_ok=True)


def copy_file(source: str, target: str) -> None:
    if is_remote(target):
        _bucket(target).copy_from(_bucket(source) if is_remote(source) else source)
        return
    with open_binary(source) as given, create(target) as made:
        shutil.copyfileobj(given, made, _CHUNK)


def copy(source: str, target: str, only: Iterable[str] | None = None) -> None:
    """Copies a folder's files, or `only` these and in this order."""
    for name in names(source) if only is None else only:
        copy_file(os.path.join(source, name), os.path.join(target, name))


def remove(path: str) -> None:
    """Deletes a file or a folder, if it is there."""
    if is_remote(path):
        _bucket(path).remove()
    elif os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
    elif os.path.lexists(path):
        Path(path).unlink(missing_ok=True)


def digest(folder: str, only: Iterable[str] | None = None) -> str:
    """A SHA-256 of the names and bytes of a folder's files, or of `only` these."""
    found = hashlib.sha256()
    for name in names(folder) if only is None else only:
        found.update(name.encode(errors="surrogateescape"))
        with open_binary(os.path.join(folder, name)) as file:
            while chunk := file.read(_CHUNK):
                found.update(chunk)
    return found.hexdigest()


def local(place: Place) -> Path:
    """A path from which TensorFlow can read this folder, for as long as the process lives.

    It cannot read `s3://`, so a bucket's folder is downloaded. It takes `[`, `*` and `?` in a
    checkpoint's path for a pattern, so such a path is reached through a link.
    """
    folder = address(place)
    if is_remote(folder):
        listing = tuple((name, stat(os.path.join(folder, name))) for name in names(folder))
        return _downloaded(folder, listing)
    return _linked(os.path.abspath(folder)) if glob.has_magic(folder) else Path(folder)


@functools.cache
def _downloaded(folder: str, listing: tuple[tuple[str, Stat], ...]) -> Path:
    target = _scratch() / os.path.basename(folder.rstrip("/"))
    copy(folder, str(target), (name for name, _ in listing))
    return target


@functools.cache
def _linked(folder: str) -> Path:
    link = _scratch() / "link"
    link.symlink_to(folder)
    return link


def _scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="clozeflow-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def find(path: str) -> list[str]:
    """The files in a folder, at any depth and not hidden, or those that a glob matches."""
    if is_remote(path):
        found = [os.path.join(path, name) for name in names(path) if not _is_hidden(name)]
        return found or _match(path)
    matches = [path] if os.path.exists(path) else _glob(path)
    return list(dict.fromkeys(name for match in matches for name in _walk(match)))


def beside(path: str, name: str) -> str | None:
    """The file in `path`'s folder with this name, in any letter case, compressed or not."""
    folder = os.path.dirname(path)
    paths = (os.path.join(folder, entry) for entry in _entries(folder or "."))
    return next((other for other in paths if plain_name(other) == name), None)


def plain_name(path: str) -> str:
    """The file's name in lower case, without the suffix of its compression."""
    return re.sub(r"\.(gz|bz2|xz|zip)$", "", os.path.basename(path).lower())


def _is_hidden(path: str) -> bool:
    """A leading dot hides a file or a folder, unless it is part of a name, as in `.NET.md`."""
    return any(
        part.startswith((".", "__MACOSX")) and not re.fullmatch(r"\.NET.*|\.[^_#~].*\.mdx?", part)
        for part in path.split("/")
    )


def _glob(pattern: str) -> list[str]:
    dotted = glob.glob(os.path.join(os.path.dirname(pattern), ".*"), recursive=True)
    named = [
        path
        for path in dotted
        if fnmatch.fnmatch(name := os.path.basename(path), os.path.basename(pattern))
        and not _is_hidden(name)
    ]
    return sorted({*glob.glob(pattern, recursive=True), *named})


def _walk(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        yield from (os.path.join(folder, name) for name in sorted(names) if not _is_hidden(name))


def _match(pattern: str) -> list[str]:
    """A bucket's files that a glob matches."""
    if not (magic := re.search(r"[*?\[]", pattern)):
        return [pattern] if is_file(pattern) else []
    folder = pattern[: magic.start()].rpartition("/")[0]
    wanted = pattern[len(folder) + 1 :].split("/")
    found = names(folder) if len(wanted) > 1 or "**" in pattern else _files_in(folder)
    return [os.path.join(folder, name) for name in found if _matches(name.split("/"), wanted)]


def _files_in(folder: str) -> list[str]:
    return [name for name, is_a_file in _entries(folder).items() if is_a_file]


def _matches(parts: list[str], wanted: list[str]) -> bool:
    """`*` stays within one name, and `**` spans any number of them."""
    if not (parts and wanted):
        return parts == wanted
    if "**" in wanted[0] and _matches(parts[1:], wanted):
        return True
    if wanted[0] == "**" and _matches(parts, wanted[1:]):
        return True
    return fnmatch.fnmatchcase(parts[0], wanted[0]) and _matches(parts[1:], wanted[1:])
