"""The changes between two models as lines of text, for `diff` and for a refusal."""

from collections.abc import Iterator
from typing import Any

from components.task import Task

_WIDTH = 110


def describe_changes(task: Task, changes: dict[str, Any], most: int) -> list[str]:
    """Shows the first `most` of each list."""
    lines = (line[:_WIDTH] + "…" * (len(line) > _WIDTH) for line in _lines(task, changes, most))
    return [line.replace("\n", " ") for line in lines]


def _lines(task: Task, changes: dict[str, Any], most: int) -> Iterator[str]:
    metric, counts, unit = task.metrics[changes["metric"]], changes["counts"], changes["unit"]
    if changes["examples"]:
        yield (
            f"{metric.title} {metric.show(changes['old_score'])} -> "
            f"{metric.show(changes['new_score'])} on {changes['examples']:,} {unit} (95% interval: "
            f"{metric.show_change(changes['low'])} to {metric.show_change(changes['high'])})"
        )
    else:
        yield f"no {unit} to compare the two on"
    for key in ("gained", "lost"):
        listed = ", ".join([*changes[key][:most], *["…"] * (len(changes[key]) > most)])
        yield f"{counts[key]:,} {changes['names_are']} {key}{': ' * bool(listed)}{listed}"
    for key in ("newly_wrong", "newly_right"):
        if counts[key]:
            yield f"{counts[key]:,} {unit} {key.replace('_', ' ')}:"
        for row in changes[key][:most]:
            yield f"  {_around_blank(row['text'])}"
            yield f"    {row['old']} -> {row['new']}" + f" (right: {row['answer']})" * (
                key == "newly_wrong" and row["answer"] != row["old"]
            )
    if changes["slices"]:
        yield "slices that moved:"
    for row in changes["slices"][:most]:
        scores = f"{metric.show(row['old'])} -> {metric.show(row['new'])}"
        yield f"  {row['slice']}: {scores} on {row['count']:,}"
    if changes["neighbors"]:
        yield "words whose neighbours changed most:"
    for row in changes["neighbors"][:most]:
        yield f"  {row['word']}: {', '.join(row['old'][:4])} -> {', '.join(row['new'][:4])}"


def _around_blank(text: str) -> str:
    start = text.find("_blank_") - _WIDTH // 2
    return f"…{text[start:]}" if start > 0 and len(text) > _WIDTH else text
