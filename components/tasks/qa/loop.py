"""The training loop on TensorFlow: tf.data, tf.distribute, checkpoints and TensorBoard."""

import itertools
import logging
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import tensorflow as tf

from components import progress
from components.tasks.qa import details
from components.trainer.board import Board
from components.trainer.checkpoint import Checkpoint, Snapshot
from keras_models.qa.features.windows import Arrays
from keras_models.qa.lazy_adam import LazyAdam
from keras_models.qa.model import ClozeModel
from keras_models.qa.training.curriculum import Curriculum
from keras_models.qa.training.loop import Progress, Training

CHECKPOINT_SECONDS = 30
_LOG_STEPS = 20


class DistributedTraining(Training):
    """Takes each step on all of a strategy's replicas, and resumes from its last checkpoint.

    Args:
        model: Made in the strategy's scope.
        checkpoint: The file to resume from, which every worker reads and only the chief writes.
        board: Where to log, if anywhere.
    """

    def __init__(
        self,
        model: ClozeModel,
        curriculum: Curriculum,
        strategy: tf.distribute.Strategy,
        checkpoint: str,
        is_chief: bool = True,
        board: Board | None = None,
    ) -> None:
        with strategy.scope():
            super().__init__(model, curriculum, LazyAdam(global_clipnorm=model.clip_norm))
            self.optimizer.build(model.trainable_weights)
        self._strategy, self._checkpoint = strategy, Checkpoint(checkpoint, CHECKPOINT_SECONDS)
        self._is_chief, self._board = is_chief, board
        self._step = tf.function(self._replicated_step, autograph=False)
        self._predict: Callable[[Arrays], tf.Tensor] | None = None
        if saved := self._checkpoint.load():
            self._restore(saved)

    def feed(self, stage: int, start: int) -> Iterator[Any]:
        def dataset(context: tf.distribute.InputContext) -> tf.data.Dataset:
            local = context.num_replicas_in_sync // context.num_input_pipelines
            replicas = range(
                context.input_pipeline_id * local, (context.input_pipeline_id + 1) * local
            )
            spec = _spec(self.curriculum.example())
            return _dataset(self.curriculum.batches(stage, start, replicas), spec)

        # Each step takes its batch from the iterator inside the graph, which spares Python's cost.
        return itertools.repeat(iter(self._strategy.distribute_datasets_from_function(dataset)))

    def step(self, batch: Any) -> float:
        return float(self._step(batch))

    def logits(self, batch: Arrays) -> np.ndarray:
        if self._predict is None:
            self._predict = tf.function(self.model, input_signature=[_spec(batch)], autograph=False)
        return self._predict(batch).numpy()

    def after_step(self, loss: float) -> None:
        sizes = [stage.epochs * stage.steps for stage in self.curriculum.stages]
        done = sum(sizes[: self.progress.stage]) + self.progress.step
        per_step = self.curriculum.blanks_per_step
        progress.update(done * per_step, sum(sizes) * per_step, "blanks")
        if self._board and done % _LOG_STEPS == 0:
            self._board.scalars(done, {"qa/step_loss": loss})
        if self._is_chief:
            self._checkpoint.save_if_due(self._snapshot)

    def after_epoch(self, figures: dict[str, float]) -> None:
        if self._board:
            epoch = int(figures["epoch"])
            self._board.scalars(epoch, {f"qa/{k}": v for k, v in figures.items() if k != "epoch"})
            for batch in itertools.islice(self.curriculum.dev_batches(), 1):
                text = details.samples(self.curriculum.vocabulary, batch, self.logits(batch))
                self._board.text(epoch, "qa/samples", text)

    def _replicated_step(self, batches: Iterator[Any]) -> tf.Tensor:
        def step(batch: dict[str, tf.Tensor]) -> tf.Tensor:
            with tf.GradientTape() as tape:
                logits = self.model(batch, training=True)
            shares = batch["weight"] / self.curriculum.blanks_per_step
            loss, of_logits = cross_entropy(logits, batch["answer"], shares)
            weights = self.model.trainable_weights
            self.optimizer.apply(tape.gradient(logits, weights, of_logits), weights)
            return loss

        return self._strategy.reduce("SUM", self._strategy.run(step, (next(batches),)), axis=None)

    def _variables(self) -> list[Any]:
        return [*self.model.variables, *self.optimizer.variables]

    def _snapshot(self) -> Snapshot:
        state = dict(vars(self.progress))
        arrays = {name: state.pop(name) for name in ("average", "best")}
        return Snapshot(state, arrays | {"variables": [v.numpy() for v in self._variables()]})

    def _restore(self, saved: Snapshot) -> None:
        for variable, value in zip(self._variables(), saved.arrays["variables"], strict=True):
            variable.assign(value)
        average, best = (list(saved.arrays[name]) for name in ("average", "best"))
        self.progress = Progress(**saved.state, average=average, best=best)
        logging.getLogger("clozeflow").info(
            "Resuming the QA model from a checkpoint, after %d steps.",
            int(self.optimizer.iterations),
        )


@tf.function(jit_compile=True, autograph=False)
def cross_entropy(
    logits: tf.Tensor, answers: tf.Tensor, weights: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """The weighted sum of the rows' losses, and its gradient. TensorFlow's own op is slower."""
    logs = tf.nn.log_softmax(logits)
    loss = -tf.reduce_sum(tf.gather(logs, answers, batch_dims=1) * weights)
    return loss, (tf.exp(logs) - tf.one_hot(answers, tf.shape(logits)[1])) * weights[:, None]


def _dataset(batches: Iterator[Arrays], spec: dict[str, tf.TensorSpec]) -> tf.data.Dataset:
    """Endless batches, made a step ahead.

    `Dataset.from_generator` would do, but it tells glibc to give freed memory back at once, for
    the whole process, and every large tensor then costs page faults.
    """

    def arrays() -> list[np.ndarray]:
        batch = next(batches)
        return [batch[name] for name in spec]

    def tensors(_: tf.Tensor) -> dict[str, tf.Tensor]:
        values = tf.numpy_function(arrays, [], [part.dtype for part in spec.values()])
        pairs = zip(spec.items(), values, strict=True)
        return {name: tf.ensure_shape(value, part.shape) for (name, part), value in pairs}

    options = tf.data.Options()
    options.autotune.enabled = False
    return tf.data.Dataset.from_tensors(0).repeat().map(tensors).prefetch(1).with_options(options)


def _spec(batch: Arrays) -> dict[str, tf.TensorSpec]:
    """The batch's shapes, with the numbers of rows left open."""
    return {name: tf.TensorSpec([None, *a.shape[1:]], a.dtype) for name, a in batch.items()}
