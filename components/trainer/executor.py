"""Runs a task's training, from the served version if there is one, or reuses a pushed model."""

import hashlib
import json
import logging
import os
from typing import Any

from tfx import types
from tfx.components.trainer import executor
from tfx.types import standard_artifacts
from tfx.utils import path_utils

from components.corpus.corpus import Corpus
from components.corpus.delta import Fingerprints
from components.task import tasks
from components.trainer.job import CannotKeepWeights, Diverged
from components.trainer.lineage import DETAILS, Lineage
from components.trainer.refresh import CALL, add_inventory, has_other_text, refresh, starting_from
from corpora import storage
from serving.store import Store

_LOG = logging.getLogger("clozeflow")


class Executor(executor.GenericExecutor):
    """Looks for the served version when it runs.

    Were that version an input, each push would make TFX's cache miss, and the next run would
    train again on the same data.
    """

    def Do(
        self,
        input_dict: dict[str, list[types.Artifact]],
        output_dict: dict[str, list[types.Artifact]],
        exec_properties: dict[str, Any],
    ) -> None:
        config, artifact = json.loads(exec_properties["custom_config"]), output_dict["model"][0].uri
        task, store = tasks()[config["kind"]], Store(config["output"], config["kind"])
        needs = [name for name in task.needs if input_dict.get(name)]
        given = {name: input_dict[name][0] for name in ("corpus", *needs)}
        lineage = Lineage(_key(config, given), config["cold"])
        lineage.write(artifact)
        config["inputs"] = {name: _path(given[name]) for name in needs}
        config["base_model"] = next((_path(given[n]) for n in needs if n in tasks()), None)
        corpus, version = Corpus(given["corpus"].uri), store.newest()
        if version and not lineage.cold:
            config |= starting_from(store, version)
        config["corpus"], config["examples"] = corpus.uri, input_dict["examples"][0].uri
        graph = input_dict["transform_graph"][0].uri
        call = {"custom_config": config, "transform_graph_path": graph}
        storage.write_json(os.path.join(artifact, CALL), call)
        if not _reuse(store, lineage, artifact):
            if not lineage.cold:
                store.checked_newest()
            try:
                properties = exec_properties | {"custom_config": json.dumps(config)}
                super().Do(input_dict, output_dict, properties)
                Fingerprints.of(corpus).write(os.path.join(artifact, DETAILS))
            except Diverged as error:
                if not (version and has_other_text(store.record(version), corpus)):
                    raise
                try:
                    refresh(artifact, store, version, artifact)
                except CannotKeepWeights:
                    raise error from None
                lineage._replace(diverged=True).write(artifact)
        add_inventory(corpus, artifact)


def _reuse(store: Store, lineage: Lineage, artifact: str) -> bool:
    """Copies the version that was trained on the same inputs, if there is one."""
    for version, record in reversed(store.records().items()):
        # A refreshed version has older weights than the training that it records.
        if record and lineage.repeats(then := record["evaluation"]) and not then.get("weights_of"):
            details = store.details(version)
            if details and store.is_intact(version):
                _LOG.info(f"Version {version} was trained on the same data, and is used again.")
                storage.copy(store.path(version), path_utils.serving_model_dir(artifact))
                storage.copy(details, os.path.join(artifact, DETAILS))
                return True
    return False


def _path(artifact: types.Artifact) -> str:
    is_model = artifact.type_name == standard_artifacts.Model.TYPE_NAME
    return str(path_utils.serving_model_dir(artifact.uri) if is_model else artifact.uri)


def _key(config: dict[str, Any], given: dict[str, types.Artifact]) -> str:
    """By content, so that it survives `clean --all` and a new export of the same data."""
    contents = {}
    for name, artifact in given.items():
        wanted = Corpus(artifact.uri).trained_on()
        contents[name] = Lineage.read(artifact.uri).key or storage.digest(artifact.uri, wanted)
    keys = ("settings", "files", "seed", "code", "transform")
    settings = {key: config[key] for key in keys}
    return hashlib.sha256(json.dumps([settings, contents], sort_keys=True).encode()).hexdigest()
