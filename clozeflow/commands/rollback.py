"""`clozeflow rollback`."""

from pathlib import Path
from typing import Annotated

import typer

from corpora import storage
from serving.store import publishing, stores
from serving.store.withdrawal import quotes


def rollback(
    output: Annotated[Path, typer.Argument(help="A run's output folder.")],
    task: Annotated[
        str | None,
        typer.Argument(help="Which model, such as embeddings. Default: qa, if it is there."),
    ] = None,
    version: Annotated[
        int | None, typer.Argument(help="The version to serve. Default: the one before.")
    ] = None,
) -> None:
    """Serve an earlier version again, as a copy under the next number, which servers follow.

    The version is verified first, and a damaged one is refused.

    Example: clozeflow rollback runs/wiki qa 1
    """
    from clozeflow.terminal.summary import MAY_QUOTE
    from components.corpus.delta import Delta, Fingerprints
    from components.task import tasks_in
    from tfx_pipeline.layout import Layout

    pushed = stores(output, task)
    kind = next((each.name for each in tasks_in(pushed)), min(pushed))
    with Layout(output).lock():
        if address := publishing.linked(folder := storage.address(output)):
            publishing.fetch(folder, address)
        store = pushed[kind]
        served = Fingerprints.read(store.details(newest) if (newest := store.newest()) else None)
        target, copy = store.roll_back(version)
        if address:
            publishing.publish(folder, address)
        store.keep_newest(publishing.versions_to_keep(folder))
    print(f"{kind} version {target} is served again, as version {copy}.")
    if served and (restored := Fingerprints.read(store.details(copy))):
        delta = Delta.between(restored, served)
        print(
            f"That brings back {delta.gone:,} post{'s' * (delta.gone != 1)} that "
            f"{'has' if delta.gone == 1 else 'have'} been deleted or made private since, and the "
            f"old text of {delta.edited:,} edited. It lacks {delta.new:,} new."
        )
    elif quotes(kind, store.record(copy)):
        print(MAY_QUOTE)
