"""`clozeflow tfx`."""

import os
from typing import Annotated

import typer

# From the first word on, options belong to `tfx`, `--help` included.
PASS_THROUGH = {"ignore_unknown_options": True, "allow_interspersed_args": False}


def tfx(
    arguments: Annotated[
        list[str],
        typer.Argument(help="`pipeline create|update|list|…` or `run create|status|list|…`."),
    ],
) -> None:
    """Run TFX's own command line, locally or against Kubeflow Pipelines v2.

    CLOZEFLOW_CONFIG names the config, which by default is clozeflow.toml.

    Example: clozeflow tfx pipeline create --engine=kubeflow --endpoint=http://localhost:8080
    """
    from clozeflow.extras import require_pipeline
    from tfx_pipeline.chatter import diverted

    require_pipeline()
    with diverted(os.devnull):
        from tfx_pipeline.kubeflow.tfx_command import run_tfx
    run_tfx(arguments)
