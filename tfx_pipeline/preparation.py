"""The first part of the graph, from files to transformed examples."""

from collections.abc import Sequence
from typing import NamedTuple

# First, because TFX patches a module that the TFDV build for older systems imports.
from tfx.components import ExampleValidator, SchemaGen, StatisticsGen  # isort: skip

import tensorflow_data_validation as tfdv
from ml_metadata.proto import metadata_store_pb2
from tfx.dsl.components.base.base_node import BaseNode
from tfx.orchestration.pipeline import Pipeline

from components.example_gen.component import ExampleGen
from components.example_gen.settings import ExampleGenSettings
from components.schema.component import PreviousSchema
from components.task import tasks_in
from components.transform.component import Transform
from tfx_pipeline import beam_options
from tfx_pipeline.config import Config
from tfx_pipeline.inputs import NOW, Fingerprints
from tfx_pipeline.layout import Layout


class Preparation(NamedTuple):
    example_gen: ExampleGen
    statistics_gen: StatisticsGen
    schema_gen: SchemaGen
    previous_schema: BaseNode
    example_validator: ExampleValidator
    transform: Transform


def prepare_data(
    config: Config, inputs: ExampleGenSettings, fingerprints: Fingerprints = NOW
) -> Preparation:
    """Nothing here depends on `[qa]` or on the seed, so changing those reruns none of it."""
    layout = Layout(config.output)
    fingerprint = f"{fingerprints.files(inputs)}-{fingerprints.code()}"
    example_gen = ExampleGen(inputs, layout.for_example_gen, fingerprint)
    examples = example_gen.outputs["examples"]

    # Exact counts of the tags would take a shuffle.
    options = tfdv.StatsOptions(experimental_use_sketch_based_topk_uniques=True)
    statistics_gen = StatisticsGen(examples=examples, stats_options=options)
    statistics = statistics_gen.outputs["statistics"]
    schema_gen = SchemaGen(statistics=statistics, infer_feature_shape=False)
    schema = schema_gen.outputs["schema"]
    previous = PreviousSchema(schema=schema, statistics=statistics, path=layout.schema)
    validator = ExampleValidator(statistics=statistics, schema=previous.outputs["previous"])

    sections = [(task, getattr(config, task.name)) for task in tasks_in(inputs.tasks)]
    counts = [task.min_count(section) for task, section in sections]
    analyzers = {k: v for task, section in sections for k, v in task.analyzers(section).items()}
    asked = {"min_count": min(filter(None, counts), default=2), "analyzers": analyzers}
    transform = Transform(example_gen.outputs["corpus"], asked)
    return Preparation(example_gen, statistics_gen, schema_gen, previous, validator, transform)


def assemble(config: Config, nodes: Sequence[BaseNode]) -> Pipeline:
    """A pipeline of these nodes, with the config's folders and Beam options."""
    layout = Layout(config.output)
    # TFX's helper for this would create the folder, on a machine that may only be compiling.
    connection = metadata_store_pb2.ConnectionConfig(
        sqlite={"filename_uri": layout.metadata, "connection_mode": "READWRITE_OPENCREATE"}
    )
    return Pipeline(
        pipeline_name=config.pipeline_name,
        pipeline_root=layout.artifacts,
        components=list(nodes),
        enable_cache=True,
        metadata_connection_config=connection,
        beam_pipeline_args=beam_options.complete(config.beam.args),
    )
