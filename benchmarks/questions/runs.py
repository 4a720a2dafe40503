"""Whole runs of the pipeline, which a benchmark keeps in its work folder and reads back."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import clozeflow
from benchmarks.prepare import newest
from components.corpus.corpus import Corpus
from components.passages.stored import StoredPassages
from keras_models.catalogue import Catalogue


class Run(NamedTuple):
    """A finished run, and the minutes of CPU time that it took."""

    output: Path
    minutes: float

    @property
    def passages(self) -> StoredPassages:
        return StoredPassages(newest(self.output, "Passages/passages"))

    @property
    def catalogue(self) -> Catalogue:
        return Corpus(newest(self.output, "ExampleGen/corpus")).catalogue


def run(output: Path, data: dict[str, Any], encoder: str | None, **qa: Any) -> Run:
    """Runs the config, unless the folder holds a finished run."""
    done = output / "minutes.json"
    if not done.exists():
        config = {"output": str(output), "data": data, "qa": {"quote": True, **qa}}
        before = os.times()
        clozeflow.run(config | ({"encoder": {"model": encoder}} if encoder else {}))
        done.write_text(json.dumps((sum(os.times()[:4]) - sum(before[:4])) / 60))
    return Run(output, json.loads(done.read_text()))


def wiki(data: Path) -> dict[str, Any]:
    return {"posts": [f"{data}/wiki/pages"], "entities": f"{data}/wiki/entities.txt"}
