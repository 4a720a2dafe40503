"""What `storage` does in a bucket, through `pyarrow.fs`. Any failure is an `InputError`."""

import contextlib
import functools
import io
import mimetypes
import os
import sys
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import IO, Any

from pyarrow import ArrowException, fs

from corpora.errors import InputError

_READ_AHEAD = 1 << 22  # Each read is a request.
_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE = 10, 60
_WAY_OUT = {
    "s3": "Check the bucket's name, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and for a server "
    "other than Amazon's, AWS_ENDPOINT_URL or --s3_endpoint_url in beam.args.",
    "gs": "Check the bucket's name, and GOOGLE_APPLICATION_CREDENTIALS.",
}

Options = Mapping[str, str]


class Bucket:
    """The bucket that holds `path`, reached with Beam's S3 options and the usual environment."""

    def __init__(self, path: str, options: Options | None) -> None:
        self._scheme, _, key = path.partition("://")
        if self._scheme not in _WAY_OUT:
            raise InputError(
                f"{path}: cannot be read.\nGive a path on a disk, or under s3:// or gs://."
            )
        self._path, self._key = path, key.rstrip("/")
        self._name = key.partition("/")[0]
        options = _of_this_worker() if options is None else options
        self._settings = _s3_settings(options) if self._scheme == "s3" else _gs_settings()

    def open(self) -> IO[bytes]:
        with self._system() as system:
            return io.BufferedReader(system.open_input_file(self._key), _READ_AHEAD)

    def stat(self) -> tuple[int, str]:
        """The size and the ETag. S3's time of change counts whole seconds."""
        with self._system() as system, system.open_input_file(self._key) as file:
            about = {name.lower(): value for name, value in file.metadata().items()}
            return file.size(), about["etag"].decode()

    def is_file(self) -> bool:
        with self._system() as system:
            return not self._path.endswith("/") and system.get_file_info(self._key).is_file

    def entries(self, recursive: bool) -> dict[str, fs.FileInfo]:
        """What is in the folder, by name."""
        # In Google's store, Arrow's listing of one level misses a folder that no object marks.
        selector = fs.FileSelector(self._key, True, recursive or self._scheme == "gs")
        with self._system() as system:
            listing = system.get_file_info(selector)
        found = {}
        for each in listing:
            name = each.path[len(self._key) + 1 :].rstrip("/")
            if recursive or "/" not in name:
                found[name] = each
            elif (folder := name.partition("/")[0]) not in found:
                found[folder] = fs.FileInfo(f"{self._key}/{folder}", fs.FileType.Directory)
        return found

    def copy_from(self, source: "str | Bucket") -> None:
        """Uploads a file, or copies an object. Within one store, no byte passes through here.

        It is one call into Arrow, since an interrupt would close, and so store, an open stream.
        """
        with self._system("written", mimetypes.guess_type(self._key)[0] or "") as system:
            if isinstance(source, str):
                fs.copy_files(os.path.abspath(source), self._key, fs.LocalFileSystem(), system)
            elif source._scheme == self._scheme:
                system.copy_file(source._key, self._key)
            else:
                with source._system() as other:
                    fs.copy_files(source._key, self._key, other, system)

    def remove(self) -> None:
        # Google's store says "not found" of the marker that a folder did not have.
        with self._system("deleted") as system, contextlib.suppress(FileNotFoundError):
            if self.is_file():
                system.delete_file(self._key)
            elif self.entries(recursive=False):
                system.delete_dir(self._key)

    @contextlib.contextmanager
    def _system(self, action: str = "read", content_type: str = "") -> Iterator[fs.FileSystem]:
        try:
            yield _connect(self._scheme, self._name, content_type, **self._settings)
        except InputError:
            raise
        except FileNotFoundError:
            raise InputError(f"{self._path}: no such file.\nCheck its path.") from None
        except (OSError, ValueError, ArrowException) as error:
            server = self._settings.get("endpoint_override")
            raise InputError(
                f"{self._path}: cannot be {action}{f' at {server}' if server else ''}: {error}\n"
                f"{_WAY_OUT[self._scheme]}"
            ) from error


@functools.cache
def _connect(scheme: str, bucket: str, content_type: str, /, **settings: Any) -> fs.FileSystem:
    settings["default_metadata"] = {"Content-Type": content_type or "application/octet-stream"}
    if scheme == "gs":
        system = fs.GcsFileSystem(
            retry_time_limit=timedelta(seconds=_SECONDS_OF_SILENCE), **settings
        )
    else:
        if not settings["endpoint_override"]:  # Arrow follows no redirect to a bucket's region.
            with contextlib.suppress(OSError):
                settings["region"] = fs.resolve_s3_region(bucket)
        system = fs.S3FileSystem(
            connect_timeout=_SECONDS_TO_CONNECT, request_timeout=_SECONDS_OF_SILENCE, **settings
        )
    try:
        is_missing = system.get_file_info(bucket).type == fs.FileType.NotFound
    except OSError:  # A policy may allow some of a bucket's folders and not its top.
        is_missing = False
    if is_missing:
        raise OSError("there is no such bucket")
    return system


def _s3_settings(options: Options) -> dict[str, Any]:
    def setting(option: str, *variables: str) -> str | None:
        given = (options.get(option), *map(os.environ.get, variables))
        return next(filter(None, given), None)

    return {
        "endpoint_override": setting("endpoint_url", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"),
        "region": setting("region_name", "AWS_REGION", "AWS_DEFAULT_REGION") or "us-east-1",
        "scheme": "http" if "disable_ssl" in options else "https",
        # Without these, Amazon's library looks in the environment, in ~/.aws and for a role.
        "access_key": setting("access_key_id"),
        "secret_key": setting("secret_access_key"),
        "session_token": setting("session_token"),
    }


def _gs_settings() -> dict[str, Any]:
    """Google's Python client takes this variable for an emulator's address, and so do we."""
    if not (emulator := os.environ.get("STORAGE_EMULATOR_HOST")):
        return {}
    scheme, _, server = emulator.rpartition("://")
    return {"endpoint_override": server, "scheme": scheme or "http", "anonymous": True}


def _of_this_worker() -> Options:
    """A Beam worker has read no config, and is given the job's options."""
    beam = sys.modules.get("apache_beam.options.value_provider")
    given = (beam and beam.RuntimeValueProvider.runtime_options) or {}
    ours = (name for name, value in given.items() if value and name.startswith(("s3_", "aws_")))
    return {name.partition("_")[2]: given[name] for name in ours}
