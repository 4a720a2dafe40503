"""The entities that the served model names on a wiki, beside its peers'.

python -m benchmarks.questions.accuracy --data ../shared/data
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import clozeflow
from benchmarks import qa_data
from benchmarks.questions import runs, sets
from benchmarks.questions.overlap import twins
from benchmarks.questions.peers import Peers
from benchmarks.tables import print_header, print_row
from corpora.records import entity_name

DEV = Path(__file__).parents[1] / "wiki-dev.jsonl"
# What `init` is given, and the share of right first entities to reach.
RUNS = {"wiki": (("pages", "entities.txt"), 72), "wiki-without-list": (("pages",), 0)}

Row = dict[str, Any]


def read(path: Path) -> list[Row]:
    return [row | {"answers": set(map(entity_name, row["answers"]))} for row in sets.lines(path)]


def share(values: Sequence[bool]) -> str:
    return f"{100 * np.mean(values):.1f}" if len(values) else ""


def marks(rows: list[Row], ranked: list[list[str]], pages: Sequence[list[str]] = ()) -> list[str]:
    """Top 1, the same for the paraphrased questions, top 5, and the right page among three."""
    pairs = [(row, names) for row, names in zip(rows, ranked, strict=True) if row["answers"]]
    return [
        share([names[0] in row["answers"] for row, names in pairs]),
        share([names[0] in row["answers"] for row, names in pairs if row.get("paraphrase")]),
        share([not row["answers"].isdisjoint(names[:5]) for row, names in pairs]),
        share([row["page"] in ids for row, ids in zip(rows, pages, strict=False) if "page" in row]),
    ]


def measure(name: str, run: runs.Run, rows: list[Row]) -> float:
    """Prints our row and the peers'. Returns our top 1."""
    questions = [row["question"] for row in rows]
    with clozeflow.load(run.output) as model:
        replies = list(map(model.ask, questions))
    ranked = [[answer.name for answer in reply] for reply in replies]
    ours = marks(rows, ranked, [[source.id for source in reply.sources] for reply in replies])
    answered, has_short = np.array([(reply.answered, bool(reply.short)) for reply in replies]).T
    has_answer = np.array([bool(row["answers"]) for row in rows])
    pairs = zip(rows, replies, strict=True)
    is_right = np.array([entity_name(reply.short) in row["answers"] for row, reply in pairs])
    shares = answered[has_answer], ~answered[~has_answer], has_short[has_answer]
    print_row(name, "clozeflow", *ours, *map(share, (*shares, is_right[has_short])))

    peers, names = Peers(run, questions), np.array(run.catalogue.answers)
    scores = peers.passage_scores()
    for peer, found, pages in (
        ("passages vote", peers.votes(scores), peers.pages(scores)),
        ("entities' profiles", peers.profiles(), []),
    ):
        ranked = names[np.argsort(-found)[:, :5]].tolist()
        print_row("", peer, *marks(rows, ranked, pages), *[""] * 4)
    return float(ours[0])


def main() -> None:
    parser = qa_data.parser(__doc__)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--dev", action="store_true", help="Ask the wiki the questions to tune on.")
    options = parser.parse_args()
    dev, test = read(DEV), read(options.data / "wiki/questions.jsonl")
    if overlap := twins(dev, test):
        sys.exit(f"{DEV} asks what the test does: {overlap[0]['question']}")
    figures = "top 1", "paraphrased", "top 5", "right page", "answered", "declined"
    print_header("run", "model", *figures, "`short` given", "right of those")
    missed = []
    with qa_data.work_folder(options.work) as work:
        for name in options.runs:
            files, target = RUNS[name]
            run = runs.from_init(work / name, *(options.data / "wiki" / file for file in files))
            missed += [name] * (measure(name, run, dev if options.dev else test) < target)
    if missed and not options.dev:
        sys.exit(f"Below the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
