"""What a Trainer shows in TensorBoard."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from google.protobuf import text_format
from tensorboard.plugins import projector
from tensorboard.plugins.hparams import api as hp

from corpora import storage

_PROJECTOR_CONFIG = "projector_config.pbtxt"


class Board:
    """One run's log folder. Each call is flushed, so that TensorBoard shows it live."""

    def __init__(self, log_dir: str | os.PathLike[str]) -> None:
        self._log_dir = os.fspath(log_dir)
        storage.make_folder(self._log_dir)
        self._writer = tf.summary.create_file_writer(self._log_dir, max_queue=0)
        self._projector = projector.ProjectorConfig()

    def scalars(self, step: int, values: Mapping[str, float]) -> None:
        """Adds a point to each named curve."""
        with self._writer.as_default(step):
            for name, value in values.items():
                tf.summary.scalar(name, value)

    def histogram(self, step: int, name: str, values: np.ndarray) -> None:
        """Shows how the values are spread."""
        with self._writer.as_default(step):
            tf.summary.histogram(name, values)

    def text(self, step: int, name: str, text: str) -> None:
        """Shows plain text, indented as a code block because TensorBoard reads Markdown."""
        with self._writer.as_default(step):
            tf.summary.text(name, "\n".join(f"    {line}" for line in text.splitlines()))

    def hparams(self, settings: Mapping[str, Any]) -> None:
        """Records the settings for the table that compares runs."""
        plain = {
            name: value if isinstance(value, bool | int | float) else str(value)
            for name, value in settings.items()
            if value is not None
        }
        with self._writer.as_default():
            hp.hparams(plain, trial_id=self._log_dir)

    def projector(
        self, name: str, matrix: np.ndarray, columns: Mapping[str, Sequence[Any]]
    ) -> None:
        """Adds the matrix's rows to the projector. The first column labels them."""
        tensor_file, label_file = f"{name}.tsv", f"{name}-labels.tsv"
        row_format = "\t".join(["%.4g"] * matrix.shape[1]) + "\n"
        self._write(tensor_file, "".join(row_format % tuple(row) for row in matrix.tolist()))
        # The projector takes the first line for a header only if there are several columns.
        header = [tuple(columns)] if len(columns) > 1 else []
        rows = [*header, *zip(*columns.values(), strict=True)]
        lines = ("\t".join(" ".join(str(cell).split()) or "-" for cell in row) for row in rows)
        self._write(label_file, "".join(f"{line}\n" for line in lines))
        self._projector.embeddings.add(
            tensor_name=name, tensor_path=tensor_file, metadata_path=label_file
        )
        self._write(_PROJECTOR_CONFIG, text_format.MessageToString(self._projector))

    def _write(self, name: str, text: str) -> None:
        storage.write_text(os.path.join(self._log_dir, name), text)
