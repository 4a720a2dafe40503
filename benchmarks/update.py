"""What an update costs beside a cold run, and what ten of them do to accuracy.

python -m benchmarks.update --data ../shared/data [--posts 4000 100000] [--only time|accuracy]
"""

import csv
import dataclasses
import gzip
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from benchmarks import qa_data
from benchmarks.tables import print_header, print_row
from components.corpus.delta import Delta
from components.evaluator.intervals import paired_interval
from components.tasks.qa import trainer as qa
from components.transform.transformed import Transformed
from keras_models.qa.case import CASE
from keras_models.qa.features import cooccurrences
from keras_models.qa.features.windows import FOLDS, Documents
from keras_models.qa.settings import QASettings
from serving import keras_file

GROWTH = 1.05
UPDATES = 10
ADDED, EDITED, DELETED = 0.04, 0.005, 0.005
MOST_TIME = {4000: 0.5, 100_000: 0.3}
MOST_LOSS = 0.005
_POSTS_A_FILE = 10_000
_PARTS = 10_000


def posts(data: Path) -> Iterator[dict[str, Any]]:
    """Crypto's questions, and then copies without end, in which a tenth of the words are others."""
    with gzip.open(
        data / "stackexchange/crypto.csv.gz", "rt", encoding="utf-8", newline=""
    ) as file:
        rows = list(csv.DictReader(file))
    word, chance = re.compile(r"(?<= )[a-z]+(?= )"), random.Random(0)
    words = [found for row in rows for found in word.findall(row["content"])]

    def varied(match: re.Match[str]) -> str:
        return chance.choice(words) if chance.random() < 0.1 else match[0]

    for number in range(sys.maxsize):
        row = rows[number % len(rows)]
        body = row["content"] if number < len(rows) else word.sub(varied, row["content"])
        yield {"id": number, "title": row["title"], "body": body, "tags": row["tags"].split()}


def run(config: Path) -> tuple[float, dict[str, float]]:
    """The seconds of `clozeflow run`, and each step's."""
    command, start = [sys.executable, "-m", "clozeflow", "run", str(config)], time.monotonic()
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        sys.exit("The run failed, or its models were refused.")
    steps = json.loads((config.parent / "out/steps.json").read_text())
    return time.monotonic() - start, {step["step"]: step["seconds"] for step in steps}


