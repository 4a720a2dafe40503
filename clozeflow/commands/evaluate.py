"""`clozeflow evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from clozeflow.querying import MODEL_HELP, print_table


def evaluate(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help=MODEL_HELP)],
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE…", help="Questions, tagged posts, word similarities or analogies."
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    predictions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write each example and its prediction, as JSON Lines."),
    ] = None,
) -> None:
    """Score the models on test files.

    A question names the posts that answer it (sources), phrases of a right excerpt (holds), or
    entities (answers). A word pair or an analogy with an unknown word is left out.

    Example: clozeflow evaluate runs/wiki questions.jsonl
    """
    from clozeflow import scoring
    from clozeflow.output_file import replacing
    from components.task import tasks, tasks_in

    results = scoring.evaluate(model, files)
    if predictions:
        with replacing(predictions) as path, path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in results.predictions)
    if as_json:
        print(json.dumps(results))
        return
    for task in tasks_in(tasks()):
        for kind, headings in task.test_files.items():
            scored = [f for f in results["files"] if (f["model"], f["kind"]) == (task.name, kind)]
            shown = [key for key in headings if any(key in file for file in scored)]
            rows = [[f["file"], str(f["count"]), *(_figure(f, k) for k in shown)] for f in scored]
            if rows:
                print_table([[kind, "count", *(headings[key] for key in shown)], *rows])


def _figure(file: dict[str, Any], key: str) -> str:
    if key not in file:
        return "-"
    if key.startswith("count"):
        return str(file[key])
    return "not scored" if key == "score" and not file["count"] else f"{file[key]:.4f}"
