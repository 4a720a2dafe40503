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


class BeamExecutor(BaseBeamExecutor):
    """Each method takes one of the step's outputs, through which the workers' results come back."""

    def result(self, artifact: str, stage: Callable[[beam.Pipeline], beam.PCollection]) -> Any:
        """Runs a stage that ends in one element, which must be of JSON's values."""
        path = os.path.join(artifact, "scratch.json")
        with self._make_beam_pipeline() as pipeline:
            _ = stage(pipeline) | "Result" >> beam.Map(functools.partial(storage.write_json, path))
        result = storage.read_json(path)
        storage.remove(path)
        return result

    def map(
        self, artifact: str, label: str, work: Callable[[Any], Any], items: Sequence[Any]
    ) -> list[Any]:
        """Calls `work` on each item, and gives the results in any order."""
        if not items:
            return []
        progress.start(len(items), "parts")
        stage = beam.Create(items) | label >> beam.Map(counted, work) | beam.combiners.ToList()
        return self.result(artifact, lambda pipeline: pipeline | stage)


def counted(item: Any, work: Callable[..., Any], *arguments: Any) -> Any:
    """For `beam.Map`: does the work, and reports that."""
    done = work(item, *arguments)
    progress.advance(1)
    return done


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
