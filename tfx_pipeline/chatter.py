"""Sending TensorFlow's, Beam's and TFX's output to a file."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TextIO


@contextlib.contextmanager
def diverted(path: str) -> Iterator[TextIO]:
    """Appends all that the process prints to `path`, and yields the real standard error.

    C++ libraries and worker processes write to the descriptors, past `sys.stderr`.
    """
    with contextlib.ExitStack() as stack:
        log = stack.enter_context(open(path, "a", buffering=1, encoding="utf-8", errors="replace"))
        encoding = getattr(sys.stderr, "encoding", None)
        screen = stack.enter_context(open(os.dup(2), "w", 1, encoding, "backslashreplace"))
        for descriptor, stream in ((1, sys.stdout), (2, sys.stderr)):
            stream.flush()
            saved = os.dup(descriptor)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, descriptor)
            stack.callback(_flush, stream)
            os.dup2(log.fileno(), descriptor)
        yield screen


def _flush(stream: TextIO) -> None:
    with contextlib.suppress(OSError):  # A full disk must not keep the screen from coming back.
        stream.flush()
