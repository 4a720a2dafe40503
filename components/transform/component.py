"""The Transform component: its inputs and outputs."""

import json
from typing import Any

from tfx.dsl.components.base import executor_spec
from tfx.dsl.components.base.base_beam_component import BaseBeamComponent
from tfx.types import BaseChannel, Channel, ComponentSpec, standard_artifacts
from tfx.types.component_spec import ChannelParameter, ExecutionParameter

from components.example_gen.component import CorpusArtifact
from components.transform.executor import Executor


class TransformSpec(ComponentSpec):
    PARAMETERS = {"custom_config": ExecutionParameter(type=str)}
    INPUTS = {"corpus": ChannelParameter(type=CorpusArtifact)}
    OUTPUTS = {
        "transform_graph": ChannelParameter(type=standard_artifacts.TransformGraph),
        "transformed_examples": ChannelParameter(type=standard_artifacts.Examples),
    }


class Transform(BaseBeamComponent):
    """Turns the training text into ids with tf.Transform, and counts. `Transformed` reads that.

    TFX's own Transform takes rows of `tf.train.Example`s, and would look up every token as a
    string. This one gives tf.Transform each shard's distinct tokens.

    Args:
        custom_config: `min_count`, and the tasks' `analyzers`.
    """

    SPEC_CLASS = TransformSpec
    EXECUTOR_SPEC = executor_spec.BeamExecutorSpec(Executor)

    def __init__(self, corpus: BaseChannel, custom_config: dict[str, Any]) -> None:
        outputs = {name: Channel(type=port.type) for name, port in TransformSpec.OUTPUTS.items()}
        config = json.dumps(custom_config, sort_keys=True)
        super().__init__(spec=TransformSpec(corpus=corpus, custom_config=config, **outputs))
