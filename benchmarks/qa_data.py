"""What the benchmarks of the fill-in-the-blank models share: the data sets, and one measurement."""

import argparse
import hashlib
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.prepare import job_in, prepare
from components.evaluator.exam import SavedModel
from components.tasks.embeddings import trainer as embeddings
from components.tasks.qa import trainer as qa
from components.tasks.qa.exam import QAExam
from components.trainer.job import Job
from components.trainer.lineage import read_summary
from keras_models.qa.settings import QASettings

PREAMBLE = "I was wondering about this the other day."


def foldoc(data: Path) -> dict[str, Any]:
    folder = data / "foldoc"
    questions = {"train": [f"{folder}/train.jsonl"], "eval": [f"{folder}/dev.jsonl"]}
    posts, entities = [f"{folder}/posts.jsonl.gz"], f"{folder}/entities.txt"
    return {"data": {"posts": posts, "questions": questions, "entities": entities}}


def spades_small(data: Path) -> dict[str, Any]:
    """SPADES's training split is not public, so its test split stands in."""
    folder = data / "spades"
    split = {"train": [f"{folder}/test.json.gz"], "eval": [f"{folder}/dev.json.gz"]}
    return {"data": {"facts": f"{folder}/triples.tsv.gz", "questions": split}}


def _site(path: str) -> Callable[[Path], dict[str, Any]]:
    return lambda data: {"data": {"posts": [f"{data}/stackexchange/{path}"]}}


CONFIGS = {
    "foldoc": foldoc,
    "spades-small": spades_small,
    "devops": _site("devops/posts.csv.gz"),
    "crypto": _site("crypto.csv.gz"),
}


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("--data", type=lambda path: Path(path).resolve(), default="../shared/data")
    made.add_argument(
        "--work",
        type=lambda path: Path(path).resolve(),
        help="A folder that keeps the data and the finished trainings, so that a run can be "
        "resumed. Empty it after a change to the code.",
    )
    return made


@contextmanager
def work_folder(kept: Path | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield kept or Path(folder)


class Result(NamedTuple):
    """The exam's figures, whether each question was answered, and the Trainer's CPU time.

    The figures include the number of `epochs`, and `moved_by_preamble`: the share of the first
    answers that change when `PREAMBLE` is put before each question.
    """

    figures: dict[str, float]
    right: np.ndarray
    minutes: float


class Study:
    """One data set, prepared once and trained on many times."""

    def __init__(self, config: dict[str, Any], folder: Path) -> None:
        self._folder = folder
        self.prepared = prepare(config, folder / "prepared")

    def measure(self, settings: dict[str, Any], seed: int = 0) -> Result:
        """Trains with `passages = false`, and puts the evaluation questions to the SavedModel."""
        whole = QASettings(**settings, passages=False)
        key = hashlib.sha256(json.dumps([whole.model_dump(), seed]).encode()).hexdigest()[:12]
        kept = self._folder / f"{key}.json"
        if not kept.exists():
            with tempfile.TemporaryDirectory() as folder:
                job = self.job(Path(folder), whole, seed)
                started = time.process_time()
                qa.train(job)
                minutes = (time.process_time() - started) / 60
                figures, right = self.examine(job.model_dir)
                figures["epochs"] = len(read_summary(folder)["history"])
                kept.write_text(json.dumps([figures, right, minutes]))
        figures, right, minutes = json.loads(kept.read_text())
        return Result(figures, np.array(right), minutes)

    def job(self, folder: Path, settings: QASettings, seed: int = 0) -> Job:
        vectors = self._vectors if settings.warm_start else None
        return job_in(folder, self.prepared.corpus, settings.model_dump(), seed, vectors)

    @cached_property
    def _vectors(self) -> str:
        job = job_in(self._folder / "vectors", self.prepared.corpus, {})
        if not Path(job.details_dir, "summary.json").exists():
            with job:
                embeddings.run(job)
        return job.model_dir

    def examine(self, model_dir: str) -> tuple[dict[str, float], list[bool]]:
        exam, model = QAExam(), SavedModel(model_dir)
        rows: list[dict[str, Any]] = [
            exam.features | {"question": q.text, "context": " ".join(q.context), "answer": q.answer}
            for q in self.prepared.questions
        ]
        figures, predictions = exam.evaluate("questions", model, rows)
        longer = [row | {"question": f"{PREAMBLE} {row['question']}"} for row in rows]
        given = [reply["answers"][0] for reply in model.call("serving_default", longer)]
        figures["moved_by_preamble"] = float(np.mean(predictions["prediction"] != given))
        model.close()
        return figures, (predictions["rank"] == 1).tolist()
