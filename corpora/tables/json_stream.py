"""Walks through a JSON file of any size, with one record in memory at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from corpora.errors import InputError
from corpora.lines import MAX_RECORD, blocks
from corpora.source import Source

DECODER = json.JSONDecoder(strict=False)

_GAP = re.compile(r"[\s,:]*+(?:```\w*+\s*+)?")  # A chat's code fence may stand around the whole.
_LIST_OF_OBJECTS = re.compile(r"\[\s*+[{\]]")
_LOOKAHEAD = 1000
_OUTLINED_ITEMS, _OUTLINED_KEYS, _MAX_DEPTH = 20, 500, 6


class JsonStream:
    """A place in a file of one JSON value, or of several that follow each other."""

    def __init__(self, source: Source) -> None:
        self.line = 1
        self._source, self._unread = source, blocks(source)
        self._text, self._at = "", 0

    def peek(self) -> str:
        """The character with which the next value starts, or empty at the file's end."""
        while True:
            self._move_to(_GAP.match(self._text, self._at).end())  # type: ignore[union-attr]
            if len(self._text) - self._at > _LOOKAHEAD or not self._read_on():
                return self._text[self._at : self._at + 1]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except (ValueError, RecursionError) as error:
                # Most often the value goes on in the next block.
                if len(self._text) - self._at > MAX_RECORD:
                    cause = f"not valid JSON, or an item of over {MAX_RECORD:,} characters"
                    raise self._broken(cause) from None
                if not self._read_on():
                    self._move_to(getattr(error, "pos", self._at))
                    raise self._broken(cause_of(error)) from None
            else:
                self._move_to(end)
                return value

    def records(self, path: str, depth: int = 0) -> Iterator[tuple[int, Any]]:
        """The items of the next value's list at this path, each with its line."""
        start = self.peek()
        is_page = depth < _MAX_DEPTH and _LIST_OF_OBJECTS.match(self._text, self._at)
        if start == "[" and (not depth or is_page):
            for _ in self._members():
                yield from self.records(path, depth + 1)
        elif start == "{" and path:
            for key in self._members():
                if path == "*" and self.peek() == "[":
                    yield from self.records("")
                elif path == key or path.startswith(key + "."):
                    yield from self.records(path[len(key) + 1 :])
                else:
                    self.outline()
        elif path:
            self.outline()
        else:
            yield self.line, self.value()

    def outline(self, depth: int = 0) -> Any:
        """The next value, with only the first few items of each long list."""
        start = self.peek()
        if start == "[":
            items = (self.value() for _ in self._members())
            return [item for at, item in enumerate(items) if at < _OUTLINED_ITEMS]
        if start == "{" and depth < _MAX_DEPTH:
            pairs = ((key, self.outline(depth + 1)) for key in self._members())
            return dict(pair for at, pair in enumerate(pairs) if at <= _OUTLINED_KEYS)
        return self.value()

    def _members(self) -> Iterator[str]:
        """Stops before each value of a list or an object, and gives its key if it has one."""
        end = "]" if self.peek() == "[" else "}"
        self._at += 1
        while (start := self.peek()) != end:
            if not start:
                raise self._broken(f"not valid JSON: the file ends before its closing {end}")
            if end == "}" and start != '"':
                raise self._broken("not valid JSON: expecting a name in double quotes")
            yield self.value() if end == "}" else ""
        self._at += 1

    def _move_to(self, place: int) -> None:
        self.line += self._text.count("\n", self._at, place)
        self._at = place

    def _read_on(self) -> bool:
        if block := next(self._unread, ""):
            self._text, self._at = self._text[self._at :] + block, 0
        return bool(block)

    def _broken(self, cause: str) -> InputError:
        return InputError(
            f"{self._source.path}, line {self.line}: {cause}.\n"
            "Mend it; if the file is truncated, export it again."
        )


def cause_of(error: Exception) -> str:
    """Why the decoder failed."""
    if isinstance(error, RecursionError):
        return "JSON nested too deeply"
    return f"not valid JSON: {getattr(error, 'msg', error)}".removesuffix(" at")
