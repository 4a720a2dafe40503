"""The files that commands write, none of which may cost a user their own work.

A hidden note beside each file says what we put into it. By that, a result is replaced only if
nobody has changed it, and a list that is meant to be edited gets each entry only once.
"""

import codecs
import contextlib
import hashlib
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from corpora import lines, storage
from corpora.errors import InputError
from corpora.notes import note_of, read_note
from corpora.source import Source

_BYTE_ORDERS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class ChangedFile(InputError):
    """The file is the user's own, or they have edited it."""


@contextlib.contextmanager
def replacing(file: Path, keeps_note: bool = True) -> Iterator[Path]:
    """A path to write to, whose content becomes the file's when the block ends.

    Args:
        keeps_note: False for a file that is never to be replaced, since it is there to be edited.
    """
    file = _checked(file)
    if file.exists() and not file.is_file():  # Such as /dev/stdout.
        yield file
        return
    with _staged(file) as path:
        yield path
        digest = _digest(path)
        if _is_filled(file) and _digest(file) not in (digest, read_note(file).get("sha256")):
            raise ChangedFile(
                f"{file}: this file is yours or has been edited, so it is left as it is.\n"
                "Name another file, or delete this one first."
            )
    if keeps_note:
        storage.write_json(str(note_of(file)), {"sha256": digest})


class EditedList:
    """A text file to which a command adds entries, and which the user edits in between.

    Attributes:
        text: What the file holds. Empty if it is missing, and then it starts afresh.
        offered: The keys of all the entries that it has ever held, or None if that is not known.
    """

    def __init__(self, file: Path, encoding: str = "utf-8") -> None:
        self.file = _checked(file)
        self.source = Source(path=str(self.file), encoding=encoding)
        is_there = _is_filled(self.file) and not lines.is_blank(self.source)
        self.text = "".join(lines.blocks(self.source)) if is_there else ""
        noted = read_note(self.file).get("offered") if is_there else []
        self.offered = set(map(str, noted)) if isinstance(noted, list) else None

    @contextlib.contextmanager
    def adding(self, added: str, keys: Iterable[str]) -> Iterator[Source]:
        """Appends lines in the file's own encoding and line ends, and notes `keys` as offered.

        The block can read the result first. If it raises, the file stays as it was.
        """
        content, encoding = self.file.read_bytes() if self.text else b"", self.source.encoding
        if content or encoding == "utf-8-sig":  # A byte-order mark belongs only at the start.
            encoding = _BYTE_ORDERS.get(content[:2], encoding.removesuffix("-sig"))
        written = content.decode(encoding)
        end = next((end for end in ("\r\n", "\n", "\r") if end in written), "\n")
        if added:
            added = "\n" * (self.text[-1:] not in ("", "\n")) + added
            with _staged(self.file) as path:
                path.write_bytes(content + added.replace("\n", end).encode(encoding, "replace"))
                yield self.source.at(str(path))
        else:
            yield self.source
        offered = sorted({*keys, *(self.offered or ())})
        storage.write_json(str(note_of(self.file)), {"offered": offered}, indent=0)


def _checked(file: Path) -> Path:
    file = file.expanduser()
    if file.is_dir():
        raise InputError(f"{file}: this is a folder. Name a file.")
    if not file.parent.is_dir():
        raise InputError(f"{file}: the folder {file.parent} does not exist.")
    return file


@contextlib.contextmanager
def _staged(file: Path) -> Iterator[Path]:
    """A link stays a link, and a file keeps its permissions."""
    with storage.staged(str(file.resolve())) as path:
        yield Path(path)
        if file.exists():
            shutil.copymode(file, path)


def _is_filled(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
