"""`clozeflow entities`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clozeflow.commands.run import ConfigFile, Overrides
from clozeflow.terminal.escaping import print_in_utf8
from corpora.errors import InputError

if TYPE_CHECKING:
    from clozeflow.entity_file import Row
    from clozeflow.output_file import EditedList
    from corpora.source import Source

_NAMED = 10


def entities(
    config: ConfigFile,
    overrides: Overrides = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Add new proposals to this file, and keep your edits. Default: print them all.",
        ),
    ] = None,
) -> None:
    """Propose entities, as a file to edit and name in the config.

    The table has the data's pages and tags, and then the names found in its text, the likeliest
    first. A name that you have deleted from the file is not proposed again.

    Example: clozeflow entities clozeflow.toml --output entities.tsv
    """
    from clozeflow import entity_file
    from clozeflow.output_file import EditedList
    from components.example_gen.settings import sources_in
    from corpora import read
    from tfx_pipeline.config_file import load_config
    from tfx_pipeline.inputs import inputs_of
    from tfx_pipeline.layout import Layout

    checked = load_config(config, [*(overrides or []), "data.entities=[]"])
    inputs = inputs_of(checked.model_copy(update={"encoder": None}))
    if output:
        entity_file.check_kind(str(output))
        if _among(output, [file for each in sources_in(checked) for file in read.files(each)]):
            raise InputError(f"{output}: this is one of the config's inputs.\nName another file.")
        named = _among(output, load_config(config, overrides or []).data.entities)
        listed = EditedList(output, named.encoding if named else "utf-8")

    from serving import startup

    startup.tensorflow()
    from clozeflow.entity_list import list_entities

    rows = list_entities(inputs, Layout(checked.output).for_example_gen)
    if not rows:
        _say("No names were found: the text has no titles, links, code or capitals to go by.")
    if output:
        _add(listed, rows, bool(named))
    else:
        print_in_utf8()
        print(entity_file.table(rows), end="")
        _say(f"To keep a list to edit: clozeflow entities {config} --output entities.tsv")


def _among(file: Path, sources: list["Source"]) -> "Source | None":
    path = os.path.realpath(file.expanduser())
    return next((source for source in sources if os.path.realpath(source.path) == path), None)


def _add(listed: "EditedList", rows: list["Row"], is_named: bool) -> None:
    from clozeflow.entity_file import add_rows
    from corpora.notes import note_of

    added, unsure = add_rows(listed, rows)
    if not listed.text:
        flagged = sum(bool(row.duplicate_of) for row in added)
        _say(
            f"Wrote {len(added):,} entities to {listed.file}, of which {flagged:,} may be "
            "duplicates. Delete the rows that you do not want.\n"
            f"Keep {note_of(listed.file).name} beside it: by that, they stay deleted."
        )
    elif unsure:
        _say(
            f"{listed.file} lacks {_names(unsure)}.\nIt had no {note_of(listed.file).name} to say "
            "which you deleted, so none was added. From now on, new names will be."
        )
    elif added:
        _say(f"Added to the end of {listed.file}: {_names(added)}.")
    else:
        _say(f"There is nothing new to add to {listed.file}.")
    if not is_named:
        _say(f'To use the list, set `entities = "{listed.file}"` under [data].')


def _names(rows: list["Row"]) -> str:
    more = f" and {len(rows) - _NAMED:,} more" * (len(rows) > _NAMED)
    return ", ".join(row.entity for row in rows[:_NAMED]) + more


def _say(message: str) -> None:
    print(message, file=sys.stderr)
