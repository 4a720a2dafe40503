"""`clozeflow init`"""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from clozeflow.terminal.escaping import escaped, print_in_utf8
from corpora.errors import InputError


def init(
    files: Annotated[list[str], typer.Argument(metavar="FILE…", help="Files, folders or globs.")],
    encoding: Annotated[
        str, typer.Option(metavar="NAME", help="The files' encoding, such as cp1252.")
    ] = "utf-8",
    no_encoder: Annotated[
        bool, typer.Option("--no-encoder", help="Use no encoder or reranker: download nothing.")
    ] = False,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The encoder: a name on the hub, or a folder. Default: by the language.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A new file for the config. Default: print it."
        ),
    ] = None,
) -> None:
    """Look at your files and write a config for them, with models that suit their language.

    Example: clozeflow init docs/ tickets.csv --output clozeflow.toml
    """
    from pydantic import ValidationError

    from clozeflow.first_config.encoder import named
    from clozeflow.first_config.plan import plan
    from clozeflow.first_config.text import config_text
    from clozeflow.output_file import replacing
    from corpora import storage
    from corpora.source import DEFAULT_ENCODING, Source
    from corpora.survey import survey

    if no_encoder and encoder is not None:
        raise InputError("--encoder and --no-encoder contradict each other. Give one of them.")
    if output and os.path.realpath(output.expanduser().parent) != os.path.realpath("."):
        files = list(map(storage.absolute, files))  # A config's paths are relative to itself.
        encoder = os.path.abspath(encoder) if encoder and os.path.isdir(encoder) else encoder
    choice = None if encoder is None else named(encoder)
    try:
        findings = survey([Source(path=path or ".", encoding=encoding) for path in files])
        planned = plan(findings, not no_encoder, choice)
        config = config_text(findings, planned)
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
    if not planned.language.is_english:
        logging.getLogger("clozeflow").warning(
            f"The text is {planned.language}, so the config has language = "
            f'"{planned.language.setting}", no reranker, and '
            + (f"the encoder {planned.encoder.model}." if planned.encoder.model else "no encoder.")
        )
    if not output:
        print_in_utf8()
        print(config, end="")
        return
    with replacing(output, keeps_note=False) as path:
        path.write_text(escaped(config), encoding="utf-8", errors="backslashreplace")
    print(f"Wrote {output}. Read it, and then: clozeflow check {output}", file=sys.stderr)
