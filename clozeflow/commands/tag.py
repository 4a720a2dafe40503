"""`clozeflow tag`"""

import logging
import os
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from clozeflow.model import Model
from clozeflow.querying import MODEL_HELP, CaFile, Server, Timeout, open_model, print_table

logger = logging.getLogger("clozeflow")


def tag(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="MODEL TEXT", help=f"{MODEL_HELP} Then a post, title first."),
    ] = None,
    file: Annotated[
        str | None,
        typer.Option(
            metavar="PATH",
            help="Instead of TEXT, tag each record of a file, to JSON Lines: a table "
            "(JSON Lines, CSV…) with a text column and perhaps a title, or one text a line.",
        ),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the words and the posts behind each tag.")
    ] = False,
    server: Server = None,
    timeout: Timeout = 30,
    ca_file: CaFile = None,
) -> None:
    """Suggest tags for a new post.

    Example: clozeflow tag runs/tickets "The deploy job hangs when it pulls the image"
    """
    model, rest = open_model(arguments, ["TEXT"] if file is None else [], server, timeout, ca_file)
    with model:
        if file is None:
            _tag_one(model, rest[0], explain)
        else:
            _tag_file(model, file, explain)


def _tag_one(model: Model, text: str, explain: bool) -> None:
    if os.path.isfile(text):
        logger.warning("Tagging the file's name. For its records, write --file %s", text)
    tags = model.tag(text)
    print_table([[tag.name, f"{tag.probability:.3f}"] for tag in tags])
    chosen = ", ".join(tag.name for tag in tags if tag.chosen)
    print(f"\nChosen: {chosen}" if chosen else "\nNo tag is likely enough to choose.")
    for tag in tags if explain else ():
        words, posts = (", ".join(each) or "none" for each in (tag.words, tag.posts))
        print(f"{tag.name}: words {words}; similar posts {posts}")


def _tag_file(model: Model, path: str, explain: bool) -> None:
    from clozeflow import record_file, text_file

    def answer(records: Iterator[record_file.Asked]) -> Iterator[dict[str, Any]]:
        for tagged in model.tag_many(asked.text for asked in records):
            reasons = ("words", "posts") if explain else ()
            yield {
                "tags": [tag.name for tag in tagged.tags],
                "probabilities": [round(tag.probability, 6) for tag in tagged.tags],
                "chosen": tagged.chosen,
                **{key: [getattr(tag, key) for tag in tagged.tags] for key in reasons},
                "warnings": tagged.tags.warnings,
                "error": tagged.error,
            }

    record_file.print_lines(path, text_file.read(path), answer, "texts")
