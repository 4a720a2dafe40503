"""The accuracy of every fill-in-the-blank model, and what each part of the default is worth.

python -m benchmarks.qa_accuracy --data ../shared/data [TABLE ...]
"""

import functools
import sys
from collections.abc import Callable
from typing import Any, get_args

from benchmarks import qa_data
from benchmarks.qa_data import Result, Study
from benchmarks.tables import print_header, print_row
from keras_models.qa.settings import MEMORIES, ModelName, QASettings

Studies = Callable[[str], Study]

FLOORS = {"foldoc": 0.372, "spades-small": 0.19, "devops": 0.416, "crypto": 0.537}
SITES = "devops", "crypto"
MODELS = [name for name in get_args(ModelName) if name not in MEMORIES]
MAX_ECE = 0.05
MAX_MINUTES = 15
MAX_MOVED = 0.005
# Epochs enough for early stopping to end each stage, at a rate that does not fall.
CONVERGED = {
    "epochs": 30,
    "fine_tune_epochs": 30,
    "learning_rate": 3e-3,
    "learning_rate_decay": 1.0,
}

_EVIDENCE = QASettings().evidence
EVERYTHING = {"warm_start": True, "unlinked_share": 0.3}
SITE_CHANGES: dict[str, dict[str, Any]] = {
    "none": {},
    "`refinements = false`": {"refinements": False},
    "`warm_start = false`": {"warm_start": False},
}
ABLATIONS: dict[str, dict[str, Any]] = {
    '`model = "bigru"`': {"model": "bigru"},
    "`evidence = []`": {"evidence": []},
    **{
        f"`evidence` without `{name}`": {"evidence": [kept for kept in _EVIDENCE if kept != name]}
        for name in _EVIDENCE
    },
    **{f"`{key} = false`": {key: False} for key in ("refinements", "averaging", "fine_tune")},
    "`dropout = 0`": {"dropout": 0.0},
    "`warm_start = false`": {"warm_start": False},
    "`unlinked_share = 0`": {"unlinked_share": 0.0},
    "`inverse_tag_frequency = true`": {"inverse_tag_frequency": True},
}


def _percent(result: Result, figure: str = "accuracy") -> str:
    return f"{100 * result.figures[figure]:.1f}"


def default(studies: Studies, seed: int) -> dict[str, bool]:
    """The default model, and the paper's counts alone."""
    print_header(
        "data",
        "questions",
        "`cc`",
        "accuracy",
        "answer not in the context",
        "top 5",
        "ECE",
        "moved by a sentence before",
        "CPU minutes",
    )
    targets = {}
    for name, floor in FLOORS.items():
        result = studies(name).measure({}, seed)
        figures, outside = result.figures, _percent(result, "accuracy_outside_context")
        print_row(
            name,
            f"{len(result.right):,}",
            _percent(result, "cc_accuracy"),
            _percent(result),
            f"{outside} of {figures['count_outside_context']:,}",
            _percent(result, "top5"),
            f"{figures['ece']:.3f}",
            _percent(result, "moved_by_preamble"),
            f"{result.minutes:.1f}",
        )
        targets[f"{floor:.1%} on {name}"] = figures["accuracy"] >= floor
        targets[f"calibration on {name}"] = figures["ece"] <= MAX_ECE
        targets[f"one sentence read on {name}"] = figures["moved_by_preamble"] <= MAX_MOVED
        targets[f"{MAX_MINUTES} minutes on {name}"] = result.minutes <= MAX_MINUTES
    return targets


def models(studies: Studies, seed: int) -> dict[str, bool]:
    """The paper's models, with its schedule and trained until they stop gaining."""
    print_header('`preset = "paper"`', "SPADES-small", "FOLDOC dev", "to convergence (epochs)")
    for model in MODELS:
        settings = {"model": model, "preset": "paper"}
        brief = (studies(name).measure(settings, seed) for name in ("spades-small", "foldoc"))
        long = studies("foldoc").measure(settings | CONVERGED, seed)
        converged = f"{_percent(long)} ({long.figures['epochs']})"
        print_row(f"`{model}`", *map(_percent, brief), converged)
    return {}


def ablation(studies: Studies, seed: int) -> dict[str, bool]:
    """Every option at once on FOLDOC, with one thing changed."""
    print_header("change", "accuracy", "top 5")
    for label, settings in {"none": {}, **ABLATIONS}.items():
        result = studies("foldoc").measure(EVERYTHING | settings, seed)
        print_row(label, _percent(result), _percent(result, "top5"))
    return {}


def sites(studies: Studies, seed: int) -> dict[str, bool]:
    """The two options that FOLDOC leaves in doubt, where the data has no links or questions."""
    print_header("change", *SITES)
    for label, settings in SITE_CHANGES.items():
        results = (studies(name).measure(settings, seed) for name in SITES)
        print_row(label, *map(_percent, results))
    return {}


TABLES = {table.__name__: table for table in (default, models, ablation, sites)}


def main() -> None:
    parser = qa_data.parser(__doc__)
    parser.add_argument("tables", nargs="*", help=f"Of {', '.join(TABLES)}; default: all.")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(TABLES):
        parser.error(f"no such table: {', '.join(unknown)}")
    with qa_data.work_folder(arguments.work) as folder:

        @functools.cache
        def studies(name: str) -> Study:
            return Study(qa_data.CONFIGS[name](arguments.data), folder / name)

        targets = [TABLES[table](studies, arguments.seed) for table in arguments.tables or TABLES]
    if missed := [target for table in targets for target, met in table.items() if not met]:
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
