"""The earlier versions that a candidate is set against."""

from collections.abc import Callable

from components.evaluator.predictions import Row
from components.evaluator.predictor import Predictor
from components.task import Task
from components.trainer.job import CannotKeepWeights
from serving.store import Store


class Baselines:
    """Each is made on first use, since a refreshed one costs an export.

    Args:
        is_outdated: Whether a version was made from other text than today's.
        refresh: Makes a SavedModel of today's text and a version's weights, and gives its folder.

    Attributes:
        obstacles: Why a version's weights could not be used with today's text.
    """

    def __init__(
        self,
        task: Task,
        store: Store,
        examples: list[Row],
        is_outdated: Callable[[int], bool],
        refresh: Callable[[int], str],
    ) -> None:
        self.store, self.is_outdated = store, is_outdated
        self._task, self._examples, self._refresh = task, examples, refresh
        self._pushed: dict[int, Predictor] = {}
        self._refreshed: dict[int, Predictor] = {}
        self.obstacles: dict[int, str] = {}

    def as_pushed(self, version: int) -> Predictor:
        if version not in self._pushed:
            found = Predictor.of_version(self._task, self.store, version, self._examples)
            self._pushed[version] = found
        return self._pushed[version]

    def refreshed(self, version: int) -> Predictor | None:
        if version not in self._refreshed.keys() | self.obstacles.keys():
            try:
                self._refreshed[version] = Predictor(self._task.load_exam(), self._refresh(version))
            except CannotKeepWeights as error:
                self.obstacles[version] = str(error)
        return self._refreshed.get(version)

    def close(self) -> None:
        for predictor in (*self._pushed.values(), *self._refreshed.values()):
            predictor.model.close()
