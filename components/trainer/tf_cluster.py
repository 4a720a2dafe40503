"""Training on the machines that `TF_CONFIG` names, each of which runs `clozeflow run`.

The chief runs the pipeline. The others wait until one of its Trainers enlists them, and then call
that Trainer's `run_fn` on the chief's artifacts. They write nothing.
"""

import contextlib
import functools
import json
import os
import pkgutil
from collections.abc import Callable, Iterator
from typing import Any

from corpora import storage
from corpora.errors import InputError

_joined = False


def _task() -> tuple[dict[str, list[str]], str, int] | None:
    """The cluster, and this process's type and index in it."""
    try:
        config = json.loads(os.environ.get("TF_CONFIG") or "{}")
        if not (cluster := config.get("cluster")):
            return None
        kind, index = config["task"]["type"], int(config["task"]["index"])
        if cluster.keys() <= {"chief", "worker"} and 0 <= index < len(cluster[kind]):
            return cluster, kind, index
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise InputError(
        "TF_CONFIG must name a cluster of workers, with or without a chief, and this one among "
        'them, as in\n{"cluster": {"worker": ["a:2222", "b:2222"]}, "task": {"type": "worker", '
        '"index": 0}}\nCorrect it, or unset it to train on this machine alone.'
    )


def is_configured() -> bool:
    return _task() is not None


def is_chief() -> bool:
    """True outside a cluster. In one that names no chief, the first worker is it."""
    task = _task()
    return task is None or task[1:] == ("chief" if "chief" in task[0] else "worker", 0)


@functools.cache
def strategy() -> Any:
    """The cluster's strategy. The first call waits for every worker."""
    import tensorflow as tf

    try:
        return tf.distribute.MultiWorkerMirroredStrategy()
    except RuntimeError as error:
        raise InputError(
            f"TF_CONFIG names a cluster, which this process cannot join: {error}\n"
            "Start each worker with `clozeflow run`, or unset TF_CONFIG."
        ) from None


@contextlib.contextmanager
def leading() -> Iterator[None]:
    """The chief's run. Enter it before any TensorFlow op: a cluster cannot be joined later."""
    global _joined
    if not is_configured():
        yield
        return
    _broadcast(None)
    _joined = True
    try:
        yield
    finally:
        _joined = False
    # After a failure the others may be in mid-step. They stop when they find the chief gone.
    _broadcast(None)


def enlist(run_fn: Callable[[Any], None], fn_args: Any) -> None:
    """Has the other workers make this call too. A `run_fn` that uses `strategy` calls it first."""
    if _joined:
        plain = {k: v for k, v in vars(fn_args).items() if isinstance(v, str | int | list | dict)}
        _broadcast([f"{run_fn.__module__}:{run_fn.__name__}", plain])


def assist(announce: Callable[[str], None]) -> None:
    """The run of a worker that is not the chief. It returns when the chief's pipeline has ended."""
    import tensorflow as tf
    from tfx.components.trainer.fn_args_utils import FnArgs

    try:
        _broadcast(None)
        announce("Waiting for the chief")
        while call := _broadcast(None):
            run_fn, fn_args = pkgutil.resolve_name(call[0]), FnArgs()
            vars(fn_args).update(call[1])
            if not storage.exists(fn_args.transform_graph_path):
                raise InputError(
                    f"{fn_args.transform_graph_path}: the chief has this folder, and this worker "
                    "does not.\nPut `output` on a volume that every worker mounts at the same path."
                )
            announce("Training with the chief")
            run_fn(fn_args)
            announce("Waiting for the chief")
    except tf.errors.OpError as error:
        raise OSError(
            f"The training lost a worker ({type(error).__name__}). See the chief's output.\n"
            "Start the command again on every worker: it resumes from the last checkpoint."
        ) from error


def _broadcast(message: Any) -> Any:
    """Every worker calls this, and gets the chief's message."""
    import numpy as np

    def from_chief(numbers: np.ndarray) -> np.ndarray:
        import tensorflow as tf

        shares = strategy().experimental_distribute_values_from_function(
            lambda place: tf.constant(numbers * (place.replica_id_in_sync_group == 0), tf.float32)
        )
        return strategy().reduce("SUM", shares, axis=None).numpy()

    data = np.frombuffer(json.dumps(message).encode(), np.uint8)
    (size,) = from_chief(np.array([len(data)]))
    return json.loads(from_chief(np.resize(data, int(size))).astype(np.uint8).tobytes())
