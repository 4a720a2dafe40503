"""What a Trainer is given, apart from TFX's way of passing it."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from typing import Any, Self

from components.corpus.delta import Delta, Fingerprints
from components.trainer.lineage import DETAILS
from components.transform.transformed import Transformed
from corpora import storage
from corpora.errors import InputError

_Kind = type[BaseException] | None


class Diverged(InputError):
    """Training gave weights that are not finite. New text then goes out with the served ones."""


class CannotKeepWeights(Exception):
    """The served weights do not fit today's index. The message says why, as a clause."""


def name_of_run(custom_config: dict[str, Any], transform_graph_path: str) -> str:
    """Names a training's checkpoints, and its logs until they get their version's number."""
    inputs = json.dumps([custom_config, transform_graph_path])
    return f"run-{hashlib.sha256(inputs.encode()).hexdigest()[:8]}"


@dataclass(frozen=True)
class Job:
    """One training of one model. As a context manager, it removes its checkpoints on success.

    Attributes:
        settings: The model's section of the config.
        model_dir: Where the SavedModel goes.
        details_dir: Where the curves and analyses for the report go.
        log_dir: Where TensorBoard's events go.
        checkpoint_dir: The same for every attempt at the same training, so that one can resume.
        base_model: The SavedModel of the first other task that this one `needs`.
        inputs: The folder of each artifact that the task `needs`, by name.
        served: The SavedModel now served, to start from. There is none in a first or a cold run.
            It may have other settings or an older format.
        served_details: What that version's training left in its `details_dir`, if that is kept.
        delta: What has changed since that training, if it says what it was trained on.
        keeps_weights: Whether to train nothing, and make today's index with the weights of
            `served`. They bring their own settings, and no word that today's text lacks.
    """

    corpus: Transformed
    settings: dict[str, Any]
    seed: int
    model_dir: str
    details_dir: str
    log_dir: str
    checkpoint_dir: str
    base_model: str | None = None
    inputs: dict[str, str] = field(default_factory=dict)
    served: str | None = None
    served_details: str | None = None
    delta: Delta | None = None
    keeps_weights: bool = False

    @classmethod
    def from_fn_args(cls, fn_args: Any) -> Self:
        """Reads the `FnArgs` that TFX's Trainer passes to a `run_fn`."""
        config = fn_args.custom_config
        key = name_of_run(config, fn_args.transform_graph_path)
        artifact = os.path.dirname(fn_args.serving_model_dir.rstrip("/"))
        corpus = Transformed(config["corpus"], fn_args.transform_graph_path, config["examples"])
        details = config.get("served_details") and str(storage.local(config["served_details"]))
        earlier = Fingerprints.read(details)
        return cls(
            corpus=corpus,
            settings=config["settings"],
            seed=config["seed"],
            model_dir=fn_args.serving_model_dir,
            details_dir=os.path.join(artifact, DETAILS),
            log_dir=os.path.join(config["logs"], config["kind"], key),
            checkpoint_dir=os.path.join(config["checkpoints"], config["kind"], key),
            base_model=config["base_model"],
            inputs=config["inputs"],
            served=config.get("served") and str(storage.local(config["served"])),
            served_details=details,
            delta=Delta.between(earlier, Fingerprints.of(corpus)) if earlier else None,
            keeps_weights=config.get("keeps_weights", False),
        )

    def __enter__(self) -> Self:
        for folder in (self.details_dir, self.log_dir, self.checkpoint_dir):
            storage.make_folder(folder)
        return self

    def __exit__(self, error: _Kind, *_: object) -> None:
        if error is None:
            storage.remove(self.checkpoint_dir)
