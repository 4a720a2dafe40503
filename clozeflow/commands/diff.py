"""`clozeflow diff`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from corpora.errors import InputError
from serving.store import stores

_SHOWN = 10


def diff(
    output: Annotated[Path, typer.Argument(help="A run's output folder.")],
    task: Annotated[
        str | None, typer.Argument(help="Which model, such as qa. Default: each.")
    ] = None,
    old: Annotated[int | None, typer.Argument(help="Default: the last version but one.")] = None,
    new: Annotated[int | None, typer.Argument(help="Default: the last version.")] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the whole lists, as one JSON object.")
    ] = False,
) -> None:
    """Show what changed between two versions.

    That is: the entities, words or tags gained and lost, the questions newly right and newly
    wrong, the slices that moved, and the words whose neighbours changed most.

    Example: clozeflow diff runs/wiki qa 1 3
    """
    from clozeflow.comparing import compare_versions
    from clozeflow.terminal.changes import describe_changes
    from components.task import tasks_in

    pushed = stores(output, task)
    if old is not None and new is None:
        raise InputError(f"Give two versions, or none: clozeflow diff {output} {task} OLD NEW")
    found = {}
    for each in tasks_in(pushed):
        store = pushed[each.name]
        pair = store.versions()[-2:] if old is None or new is None else [old, new]
        found[each.name] = changes = compare_versions(each, store, *pair) if pair[1:] else None
        if as_json:
            continue
        if changes:
            lines = describe_changes(each, changes, _SHOWN)
            print(f"{each.name}: version {pair[0]} -> {pair[1]}", *lines, sep="\n  ")
        else:
            print(f"{each.name}: there is only one version, so nothing to compare.")
    if as_json:
        print(json.dumps(found))
