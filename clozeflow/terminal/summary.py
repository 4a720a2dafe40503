"""What a run says at its end: the figures, the versions, and what to type next."""

import os
import shlex
import shutil
import sys
from typing import Any

from clozeflow.terminal.changes import describe_changes
from components.task import Task, tasks, tasks_in
from tfx_pipeline.layout import Layout

MAY_QUOTE = "It may quote posts that have been deleted or made private since it was trained."


def short(path: str) -> str:
    """The path as the user would type it here."""
    relative = os.path.relpath(path)
    return shlex.quote(path if relative.startswith("..") else relative)


def program(name: str) -> str:
    """A command of this install: its bare name if that finds it, or else its path."""
    path = os.path.join(os.path.dirname(sys.executable), name)
    return name if shutil.which(name) == path or not os.path.exists(path) else short(path)


def results(metrics: dict[str, Any]) -> list[str]:
    lines = [f"REFUSED. {damage}", ""] if (damage := metrics.get("damage")) else []
    for name, task in tasks().items():
        if result := metrics.get(name):
            more = ([] if damage else _verdict(task, result)) + _served(result)
            lines += [f"{task.title:<13} {result['summary']}", *(f"{'':<14}{m}" for m in more)]
        elif left := metrics["untrained"].get(name):
            fate = "its versions are DELETED" if metrics.get("forgotten") else _untrained(**left)
            lines.append(f"{task.title:<13} not trained: {fate}")
    if metrics.get("forgotten"):
        lines.append(f"{'Forgotten':<14}all earlier versions, exams, logs and caches are deleted")
    elif metrics.get("provenance", {}).get("config", {}).get("forget"):
        lines.append(
            f"{'NOT FORGOTTEN':<14}Nothing was deleted, since not every model passed. Mend that, "
            "and run again with --forget."
        )
    if private := metrics["data"].get("private"):
        lines.append(f"{'Private':<14}{private:,} left out, such as drafts or internal notes")
    devices = {task.title: metrics[task.name].get("device") for task in tasks_in(metrics)}
    if used := {title: device for title, device in devices.items() if device}:
        each = [f"{device} ({title})" for title, device in used.items()]
        alike = set(used.values())
        lines.append(f"{'Trained on':<14}{', '.join(alike if len(alike) == 1 else each)}")
    for anomaly in metrics["anomalies"]:
        lines.append(f"{'Data changed':<14}{anomaly['feature']}: {anomaly['description']}")
    return lines


def _served(result: dict[str, Any]) -> list[str]:
    """What to know of the version that is served, where that is not this run's model."""
    if not result["version"] or not (result["verdict"] == "refused" or _is_rolled_back(result)):
        return []
    return [f"Version {result['version']} is still served." + f" {MAY_QUOTE}" * result["quotes"]]


def _is_rolled_back(result: dict[str, Any]) -> bool:
    return result["verdict"] == "unchanged" and "rolled back" in result["reason"]


def _untrained(version: int, moved_to: str | None) -> str:
    if not moved_to:
        return f"version {version} is still served"
    return (
        f"version {version} is NO LONGER SERVED, since it shows posts that may be gone by now.\n"
        f"{'':<14}It is kept in {short(moved_to)}. To serve one again, add it to `models`."
    )


def _verdict(task: Task, result: dict[str, Any]) -> list[str]:
    if result["verdict"] == "refused":
        lines = [f"REFUSED. {result['reason']}"]
        if changes := result["changes"]:
            lines += [f"Against version {changes['old']}:"]
            lines += [f"  {line}" for line in describe_changes(task, changes, 5)]
        return lines
    if _is_rolled_back(result):
        return [f"unchanged. {result['reason']}"]
    if result["verdict"] == "unchanged":
        return [f"unchanged: version {result['version']} is already this model"]
    if result["verdict"] == "refreshed":
        weights = f"the new text, with the weights of version {result['weights_of']}"
        return [f"refreshed as version {result['version']}: {weights}", result["reason"]]
    lines = [f"pushed as version {result['version']}"]
    lines += [f"Warning: {caution}" for caution in result["cautions"]]
    for row in result["comparisons"]:
        change = task.metrics[row["metric"]].show_change
        lines.append(
            f"{change(row['candidate_score'] - row['score'])} against version {row['version']} on "
            f"{row['examples']:,} examples "
            f"(95% interval: {change(row['low'])} to {change(row['high'])})"
            + ", not counted"
            * (row["result"] == "not counted")
        )
    return lines


def next_steps(output: str, metrics: dict[str, Any], **texts: str) -> list[str]:
    """Where the report is, and what to type. `texts` has a text to try, by command."""
    layout, clozeflow, folder = Layout(output), program("clozeflow"), short(output)
    served = [task for task in tasks_in(metrics) if metrics[task.name]["version"]]
    commands = [
        f"{clozeflow} {command} {folder} {shlex.quote(texts.get(command, text))}"
        for command, text in filter(None, (task.command for task in served))
    ]
    results = (metrics[task.name] for task in served)
    if any(
        result["verdict"] in ("pushed", "refreshed") and result["previous"] for result in results
    ):
        commands.append(f"{clozeflow} diff {folder}")
    commands += [
        f"{clozeflow} serve {folder}",
        f"{program('tensorboard')} --logdir {short(layout.logs)}",
    ]
    lines = [f"{'Report':<14}{short(layout.report)}"]
    if served:
        lines += ["", "Next:", *(f"  {command}" for command in commands)]
    return lines
