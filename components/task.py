"""What a task declares, and the registry that the graph, gate, report and commands loop over.

A task is registered by being in `components/tasks/`: a folder whose `__init__.py` defines `TASK`,
or one module that does. Commands import it, so code that needs TensorFlow is named by its path.
"""

import functools
import importlib
import pkgutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import BaseModel

_FOLDERS = "components.tasks"


class Metric(NamedTuple):
    """A score by which the gate judges. Higher is better. A share is shown as a percentage."""

    title: str
    is_share: bool = True

    def show(self, score: float) -> str:
        return f"{score:.1%}" if self.is_share else f"{score:.3f}"

    def show_change(self, change: float) -> str:
        return f"{100 * change:+z.1f} points" if self.is_share else f"{change:+z.3f}"


class Floor(NamedTuple):
    """The key under `[gate]` for the least score that is pushed, and the least that it may be."""

    key: str
    description: str
    lowest: float = 0


@dataclass(frozen=True, kw_only=True)
class Task:
    """One kind of model, from its settings to its section of the report.

    Attributes:
        name: Its name in `models`, in the config's sections, in `metrics.json` and to a server.
        title: What the summary and the report call it.
        step_name: What the names of its steps begin with, as in `QATrainer`.
        settings: Its section of the config. Every key has a default.
        run_fn: The path of the function that TFX's Trainer calls. It makes a `Job` of its argument,
            saves the signatures in `job.model_dir` with `serving.export.save`, and writes
            `summary.json` in `job.details_dir`. That file's `history` is charted in the report,
            and its `figures` are recorded with the version. With `job.keeps_weights` it trains
            nothing, or raises `CannotKeepWeights`.
        test_set: The path of its `components.example_gen.test_set.TestSet`.
        exam: The path of its `components.evaluator.exam.Exam`, which scores a model on that.
        metrics: The metrics that its exam may name.
        steps: The paths of the functions that build the steps which it needs beyond ExampleGen and
            Transform. Each takes the config, the artifacts so far by name, and the fingerprints,
            and returns a TFX node. Tasks that name the same function share one step.
        needs: What its Trainer is given in `job.inputs`, besides the corpus: outputs of its
            `steps` by name, and other tasks' models by their tasks' names.
        does_without: Those of `needs` for which these settings have no use. They are left out of
            `job.inputs`, and a step that no task has a use for is not run.
        test_settings: The keys of its section that name files for its test set. They do not bear
            on training.
        is_default: Whether it is trained on this `[data]` when the config has no `models`.
        check: Raises `ValueError` if its settings do not fit the `[data]`.
        check_files: Raises `InputError` if a file that its settings name cannot be used.
        min_count: How often a word must occur for it to want that word in the vocabulary.
        analyzers: What Transform is to count for it: the arguments for each function's path. That
            function takes the corpus and those, and returns a `beam.CombineFn` from batches of
            documents to arrays. The Trainer finds them in `job.corpus.arrays(function's name)`.
        analyse: The path of a function from a `components.report.analysis.Trained` to what its
            section of the report shows. The result's `figures` go into `metrics.json`. The report
            opens with a `baseline` (`name`, `score`) among those, and with the result's `advice`.
        report: The Jinja template of that section. By default it is a table of the figures.
        test_files: For each kind of file that `evaluate` takes, its figures and their headings.
        command: The command that tries the model, and a text to give it.
        is_main: Whether it comes first in listings, and is meant when no task is named.
    """

    name: str
    title: str
    step_name: str
    settings: type[BaseModel]
    run_fn: str
    test_set: str
    exam: str
    metrics: Mapping[str, Metric]
    floor: Floor | None = None
    steps: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    does_without: Callable[[Any], Collection[str]] = lambda settings: ()
    test_settings: tuple[str, ...] = ()
    is_default: Callable[[Any], bool] = lambda data: False
    check: Callable[[Any, Any], None] = lambda settings, data: None
    check_files: Callable[[Any], None] = lambda settings: None
    min_count: Callable[[Any], int | None] = lambda settings: None
    analyzers: Callable[[Any], Mapping[str, list[Any]]] = lambda settings: {}
    analyse: str | None = None
    report: str = "{{ parts.figures(model) }}{{ parts.curves(analysis.training) }}"
    test_files: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    command: tuple[str, str] | None = None
    is_main: bool = False

    def needed_with(self, settings: Any) -> list[str]:
        return [name for name in self.needs if name not in self.does_without(settings)]

    def load_exam(self) -> Any:
        return pkgutil.resolve_name(self.exam)()


@functools.cache
def tasks() -> dict[str, Task]:
    """Every task by name, in the alphabetical order of their folders."""
    folders = pkgutil.iter_modules(importlib.import_module(_FOLDERS).__path__)
    modules = (importlib.import_module(f"{_FOLDERS}.{folder.name}") for folder in folders)
    return {module.TASK.name: module.TASK for module in modules}


def tasks_in(names: Mapping[str, Any] | list[str]) -> list[Task]:
    """The tasks with these names, in the order in which listings show them."""
    found = (task for task in tasks().values() if task.name in names)
    return sorted(found, key=lambda task: not task.is_main)
