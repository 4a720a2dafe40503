"""A question with its excerpt, beside the same stages in sentence-transformers, in turns.

python -m benchmarks.questions.speed --data ../shared/data --python PYTHON_WITH_TORCH
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import clozeflow
from benchmarks import qa_data
from benchmarks.questions import runs, sets
from benchmarks.tables import print_header, print_row
from components.passages.cutting import with_heading

TARGET, ROUNDS, QUESTIONS = 1.5, 3, 15


def write_for_peer(run: runs.Run, questions: list[str], folder: str) -> None:
    stored = run.passages
    assert stored.encoder_settings and stored.reranker_settings
    table = stored.table().to_pydict()
    np.save(f"{folder}/vectors.npy", stored.vectors().of(np.array(table["key"])))
    rest = {
        "encoder": stored.encoder_settings.model,
        "reranker": stored.reranker_settings.model,
        "questions": questions,
        "passages": list(map(with_heading, table["heading"], table["text"])),
    }
    Path(folder, "texts.json").write_text(json.dumps(rest))


def _mean_seconds(call: Callable[[str], object], texts: list[str]) -> float:
    started = time.perf_counter()
    for text in texts:
        call(text)
    return (time.perf_counter() - started) / len(texts)


def main() -> None:
    parser = qa_data.parser(__doc__)
    parser.add_argument("--python", default=sys.executable, help="One with sentence-transformers.")
    options = parser.parse_args()
    rows = sets.lines(options.data / "manual/questions.jsonl")
    questions = [row["question"] for row in rows[:QUESTIONS]]
    with qa_data.work_folder(options.work) as work, tempfile.TemporaryDirectory() as folder:
        run = runs.from_init(work / "manual", options.data / "manual/pages")
        write_for_peer(run, questions, folder)
        command = [options.python, "-I", str(Path(__file__).with_name("speed_peer.py")), folder]
        pipe = subprocess.PIPE
        peer = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1)
        with peer, clozeflow.load(run.output) as model:
            assert peer.stdin and peer.stdout
            ours, theirs = [], []
            for _ in range(1 + ROUNDS):  # The first warms both up.
                print(file=peer.stdin)
                theirs.append(float(peer.stdout.readline()))
                ours.append(_mean_seconds(model.ask, questions))
            search = min(_mean_seconds(model.search, questions) for _ in range(2))
    ratios = np.array(theirs[1:]) / ours[1:]
    print_header("clozeflow, ms", "PyTorch, ms", "times faster", "spread")
    medians = (f"{1000 * statistics.median(seconds[1:]):.1f}" for seconds in (ours, theirs))
    print_row(*medians, f"{np.median(ratios):.2f}", f"{ratios.min():.2f} to {ratios.max():.2f}")
    print(f"\nA search takes {1000 * search:.0f} ms.")
    if np.median(ratios) < TARGET:
        sys.exit(f"The target is {TARGET}.")


if __name__ == "__main__":
    main()
