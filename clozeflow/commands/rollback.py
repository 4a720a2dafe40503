"""`clozeflow rollback`."""

from pathlib import Path
from typing import Annotated

import typer

from corpora import storage
from serving.store import publishing, stores
from serving.store.withdrawal import quotes


def rollback(
    output: Annotated[Path, typer.Argument(help="A run's output folder.")],
    model: Annotated[
        str | None,
        typer.Argument(help="Which model, such as embeddings. Default: qa, if it is there."),
    ] = None,
    version: Annotated[
        int | None, typer.Argument(help="The version to serve. Default: the one before.")
    ] = None,
) -> None:
    """Serve an earlier version again, as a copy under the next number, which servers follow.

    The version is verified first, and a damaged one is refused.

    Example: clozeflow rollback runs/foldoc qa 1
    """
    from clozeflow.terminal.summary import MAY_QUOTE
    from components.task import tasks_in
    from tfx_pipeline.layout import Layout

    pushed = stores(output, model)
    kind = next((task.name for task in tasks_in(pushed)), min(pushed))
    with Layout(output).lock():
        if address := publishing.linked(folder := storage.address(output)):
            publishing.fetch(folder, address)
        target, copy = pushed[kind].roll_back(version)
        if address:
            publishing.publish(folder, address)
    print(f"{kind} version {target} is served again, as version {copy}.")
    if quotes(kind, pushed[kind].record(copy)):
        print(MAY_QUOTE)
