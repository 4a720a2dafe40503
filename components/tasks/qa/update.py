"""Decides whether a training goes on from the served model, and leaves what the next one needs."""

import json
import logging
import os

import numpy as np

from components.trainer.job import Job
from corpora import storage
from keras_models.qa.case import CASE
from keras_models.qa.scorers.registry import ClozeScorer
from keras_models.qa.settings import QASettings
from keras_models.qa.training.changes import Changes
from keras_models.qa.training.pools import Pools
from keras_models.qa.vocabulary import Vocabulary
from serving import keras_file

MOST_NEW = 1 / 3
"""With a larger share of new blanks, an update would take nearly as long as a cold training."""
INDEX_SETTINGS = {"passages", "quote", "language"}
"""The settings that do not bear on the network."""
RECIPE = "recipe.json"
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
        scorers = [scorer.__name__ for scorer in ClozeScorer.chosen(settings)]
        trained_by = settings.model_dump(exclude=INDEX_SETTINGS)
        self._recipe = json.dumps([_FORMAT_VERSION, trained_by, scorers, job.seed])
        self.served: CASE | None = None
        self.changes: Changes | None = None
        if not job.served or job.keeps_weights or settings.model == "cc":
            return
        path = os.path.join(job.served_details or "", RECIPE)
        if not (job.delta and storage.is_file(path)):
            _LOG.info("Training from nothing: the served version does not say what it has seen.")
        elif storage.read_bytes(path) != self._recipe.encode():
            _LOG.info("Training from nothing: the served version has other settings.")
        elif served := keras_file.read(job.served):
            is_new = ~np.isin(vocabulary.answers, served.answers)
            changes = Changes(pools(), job.delta.groups, is_new)
            if (new := int(changes.examples.sum())) > MOST_NEW * blanks:
                _LOG.info(f"Training from nothing: {new:,} of the {blanks:,} blanks are new.")
            else:
                _LOG.info(f"Updating the served version: {new:,} of the {blanks:,} blanks are new.")
                self.served, self.changes = served, changes

    def write(self) -> None:
        """Records among the job's details how this model was trained."""
        storage.write_text(os.path.join(self._job.details_dir, RECIPE), self._recipe)
