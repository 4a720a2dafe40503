"""Trains a model through its curriculum, with weight averaging, early stopping and calibration."""

import dataclasses
import time
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np

from keras_models.qa.features.windows import Arrays
from keras_models.qa.model import ClozeModel
from keras_models.qa.training import calibration
from keras_models.qa.training.curriculum import Curriculum

_SAMPLES = 16  # How often in an epoch the weights are added to their average.
_REFRESHES = 4  # How often in an epoch the model's `refresh` is called.
_PATIENCE = 2
_OF_ANSWERS = "answers", "style_bias"


@dataclasses.dataclass
class Progress:
    """Where a training stands. With the model's and optimizer's variables, enough to resume it.

    Attributes:
        step: Steps taken in this stage.
        loss, seconds: Sums over this epoch.
        history: Each finished epoch's figures.
        best_loss: The dev loss of `best`, and `stale` the epochs since.
        average, samples: The mean of the weights over this epoch, and of how many samples.
    """

    stage: int = 0
    step: int = 0
    loss: float = 0.0
    seconds: float = 0.0
    history: list[dict[str, float]] = dataclasses.field(default_factory=list)
    best_loss: float = float("inf")
    stale: int = 0
    samples: int = 0
    average: list[np.ndarray] = dataclasses.field(default_factory=list)
    best: list[np.ndarray] = dataclasses.field(default_factory=list)


class Training:
    """The training loop. A subclass may replace how a step is taken.

    >>> Training(model, curriculum).run()  # doctest: +SKIP
    """

    def __init__(
        self, model: ClozeModel, curriculum: Curriculum, optimizer: keras.Optimizer | None = None
    ) -> None:
        self.model, self.curriculum, self.progress = model, curriculum, Progress()
        self.optimizer = optimizer or keras.optimizers.Adam(global_clipnorm=model.clip_norm)
        if curriculum.weight_decay:
            # A rare answer's own weights then stay small, and it is scored by its name.
            self.optimizer.weight_decay = curriculum.weight_decay
            shared = [own for own in model.trainable_weights if own.name not in _OF_ANSWERS]
            self.optimizer.exclude_from_weight_decay(shared)
        loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
        model.compile(self.optimizer, loss)

    def run(self) -> list[dict[str, float]]:
        """Leaves the model with its best weights, calibrated, and returns each epoch's figures."""
        progress = self.progress
        while progress.stage < len(self.curriculum.stages):
            self._run_stage()
            self._set_weights(progress.best)
            progress.stage, progress.step, progress.stale = progress.stage + 1, 0, 0
        figures = self._measure()
        self.model.temperature.assign(figures.get("temperature", 1.0))
        return progress.history or [{"epoch": 0, **figures}]

    def feed(self, stage: int, start: int) -> Iterator[Any]:
        """The batches of a stage, in the form that `step` takes."""
        return self.curriculum.batches(stage, start)

    def step(self, batch: Any) -> float:
        """Updates the model, and returns the batch's loss."""
        self.model.reset_metrics()
        return float(self.model.train_on_batch(batch, batch["answer"], batch["weight"]))

    def logits(self, batch: Arrays) -> np.ndarray:
        """The model's output for a batch of the dev split."""
        return np.asarray(self.model.predict_on_batch(batch))

    def after_step(self, loss: float) -> None:
        """Called when `progress` is fit to be saved."""

    def after_epoch(self, figures: dict[str, float]) -> None:
        """Called while the model has the weights that the figures are of."""

    def _run_stage(self) -> None:
        progress, settings = self.progress, self.model.settings
        stage = self.curriculum.stages[progress.stage]
        batches = self.feed(progress.stage, progress.step)
        rate = None
        while progress.step < stage.epochs * stage.steps and progress.stale < _PATIENCE:
            started = time.perf_counter()
            decay = settings.learning_rate_decay ** (progress.step // stage.steps)
            if rate != (rate := self.curriculum.learning_rate * decay):
                self.optimizer.learning_rate = rate
            if progress.step % stage.steps % -(-stage.steps // _REFRESHES) == 0:
                self.model.refresh()
            loss = self.step(next(batches))
            progress.step += 1
            progress.loss += loss
            left = -progress.step % stage.steps
            # The first epoch of all starts from random weights, which would spoil the mean.
            settled = bool(progress.history) or left < stage.steps / 2
            if settings.averaging and settled and left % max(stage.steps // _SAMPLES, 1) == 0:
                self._add_to_average()
            progress.seconds += time.perf_counter() - started
            if not left:
                self._end_epoch(stage.steps, rate)
            self.after_step(loss)

    def _add_to_average(self) -> None:
        progress = self.progress
        progress.samples += 1
        if progress.samples == 1:
            progress.average = self._weights()
            return
        for mean, weight in zip(progress.average, self._weights(), strict=True):
            mean += (weight - mean) / progress.samples

    def _end_epoch(self, steps: int, rate: float) -> None:
        progress, live = self.progress, self._weights()
        candidate = progress.average or live
        self._set_weights(candidate)
        figures = {
            "epoch": len(progress.history) + 1,
            "loss": progress.loss / steps,
            "learning_rate": rate,
            "blanks_per_second": steps * self.curriculum.blanks_per_step / progress.seconds,
            **self._measure(),
        }
        progress.history.append(figures)
        self.after_epoch(figures)
        self._set_weights(live)
        progress.stale += 1
        if not progress.best or figures.get("dev_loss", -np.inf) <= progress.best_loss:
            progress.best, progress.stale = candidate, 0
            progress.best_loss = figures.get("dev_loss", np.inf)
        progress.loss = progress.seconds = 0.0
        progress.average, progress.samples = [], 0

    def _measure(self) -> dict[str, float]:
        self.model.refresh()
        parts = [(self.logits(b), b["answer"], b["weight"]) for b in self.curriculum.dev_batches()]
        if not parts:
            return {}
        return calibration.measure(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def _weights(self) -> list[np.ndarray]:
        return [np.array(weight.numpy()) for weight in self.model.trainable_weights]

    def _set_weights(self, values: list[np.ndarray]) -> None:
        for weight, value in zip(self.model.trainable_weights, values, strict=True):
            weight.assign(value)
