"""What the commands that query a model share: their arguments, and a table of results."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from clozeflow.calls.base import MAX_K
from clozeflow.model import Model, connect, load
from clozeflow.terminal.escaping import escaped
from corpora.errors import InputError

MODEL_HELP = "A run's output folder, or one SavedModel folder."

Server = Annotated[
    str | None,
    typer.Option(
        metavar="HOST:PORT",
        help="Ask a server, not MODEL, which may then be left out. HOST:PORT is gRPC, "
        "grpcs://HOST:PORT is gRPC over TLS, and an http(s):// URL is REST.",
    ),
]
K = Annotated[int, typer.Option("-k", min=1, max=MAX_K, help="How many to list at most.")]
Tags = Annotated[
    list[str] | None,
    typer.Option("--tag", metavar="NAME", help="Only posts with this tag; repeat it for more."),
]
Under = Annotated[
    str,
    typer.Option(
        metavar="PREFIX", help="Only posts whose id starts with this.", show_default=False
    ),
]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="The deadline for --server.")]
CaFile = Annotated[
    Path | None, typer.Option(metavar="PEM", help="The certificates to trust for a TLS --server.")
]


def open_model(
    arguments: Sequence[str] | None,
    names: Sequence[str],
    server: str | None,
    timeout: float,
    ca_file: Path | None,
) -> tuple[Model, Sequence[str]]:
    """The model that a command line names, and the arguments after it, one for each of `names`."""
    given = arguments or []
    if server is not None and len(given) - len(names) in (0, 1):
        return connect(server, timeout=timeout, ca_file=ca_file), given[len(given) - len(names) :]
    if len(given) != len(names) + 1:
        hint = "\nPut quotes around a text of several words." * (len(given) > len(names) > 0)
        raise InputError(
            f"Expected the arguments {' '.join(['MODEL', *names])}, and got {len(given)}.{hint}"
        )
    if ca_file:
        raise InputError("--ca-file is for a TLS --server.")
    return load(given[0]), given[1:]


def nothing_matches(tags: Sequence[str], under: str) -> str:
    tagged = f" tagged {' and '.join(tags)}" * bool(tags)
    placed = f" whose id starts with {under}" * bool(under)
    return f"Nothing matches{f' among the posts{tagged}{placed}' * bool(tags or under)}."


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Prints names on the left and numbers on the right."""
    from rich.cells import cell_len

    cells = [[escaped(" ".join(cell.split())) for cell in row] for row in rows]  # As wide as shown.
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for name, *numbers in cells:
        right = (number.rjust(width) for number, width in zip(numbers, widths[1:], strict=True))
        print(name + " " * (widths[0] - cell_len(name)), *right, sep="  ")
