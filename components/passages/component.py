"""The Passages component: its inputs and outputs."""

import json
from typing import Any

from tfx.dsl.components.base import executor_spec
from tfx.dsl.components.base.base_beam_component import BaseBeamComponent
from tfx.types import BaseChannel, Channel, ComponentSpec
from tfx.types.artifact import Artifact
from tfx.types.component_spec import ChannelParameter, ExecutionParameter

from components.example_gen.component import CorpusArtifact
from components.passages.executor import Executor


class PassagesArtifact(Artifact):
    """A folder that `components.passages.stored.StoredPassages` reads."""

    TYPE_NAME = "clozeflow.Passages"


class PassagesSpec(ComponentSpec):
    PARAMETERS = {"settings_json": ExecutionParameter(type=str)}
    INPUTS = {"corpus": ChannelParameter(type=CorpusArtifact)}
    OUTPUTS = {"passages": ChannelParameter(type=PassagesArtifact)}


class Passages(BaseBeamComponent):
    """Makes passages of every post, held-out ones too, since a user expects each to be known.

    Args:
        settings: `encoder` and `reranker`, the config's sections or None; `language`; `cold`, to
            use nothing that is cached; `seed`; and `code`, for the cache.
    """

    SPEC_CLASS = PassagesSpec
    EXECUTOR_SPEC = executor_spec.BeamExecutorSpec(Executor)

    def __init__(self, corpus: BaseChannel, settings: dict[str, Any]) -> None:
        spec = PassagesSpec(
            corpus=corpus,
            settings_json=json.dumps(settings),
            passages=Channel(type=PassagesArtifact),
        )
        super().__init__(spec=spec)
