"""How often the gate holds back equal weights, and passes worse ones, by simulation.

python -m benchmarks.gate_errors [--trials 20000]

Two trainings of equal skill disagree on a share of the examples, each as often right as the other.
Worse weights miss further examples that the served ones get. Each trial draws an exam from those.
"""

import argparse

import numpy as np

from benchmarks.tables import print_header, print_row
from components.evaluator.exam import Comparison
from components.evaluator.gate import result_of
from components.evaluator.intervals import paired_interval
from components.evaluator.settings import GateSettings

SIZES, DISAGREEMENTS, LOSSES = (50, 200, 2000), (0.05, 0.2), (0.05, 0.1, 0.2)


def held_back(size: int, disagreement: float, loss: float, trials: int) -> float:
    """The share of the trials in which the new weights fail."""
    won, lost, failures = disagreement / 2, disagreement / 2 + loss, 0
    exams = np.random.default_rng(0).multinomial(size, [won, lost, 1 - won - lost], trials)
    for counts, times in zip(*np.unique(exams, axis=0, return_counts=True), strict=True):
        changes = np.repeat([1.0, -1.0, 0.0], counts)
        found = Comparison(0.5, 0.5 + changes.mean(), *paired_interval(changes), size)
        failures += times * (result_of(found, GateSettings().tolerance) == "failed")
    return failures / trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=20_000)
    trials = parser.parse_args().trials
    worse = (f"{100 * loss:.0f} points worse, passed" for loss in LOSSES)
    print_header("examples", "disagreement", "equal, held back", *worse)
    for size in SIZES:
        for share in DISAGREEMENTS:
            equal, *others = (held_back(size, share, loss, trials) for loss in (0, *LOSSES))
            errors = (f"{error:.1%}" for error in (equal, *(1 - each for each in others)))
            print_row(f"{size:,}", f"{share:.0%}", *errors)


if __name__ == "__main__":
    main()
