"""Answers, tags and word vectors from a team's own text.

>>> result = clozeflow.run("clozeflow.toml")
>>> clozeflow.load(result.output).ask("How do I pin a version?").excerpt
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

from clozeflow import packages

packages.make_way()

# TensorFlow reads these when it is first imported. It logs harmless notices as errors, such as
# one about oneDNN on AMD's processors, and a real error is raised as well.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")

if TYPE_CHECKING:
    from clozeflow.model import connect, load
    from clozeflow.run_process import run
    from clozeflow.scoring import evaluate
    from corpora.errors import InputError

__all__ = ["InputError", "connect", "evaluate", "load", "run"]

_HOMES = {
    "InputError": "corpora.errors",
    "connect": "clozeflow.model",
    "evaluate": "clozeflow.scoring",
    "load": "clozeflow.model",
    "run": "clozeflow.run_process",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `clozeflow --help` loads nothing that it does not need."""
    if name not in _HOMES:
        raise AttributeError(f"module 'clozeflow' has no attribute {name!r}")
    try:
        return getattr(importlib.import_module(_HOMES[name]), name)
    except ImportError:
        packages.check()
        raise
