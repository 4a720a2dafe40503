"""Making today's index with the weights of an earlier version."""

import os
import pkgutil
from typing import Any

from tfx.components.trainer.fn_args_utils import FnArgs
from tfx.utils import path_utils

from components.corpus import inventory
from components.corpus.corpus import Corpus
from components.corpus.delta import Fingerprints
from components.task import tasks
from components.trainer.job import CannotKeepWeights
from components.trainer.lineage import DETAILS
from corpora import storage
from serving.store import Store
from serving.store.record import Record

CALL = "call.json"
"""In a Trainer's artifact: the `custom_config` and the `transform_graph_path` of its `run_fn`."""


def has_other_text(record: Record, corpus: Corpus) -> bool:
    """Whether a version was made from other posts or entities than the corpus has."""
    if text := record.get("evaluation", {}).get("text"):
        return bool(text != corpus.summary.get("text"))
    files = record.get("provenance", {}).get("data_fingerprint")  # All that formats 1 and 2 say.
    return bool(files != corpus.summary.get("fingerprint", "").partition("-")[0])


def starting_from(store: Store, version: int) -> dict[str, Any]:
    """The keys of `custom_config` that give a `Job` this version as the one `served`."""
    return {"served": store.path(version), "served_details": store.details(version)}


def refresh(trained: str, store: Store, version: int, artifact: str) -> None:
    """Repeats the call that made the artifact `trained`, keeping a version's weights.

    Raises:
        CannotKeepWeights: If they do not fit.
    """
    if not storage.is_file(path := os.path.join(trained, CALL)):
        raise CannotKeepWeights("the new model was not made by a Trainer")
    call, scratch = storage.read_json(path), os.path.join(artifact, "scratch")
    config = call["custom_config"]
    config |= starting_from(store, version)
    config |= {"keeps_weights": True, "logs": scratch, "checkpoints": scratch}
    for folder in (model := path_utils.serving_model_dir(artifact), f"{artifact}/{DETAILS}"):
        storage.remove(folder)
    pkgutil.resolve_name(tasks()[store.kind].run_fn)(FnArgs(**call, serving_model_dir=model))
    storage.remove(scratch)
    now = Fingerprints.of(corpus := Corpus(config["corpus"]))
    if then := Fingerprints.read(config["served_details"]):
        now = now.with_weights_of(then)
    now.write(os.path.join(artifact, DETAILS))
    add_inventory(corpus, artifact)


def add_inventory(corpus: Corpus, artifact: str) -> None:
    """The hashes go among the details, which are published, and the names beside them."""
    storage.copy(corpus.uri, os.path.join(artifact, DETAILS), [inventory.HASHES])
    storage.copy(corpus.uri, artifact, [inventory.NAMES])
