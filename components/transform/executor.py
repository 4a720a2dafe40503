"""Transform's Beam pipeline: find the names, make the vocabularies, write the ids, and count."""

import functools
import json
import os
import pkgutil
from typing import Any

import apache_beam as beam
import tensorflow_transform as tft
import tensorflow_transform.beam as tft_beam
from tfx.dsl.components.base.base_beam_executor import BaseBeamExecutor
from tfx.types import Artifact

from components import progress
from components.corpus.corpus import Corpus
from components.step import counted, split_folder
from components.transform import preprocessing, shards
from corpora import storage

_SHARDS_A_BATCH = 16


class Executor(BaseBeamExecutor):
    """A Beam element is a shard, since Beam spends its time by the element."""

    def Do(
        self,
        input_dict: dict[str, list[Artifact]],
        output_dict: dict[str, list[Artifact]],
        exec_properties: dict[str, Any],
    ) -> None:
        config = json.loads(exec_properties["custom_config"])
        corpus, graph = Corpus(input_dict["corpus"][0].uri), output_dict["transform_graph"][0].uri
        scratch = os.path.join(graph, "scratch")
        transformed = split_folder(output_dict["transformed_examples"][0], "train")

        answers = corpus.catalogue.answers
        to_ids = functools.partial(preprocessing.preprocessing_fn, answers=answers)
        counters = {
            path.rpartition(".")[2]: pkgutil.resolve_name(path)(corpus, *arguments)
            for path, arguments in config["analyzers"].items()
        }
        rows = tft.DatasetMetadata.from_feature_spec(preprocessing.INPUTS)

        progress.start(2 * len(corpus.entries), "parts")
        context = tft_beam.Context(temp_dir=scratch, desired_batch_size=_SHARDS_A_BATCH)
        with self._make_beam_pipeline() as pipeline, context:
            paths = (
                pipeline
                | beam.Create(corpus.entries)
                | "FindNames" >> beam.Map(counted, shards.with_names, corpus, scratch)
            )
            # Read twice, so that only paths wait for the vocabularies.
            frequent = (
                paths
                | beam.Map(shards.tallies)
                | beam.CombineGlobally(preprocessing.added_up).without_defaults()
                | beam.Map(preprocessing.frequent, config["min_count"])
            )
            transform_fn = (frequent, rows) | tft_beam.AnalyzeDataset(to_ids)
            _ = transform_fn | tft_beam.WriteTransformFn(graph)
            ready = beam.pvalue.AsSingleton(transform_fn[0])
            tokens = paths | "Read" >> beam.Map(_row, ready)
            ids, _ = ((tokens, rows), transform_fn) | tft_beam.TransformDataset()
            documents = ids | "Write" >> beam.Map(counted, shards.write_examples, transformed)
            for name, counter in counters.items():
                save = functools.partial(storage.write_arrays, os.path.join(graph, f"{name}.npz"))
                _ = (
                    documents
                    | name >> beam.CombineGlobally(counter)
                    | f"Save {name}" >> beam.Map(save)
                )
        storage.remove(scratch)


def _row(path: str, _vocabularies: object) -> dict[str, Any]:
    return preprocessing.row_of(shards.tallies(path), path)
