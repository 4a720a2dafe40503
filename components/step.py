"""What the steps on Beam share. An element is a shard, since Beam's cost is by the element."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import apache_beam as beam
import numpy as np
import pyarrow as pa
import tensorflow as tf
from tfx.components.util import examples_utils
from tfx.dsl.components.base.base_beam_executor import BaseBeamExecutor
from tfx.proto import example_gen_pb2
from tfx.types import Artifact, artifact_utils
from tfx_bsl.coders import example_coder

from components import progress
from corpora import storage


class MappingExecutor(BaseBeamExecutor):
    def map(
        self, artifact: str, label: str, work: Callable[[Any], Any], items: Sequence[Any]
    ) -> list[Any]:
        """Calls `work` on each item, on Beam's workers. The results, in order, must be JSON's.

        Args:
            artifact: One of the step's outputs, through which the results come back.
        """
        if not items:
            return []
        progress.start(len(items), "parts")
        scratch = os.path.join(artifact, "scratch")
        paths = [os.path.join(scratch, f"{number}.json") for number in range(len(items))]
        with self._make_beam_pipeline() as pipeline:
            todo = pipeline | "Items" >> beam.Create(list(zip(paths, items, strict=True)))
            _ = todo | label >> beam.MapTuple(functools.partial(_do, work))
        results = list(map(storage.read_json, paths))
        storage.remove(scratch)
        return results


def _do(work: Callable[[Any], Any], path: str, item: Any) -> None:
    storage.write_json(path, work(item), indent=None)
    progress.advance(1)


def split_folder(artifact: Artifact, split: str) -> str:
    """Declares the one split of an `Examples` artifact, and returns its folder."""
    artifact.split_names = artifact_utils.encode_split_names([split])
    examples_utils.set_payload_format(artifact, example_gen_pb2.FORMAT_TF_EXAMPLE)
    return artifact_utils.get_split_uri([artifact], split)


def write_examples(path: str, columns: Mapping[str, pa.Array | np.ndarray]) -> None:
    """A compressed file of `tf.train.Example`s. A column has a list or one value for each."""

    def as_lists(column: pa.Array | np.ndarray) -> pa.Array:
        if isinstance(column, pa.ListArray | pa.LargeListArray):
            return column
        return pa.LargeListArray.from_arrays(np.arange(len(column) + 1), column)

    batch = pa.RecordBatch.from_pydict({name: as_lists(c) for name, c in columns.items()})
    options = tf.io.TFRecordOptions("GZIP", compression_level=1)
    with storage.staged(path) as local, tf.io.TFRecordWriter(str(local), options) as writer:
        for record in example_coder.RecordBatchToExamples(batch):
            writer.write(record)
