"""`clozeflow neighbors`"""

from typing import Annotated

import typer

from clozeflow.querying import MODEL_HELP, CaFile, K, Server, Timeout, open_model, print_table


def neighbors(
    arguments: Annotated[list[str], typer.Argument(metavar="MODEL WORD", help=MODEL_HELP)],
    k: K = 10,
    server: Server = None,
    timeout: Timeout = 30,
    ca_file: CaFile = None,
) -> None:
    """List the words nearest to WORD, with their cosines. It may be misspelt, or a phrase.

    Example: clozeflow neighbors runs/wiki deploy
    """
    model, [word] = open_model(arguments, ["WORD"], server, timeout, ca_file)
    with model:
        print_table([(near, f"{score:.3f}") for near, score in model.neighbors(word, k)])
