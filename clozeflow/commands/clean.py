"""`clozeflow clean`."""

from pathlib import Path
from typing import Annotated

import typer


def clean(
    output: Annotated[Path, typer.Argument(help="A run's output folder.")],
    everything: Annotated[
        bool,
        typer.Option("--all", help="Also free the last run's artifacts: the next starts afresh."),
    ] = False,
) -> None:
    """Free the artifacts of earlier runs. Pushed models, the report and the logs always stay.

    Example: clozeflow clean runs/wiki
    """
    from rich.filesize import decimal

    from tfx_pipeline.clean import free_artifacts

    print(f"Freed {decimal(free_artifacts(output, everything))}. The pushed models are untouched.")
