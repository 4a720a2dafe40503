"""nDCG@10 of the served search, beside BM25, the same encoder, and their best sum.

python -m benchmarks.search --data ../shared/data [NAME or BEIR_FOLDER]…
"""

import random
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

import clozeflow
from benchmarks import qa_data
from benchmarks.questions import peers, runs, sets
from benchmarks.tables import print_header, print_row
from corpora.questions import is_right
from keras_models.answering.fitting import Example, fit_passages
from keras_models.retrieval.retriever import Retriever

ENGLISH = (
    *("cranfield", "eclipse-duplicates", "stackfaq", "scifact"),
    *("covid-qa", "qed-nq", "squad2", "xquad-en"),
)
LANGUAGES = {"xquad-de": "german", "xquad-es": "spanish"}
_JUDGED, _SHARES = 100, np.linspace(0, 1, 11)
_COLUMNS = (
    *("BM25", "clozeflow, no encoder", "encoder", "sum", "clozeflow"),
    *(f"with {_JUDGED} judged", "one word misspelt"),
)


def ndcg(queries: Sequence[sets.Row], found: Iterable[Sequence[str]]) -> float:
    """× 100, with a post's grade as its gain."""

    def gain(grades: list[int]) -> float:
        return sum(grade / np.log2(rank) for rank, grade in enumerate(grades[:10], 2))

    pairs = zip((query["relevant"] for query in queries), found, strict=True)
    shares = [
        gain([grades.get(post, 0) for post in ids]) / gain(sorted(grades.values(), reverse=True))
        for grades, ids in pairs
    ]
    return 100 * float(np.mean(shares))


def misspelt(text: str) -> str:
    """One word of five letters or more has a letter left out, doubled, replaced or swapped."""
    chance = random.Random(text)
    if not (words := list(re.finditer(r"[^\W\d_]{5,}", text))):
        return text
    word = chance.choice(words)
    at = chance.randrange(word.start() + 1, word.end() - 1)
    first, second = text[at], text[at + 1]
    slips = second, first + first + second, chance.choice("etaoinsr") + second, second + first
    return text[:at] + chance.choice(slips) + text[at + 2 :]


def of_peers(data: sets.SearchSet, run: runs.Run, language: str) -> dict[str, float]:
    """They read each post whole. The sum's weights are the best for the set's other half."""
    posts, queries = sets.lines(data.posts_file), data.dev + data.test
    texts = [f"{post['title']}\n{post['text']}".strip() for post in posts]
    ids, asked = np.array([post["id"] for post in posts]), [query["question"] for query in queries]

    dev, test = slice(len(data.dev)), slice(len(data.dev), None)

    def figure(scores: np.ndarray, half: slice = test) -> float:
        return ndcg(queries[half], ids[np.argsort(-scores[half])[:, :10]])

    by_words = peers.bm25(texts, asked, language)
    if not (encoder := run.passages.encoder()):
        return {"BM25": figure(by_words)}
    if not (kept := run.output / "peer.npy").exists():
        np.save(kept, encoder.encode(texts))
    by_meaning = encoder.encode(asked, "query") @ np.load(kept).T
    sums = (peers.hybrid(by_words, by_meaning, share) for share in _SHARES)
    best = max(sums, key=lambda scores: figure(scores, dev))
    return {"BM25": figure(by_words), "encoder": figure(by_meaning), "sum": figure(best)}


def of_variants(data: sets.SearchSet, run: runs.Run, language: str) -> dict[str, float]:
    """The run's passages in the same `Retriever`, without the encoder and with judged queries."""

    def figure(retriever: Retriever) -> float:
        @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
        def search(text: tf.Tensor) -> tf.Tensor:
            hidden = tf.zeros([tf.size(text), retriever.passages.posts.size], tf.bool)
            return retriever.search(retriever.mended(text), hidden)["ids"]

        batches = tf.data.Dataset.from_tensor_slices([query["question"] for query in data.test])
        found = (row for batch in batches.batch(16) for row in search(batch).numpy())
        return ndcg(data.test, ([post.decode() for post in row] for row in found))

    figures = {"clozeflow, no encoder": figure(run.retriever(language, has_encoder=False))}
    if run.passages.encoder_settings:
        retriever = run.retriever(language, has_encoder=True)
        judged = [
            Example(q["question"], sources=tuple(p for p, grade in q["relevant"].items() if grade))
            for q in data.dev[:_JUDGED]
        ]
        fit_passages(retriever, judged, is_right)
        figures[f"with {_JUDGED} judged"] = figure(retriever)
    return figures


def as_served(data: sets.SearchSet, run: runs.Run) -> dict[str, float]:
    asked = [query["question"] for query in data.test]
    with clozeflow.load(run.output) as model:
        clean, wrong = (
            ndcg(data.test, ([match.id for match in own.results] for own in model.search_many(q)))
            for q in (asked, list(map(misspelt, asked)))
        )
    name = "clozeflow" if run.passages.encoder_settings else "clozeflow, no encoder"
    return {name: clean, "one word misspelt": wrong}


def main() -> None:
    parser = qa_data.parser(__doc__)
    parser.add_argument("sets", nargs="*", default=[*ENGLISH, *LANGUAGES])
    parser.add_argument("--queries", type=int, default=400, help="The most of each half.")
    parser.add_argument("--dev", action="store_true", help="Report the half to tune on.")
    parser.add_argument("--encoder", help="As for `init`, or `none`.")
    options = parser.parse_args()
    flags = {None: [], "none": ["--no-encoder"]}.get(
        options.encoder, ["--encoder", options.encoder]
    )
    rows = {}
    print_header("set", "queries", *_COLUMNS)
    with qa_data.work_folder(options.work) as work:
        for given in options.sets:
            folder = Path(given) if Path(given).is_dir() else options.data / "search" / given
            data, language = sets.read(folder, work), LANGUAGES.get(folder.name, "english")
            halves = (data.test, data.dev) if options.dev else (data.dev, data.test)
            data = sets.SearchSet(data.posts_file, *(half[: options.queries] for half in halves))
            output = work / "-".join(["search", folder.name, *(Path(f).name for f in flags[-1:])])
            run = runs.from_init(output, data.posts_file, *flags, entities=False, reranker=False)
            row = of_peers(data, run, language) | of_variants(data, run, language)
            rows[folder.name] = row = row | as_served(data, run)
            print_row(folder.name, str(len(data.test)), *_cells(row))
    if english := [row for name, row in rows.items() if name not in LANGUAGES]:
        means = {name: float(np.mean([row[name] for row in english])) for name in english[0]}
        print_row("mean, in English", "", *_cells(means))
    if behind := [name for name, row in rows.items() if _lead(row) < -1]:
        sys.exit(f"More than a point behind the best peer: {', '.join(behind)}")


def _cells(row: dict[str, float]) -> list[str]:
    return [f"{row[name]:.1f}" if name in row else "" for name in _COLUMNS]


def _lead(row: dict[str, float]) -> float:
    best = max(row.get(name, 0) for name in ("BM25", "encoder", "sum"))
    return row.get("clozeflow", row["clozeflow, no encoder"]) - best


if __name__ == "__main__":
    main()
