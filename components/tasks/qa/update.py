"""Decides whether a training goes on from the served model, and leaves what the next one needs."""

import json
import logging
import os
from zipfile import BadZipFile

import numpy as np

from components.trainer.job import Job
from corpora import storage
from corpora.storage import read_arrays, write_arrays
from keras_models.qa.case import CASE
from keras_models.qa.scorers.registry import registered
from keras_models.qa.settings import QASettings
from keras_models.qa.training.changes import Changes
from keras_models.qa.training.pools import Pools
from keras_models.qa.vocabulary import Vocabulary
from serving import keras_file

MOST_NEW = 1 / 3
"""With a larger share of new blanks, an update would take nearly as long as a cold training."""
_FILE = "trained_on.npz"
_FORMAT_VERSION = 1  # Raise it when an older `.keras` file no longer fits the model.
_LOG = logging.getLogger("clozeflow")


class Update:
    """What has changed since the served model was trained.

    Attributes:
        served: The model to go on from, or None for a cold training.
        changes: The blanks that it has not seen.
    """

    def __init__(self, job: Job, vocabulary: Vocabulary, pools: Pools, blanks: int) -> None:
        self._job, settings = job, QASettings(**job.settings)
        scorers = [name for name, scorer in registered().items() if scorer.used_by(settings)]
        trained_by = settings.model_dump(exclude={"passages", "quote"})
        self._recipe = json.dumps([_FORMAT_VERSION, trained_by, scorers, job.seed])
        recipe, earlier = self._read()
        self.changes = Changes(pools(), vocabulary.answers, earlier)
        self.served: CASE | None = None
        if not job.served or settings.model == "cc":
            return
        new = int(self.changes.examples.sum())
        if earlier is None:
            _LOG.info("Training from nothing: the served version does not say what it has seen.")
        elif recipe != self._recipe:
            _LOG.info("Training from nothing: the served version has other settings.")
        elif new > MOST_NEW * blanks:
            _LOG.info(f"Training from nothing: {new:,} of the {blanks:,} blanks are new.")
        else:
            _LOG.info(f"Updating the served version: {new:,} of the {blanks:,} blanks are new.")
            self.served = keras_file.read(job.served)

    def write(self) -> None:
        """Records this training among the job's details."""
        arrays = {"recipe": np.array(self._recipe), "fingerprints": self.changes.fingerprints}
        write_arrays(os.path.join(self._job.details_dir, _FILE), arrays)

    def _read(self) -> tuple[str, np.ndarray | None]:
        folder = self._job.served_details
        if not folder or not storage.is_file(path := os.path.join(folder, _FILE)):
            return "", None
        try:
            stored = read_arrays(path)
            return str(stored["recipe"]), stored["fingerprints"]
        except (BadZipFile, EOFError, ValueError):
            return "", None
