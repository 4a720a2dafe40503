"""The ExampleGen component: its inputs and outputs."""

from tfx.dsl.components.base import executor_spec
from tfx.dsl.components.base.base_beam_component import BaseBeamComponent
from tfx.types import Artifact, Channel, ComponentSpec, standard_artifacts
from tfx.types.component_spec import ChannelParameter, ExecutionParameter

from components.example_gen.executor import Executor
from components.example_gen.settings import ExampleGenSettings, RunFolders


class CorpusArtifact(Artifact):
    """A folder that `components.corpus.corpus.Corpus` reads."""

    # Kubeflow takes only names of this form, with one dot.
    TYPE_NAME = "clozeflow.Corpus"


class ExampleGenSpec(ComponentSpec):
    PARAMETERS = {
        "inputs_json": ExecutionParameter(type=str),
        "folders_json": ExecutionParameter(type=str),
        "fingerprint": ExecutionParameter(type=str),
    }
    INPUTS: dict[str, ChannelParameter] = {}
    OUTPUTS = {
        "corpus": ChannelParameter(type=CorpusArtifact),
        "examples": ChannelParameter(type=standard_artifacts.Examples),
    }


class ExampleGen(BaseBeamComponent):
    """Reads users' files with Beam, and splits them.

    TFX's own ExampleGens split by the example, whereas here whole threads are held out and each
    task has its own test set.

    Outputs:
        corpus: The posts, the split, the entities, the test sets and a summary of the data.
        examples: What TFDV is to know of each training post, in the split `train`.

    Args:
        inputs: What to read.
        folders: Where to keep what outlasts the run.
        fingerprint: That of the files, a hyphen and that of the code, for TFX's cache to see.
    """

    SPEC_CLASS = ExampleGenSpec
    EXECUTOR_SPEC = executor_spec.BeamExecutorSpec(Executor)

    def __init__(self, inputs: ExampleGenSettings, folders: RunFolders, fingerprint: str) -> None:
        outputs = {name: Channel(type=port.type) for name, port in ExampleGenSpec.OUTPUTS.items()}
        spec = ExampleGenSpec(
            inputs_json=inputs.model_dump_json(exclude_defaults=True),
            folders_json=folders.model_dump_json(),
            fingerprint=fingerprint,
            **outputs,
        )
        super().__init__(spec=spec)
