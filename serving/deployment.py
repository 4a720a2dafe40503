"""The config files that `tensorflow_model_server` reads."""

import os
from collections.abc import Iterable, Mapping

from google.protobuf import text_encoding

from corpora import storage
from serving import limits

# With no timeout a lone request never waits, and batches form while the threads are busy.
BATCHING_CONFIG = f"""\
max_batch_size {{ value: {limits.MAX_BATCH_ROWS} }}
batch_timeout_micros {{ value: 0 }}
max_enqueued_batches {{ value: {limits.MAX_QUEUED_BATCHES} }}
num_batch_threads {{ value: {limits.BATCH_THREADS} }}
"""

MONITORING_CONFIG = """\
prometheus_config {
  enable: true
  path: "/monitoring/prometheus/metrics"
}
"""


def models_config(base_paths: Mapping[str, str]) -> str:
    """A `ModelServerConfig` that serves the newest version under each model's base path."""
    entries = [
        f'  config {{\n    name: "{name}"\n'
        f'    base_path: "{text_encoding.CEscape(os.fsencode(path), as_utf8=False)}"\n'
        f'    model_platform: "tensorflow"\n  }}\n'
        for name, path in base_paths.items()
    ]
    return f"model_config_list {{\n{''.join(entries)}}}\n"


def configs(base_paths: Mapping[str, str]) -> dict[str, str]:
    """The text of each config file, by its name."""
    return {
        "models.config": models_config(base_paths),
        "batching.config": BATCHING_CONFIG,
        "monitoring.config": MONITORING_CONFIG,
    }


def write_configs(output: str | os.PathLike[str], kinds: Iterable[str]) -> None:
    """Writes the config files for the models `kinds` into `output/serving/`."""
    # TF Serving refuses a relative base path.
    folder = os.path.join(storage.absolute(output), "serving")
    for name, text in configs({kind: os.path.join(folder, kind) for kind in kinds}).items():
        storage.write_text(os.path.join(folder, name), text)
