"""An epoch, and a whole cold `clozeflow run`, beside gensim's training at the same settings.

python -m benchmarks.vectors_speed --data ../shared/data [--cpu-time]
python -m benchmarks.vectors_speed --data ../shared/data --ten-times --epochs 2

Both sides use every core that the process may run on.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec

from benchmarks import vectors_data
from benchmarks.prepare import transformed_in
from benchmarks.tables import print_header, print_row
from components.tasks.embeddings.text import TextFile
from keras_models.cores import usable_cores
from keras_models.embeddings.settings import EmbeddingsSettings
from keras_models.embeddings.training import Training, random_matrices

EPOCH_TARGET, RUN_TARGET = 7, 2.5
MAX_TIME_GROWTH, MAX_MEMORY_GROWTH = 11, 1.5


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cold_run(data: Path, text: Path, output: Path, cpu_time: bool, **settings: float) -> Cost:
    """From the text to a pushed model, with no cached step and no compiled kernel."""
    lines = [f"output = {json.dumps(output.name)}"]
    for section, keys in vectors_data.config(data, text, vectors_data.PPDB, **settings).items():
        lines += [f"[{section}]", *(f"{key} = {json.dumps(keys[key])}" for key in keys)]
    config = output.with_suffix(".toml")
    config.write_text("\n".join(lines))
    command = [str(Path(sys.executable).with_name("clozeflow")), "run", str(config)]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(output.with_suffix(".numba"))}
    began = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=sys.stderr) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The run failed.")
    seconds = usage.ru_utime + usage.ru_stime if cpu_time else time.perf_counter() - began
    return Cost(seconds, usage.ru_maxrss / 1024)


class Turns(CallbackAny2Vec):
    """Times each of gensim's epochs and then one of ours, with its reading and sampling."""

    def __init__(
        self, text: TextFile, settings: EmbeddingsSettings, clock: Callable[[], float]
    ) -> None:
        counts, no_pairs = text.counts, np.zeros((0, 2), int)
        rest = counts, no_pairs, counts, random_matrices(len(counts), settings, 0), settings, 0
        Training(text[:1000], *rest).run_epoch(0)  # Compiles the kernel.
        self._training, self._clock = Training(text, *rest), clock
        self.ours: list[float] = []
        self.theirs: list[float] = []

    def on_epoch_begin(self, model: object) -> None:
        self._began = self._clock()

    def on_epoch_end(self, model: object) -> None:
        ended = self._clock()
        self._training.run_epoch(len(self.ours))
        self.ours.append(self._clock() - ended)
        self.theirs.append(ended - self._began)


def against_gensim(data: Path, text: Path, epochs: int, cpu_time: bool) -> bool:
    # gensim's own window and sample.
    given = {"window": 5, "sample": 1e-3, "threads": usable_cores(), "epochs": epochs}
    settings, output = EmbeddingsSettings.model_validate(given), text.with_name("run")
    run = cold_run(data, data / vectors_data.NEWS, output, cpu_time, **given).seconds
    with TextFile(transformed_in(output), settings.min_count) as ids:
        turns = Turns(ids, settings, time.process_time if cpu_time else time.perf_counter)
        vectors_data.train_gensim(text, settings, [turns])
    times = {
        "the median epoch": (np.median(turns.ours), np.median(turns.theirs), EPOCH_TARGET),
        f"a cold run of {epochs} epochs": (run, sum(turns.theirs), RUN_TARGET),
    }
    print_header(f"threads: {settings.threads}", "clozeflow", "gensim's training", "times faster")
    for label, (ours, theirs, _) in times.items():
        print_row(label, f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}")
    return all(theirs >= target * ours for ours, theirs, target in times.values())


def ten_times(data: Path, text: Path, epochs: int, cpu_time: bool) -> bool:
    """Every word passes `min_count` in ten copies, so the vocabulary grows as a real one would."""
    larger = text.with_name("ten-times.txt")
    with larger.open("w", encoding="utf-8") as file:
        for copy in range(10):
            with text.open(encoding="utf-8") as lines:
                # Each copy's words are rotated, so that its lines are no duplicates.
                file.writelines(" ".join(w[copy:] + w[:copy]) + "\n" for w in map(str.split, lines))
    (seconds, peak), (more_seconds, more_peak) = (
        cold_run(data, t, t.with_suffix(""), cpu_time, epochs=epochs) for t in (text, larger)
    )
    print_header("text", "seconds", "peak MB")
    print_row("news", f"{seconds:.0f}", f"{peak:,.0f}")
    print_row("ten times", f"{more_seconds:.0f}", f"{more_peak:,.0f}")
    print_row("ratio", f"{more_seconds / seconds:.1f}", f"{more_peak / peak:.2f}")
    return more_seconds <= MAX_TIME_GROWTH * seconds and more_peak <= MAX_MEMORY_GROWTH * peak


def main() -> None:
    parser = vectors_data.parser(__doc__)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--cpu-time", action="store_true", help="For one core of a busy machine.")
    parser.add_argument(
        "--ten-times", action="store_true", help="Compare with ten times the text, not with gensim."
    )
    arguments = parser.parse_args()
    compare = ten_times if arguments.ten_times else against_gensim
    with tempfile.TemporaryDirectory() as folder:
        text = vectors_data.unpack(arguments.data, folder)
        if not compare(arguments.data, text, arguments.epochs, arguments.cpu_time):
            sys.exit("That misses the target.")


if __name__ == "__main__":
    main()
