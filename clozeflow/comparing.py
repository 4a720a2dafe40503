"""Compares two pushed versions of a model."""

from contextlib import closing

from components.evaluator.changes import Changes, find_changes
from components.evaluator.predictions import union
from components.evaluator.predictor import Predictor
from components.task import Task
from corpora.errors import InputError
from serving.store import Store


def compare_versions(task: Task, store: Store, old: int, new: int) -> Changes:
    """What changed from `old` to `new`, on the examples of both versions' exams."""
    for version in (old, new):
        if not store.is_intact(version):
            raise InputError(
                f"{store.path(version)}: this model's files have changed since it was pushed.\n"
                "Restore the folder from a backup, or compare other versions."
            )
    before, after = (Predictor.of_version(task, store, version) for version in (old, new))
    with closing(before.model), closing(after.model):
        examples = union(after.test_set or [], before.test_set or [])
        return {"old": old, "new": new, **find_changes(before, after, examples)}
