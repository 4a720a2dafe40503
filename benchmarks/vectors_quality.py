"""Word vectors beside tuned, retrofitted gensim, and the `paper` preset beside its authors' code.

python -m benchmarks.vectors_quality --data ../shared/data [ROW ...]

Every row is scored on all the words that it serves, and on the same analogies: those whose words
both we and gensim find in the text. A misspelling is one random slip in each of the 5,000 commonest
words of five letters or more, and is found if the right word is then the nearest.
"""

import random
import string
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from scipy import sparse

from benchmarks import vectors_data
from benchmarks.prepare import prepare
from benchmarks.tables import print_header, print_row
from benchmarks.vectors_data import PPDB
from corpora import read
from corpora.rejects import strict
from corpora.source import Source
from keras_models.cores import usable_cores
from keras_models.embeddings import metrics
from keras_models.embeddings.lexicon import Lexicon
from keras_models.embeddings.settings import EmbeddingsSettings
from serving.embeddings import WordVectors


class Row(NamedTuple):
    """How to train, and the avg5 of the authors' code on this text."""

    lexicon: str | None
    settings: dict[str, Any]
    authors: float | None = None


ROWS = {
    "default": Row(PPDB, {}),
    "no-lexicon": Row(None, {}),
    "paper-cbow": Row(None, {"preset": "paper", "epochs": 1}, 28.7),
    "paper-second-pass": Row(None, {"preset": "paper"}, 32.9),
    "paper-joint": Row(PPDB, {"preset": "paper", "score": "joint"}, 34.4),
    "paper-threshold": Row(PPDB, {"preset": "paper", "score": "threshold"}, 33.2),
    "paper-frequency": Row(PPDB, {"preset": "paper", "score": "frequency"}, 39.5),
    "paper-entropy": Row(PPDB, {"preset": "paper", "score": "entropy"}, 37.4),
}
ANALOGY = {"Google": "questions-words.txt", "MSR": "msr.csv"}
GENSIM = EmbeddingsSettings(window=5, negatives=15, sample=1e-4, epochs=5, threads=usable_cores())
PEER, LEAST_AVG5, MAX_GAP = "gensim, retrofitted", 68, 1


class Table:
    """Scores vectors a row at a time, on the analogies that have only the `shared` words."""

    def __init__(self, data: Path, shared: set[str]) -> None:
        files = (Source(path=str(data / "word-tests" / name)) for name in ANALOGY.values())
        self._analogies = [
            [q for q in strict(read.read_analogies(file)) if shared.issuperset(map(str.lower, q))]
            for file in files
        ]
        self._data = data
        self.avg5: dict[str, float] = {}
        self.solved: dict[str, np.ndarray] = {}
        counted = (f"{name} ({len(q):,})" for name, q in zip(ANALOGY, self._analogies, strict=True))
        print_header("vectors", *vectors_data.SIMILARITY, "avg5", "coverage", *counted, "")

    def add(self, label: str, words: list[str], vectors: np.ndarray, note: str = "") -> None:
        rated = vectors_data.similarities(self._data, words, vectors)
        scores = 100 * np.array([result.score for result in rated])
        coverage = 100 * sum(r.count for r in rated) / sum(r.count / r.coverage for r in rated)
        solved = 100 * np.array([metrics.analogy(words, vectors, q).score for q in self._analogies])
        self.avg5[label], self.solved[label] = scores.mean(), solved
        print_row(label, *(f"{x:.1f}" for x in (*scores, scores.mean(), coverage, *solved)), note)

    def missed(self) -> list[str]:
        least = {name: row.authors - MAX_GAP for name, row in ROWS.items() if row.authors}
        least["default"] = LEAST_AVG5
        missed = [name for name, avg5 in self.avg5.items() if avg5 < least.get(name, 0)]
        if np.any(self.solved.get("default", np.inf) < self.solved.get(PEER, 0)):
            missed.append("the default's analogies")
        return missed


def retrofit(words: list[str], vectors: np.ndarray, lexicon: Path) -> np.ndarray:
    """Faruqui et al. 2015: ten times, each word goes halfway from its start to its relatives."""
    pairs = Lexicon(words, strict(read.read_lexicon(Source(path=str(lexicon))))).pairs
    graph = sparse.csr_array((np.ones(len(pairs), np.float32), pairs.T), (len(words),) * 2)
    relatives = np.maximum(graph.sum(axis=1), 1)[:, None]
    start = fitted = metrics.unit_rows(vectors)
    for _ in range(10):
        fitted = (start + graph @ fitted / relatives) / 2
    return fitted


def misspelt(word: str, rng: random.Random) -> str:
    """With a letter left out, added or replaced, or two swapped, each as often."""
    while True:
        at, letter = rng.randrange(len(word)), rng.choice(string.ascii_lowercase)
        before, own, after = word[:at], word[at], word[at + 1 :]
        endings = [after, letter + own + after, letter + after, after[:1] + own + after[1:]]
        if (slip := before + rng.choice(endings)) != word:
            return slip


def misspellings_found(words: list[str], vectors: np.ndarray) -> float:
    right = [n for n, word in enumerate(words) if len(word) >= 5 and word.isalpha()][:5000]
    rng = random.Random(0)
    slips = tf.constant([misspelt(words[word], rng) for word in right])
    asked = WordVectors(words, vectors).embed(slips)["vector"].numpy()
    nearest = np.concatenate([(rows @ vectors.T).argmax(1) for rows in np.array_split(asked, 20)])
    return float(np.mean(nearest == right))


def main() -> None:
    parser = vectors_data.parser(__doc__)
    parser.add_argument("rows", nargs="*", help=f"Of {', '.join(ROWS)} and gensim; default: all.")
    parser.add_argument("--work", help="A folder in which to keep the prepared text for next time.")
    arguments = parser.parse_args()
    data, rows = arguments.data, arguments.rows or [*ROWS, "gensim"]
    if unknown := set(rows) - {*ROWS, "gensim"}:
        parser.error(f"no such row: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        # Only this score needs Transform to count the words' contexts.
        counting = ROWS["paper-entropy"].settings if "paper-entropy" in rows else {}
        config = vectors_data.config(data, data / vectors_data.NEWS, **counting)
        corpus = prepare(config, arguments.work or f"{folder}/run").corpus
        plain = vectors_data.unpack(data, folder)
        theirs = Counter(plain.read_text("utf-8").split())
        ours = zip(corpus.words, corpus.word_counts, strict=True)
        table = Table(data, {w for w, count in ours if min(count, theirs[w]) >= GENSIM.min_count})
        for name in rows:
            if name == "gensim":
                peer = vectors_data.train_gensim(plain, GENSIM).wv
                words, vectors = peer.index_to_key, peer.vectors
                table.add(name, words, vectors)
                table.add(PEER, words, retrofit(words, vectors, data / PPDB))
                continue
            lexicon, settings, authors = ROWS[name]
            path = data / lexicon if lexicon else None
            words, vectors, *_ = vectors_data.train(corpus, path, **settings)
            if authors:
                note = f"the authors' code: {authors}"
            else:
                note = f"misspellings found: {misspellings_found(words, vectors):.1%}"
            table.add(name, words, vectors, note)
    if missed := table.missed():
        sys.exit(f"These miss their targets: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