def time_share(data: Path, count: int, folder: Path) -> float:
    """Runs on `count` posts, and again after a week's changes, which touch every file."""
    (folder / "posts").mkdir()
    models = ["embeddings", "qa", *["tags"] * (count < _POSTS_A_FILE)]
    (config := folder / "clozeflow.toml").write_text(
        f'output = "out"\nmodels = {json.dumps(models)}\n[data]\nposts = ["posts/*.jsonl"]\n'
    )
    rows, chance = list(itertools.islice(posts(data), round(count * (1 + ADDED)))), random.Random(0)

    def write(wanted: Iterable[dict[str, Any]]) -> None:
        for file, own in itertools.groupby(wanted, lambda row: row["id"] // _POSTS_A_FILE):
            lines = (f"{json.dumps(row)}\n" for row in own)
            (folder / f"posts/{file:04}.jsonl").write_text("".join(lines))

    write(rows[:count])
    cold, cold_steps = run(config)
    cold_size = megabytes(folder / "out")
    for row in chance.sample(rows[:count], round(count * EDITED)):
        row["body"] += "<p>Edit: it turned out to be a mistake of mine.</p>"
    for number, row in enumerate(rows[count : count + 20]):
        row["tags"].append(f"newcomer-{number % 4}")
        row["body"] += f"<p>We tried it with newcomer {number % 4} as well.</p>"
    gone = set(chance.sample(range(count), round(count * DELETED)))
    write(row for row in rows if row["id"] not in gone)
    update, update_steps = run(config)
    print_header(f"{count:,} posts", "cold, s", "update, s", "share")
    for step, seconds in cold_steps.items():
        if max(seconds, after := update_steps[step]) >= sum(cold_steps.values()) / 50:
            print_row(step, f"{seconds:.0f}", f"{after:.0f}", f"{after / seconds:.2f}")
    print_row("the whole run", f"{cold:.0f}", f"{update:.0f}", f"{update / cold:.2f}")
    print_row("the folder, MB", f"{cold_size:.0f}", f"{megabytes(folder / 'out'):.0f}", "")
    return update / cold


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


class Earlier(Transformed):
    """A corpus as it was when it had a `share` of its threads."""

    def __init__(self, whole: Transformed, share: float) -> None:
        vars(self).update(vars(whole))
        self._share = share

    def batches(self) -> tf.data.Dataset:
        def earlier(batch: Documents) -> Documents:
            kept = tf.where(batch["group"] // FOLDS % _PARTS < int(self._share * _PARTS))[:, 0]
            return {key: tf.gather(column, kept) for key, column in batch.items()}

        return super().batches().map(earlier)

    def groups(self) -> np.ndarray:
        return np.unique(np.concatenate([batch["group"] for batch in self.batches()]))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        parts = [cooccurrences.count(batch, self.answer_count) for batch in self.batches()]
        return cooccurrences.merge(parts)._asdict()


def accuracy_change(data: Path, folder: Path, scratch: Path) -> float:
    """Grows crypto to its full size in ten updates, and sets the result beside a cold training."""
    study = qa_data.Study(qa_data.CONFIGS["crypto"](data), folder / "crypto")
    settings, job = QASettings(passages=False), None
    for left in range(UPDATES, -1, -1):
        corpus, earlier = (Earlier(study.prepared.corpus, GROWTH**-n) for n in (left, left + 1))
        served = job
        job = study.job(scratch / str(left), settings)
        job = dataclasses.replace(job, corpus=corpus)
        if served:
            then, now = (each.groups() for each in (earlier, corpus))
            new = np.setdiff1d(now, then)
            folders = {"served": served.model_dir, "served_details": served.details_dir}
            job = dataclasses.replace(job, delta=Delta(len(new), 0, 0, len(then), new), **folders)
        if not left:
            qa.train(job)
            break
        with job:  # All that the next update reads, without the time that an export takes.
            trainer = qa.Trainer(job, tf.distribute.get_strategy())
            assert (trainer.update.served is None) == (served is None)
            training, _ = trainer.fit(settings)
            parts = trainer.vocabulary, trainer.counts, training.curriculum.style
            keras_file.write(CASE.of(training.model, *parts).copy(), job.model_dir)
            trainer.update.write()
    assert job
    right, cold = np.array(study.examine(job.model_dir)[1], float), study.measure({})
    low, high = paired_interval(right - cold.right)
    change = right.mean() - cold.right.mean()
    print_header("questions", "cold", f"after {UPDATES} updates", "change (95% interval)")
    shown = (f"{100 * each.mean():.1f}" for each in (cold.right, right))
    print_row(
        f"{len(right):,}", *shown, f"{100 * change:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
    )
    return float(change)


def main() -> None:
    parser = qa_data.parser(__doc__)
    parser.add_argument("--posts", type=int, nargs="+", default=list(MOST_TIME))
    parser.add_argument("--only", choices=["time", "accuracy"])
    arguments, missed = parser.parse_args(), []
    for count in arguments.posts if arguments.only != "accuracy" else ():
        with tempfile.TemporaryDirectory() as scratch:
            if time_share(arguments.data, count, Path(scratch)) > MOST_TIME.get(count, 1):
                missed.append(f"{MOST_TIME.get(count, 1)} of the time on {count:,} posts")
    if arguments.only != "time":
        with (
            qa_data.work_folder(arguments.work) as folder,
            tempfile.TemporaryDirectory() as scratch,
        ):
            if accuracy_change(arguments.data, folder, Path(scratch)) < -MOST_LOSS:
                missed.append("accuracy within half a point")
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
