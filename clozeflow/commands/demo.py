"""`clozeflow demo`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from clozeflow.commands.run import REFUSED, Verbose
from corpora.errors import InputError


def demo(
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the data, config and models go.")
    ] = Path("runs/demo"),
    no_encoder: Annotated[
        bool, typer.Option("--no-encoder", help="Download nothing, and learn from the text alone.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    """Train on the docstrings of scikit-learn, Keras and pandas, and ask some questions.

    Example: clozeflow demo --output runs/demo
    """
    from clozeflow import extras, model, running
    from clozeflow.demo import files, showcase
    from clozeflow.first_config.encoder import choose_encoder, choose_reranker
    from clozeflow.first_config.language import Language
    from clozeflow.terminal import summary

    extras.require_pipeline()
    config = output / "clozeflow.toml"
    before = config.read_bytes() if config.is_file() else b""
    is_taken = any((output / name).exists() for name in (config.name, "data", "serving"))
    if output.is_file() or (is_taken and not files.is_demo_config(before)):
        raise InputError(
            f"{output}: the demo would overwrite your files here.\nChoose another --output."
        )
    if no_encoder:
        files.write_demo(output)
    else:
        encoder, reranker = choose_encoder(Language()), choose_reranker(Language())
        files.write_demo(output, encoder=encoder.model, reranker=reranker.model)
    print(f"Wrote {config} and its data. Running it:", file=sys.stderr)
    # Another kind of demo in this folder is no standard for this one.
    overrides = ["gate.new_scope=true"] if before not in (b"", config.read_bytes()) else []
    result = running.run_here(config, overrides, verbose=verbose)
    print("", *summary.results(result.metrics), sep="\n")
    if result.refused:
        raise typer.Exit(REFUSED)
    print(f"The QA model's figures are on all the questions in {output / 'data/eval.jsonl'}.")

    with model.load(output) as trained:
        showcase.show(trained)
    texts = {"ask": "What is Dropout for?", "tag": showcase.POST}
    print(
        "",
        *summary.next_steps(result.output, result.metrics, **texts, neighbors="dataframe"),
        sep="\n",
    )
    print(f"  {summary.program('clozeflow')} init YOUR_FILES… --output clozeflow.toml")
