"""`clozeflow mcp`"""

from typing import Annotated

import typer

from clozeflow import extras
from clozeflow.querying import MODEL_HELP, CaFile, Server, Timeout, open_model


def mcp(
    arguments: Annotated[list[str] | None, typer.Argument(metavar="MODEL", help=MODEL_HELP)] = None,
    server: Server = None,
    timeout: Timeout = 30,
    ca_file: CaFile = None,
) -> None:
    """Give an assistant the tools search, ask, read and tag, over the Model Context Protocol.

    The assistant starts this command itself, and talks to it on standard input and output.

    Example: clozeflow mcp /srv/runs/wiki
    """
    extras.require_mcp()
    from clozeflow.mcp_tools import server_of

    model, _ = open_model(arguments, [], server, timeout, ca_file)
    with model:
        server_of(model).run("stdio")
