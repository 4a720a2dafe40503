"""The pipeline's graph, for every runner."""

import graphlib
import pkgutil
from typing import Any

from tfx.dsl.components.base.base_node import BaseNode
from tfx.orchestration.pipeline import Pipeline

from components.evaluator.component import Evaluator
from components.evaluator.served import ServedModel
from components.pusher.component import create_pusher
from components.report.component import Analysis, Report
from components.task import Task
from components.trainer.component import Trainer
from tfx_pipeline import beam_options
from tfx_pipeline.config import Config
from tfx_pipeline.inputs import NOW, Fingerprints, fingerprint, inputs_of, tasks_of
from tfx_pipeline.layout import Layout
from tfx_pipeline.preparation import assemble, prepare_data


def create_pipeline(config: Config, fingerprints: Fingerprints = NOW) -> Pipeline:
    """Builds the pipeline for a config from `load_config`."""
    tasks = _in_training_order(tasks_of(config))
    data = prepare_data(config, inputs_of(config, check_files=False), fingerprints)
    nodes: list[BaseNode] = [*data]
    artifacts = {**data.example_gen.outputs, **data.transform.outputs}
    steps = []
    for path in dict.fromkeys(path for task in tasks for path in task.steps):
        steps.append(pkgutil.resolve_name(path)(config, artifacts, fingerprints))
        artifacts |= steps[-1].outputs
    needs = {task.name: task.needed_with(getattr(config, task.name)) for task in tasks}
    used = {name for task in tasks for name in needs[task.name]}
    nodes += [step for step in steps if used & step.outputs.keys()]

    trainers = []
    for task in tasks:
        training = _training(task, config, data.transform, fingerprints)
        made = [name for name in needs[task.name] if name in artifacts]  # Not a task left out.
        trainers.append(Trainer(task, artifacts, made, training))
        artifacts[task.name] = trainers[-1].outputs["model"]
    nodes += trainers

    provenance, results = _provenance(config, fingerprints), {}
    for task in tasks:
        model = artifacts[task.name]
        served = ServedModel(config.output, task)
        # Nothing is pushed until every model is trained, so bad input changes nothing served.
        served.add_upstream_nodes(trainers)
        evaluator = Evaluator(
            task,
            artifacts,
            served,
            config.gate,
            forgets=config.forget,
            quotes=bool(getattr(getattr(config, task.name), "quote", False)),
            is_needed=task.name in used,
        )
        blessing = evaluator.outputs["blessing"]
        pusher = create_pusher(task, model, blessing, config.output, provenance)
        given = {name: artifacts[name] for name in needs[task.name] if name in artifacts}
        analysis = Analysis(task, model, artifacts["corpus"], **given)
        nodes += [served, evaluator, pusher, analysis]
        results[f"{task.name}_analysis"] = analysis.outputs["analysis"]
        results[f"{task.name}_pushed"] = pusher.outputs["pushed_model"]

    report = Report(
        output=config.output,
        provenance=provenance,
        corpus=artifacts["corpus"],
        anomalies=data.example_validator.outputs["anomalies"],
        **results,
    )
    return assemble(config, [*nodes, report])


def _in_training_order(tasks: list[Task]) -> list[Task]:
    named = {task.name: task for task in tasks}
    order = graphlib.TopologicalSorter({task.name: task.needs for task in tasks}).static_order()
    return [named[name] for name in order if name in named]


def _training(
    task: Task, config: Config, transform: BaseNode, fingerprints: Fingerprints
) -> dict[str, Any]:
    """All that bears on one task's training, so that a change elsewhere leaves it cached."""
    layout, section = Layout(config.output), getattr(config, task.name)
    trained_on = [value for key, value in section if key not in task.test_settings]
    return {
        "kind": task.name,
        "settings": section.model_dump(exclude=set(task.test_settings)),
        "files": fingerprints.files(trained_on),
        "code": fingerprints.code(),
        "seed": config.seed,
        "cold": config.cold or config.forget,
        "output": config.output,
        "logs": layout.logs,
        "checkpoints": layout.checkpoints,
        "transform": transform.exec_properties["custom_config"],
    }


def _provenance(config: Config, fingerprints: Fingerprints) -> dict[str, Any]:
    settings = config.model_dump(exclude_none=True)
    settings["beam"]["args"] = beam_options.without_secrets(config.beam.args)
    return {
        "name": config.title,
        "config": settings,
        "config_fingerprint": fingerprint(settings),
        "data_fingerprint": fingerprints.files(config),
        "code_hash": fingerprints.code(),
    }
