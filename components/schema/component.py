"""Remembers each run's schema, so that ExampleValidator can compare the next run's data with it."""

import os

import tensorflow_data_validation as tfdv
from tfx.dsl.component.experimental.annotations import InputArtifact, OutputArtifact, Parameter
from tfx.dsl.component.experimental.decorators import component
from tfx.types import artifact_utils, standard_artifacts
from tfx.utils import io_utils

from corpora import storage


@component
def PreviousSchema(
    schema: InputArtifact[standard_artifacts.Schema],
    statistics: InputArtifact[standard_artifacts.ExampleStatistics],
    previous: OutputArtifact[standard_artifacts.Schema],
    path: Parameter[str],
) -> None:
    """Outputs the schema stored at `path`, or on a first run this run's, and stores this run's.

    A Resolver would find it in ML Metadata, but Kubeflow has no Resolvers.
    """
    current = tfdv.load_schema_text(io_utils.get_only_uri_in_dir(schema.uri))
    folder = artifact_utils.get_split_uri([statistics], "train")
    count = tfdv.load_stats_binary(io_utils.get_only_uri_in_dir(folder)).datasets[0].num_examples
    current.dataset_constraints.min_examples_count = count // 2

    stored = tfdv.load_schema_text(path) if storage.is_file(path) else current
    # The features are ExampleGen's own, so a change of them says nothing of the data.
    known = {feature.name: feature for feature in stored.feature}
    features = [known.get(feature.name, feature) for feature in current.feature]
    stored = type(stored)(
        feature=features,
        string_domain=stored.string_domain,
        dataset_constraints=stored.dataset_constraints,
    )
    tfdv.write_schema_text(stored, os.path.join(previous.uri, "schema.pbtxt"))
    storage.make_folder(os.path.dirname(path))
    tfdv.write_schema_text(current, path)
