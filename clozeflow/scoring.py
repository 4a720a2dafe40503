"""Scores saved models on test files, through the same exams as the gate."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from clozeflow.calls.results import frame, html_table
from components.evaluator.exam import Exam, Figures, SavedModel
from components.evaluator.predictions import Predictions, Row
from components.task import Task, tasks
from corpora import read
from corpora.errors import InputError
from corpora.kinds import kind_of
from corpora.source import Source
from serving import store
from serving.limits import MAX_ROW_CHARACTERS

Place = str | os.PathLike[str]
_IN_MEMORY = "records"


class Evaluation(dict[str, Any]):
    """What `clozeflow evaluate --json` prints: the figures over all files, and under `files`.

    Attributes:
        predictions: Each example in order, with its `file` and what the model made of it.
    """

    predictions: list[Row]

    def to_frame(self) -> Any:
        """The predictions as a pandas DataFrame."""
        return frame(self.predictions)

    def _repr_html_(self) -> str:
        """A table for each file, of the figures that the command prints."""
        tables = []
        for file in self["files"]:
            headings = {"file": "file", "count": "count"} | {
                key: heading
                for key, heading in tasks()[file["model"]].test_files[file["kind"]].items()
                if key in file
            }
            tables.append(html_table([*headings.values()], [[file[key] for key in headings]]))
        return "".join(tables)


def evaluate(
    model: Place, tests: Place | Iterable[Place] | Iterable[Mapping[str, Any]]
) -> Evaluation:
    """Scores the models of an output folder, or one SavedModel.

    Args:
        tests: One or more files, folders or globs; or the rows of such a file, as dicts or as a
            DataFrame.

    Raises:
        InputError: For a file that is no test or is malformed, or a model that is not there.
    """
    if hasattr(tests, "to_json"):
        tests = json.loads(tests.to_json(orient="records"))
    given: list[Any] = [tests] if isinstance(tests, str | os.PathLike) else [*tests]
    if not given:
        raise InputError("There is nothing to evaluate on.\nGive a test file, or its rows.")
    if not isinstance(given[0], Mapping):
        return _score_files(model, [os.fspath(path) for path in given])
    with _as_file(given) as path:
        found = _score_files(model, [path])
    for row in (*found["files"], *found.predictions):
        row["file"] = _IN_MEMORY
    return found


@contextmanager
def _as_file(records: list[Mapping[str, Any]]) -> Iterator[str]:
    """So that rows are read exactly as a file's are."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(dict(record), default=list) + "\n" for record in records)
        file.flush()
        try:
            yield file.name
        except InputError as error:
            message = str(error).replace(f"{file.name}, line", "record")
            raise InputError(message.replace(file.name, _IN_MEMORY)) from None


def _score_files(model: Place, paths: list[str]) -> Evaluation:
    store.kinds(model)
    sources = [file for path in paths for file in read.files(Source(path=path))]
    # Every file is read through first, so that a fault in one shows before TensorFlow starts.
    tests = [(source.path, *_read(model, source)) for source in sources]
    found = Evaluation()
    scored: dict[int, tuple[Figures, Predictions]] = {}
    for task in tasks().values():
        if not any(taker is task for _, taker, _, _ in tests):
            continue
        exam: Exam = task.load_exam()
        with closing(SavedModel(store.resolve(model, task.name))) as saved:
            for wanted in task.test_files:
                own = {
                    place: exam.evaluate(kind, saved, examples)
                    for place, (_, taker, kind, examples) in enumerate(tests)
                    if taker is task and kind == wanted
                }
                # A figure that two tasks share at the top is the first one's.
                overall = exam.overall(wanted, [*own.values()]) if own else {}
                found |= {name: overall[name] for name in overall if name not in found}
                scored |= own
    found["files"], found.predictions = [], []
    for place, (path, task, kind, _) in enumerate(tests):
        figures, predictions = scored[place]
        found["files"].append({"file": path, "model": task.name, "kind": kind, **figures})
        found.predictions += [{"file": path, **row} for row in predictions.rows()]
    return found


def _read(model: Place, source: Source) -> tuple[Task, str, list[Row]]:
    kind = kind_of(source)
    task = _task_for(kind, source, store.kinds(model))
    store.resolve(model, task.name)
    examples = list(task.load_exam().read(kind, source))
    if not examples:
        raise InputError(
            f"{source.path}: the file has no records, or none that was judged.\nLeave it out."
        )
    for number, example in enumerate(examples, 1):
        length = max(len(value) for value in ("", *example.values()) if isinstance(value, str))
        if length > MAX_ROW_CHARACTERS:
            raise InputError(
                f"{source.path}: record {number} has {length:,} characters, and the limit is "
                f"{MAX_ROW_CHARACTERS:,}.\nShorten it, or leave it out."
            )
    return task, kind, examples


def _task_for(kind: str, source: Source, pushed: list[str]) -> Task:
    takers = [task for task in tasks().values() if kind in task.test_files]
    if there := [task for task in takers if task.name in pushed]:
        return there[0]
    # Any unknown file is taken for posts, so those are a test only for a model that is there.
    if takers and kind != "posts":
        return takers[0]
    tests = (f"{kind} for {task.name}" for task in tasks().values() for kind in task.test_files)
    raise InputError(
        f"{source.path}: this looks like a file of {kind}, which is no test of these models.\n"
        f"The kinds of test are: {', '.join(tests)}."
    )
