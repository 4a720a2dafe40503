"""The pipeline's own ExampleGen and Transform, for benchmarks that go on to train many times."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from components.trainer.job import Job
from components.transform.transformed import Transformed
from corpora.records import Question
from tfx_pipeline.config import Config
from tfx_pipeline.config_file import load_config
from tfx_pipeline.inputs import inputs_of
from tfx_pipeline.layout import Layout
from tfx_pipeline.local import run_locally


class Prepared(NamedTuple):
    corpus: Transformed
    questions: list[Question]


def prepare(config: Mapping[str, Any], folder: str | os.PathLike[str]) -> Prepared:
    """Prepares the config's data in `folder`, or reuses what the same config left there."""
    checked = load_config({**config, "output": os.fspath(folder)})
    done, wanted = Path(folder, "prepared.json"), checked.model_dump(include={"data", "models"})
    wanted["embeddings"] = checked.embeddings.model_dump(include={"min_count", "score", "window"})
    if not done.exists() or json.loads(done.read_text()) != wanted:
        _run(checked)
        done.write_text(json.dumps(wanted))

    corpus = transformed_in(folder)
    rows = corpus.test_set("qa") if "qa" in inputs_of(checked).tasks else []
    rows = [row for row in rows if not row["made"]]
    asked = (Question(r["question"], tuple(r["context"].split()), r["answer"]) for r in rows)
    return Prepared(corpus, list(asked))


def transformed_in(output: str | os.PathLike[str]) -> Transformed:
    """What the latest run in an output folder prepared."""
    names = ("ExampleGen/corpus", "Transform/transform_graph", "Transform/transformed_examples")
    return Transformed(*(newest(output, name) for name in names))


def newest(output: str | os.PathLike[str], artifact: str) -> str:
    versions = Path(Layout(output).artifacts, artifact).iterdir()
    return str(max(versions, key=lambda path: int(path.name)))


def job_in(
    folder: str | os.PathLike[str],
    corpus: Transformed,
    settings: dict[str, Any],
    seed: int = 0,
    vectors: str | None = None,
) -> Job:
    """A Trainer's job that writes everything under `folder`."""
    model, details, logs, checkpoints = (
        os.path.join(folder, name) for name in ("model", "details", "logs", "checkpoints")
    )
    return Job(corpus, settings, seed, model, details, logs, checkpoints, vectors)


def _run(config: Config) -> None:
    os.environ.setdefault("NO_GCE_CHECK", "true")
    from tfx_pipeline.preparation import assemble, prepare_data

    pipeline = assemble(config, prepare_data(config, inputs_of(config)))
    pipeline.enable_cache = False  # So that the newest artifacts are this config's.
    run_locally(pipeline, Layout(config.output))
