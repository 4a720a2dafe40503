"""`clozeflow versions`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from serving.store import stores

_HEADINGS = ("model", "version", "pushed (UTC)", "score", "config", "data", "")


def versions(
    output: Annotated[Path, typer.Argument(help="A run's output folder.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every metric and the whole config, as JSON.")
    ] = False,
) -> None:
    """List the pushed versions, with their scores and the fingerprints of their config and data.

    Example: clozeflow versions runs/wiki
    """
    from components.task import tasks_in

    listed, pushed = [], stores(output)
    metrics = {task.name: task.metrics for task in tasks_in(pushed)}
    for kind in dict.fromkeys([*metrics, *pushed]):
        known = pushed[kind].records()
        for version, record in known.items():
            listed.append({"model": kind, "version": version, "served": version == max(known)})
            listed[-1] |= _facts(record) if record else {}
    if as_json:
        print(json.dumps(listed, indent=2))
        return
    rows = [_HEADINGS, *(_row(facts, metrics.get(str(facts["model"]), {})) for facts in listed)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _facts(record: dict[str, Any]) -> dict[str, Any]:
    return {
        "pushed_at": record["pushed_at"],
        "restores": record.get("restores"),
        "verdict": "refreshed" if record["evaluation"].get("weights_of") else "pushed",
        "weights_of": record["evaluation"].get("weights_of"),
        **{key: record["evaluation"][key] for key in ("metric", "score", "metrics", "model_hash")},
        **record["evaluation"].get("figures", {}),
        **record["provenance"],
    }


def _row(facts: dict[str, Any], metrics: Mapping[str, Any]) -> tuple[str, ...]:
    notes = ["served"] if facts["served"] else []
    if facts.get("restores"):
        notes.append(f"rollback to {facts['restores']}")
    if facts.get("weights_of"):
        notes.append(f"refreshed: new text, weights of {facts['weights_of']}")
    cells = ["-"] * 4
    if "metric" in facts:
        metric, score = metrics.get(facts["metric"]), facts["score"]
        cells = [
            facts["pushed_at"][:16].replace("T", " "),
            f"{metric.show(score)} {metric.title}" if metric else f"{score:.3f} {facts['metric']}",
            facts["config_fingerprint"][:8],
            facts["data_fingerprint"][:8],
        ]
    return facts["model"], str(facts["version"]), *cells, ", ".join(notes)
