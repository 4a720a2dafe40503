"""Runs ExampleGen's passes on Beam, and writes its outputs as TFX's artifacts."""

import functools
import logging
import os
from typing import Any

import numpy as np
import pyarrow as pa
from tfx.types import Artifact

from components.corpus.corpus import Corpus, Entry
from components.corpus.inventory import Inventory
from components.example_gen import damage
from components.example_gen.intake import Intake
from components.example_gen.settings import ExampleGenSettings, RunFolders
from components.example_gen.summary import counts
from components.step import BeamExecutor, split_folder, write_examples
from corpora.errors import InputError

LOGGER = logging.getLogger("clozeflow")


class Executor(BeamExecutor):
    def Do(
        self,
        input_dict: dict[str, list[Artifact]],
        output_dict: dict[str, list[Artifact]],
        exec_properties: dict[str, Any],
    ) -> None:
        uri, fingerprint = output_dict["corpus"][0].uri, exec_properties["fingerprint"]
        settings = ExampleGenSettings.model_validate_json(exec_properties["inputs_json"])
        folders = RunFolders.model_validate_json(exec_properties["folders_json"])
        map_over = functools.partial(self.map, uri)
        intake = Intake(settings, folders, uri, map_over, fingerprint.rpartition("-")[2])
        corpus = intake.corpus
        inventory = Inventory.take(corpus, intake.rejects.private)
        if not settings.accepts_losses:
            output, listed = os.path.dirname(folders.serving), bool(settings.data.entities)
            damage.check(output, corpus, inventory, counts(intake), listed)
        summary = intake.split() | {"text": inventory.text_hash()}
        if intake.problems:
            raise InputError("\n".join(intake.problems))
        folder = split_folder(output_dict["examples"][0], "train")
        map_over("Describe", functools.partial(_describe, corpus, folder), corpus.entries)
        corpus.write("summary", (summary | {"fingerprint": fingerprint}).items())
        corpus.splits.save(folders.splits)
        intake.thread_names.save(folders.thread_names)
        for warning in summary["warnings"]:
            LOGGER.warning("%s", warning)


def _describe(corpus: Corpus, folder: str, entry: Entry) -> None:
    """The text is left out, or TFDV's statistics would hold some of it."""
    shard = corpus.shard(entry, ["tags", "offsets"])
    shard = shard.where(shard["trained"])
    columns = {
        "context": shard.table["tags"].combine_chunks().cast(pa.list_(pa.binary())),
        "tokens": np.diff(shard.rows),
        "is_question": np.full(len(shard), entry.kind != "posts", np.int64),
    }
    write_examples(os.path.join(folder, f"{entry.number:06}.gz"), columns)
