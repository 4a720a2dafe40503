"""Vectors for misspelt and unseen words, beside fastText with character n-grams.

python -m benchmarks.vectors_unseen --data ../shared/data [--share 0.1] [ROW ...]

A misspelling is one random slip in each of the 5,000 commonest words of five letters or more. One
that is another word of the vocabulary counts as a miss. No pair of the rare-word test is skipped.
"""

import random
import string
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

from benchmarks import vectors_data
from benchmarks.prepare import prepare
from benchmarks.tables import print_header, print_row
from components.tasks.embeddings.text import RESERVED
from components.transform.transformed import Transformed
from corpora import read
from corpora.rejects import strict
from corpora.source import Source
from keras_models.embeddings import metrics
from serving.embeddings import WordVectors

Embed = Callable[[Sequence[str]], np.ndarray]
ROWS = ["default", "no-lexicon", "fastText"]


def misspelt(word: str, rng: random.Random) -> str:
    """With a letter left out, added or replaced, or two swapped, each as often."""
    while True:
        at, letter = rng.randrange(len(word)), rng.choice(string.ascii_lowercase)
        before, own, after = word[:at], word[at], word[at + 1 :]
        endings = [after, letter + own + after, letter + after, after[:1] + own + after[1:]]
        if (slip := before + rng.choice(endings)) != word:
            return slip


def ours(corpus: Transformed, lexicon: Path | None) -> tuple[list[str], Embed]:
    words, vectors, *_ = vectors_data.train(corpus, lexicon)
    served = WordVectors(words, vectors)
    return words, lambda texts: served.embed(tf.constant(texts))["vector"].numpy()


def fast_text(corpus: Transformed, folder: str) -> tuple[list[str], Embed]:
    """gensim's implementation at fastText's own defaults, with more epochs for a small text."""
    from gensim.models import FastText

    with open(path := f"{folder}/text.txt", "w", encoding="utf-8") as file:
        for batch in corpus.batches().map(lambda batch: batch["words"]):
            for ids in batch.to_list():
                print(*(corpus.words[word] for word in ids if word >= RESERVED), file=file)
    epochs = 5 if corpus.word_counts.sum() > 3e6 else 15
    defaults = {"sg": 1, "alpha": 0.05, "sample": 1e-4}
    found = FastText(corpus_file=path, epochs=epochs, bucket=500_000, workers=2, **defaults).wv
    return found.index_to_key, lambda texts: found[texts]


def report(data: Path, label: str, right: list[str], words: list[str], embed: Embed) -> None:
    rng, known = random.Random(0), metrics.unit_rows(embed(words))
    asked = embed([misspelt(word, rng) for word in right])
    nearest = np.concatenate([(rows @ known.T).argmax(1) for rows in np.array_split(asked, 20)])
    found = np.mean([words[near] == word for near, word in zip(nearest, right, strict=True)])
    test = Source(path=str(data / "word-tests" / vectors_data.SIMILARITY["RW"]))
    pairs = list(strict(read.read_similarity(test)))
    rare = sorted({word for pair in pairs for word in pair[:2]})
    print_row(label, f"{found:.1%}", f"{100 * metrics.similarity(rare, embed(rare), pairs)[0]:.1f}")


def main() -> None:
    parser = vectors_data.parser(__doc__)
    parser.add_argument("rows", nargs="*", help=f"Of {', '.join(ROWS)}; default: all.")
    parser.add_argument("--work", help="A folder in which to keep the prepared text for next time.")
    parser.add_argument("--share", type=float, default=1, help="How much of the text to use.")
    arguments = parser.parse_args()
    data = arguments.data
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        config = vectors_data.config(data, data / vectors_data.NEWS)
        corpus = prepare(config, arguments.work or Path(folder, "run")).corpus
        if arguments.share < 1:
            [corpus] = vectors_data.parts_of(corpus, [arguments.share])
        right = [word for word in corpus.words if len(word) >= 5 and word.isalpha()][:5000]
        print_header("vectors", "misspellings", "RW, every pair")
        for row in arguments.rows or ROWS:
            lexicon = data / vectors_data.PPDB if row == "default" else None
            model = fast_text(corpus, folder) if row == "fastText" else ours(corpus, lexicon)
            report(data, row, right, *model)


if __name__ == "__main__":
    main()
