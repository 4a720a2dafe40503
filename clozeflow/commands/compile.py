"""`clozeflow compile`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from clozeflow.commands.run import ConfigFile, Overrides
from corpora.errors import InputError


def compile(
    config: ConfigFile,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.yaml", help="The file to write.")
    ] = Path("pipeline.yaml"),
    overrides: Overrides = None,
) -> None:
    """Write the pipeline as a file for Kubeflow Pipelines v2.

    Example: clozeflow compile clozeflow.toml -o pipeline.yaml --set kubeflow.qa.gpu=1
    """
    from clozeflow.extras import require_pipeline
    from clozeflow.output_file import replacing
    from tfx_pipeline.chatter import diverted
    from tfx_pipeline.config_file import load_config
    from tfx_pipeline.kubeflow.placement import check_placement

    checked = load_config(config, overrides or [])
    if output.suffix not in (".yaml", ".yml") or output.is_dir():
        raise InputError(
            f"{output}: Kubeflow takes a YAML file.\nName one, as in -o pipeline.yaml."
        )
    check_placement(checked)
    require_pipeline()
    output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as path, diverted(os.devnull):
        from tfx_pipeline.kubeflow.compiler import compile_pipeline

        compile_pipeline(checked, path)
    print(f'Wrote the pipeline "{checked.pipeline_name}" to {output}.')
