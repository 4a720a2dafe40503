"""The served model's excerpts, beside BM25, the same encoder and the same reranker.

python -m benchmarks.answers --data ../shared/data [SET]…

Three sets of model-labelled questions are for tuning: `npm`, on the manual that comes with npm 11;
`node`, on the contributors' guides that come with Node.js; and `wiki-facts`, which no name answers.
"""

import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf
from nltk.tokenize import PunktSentenceTokenizer

import clozeflow
from benchmarks import qa_data
from benchmarks.questions import peers, runs, sets
from benchmarks.tables import print_header, print_row
from components.evaluator.grouping import calibration_error
from components.evaluator.intervals import wilson_interval
from components.passages.cutting import with_heading
from corpora.questions import is_right
from keras_models.encoder.reranker import Reranker

TARGETS = {"manual": 66, "qed-nq": 85, "covid-qa": 0}
_RERANKED = 10


class Reply(NamedTuple):
    headline: str
    sources: Sequence[str]
    confidence: float


def read(name: str, data: Path, work: Path, is_dev: bool) -> tuple[list[Path], list[sets.Row]]:
    """What `init` is given, and questions with the phrases of which a right answer `holds` one."""
    if name == "manual":
        return [data / "manual/pages"], sets.lines(data / "manual/questions.jsonl")
    if (own := Path(__file__).with_name(f"{name}-dev.jsonl")).exists():
        prefix = Path(shutil.which("node") or "/usr/bin/node").parents[1]
        files = {
            "npm": [prefix / "lib/node_modules/npm/docs/content"],
            "node": [prefix / "share/doc/nodejs/contributing"],
            "wiki-facts": [data / "wiki/pages", data / "wiki/entities.txt"],
        }
        return files[name], sets.lines(own)
    found = sets.read(data / "search" / name, work)
    half = found.dev if is_dev else found.test
    return [found.posts_file], [query | {"holds": query["answers"]} for query in half]


def of_peers(
    run: runs.Run, questions: Sequence[str], lengths: Sequence[int]
) -> Iterator[tuple[Reply, Reply]]:
    """The best passage; and the best sentences of the best three, up to each of these lengths.

    The peer is given our passages. Its confidence is BM25's best score.
    """
    stored = run.passages
    assert stored.reranker_settings
    table = stored.table().to_pydict()
    texts, reranker = table["text"], Reranker.from_pretrained(stored.reranker_settings)
    headed = list(map(with_heading, table["heading"], texts))
    by_words = peers.bm25(headed, questions)
    scores = peers.hybrid(by_words, peers.Peers(run, questions).passage_scores())
    pairs = tf.function(reranker.call, input_signature=[tf.TensorSpec([None], tf.string)] * 2)

    def logits(question: str, passages: list[str]) -> np.ndarray:
        return pairs(tf.constant([question] * len(passages)), tf.constant(passages)).numpy()

    for question, own, sure, length in zip(
        questions, scores, by_words.max(1), lengths, strict=True
    ):
        best = np.argsort(-own)[:_RERANKED]
        both = peers.hybrid(own[None, best], logits(question, [headed[i] for i in best])[None], 0.5)
        best = best[np.argsort(-both[0])[:3]]
        sentences = [
            (with_heading(table["heading"][i], sentence), sentence)
            for i in best
            for sentence in PunktSentenceTokenizer().tokenize(texts[i])
        ]
        order = np.argsort(-logits(question, [read for read, _ in sentences]))
        words = np.cumsum([len(sentences[i][1].split()) for i in order])
        kept = sorted(order[: 1 + np.abs(words - length).argmin()])
        sources = [texts[i] for i in best]
        headlines = sources[0], " ".join(sentences[i][1] for i in kept)
        yield Reply(headlines[0], sources, sure), Reply(headlines[1], sources, sure)


def report(
    name: str, rows: Sequence[sets.Row], replies: Sequence[Reply], answered: np.ndarray
) -> np.ndarray:
    """Prints the row, and returns which headlines hold the answer."""
    has_answer = np.array([bool(row["holds"]) for row in rows])
    right, in_three = np.array(
        [
            [any(is_right(None, row["holds"], "", t) for t in own) for own in ([r[0]], r.sources)]
            for row, r in zip(rows, replies, strict=True)
        ]
    ).T
    low, high = wilson_interval(right[has_answer].mean(), int(has_answer.sum()))
    shares = in_three[has_answer], answered[has_answer], right[answered & has_answer]
    print_row(
        name,
        f"{100 * right[has_answer].mean():.1f} ({100 * low:.0f} to {100 * high:.0f})",
        f"{np.mean([len(reply.headline.split()) for reply in replies]):.0f}",
        *(
            f"{100 * own.mean():.0f}" if own.size else ""
            for own in (*shares, ~answered[~has_answer])
        ),
    )
    return right


def measure(name: str, run: runs.Run, rows: list[sets.Row], with_peers: bool) -> float:
    """Prints a set's table, and returns how often our headline holds the answer."""
    questions, given, seconds = [row["question"] for row in rows], [], []
    with clozeflow.load(run.output) as model:
        for question in questions:
            started = time.perf_counter()
            given.append(model.ask(question))
            seconds.append(time.perf_counter() - started)
    ours = [Reply(own.excerpt, [s.text for s in own.sources], own.confidence or 0) for own in given]
    answered = np.array([own.answered for own in given])
    has_answer = np.array([bool(row["holds"]) for row in rows])
    figures = "holds it (95%)", "words", "in three sources", "answered", "right of those"
    print_header(f"{name}, {len(rows)} questions", *figures, "unanswerable declined")
    right = report("clozeflow", rows, ours, answered)
    if with_peers:
        theirs = of_peers(run, questions, [len(reply.headline.split()) for reply in ours])
        for peer, replies in zip(("passage", "sentences"), zip(*theirs, strict=True), strict=True):
            sure = np.array([reply.confidence for reply in replies])
            least = np.quantile(sure[has_answer], 1 - answered[has_answer].mean())
            report(f"the peer's {peer}", rows, replies, sure >= least)
    error = calibration_error(np.array([reply.confidence for reply in ours]), right)
    print(f"\nCalibration error {error:.3f}. A question takes {1000 * np.median(seconds):.0f} ms.")
    shorts = [
        any(is_right(None, [a], "", own.short) or is_right(None, [own.short], "", a) for a in spans)
        for row, own in zip(rows, given, strict=True)
        if own.short and (spans := row.get("answers"))
    ]
    if shorts:
        print(f"`short` is given {len(shorts)} times, and is right {sum(shorts)} times.")
    print(f"The run took {run.minutes:.1f} minutes of CPU time.")
    return 100 * float(right[has_answer].mean())


def main() -> None:
    parser = qa_data.parser(__doc__)
    parser.add_argument("sets", nargs="*", default=list(TARGETS))
    parser.add_argument("--questions", type=int, default=200, help="The most of each set.")
    parser.add_argument("--dev", action="store_true", help="Ask the half to tune on, and no peer.")
    options = parser.parse_args()
    missed = []
    with qa_data.work_folder(options.work) as work:
        for name in options.sets:
            posts, rows = read(name, options.data, work, options.dev)
            run = runs.from_init(work / name, *posts, entities=name != "covid-qa")
            if measure(name, run, rows[: options.questions], not options.dev) < TARGETS.get(
                name, 0
            ):
                missed.append(name)
    if missed:
        sys.exit(f"Below the target: {', '.join(missed)}")


if __name__ == "__main__":
    main()
