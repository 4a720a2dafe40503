"""`clozeflow search`"""

import logging
import os
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from clozeflow import quoting
from clozeflow.model import Model, Passage
from clozeflow.querying import MODEL_HELP, CaFile, Server, Timeout, open_model

logger = logging.getLogger("clozeflow")


def search(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="MODEL TEXT", help=f"{MODEL_HELP} Then a query, or a whole post."),
    ] = None,
    file: Annotated[
        str | None,
        typer.Option(
            metavar="PATH",
            help="Instead of TEXT, search for each record of a file, to JSON Lines: a table "
            "(JSON Lines, CSV…) with a text column and perhaps a title, or one text a line.",
        ),
    ] = None,
    server: Server = None,
    timeout: Timeout = 30,
    ca_file: CaFile = None,
) -> None:
    """List the posts that match a query, or are like a new post.

    Example: clozeflow search runs/wiki "rotate the database password"
    """
    model, rest = open_model(arguments, ["TEXT"] if file is None else [], server, timeout, ca_file)
    with model:
        if file is None:
            _search_one(model, rest[0])
        else:
            _search_file(model, file)


def _search_one(model: Model, text: str) -> None:
    if os.path.isfile(text):
        logger.warning("Searching for the file's name. For its records, write --file %s", text)
    matches = model.search(text)
    for match in matches:
        passage = Passage(match.id, match.title, match.text, match.url)
        quoting.print_passage(f"{match.score:6.3f}", passage)
    if not matches:
        logger.warning("No post matches.")


def _search_file(model: Model, path: str) -> None:
    from clozeflow import record_file, text_file

    def answer(records: Iterator[record_file.Asked]) -> Iterator[dict[str, Any]]:
        for found in model.search_many(asked.text for asked in records):
            results = [quoting.keys(m) | {"score": round(m.score, 6)} for m in found.results]
            yield {"results": results, "warnings": found.results.warnings, "error": found.error}

    record_file.print_lines(path, text_file.read(path), answer, "texts")
