"""`clozeflow run`."""

from pathlib import Path
from typing import Annotated

import typer

ConfigFile = Annotated[Path, typer.Argument(metavar="CONFIG", help="A TOML config.")]
Overrides = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Override a key of the config, with TOML or a bare string. Repeatable.",
    ),
]
Verbose = Annotated[
    bool, typer.Option("--verbose", help="Show TensorFlow's, Beam's and TFX's own output.")
]
REFUSED = 3


def run(
    config: ConfigFile,
    overrides: Overrides = None,
    verbose: Verbose = False,
    cold: Annotated[
        bool, typer.Option("--cold", help="Train from nothing, not from the served models.")
    ] = False,
    forget: Annotated[
        bool,
        typer.Option(
            "--forget",
            help="Train from nothing, then delete all earlier versions, test sets, logs and "
            "caches, here and at `publish`.",
        ),
    ] = False,
    new_scope: Annotated[
        bool,
        typer.Option(
            "--new-scope",
            help="Much of the data was removed on purpose: let no earlier version refuse it, or "
            "the new weights.",
        ),
    ] = False,
) -> None:
    """Train, evaluate and push the models. Exits with 3 if the gate refuses one.

    Example: clozeflow run clozeflow.toml --set keep=5
    """
    from clozeflow import running
    from clozeflow.terminal import summary

    switches = ["cold=true"] * cold + ["forget=true"] * forget + ["gate.new_scope=true"] * new_scope
    result = running.run_here(config, [*(overrides or []), *switches], verbose=verbose)
    if not result.metrics:
        print("This worker is done. The chief has the results.")
        return
    lines = [*summary.results(result.metrics), *summary.next_steps(result.output, result.metrics)]
    print("", *lines, sep="\n")
    if result.refused:
        raise typer.Exit(REFUSED)
