"""Gathers what the other steps found into `metrics.json` and `report.html`."""

import json
import os
from collections.abc import Iterable
from typing import Any

from tensorflow_metadata.proto.v0 import anomalies_pb2
from tfx import types
from tfx.dsl.components.base import base_executor

from components.corpus.corpus import Corpus
from components.evaluator.executor import FINDINGS, NOT_SCORED
from components.pusher.executor import RESULT
from components.report.analysis import ANALYSIS
from components.task import tasks
from corpora.errors import DamagedExport
from corpora.storage import read_bytes, read_json, subfolders, write_json, write_text
from serving.store import Store
from serving.store.record import now
from serving.store.withdrawal import quotes, withdraw_untrained

FORMAT_VERSION = 1


class Executor(base_executor.BaseExecutor):
    """Reads only small JSON files, so that a rerun loads no model."""

    def Do(
        self,
        input_dict: dict[str, list[types.Artifact]],
        output_dict: dict[str, list[types.Artifact]],
        exec_properties: dict[str, Any],
    ) -> None:
        uris = {key: artifacts[0].uri for key, artifacts in input_dict.items() if artifacts}
        output, provenance = exec_properties["output"], json.loads(exec_properties["provenance"])
        run: dict[str, Any] = {
            "data": Corpus(uris["corpus"]).summary,
            "anomalies": read_anomalies(uris["anomalies"]),
        }
        analyses = {}
        for name in (name for name in tasks() if f"{name}_pushed" in uris):
            pushed = uris[f"{name}_pushed"]
            found = read_json(os.path.join(uris[f"{name}_analysis"], ANALYSIS))
            analyses[name] = found = found | read_json(os.path.join(pushed, FINDINGS))
            run[name] = found.get("figures", {}) | read_json(os.path.join(pushed, RESULT))
            run[name]["changes"] = found.get("changes")
            run[name]["device"] = found["training"].get("device")
        steps = read_steps(output, since=os.path.join(pushed, RESULT))
        _write(output, provenance, run, analyses, steps)


def report_damage(
    output: str, provenance: dict[str, Any], trained: Iterable[str], error: DamagedExport
) -> None:
    """Stands in for this step in a run that ExampleGen has ended: every task is refused."""
    run = {"data": error.data | {"warnings": []}, "anomalies": [], "damage": str(error)}
    for name in trained:
        run[name] = NOT_SCORED | {
            "verdict": "refused",
            "reason": str(error),
            "version": Store(output, name).newest(),
            **dict.fromkeys(("metric", "score", "chance", "delta", "changes", "weights_of")),
            **{key: [] for key in ("comparisons", "warnings", "cautions")},
        }
    _write(output, provenance, run, {}, [])


def _write(
    output: str,
    provenance: dict[str, Any],
    found: dict[str, Any],
    analyses: dict[str, Any],
    steps: list[dict[str, Any]],
) -> None:
    from components.report.page import render  # Matplotlib, which no other step needs.

    run = {
        "format_version": FORMAT_VERSION,
        "name": provenance["name"],
        "finished_at": now(),
        "provenance": provenance,
        **found,
    }
    for name in (trained := tasks().keys() & found.keys()):
        version = run[name]["version"]
        run[name]["quotes"] = bool(version) and quotes(name, Store(output, name).record(version))
    is_refused = any(run[name]["verdict"] == "refused" for name in trained)
    run["forgotten"] = bool(provenance["config"].get("forget")) and not is_refused
    run["untrained"] = withdraw_untrained(output, trained)
    write_json(os.path.join(output, "metrics.json"), run)
    write_text(os.path.join(output, "report.html"), render(run, analyses, steps))


def read_steps(output: str, since: str) -> list[dict[str, Any]]:
    """The steps' times. Only our own runner records them, so older ones are of another run."""
    path = os.path.join(output, "steps.json")
    is_fresh = os.path.exists(path) and os.path.getmtime(path) >= os.path.getmtime(since)
    return read_json(path) if is_fresh else []


def read_anomalies(uri: str) -> list[dict[str, str]]:
    """What ExampleValidator found in each split."""
    found = []
    for folder in subfolders(uri):
        if not folder.startswith("Split-"):
            continue
        stored = read_bytes(os.path.join(uri, folder, "SchemaDiff.pb"))
        anomalies = anomalies_pb2.Anomalies.FromString(stored)
        about = sorted(anomalies.anomaly_info.items())
        if anomalies.HasField("dataset_anomaly_info"):
            about.append(("", anomalies.dataset_anomaly_info))
        split = folder.removeprefix("Split-")
        found += [
            {"split": split, "feature": feature, "description": info.description}
            for feature, info in about
        ]
    return found
