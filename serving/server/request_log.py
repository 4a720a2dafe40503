"""What the server was asked, and what readers made of it, as a file of judged questions."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from corpora.errors import InputError
from corpora.judgements import RIGHT, WRONG
from corpora.records import BLANK
from serving.clients.local import plain
from serving.context_names import context_names
from serving.errors import Refusal
from serving.limits import MAX_ROW_CHARACTERS
from serving.server.batcher import Arrays, Columns
from serving.store.record import now

Record = dict[str, Any]

_MOST_FOUND = 10
_LOGGED = (
    *("problem", "context", "answers", "probabilities"),
    *("confidence", "answered", "source_ids", "ids"),
)

logger = logging.getLogger("clozeflow")


class RequestLog:
    """Appends JSON Lines to a file, which only its owner may read.

    The file is opened for each request, so it can be moved away while the server runs.
    """

    def __init__(self, path: Path) -> None:
        self._path = path.expanduser()
        self._is_failing = False
        try:
            self._append(b"")
        except OSError as error:
            raise InputError(
                f"{path}: cannot write the request log ({error.strerror}).\n"
                "Give --request-log a file in a folder that exists and that you may write to."
            ) from None

    def add(self, version: int, columns: Columns, outputs: Arrays) -> None:
        """Logs a request's rows, if they are questions or searches."""
        if "question" in columns and "answer" not in columns:
            self._write(version, _records(_question, "question", columns, outputs))
        elif "text" in columns and "ids" in outputs:
            self._write(version, _records(_search, "text", columns, outputs))

    def mark(self, version: int, question: str, source: str, is_right: bool) -> None:
        """Logs a reader's judgement of a source. Raises `Refusal` if it cannot be kept."""
        if not _is_question(question) or not 0 < len(source) <= MAX_ROW_CHARACTERS:
            raise Refusal("INVALID_ARGUMENT", "A mark needs a question and the id of a source")
        self._write(version, [{"question": question, RIGHT if is_right else WRONG: [source]}])
        if self._is_failing:
            raise Refusal("INTERNAL", "The request log cannot be written")

    def _write(self, version: int, records: Iterable[Record]) -> None:
        """A failure costs no client its answer."""
        stamp = {"time": now(), "version": version}
        lines = "".join(json.dumps(stamp | each, ensure_ascii=False) + "\n" for each in records)
        try:
            self._append(lines.encode(errors="replace"))
            self._is_failing = False
        except OSError as error:
            if not self._is_failing:
                logger.error("%s: questions are not being logged (%s).", self._path, error.strerror)
            self._is_failing = True

    def _append(self, content: bytes) -> None:
        with open(self._path, "ab", 0, opener=partial(os.open, mode=0o600)) as file:
            written = file.write(content)
            if written < len(content):  # Half a line would spoil the next one too.
                file.truncate(file.tell() - written)
                raise OSError(0, "the disk is full")


def _is_question(text: str) -> bool:
    """Whether a reader of questions would take it."""
    return bool(text.strip()) and text.lower().count(BLANK) < 2 and len(text) <= MAX_ROW_CHARACTERS


def _records(
    outcome: Callable[[Record, Record], Record], key: str, columns: Columns, outputs: Arrays
) -> Iterator[Record]:
    """What the model said has names of its own, lest it be trained on that."""
    said = {name: plain(outputs[name]) for name in _LOGGED if name in outputs}
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        asked = {n: cell.decode(errors="replace") for n, cell in zip(columns, cells, strict=True)}
        reply = {name: column[row] for name, column in said.items()}
        is_long = sum(map(len, asked.values())) > MAX_ROW_CHARACTERS
        if reply.get("problem") or is_long or not _is_question(asked[key]):
            continue
        only = {name: own for name, own in asked.items() if own and name not in (key, "context")}
        yield {
            "question": asked[key],
            **outcome(asked, reply),
            **({"filter": only} if only else {}),
        }


def _question(asked: Record, reply: Record) -> Record:
    names = context_names(asked.get("context", ""), reply.get("context", "").split())
    record: Record = {"context": names}
    if guess := reply.get("answers", [""])[0]:
        record |= {"predicted": guess, "probability": round(reply["probabilities"][0], 4)}
    if "confidence" in reply:
        record["confidence"] = round(reply["confidence"], 4)
    if "answered" in reply:
        record["answered"] = reply["answered"]
    return record | {"found": list(dict.fromkeys(filter(None, reply.get("source_ids", ()))))}


def _search(asked: Record, reply: Record) -> Record:
    return {"search": True, "found": list(filter(None, reply["ids"][:_MOST_FOUND]))}
