"""The command line."""

import io
import logging
import sys

import typer

from clozeflow.commands import (
    analogy,
    ask,
    check,
    clean,
    compile,
    demo,
    diff,
    entities,
    evaluate,
    init,
    mcp,
    neighbors,
    rollback,
    run,
    search,
    serve,
    tag,
    tfx,
    vectors,
    versions,
)
from clozeflow.terminal.escaping import escape_standard_streams
from corpora.errors import InputError

FAILED, BAD_INPUT = 1, 2
_TYPERS_CTRL_C = 130

# Plain help: Rich's would double the time of `--help`, and read [qa] as markup.
app = typer.Typer(
    help="Answers, search, tags and word vectors from your team's own text.\n\n"
    "Start with demo, or with init and run. Then ask, search or serve.\n\n"
    "Example: clozeflow init docs/ -o clozeflow.toml && clozeflow run clozeflow.toml",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    init.init,
    check.check,
    entities.entities,
    run.run,
    ask.ask,
    search.search,
    tag.tag,
    neighbors.neighbors,
    analogy.analogy,
    evaluate.evaluate,
    serve.serve,
    mcp.mcp,
    versions.versions,
    diff.diff,
    rollback.rollback,
    clean.clean,
    compile.compile,
):
    app.command()(command)
app.command(context_settings=tfx.PASS_THROUGH)(tfx.tfx)

vectors_app = typer.Typer(
    help="Use the word vectors elsewhere.\n\nExample: clozeflow vectors export runs/wiki v.txt",
    no_args_is_help=True,
    rich_markup_mode=None,
)
vectors_app.command()(vectors.export)
vectors_app.command()(vectors.synonyms)
app.add_typer(vectors_app, name="vectors")


def main() -> None:
    """Runs a command. What the user can mend gets a message instead of a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe's encoding may lack a user's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    escape_standard_streams()
    logger = logging.getLogger("clozeflow")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.StreamHandler())
    logger.propagate = False
    try:
        app(prog_name="clozeflow")
    except SystemExit as stop:
        if stop.code != _TYPERS_CTRL_C:
            raise
        sys.exit(FAILED)
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
