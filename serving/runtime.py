"""Runs a SavedModel the way TF Serving does: in a Session, with none of the training code."""

import contextlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from corpora.errors import InputError
from corpora.storage import local
from serving import old_rows
from serving.startup import tensorflow

DEFAULT_SIGNATURE = "serving_default"
WARMUP = "assets.extra/tf_serving_warmup_requests"

_MAX_WARMUP_REQUESTS = 1000
_LONG_ROW_BYTES = 4096


@contextlib.contextmanager
def _without_deprecation_notices() -> Iterator[None]:
    """Sessions are deprecated in Python, but they are what TF Serving uses."""

    def is_news(record: logging.LogRecord) -> bool:
        return "is deprecated" not in record.getMessage()

    logger = tensorflow().get_logger()
    logger.addFilter(is_news)
    try:
        yield
    finally:
        logger.removeFilter(is_news)


class Runtime:
    """One loaded SavedModel. Several threads may call it at once.

    Args:
        op_threads: The threads that share one large op; 0 for all cores. A process's first wins.

    Attributes:
        signatures: Each signature's `SignatureDef`, by name.
    """

    def __init__(self, path: Path, op_threads: int = 0) -> None:
        tf = tensorflow()
        self._path = path
        self._on_this_thread = tf.compat.v1.RunOptions(inter_op_thread_pool=-1)
        config = tf.compat.v1.ConfigProto(allow_soft_placement=True)
        config.gpu_options.allow_growth = True
        # Folding, or a second round, slows a signature's first answer and speeds up no other.
        rewrites = config.graph_options.rewrite_options
        rewrites.meta_optimizer_iterations, rewrites.constant_folding = 1, rewrites.OFF
        config.intra_op_parallelism_threads = op_threads
        self._session = tf.compat.v1.Session(graph=tf.Graph(), config=config)
        try:
            with _without_deprecation_notices():
                meta_graph = tf.compat.v1.saved_model.load(
                    self._session, ["serve"], str(local(path))
                )
        except Exception as error:  # A damaged file raises anything from OSError to DecodeError.
            self.close()
            cause = str(error).strip().partition("\n")[0][:300]
            raise InputError(
                f"{path}: the SavedModel does not load ({type(error).__name__}: {cause}).\n"
                "Copy the whole folder again, or use another version."
            ) from None
        # Copies, since a part of a message keeps the whole graph's message alive.
        self.signatures = {
            name: type(signature).FromString(signature.SerializeToString())
            for name, signature in meta_graph.signature_def.items()
        }
        self._calls = {
            name: (
                {key: self._tensor(info.name) for key, info in signature.inputs.items()},
                {key: self._tensor(info.name) for key, info in signature.outputs.items()},
            )
            for name, signature in self.signatures.items()
            if signature.inputs  # All but the table initialiser.
        }
        self._bounds_rows = any("problem" in each.outputs for each in self.signatures.values())

    def _tensor(self, name: str) -> object:
        return self._session.graph.get_tensor_by_name(name)

    def run(self, signature: str, columns: Mapping[str, Sequence[bytes]]) -> dict[str, np.ndarray]:
        """Calls a signature. Strings come back as `bytes`."""
        feeds, fetches = self._calls[signature]
        columns = columns if self._bounds_rows else old_rows.bounded(columns)
        # As objects: NumPy would otherwise pad every string to the longest.
        fed = {feeds[name]: np.array(column, object) for name, column in columns.items()}
        # One row is done sooner with its branches side by side. Batches come with load, when no
        # core is spare, and handing their ops to a pool would cost more than it saves. A long row
        # stays out of the pool too, where the short ones would wait for it.
        is_large = any(
            len(column) > 1 or sum(map(len, column)) > _LONG_ROW_BYTES
            for column in columns.values()
        )
        return self._session.run(fetches, fed, self._on_this_thread if is_large else None)

    def warm_up(self) -> None:
        """Runs the model's own warm-up requests."""
        from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

        if not (self._path / WARMUP).exists():
            return
        with _without_deprecation_notices():
            records = tensorflow().compat.v1.io.tf_record_iterator(str(self._path / WARMUP))
        for count, record in enumerate(records, 1):
            if count > _MAX_WARMUP_REQUESTS:
                raise ValueError(f"TF Serving takes at most {_MAX_WARMUP_REQUESTS} of them")
            request = PredictionLog.FromString(record).predict_log.request
            columns = {name: list(tensor.string_val) for name, tensor in request.inputs.items()}
            self.run(request.model_spec.signature_name or DEFAULT_SIGNATURE, columns)

    def close(self) -> None:
        self._session.close()
