"""Fills in the report's template. Jinja escapes every value."""

import json
import platform
from collections.abc import Iterator
from importlib import metadata
from typing import Any

import jinja2

from components.report import charts
from components.task import tasks_in
from corpora.records import BLANK

_PACKAGES = ("clozeflow", "tfx", "tensorflow", "keras", "apache-beam", "numba", "numpy")


def render(run: dict[str, Any], analyses: dict[str, Any], steps: list[dict[str, Any]]) -> str:
    """The page for `run`, the content of `metrics.json`, with each model's analysis."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": "{:.1%}".format, "number": "{:,}".format}
    environment.globals |= {"run": run, "charts": charts, "blank": BLANK}
    parts = environment.get_template("parts.html").module
    sections = {
        task.name: environment.from_string(task.report).render(
            task=task, model=run[task.name], analysis=analyses[task.name], parts=parts
        )
        for task in tasks_in(analyses)
    }
    return environment.get_template("report.html").render(
        tasks=tasks_in(run),
        sections=sections,
        analyses=analyses,
        parts=parts,
        steps=steps,
        config=to_toml(run["provenance"]["config"]),
        packages={"Python": platform.python_version(), **dict(_versions())},
    )


def to_toml(table: dict[str, Any], name: str = "") -> str:
    """A config as text that `clozeflow run` reads. Keys with no value are left out."""
    tables = {key: value for key, value in table.items() if isinstance(value, dict)}
    text = "".join(
        f"{key} = {_toml_value(value)}\n"
        for key, value in table.items()
        if key not in tables and value is not None
    )
    heading = f"\n[{name}]\n" if name and text else ""
    inner = (to_toml(value, f"{name}.{key}".lstrip(".")) for key, value in tables.items())
    return heading + text + "".join(inner)


def _toml_value(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (f"{key} = {_toml_value(item)}" for key, item in value.items() if item is not None)
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml_value, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _versions() -> Iterator[tuple[str, str]]:
    for package in _PACKAGES:
        try:
            yield package, metadata.version(package)
        except metadata.PackageNotFoundError:  # Run from a source tree, as Bazel does.
            continue
