"""Updates of the word vectors, each with 5% more of the news, beside a cold run on the same text.

python -m benchmarks.vectors_update --data ../shared/data [--share 0.2] [--updates 10]

The seconds are the CPU time of the Trainer, on one thread, without the export.
"""

import dataclasses
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import vectors_data
from benchmarks.prepare import job_in, prepare
from benchmarks.tables import print_header
from components.corpus.delta import Delta
from components.tasks.embeddings import trainer
from components.trainer.job import Job

GROWTH, MIN_STABILITY, MAX_LOSS = 1.05, 0.9, 1


def train(data: Path, label: str, job: Job, served: Job | None = None) -> tuple[float, float]:
    """Prints a row, and returns the avg5 and the stability."""
    if served:
        then, now = (sum(len(b["group"]) for b in each.corpus.batches()) for each in (served, job))
        delta = Delta(now - then, 0, 0, then, np.arange(then, now))
        job = dataclasses.replace(job, served=served.model_dir, delta=delta)
    with job:
        began = time.process_time()
        trained = trainer.train(job)
        seconds = time.process_time() - began
        trainer.write(trained, job)
    stability = trained.summary["figures"].get("stability", 0)
    avg5 = np.mean([r.score for r in vectors_data.similarities(data, *trained[:2])]) * 100
    print(
        f"| {label} | {avg5:.1f} | {f'{stability:.3f}' * bool(served)} | {seconds:.1f} |",
        flush=True,
    )
    return float(avg5), stability


def main() -> None:
    parser = vectors_data.parser(__doc__)
    parser.add_argument("--work", help="A folder in which to keep the prepared text for next time.")
    parser.add_argument("--share", type=float, default=1, help="Of the text, at the last update.")
    parser.add_argument("--updates", type=int, default=10)
    arguments = parser.parse_args()
    data, settings = arguments.data, {"threads": 1}
    with tempfile.TemporaryDirectory() as folder:
        config = vectors_data.config(data, data / vectors_data.NEWS)
        corpus = prepare(config, arguments.work or Path(folder, "run")).corpus
        shares = arguments.share / GROWTH ** np.arange(arguments.updates, -1, -1)
        print_header("run", "avg5", "cosine with the last", "seconds")
        served, results = None, []
        for step, part in enumerate(vectors_data.parts_of(corpus, shares)):
            job = job_in(Path(folder, str(step)), part, settings)
            results.append(train(data, f"update {step}" if step else "first", job, served))
            served = job
        cold, _ = train(data, "cold", job_in(Path(folder, "cold"), part, settings))
    if min(kept for _, kept in results[1:]) < MIN_STABILITY or results[-1][0] < cold - MAX_LOSS:
        sys.exit("That misses the target.")


if __name__ == "__main__":
    main()
