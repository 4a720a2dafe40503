"""TFX's Trainer, with the inputs that a task asks for."""

from collections.abc import Mapping, Sequence
from typing import Any

from tfx import components as standard
from tfx import types
from tfx.dsl.components.base import executor_spec
from tfx.proto import trainer_pb2
from tfx.types.component_spec import ChannelParameter

from components.task import Task
from components.trainer import executor


class Trainer(standard.Trainer):
    """Calls a task's `run_fn`.

    Args:
        artifacts: What the steps before it have made, by name.
        needs: The names of those that it is given, besides the corpus.
        custom_config: What `Job.from_fn_args` and the executor read.
    """

    EXECUTOR_SPEC = executor_spec.ExecutorClassSpec(executor.Executor)

    def __init__(
        self,
        task: Task,
        artifacts: Mapping[str, types.BaseChannel],
        needs: Sequence[str],
        custom_config: dict[str, Any],
    ) -> None:
        split = ["train"]  # A Trainer splits its own dev set from this, and never sees the gate's.
        super().__init__(
            run_fn=task.run_fn,
            examples=artifacts["transformed_examples"],
            transform_graph=artifacts["transform_graph"],
            train_args=trainer_pb2.TrainArgs(splits=split),
            eval_args=trainer_pb2.EvalArgs(splits=split),
            custom_config=custom_config,
        )
        more = {name: artifacts[name] for name in ("corpus", *needs)}
        ports = {name: ChannelParameter(type=channel.type) for name, channel in more.items()}
        spec: Any = self.spec
        wider = type("TrainerSpec", (self.SPEC_CLASS,), {"INPUTS": spec.INPUTS | ports})
        self.spec: Any = wider(**spec.inputs, **spec.outputs, **spec.exec_properties, **more)
        self.with_id(f"{task.step_name}Trainer")
