"""What a config has the pipeline read, and the fingerprints by which TFX's cache sees changes."""

import functools
import hashlib
import importlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from components.example_gen.settings import ExampleGenSettings, sources_in
from components.passages.encoder import pinned
from components.task import Task, tasks
from corpora import read
from keras_models.encoder.settings import PretrainedSettings
from tfx_pipeline.config import Config

_PACKAGES = ("corpora", "keras_models", "serving", "components")


def tasks_of(config: Config) -> list[Task]:
    """What the config trains. Without `models`, that depends on a look at the data."""
    return [
        task
        for task in tasks().values()
        if (task.name in config.models if config.models else task.is_default(config.data))
    ]


def inputs_of(config: Config, check_files: bool = True) -> ExampleGenSettings:
    """Raises `InputError` if a file is missing, which is long before TFX has been imported."""
    for source in sources_in(config) if check_files else ():
        read.files(source)
    for name, task in tasks().items() if check_files else ():
        task.check_files(getattr(config, name))
    for model in config.pretrained if check_files else ():
        pinned(model)
    files = {
        task.name: {key: getattr(getattr(config, task.name), key) for key in task.test_settings}
        for task in tasks_of(config)
    }
    accepts_losses = config.gate.new_scope or config.gate.tolerance >= 1
    return ExampleGenSettings(data=config.data, tasks=files, accepts_losses=accepts_losses)


def fingerprint(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def files_fingerprint(settings: object) -> str:
    """Changes when a file named in the settings is added, removed or written."""
    return fingerprint([read.stamp(source) for source in sources_in(settings)])


@functools.cache
def code_fingerprint() -> str:
    """TFX caches by a step's import path, and would otherwise miss an edit or an upgrade."""
    folders = [Path(importlib.import_module(name).__path__[0]) for name in _PACKAGES]
    files = [file for folder in folders for file in sorted(folder.rglob("*.py"))]
    return fingerprint([file.read_text(encoding="utf-8") for file in files])


class Fingerprints(NamedTuple):
    """How the graph gets them. Kubeflow puts that off until a run starts, on the cluster."""

    files: Callable[[object], str] = files_fingerprint
    code: Callable[[], str] = code_fingerprint
    pretrained: Callable[[PretrainedSettings], PretrainedSettings] = pinned


NOW = Fingerprints()
