"""Splits a mailbox into its messages.

The standard `mailbox` opens only plain files on a disk, and starts a message at every line that
begins with "From ". Pipermail's archives come compressed, and do not escape such lines.
"""

import io
import re
from collections.abc import Iterator

from corpora import archives
from corpora.lines import too_long
from corpora.source import Source

FIELD = r"[A-Za-z][\w.-]{0,70}+"
SEPARATOR = re.compile(
    r"^From (?:-? ?|.{0,200}\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? ++(?:\w{3} ++\d|\d++ \w{3} )"
    rf".{{0,60}})\n(?=>?{FIELD}:)",
    re.M,
)
MAX_BYTES = 4 * 2**20  # What is kept of a message. Its text comes before its attachments.
_MAX_MESSAGE = 256 * 2**20
_BLOCK = 2**20


def encoding_of(source: Source) -> str:
    """The encoding of the messages' text, where they name none."""
    return "utf-8" if source.encoding.lower().startswith("utf") else source.encoding


def messages(source: Source) -> Iterator[tuple[int, bytes]]:
    """Each message with its first line's number. A file with no separator is one message."""
    first = line = 1
    kept, size = "", 0
    for piece in _pieces(source):
        if piece is not None:
            kept += piece[: MAX_BYTES - len(kept)]
            line += piece.count("\n")
            if (size := size + len(piece)) > _MAX_MESSAGE:
                raise too_long(source.path, first, _MAX_MESSAGE)
            continue
        if kept.strip():
            yield first, kept.lstrip("\n").encode(encoding_of(source), "surrogateescape")
        first, line, kept, size = line, line + 1, "", 0


def _pieces(source: Source) -> Iterator[str | None]:
    """The text, with None for each separator and for the end."""
    with archives.open_bytes(source.path) as stream:
        # Each message has a charset of its own, so bytes that are not the file's pass unchanged.
        text = io.TextIOWrapper(stream, source.encoding, "surrogateescape")
        while block := text.read(_BLOCK) + text.readline(_BLOCK):
            if block.startswith("From ", block.rfind("\n", 0, -1) + 1):
                block += text.readline(_BLOCK)
            before, *others = SEPARATOR.split(block)
            yield before
            for piece in others:
                yield from (None, piece)
    yield None
