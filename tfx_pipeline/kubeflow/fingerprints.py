"""The first task of a run on Kubeflow: it takes the fingerprints of data, code and models.

A pipeline is compiled once and run many times, so the compiled file holds only marks in their
place. This task is never cached. Its results are parameters of the tasks that hold a mark, and
Kubeflow's cache, which is keyed by parameters, then notices new data, a new image and new weights.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

from components.passages.encoder import pinned
from corpora import storage
from corpora.errors import InputError
from serving.store import publishing
from tfx_pipeline.config import Config
from tfx_pipeline.inputs import Fingerprints, code_fingerprint, files_fingerprint
from tfx_pipeline.layout import Layout

TASK = "Fingerprints"
MARKS = {
    f"{name}_fingerprint": f"<{name} fingerprint>"
    for name in ("data", "code", "encoder", "reranker")
}
DEFERRED = Fingerprints(
    files=lambda _: MARKS["data_fingerprint"],
    code=lambda: MARKS["code_fingerprint"],
    pretrained=lambda own: own.model_copy(update={"revision": MARKS[f"{own.section}_fingerprint"]}),
)


def fill_in(parameters: dict[str, Any]) -> dict[str, Any]:
    """A task's parameters with the fingerprints in place of their marks."""
    filled = {name: value for name, value in parameters.items() if name not in MARKS}
    for fingerprint in MARKS.keys() & parameters.keys():
        for name, value in filled.items():
            if isinstance(value, str):
                filled[name] = value.replace(MARKS[fingerprint], parameters[fingerprint])
    return filled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", required=True, help="The config, as JSON.")
    for name in MARKS:
        parser.add_argument(f"--{name}", required=True, type=Path, help="The file to write.")
    args = parser.parse_args()
    config = Config.model_validate_json(args.config)
    storage.use_options(config.beam.args)
    try:
        # Taking the lock also creates the output folder and checks its format.
        with Layout(config.output).lock():
            found = {
                args.data_fingerprint: files_fingerprint(config),
                args.code_fingerprint: code_fingerprint(),
                args.encoder_fingerprint: config.encoder and pinned(config.encoder).revision,
                args.reranker_fingerprint: config.reranker and pinned(config.reranker).revision,
            }
            publishing.prepare(config.output, config.publish)
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    for path, value in found.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(value or "none")


if __name__ == "__main__":
    main()
