"""Whole runs of the pipeline, which a benchmark keeps in its work folder and reads back."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import clozeflow
from benchmarks.prepare import newest
from components.corpus.corpus import Corpus
from components.passages.stored import StoredPassages
from components.tasks.qa.wording import wording_of
from keras_models.catalogue import Catalogue
from keras_models.retrieval.retriever import Retriever


class Run(NamedTuple):
    """A finished run, and the minutes of CPU time that it took."""

    output: Path
    minutes: float

    @property
    def passages(self) -> StoredPassages:
        return StoredPassages(newest(self.output, "Passages/passages"))

    @property
    def corpus(self) -> Corpus:
        return Corpus(newest(self.output, "ExampleGen/corpus"))

    @property
    def catalogue(self) -> Catalogue:
        return self.corpus.catalogue

    def retriever(self, language: Any, has_encoder: bool) -> Retriever:
        """One over the run's passages, with the weights that every model starts from."""
        stored = self.passages
        table, encoder = stored.table(), stored.encoder() if has_encoder else None
        vectors = stored.vectors().of(table["key"].to_numpy()) if encoder else None
        wording = wording_of(self.corpus, None, filter(None, [encoder]))
        return Retriever(table, encoder, vectors, language=language, wording=wording)


def run(output: Path, data: dict[str, Any], encoder: str | None, **qa: Any) -> Run:
    config = {"data": data, "qa": {"quote": True, **qa}}
    return _run(output, config | ({"encoder": {"model": encoder}} if encoder else {}))


def from_init(
    output: Path, *arguments: str | Path, entities: bool = True, reranker: bool = True
) -> Run:
    """Runs the config that `init` prints.

    To save time, it may do without `entities`, which no search or excerpt uses, and without the
    `reranker`, which no search does.
    """
    command = [sys.executable, "-m", "clozeflow", "init", *map(str, arguments)]
    config = tomllib.loads(subprocess.check_output(command, text=True))
    if not entities:
        config["data"].pop("propose_entities", None)
    return _run(output, {key: own for key, own in config.items() if reranker or key != "reranker"})


def _run(output: Path, config: dict[str, Any]) -> Run:
    """Runs the config, unless the folder holds a finished run."""
    done = output / "minutes.json"
    if not done.exists():
        before = os.times()
        clozeflow.run(config | {"output": str(output)})
        done.write_text(json.dumps((sum(os.times()[:4]) - sum(before[:4])) / 60))
    return Run(output, json.loads(done.read_text()))
