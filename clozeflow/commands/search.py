"""`clozeflow search`"""

import logging
import os
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from clozeflow import quoting
from clozeflow.querying import (
    MODEL_HELP,
    CaFile,
    K,
    Server,
    Tags,
    Timeout,
    Under,
    nothing_matches,
    open_model,
)

logger = logging.getLogger("clozeflow")


def search(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="MODEL TEXT", help=f"{MODEL_HELP} Then a query, or a whole post."),
    ] = None,
    k: K = 10,
    tags: Tags = None,
    under: Under = "",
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
    """List the posts that match a query, or are like a new post, each with its best passage.

    Example: clozeflow search runs/wiki "rotate the database password" --under runbooks/
    """
    model, rest = open_model(arguments, ["TEXT"] if file is None else [], server, timeout, ca_file)
    tags = tags or []
    with model:
        if file is not None:
            from clozeflow import record_file, text_file

            def answer(records: Iterator[record_file.Asked]) -> Iterator[dict[str, Any]]:
                texts = (asked.text for asked in records)
                for _, results, error in model.search_many(texts, k, tags=tags, under=under):
                    notes = {"warnings": results.warnings, "error": error}
                    yield quoting.match_keys(results) | notes

            return record_file.print_lines(file, text_file.read(file), answer, "texts")
        if os.path.isfile(text := rest[0]):
            logger.warning("Searching for the file's name. For its records, write --file %s", text)
        matches = model.search(text, k, tags=tags, under=under)
    if matches.searched_for:
        print(f"Searched for: {matches.searched_for}\n")
    for match in matches:
        quoting.print_passage(f"{match.score:6.3f}", match)
    if not matches:
        print(nothing_matches(tags, under))
