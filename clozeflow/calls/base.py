"""What the calls of every task are built on: a client, and the life of its models or connection."""

import itertools
import logging
import numbers
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from clozeflow.terminal.escaping import escaped
from corpora.errors import InputError
from corpora.records import entity_name
from serving.clients import Client
from serving.clients.batches import predict_rows, too_long

USUAL_K, MAX_K = 10, 100

Tags = str | Iterable[str] | None


class Calls:
    """A task's calls subclass this, and `Model` joins them."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def close(self) -> None:
        """Frees the loaded models or the connection."""
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rows(
        self, kind: str, signature: str, inputs: Sequence[str], rows: Iterable[Sequence[str]]
    ) -> Iterator[dict[str, Any]]:
        """A signature's outputs for each row. A row that is too long raises `InputError`."""
        return predict_rows(self._client, kind, signature, inputs, rows)

    def _rows_with_problems(
        self, kind: str, signature: str, inputs: Sequence[str], rows: Iterable[Sequence[str]]
    ) -> Iterator[dict[str, Any]]:
        """The same, but a row that is too long gets empty outputs and a `problem`."""
        checked, again = itertools.tee((row, too_long(row)) for row in rows)
        sent = ([""] * len(row) if problem else row for row, problem in again)
        found = self._rows(kind, signature, inputs, sent)
        for outputs, (_, problem) in zip(found, checked, strict=True):
            yield outputs | {"problem": problem or outputs.get("problem", "")}


def warnings_of(row: dict[str, Any]) -> list[str]:
    """The row's `warning`, which a model of an earlier release lacks."""
    return [row["warning"]] if row.get("warning") else []


def log(warnings: Iterable[str]) -> None:
    for warning in warnings:
        logging.getLogger("clozeflow").warning(escaped(warning))


def filters(tags: Tags, under: str | None) -> dict[str, str]:
    """The inputs that a filtered signature adds. Both are empty where nothing is left out."""
    given = [tags] if isinstance(tags, str) else () if tags is None else tags
    names = [entity_name(str(tag)) for tag in (given)]
    if not all(names):
        raise InputError("A tag to filter by is empty. Name it, or leave it out.")
    return {"tags": "\t".join(names), "under": under or ""}


def is_wide(k: int) -> bool:
    """Whether `k` results take more than the usual signatures give."""
    if not isinstance(k, numbers.Integral) or not 1 <= k <= MAX_K:
        raise InputError(f"k is {k!r}. Give a whole number from 1 to {MAX_K}.")
    return k > USUAL_K
