"""`clozeflow init`"""

import logging
from typing import Annotated

import typer

from corpora.errors import InputError


def init(
    files: Annotated[list[str], typer.Argument(metavar="FILE…", help="Files, folders or globs.")],
    encoding: Annotated[str, typer.Option(help="The files' encoding, such as cp1252.")] = "utf-8",
    no_encoder: Annotated[
        bool, typer.Option("--no-encoder", help="Use no pretrained model, and download nothing.")
    ] = False,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The encoder: a name on the hub, or a folder."),
    ] = None,
) -> None:
    """Look at your files and print a config for them.

    Example: clozeflow init Posts.xml ppdb-xl.txt.gz > clozeflow.toml
    """
    from pydantic import ValidationError

    from clozeflow.first_config.encoder import named
    from clozeflow.first_config.plan import plan
    from clozeflow.first_config.text import config_text
    from corpora.source import DEFAULT_ENCODING, Source
    from corpora.survey import survey

    if no_encoder and encoder is not None:
        raise InputError("--encoder and --no-encoder contradict each other. Give one of them.")
    choice = None if encoder is None else named(encoder)
    try:
        findings = survey([Source(path=path or ".", encoding=encoding) for path in files])
        planned = plan(findings, with_encoder=not (no_encoder or choice))
        config = config_text(findings, planned._replace(encoder=choice or planned.encoder))
    except ValidationError:
        raise InputError(f"--encoding {encoding}: unknown. Try cp1252 or utf-16.") from None
    except InputError as error:
        hint = "\nFor init, give it as --encoding." if "encoding" in str(error) else ""
        raise InputError(f"{error}{hint}") from None
    is_encoded = findings[0].source.encoding != DEFAULT_ENCODING
    if len(paths := {found.source.path for found in findings}) > 1 and is_encoded:
        logging.getLogger("clozeflow").warning(
            f"All {len(paths)} inputs are given the encoding {encoding}, which garbles accents "
            "and quotes in UTF-8 files. In the config, take it off the inputs that are UTF-8."
        )
    # TOML is UTF-8, whatever the terminal's encoding.
    typer.echo(config.encode(errors="surrogateescape"), nl=False)
