"""Keeps users' data from driving the terminal."""

import re
import sys
from typing import Any, TextIO

# C0 and C1 codes but tab and line feed, and the marks that reverse the direction of text.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escaped(text: str) -> str:
    """The text with its control codes spelt out, in the form that JSON and TOML read back."""
    return _CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text)


class Escaping:
    """A stream that escapes all that is written to it. Our own colours go to `unescaped`."""

    def __init__(self, stream: TextIO) -> None:
        self.unescaped = stream

    def write(self, text: str) -> int:
        self.unescaped.write(escaped(text))
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        self.unescaped.writelines(map(escaped, lines))

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unescaped, name)


def escape_standard_streams() -> None:
    sys.stdout, sys.stderr = (stream and Escaping(stream) for stream in (sys.stdout, sys.stderr))


def print_in_utf8() -> None:
    """For output that is saved and read back as a file, whatever the terminal's encoding."""
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8", errors="backslashreplace")
