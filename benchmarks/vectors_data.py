"""What the word-vector benchmarks share: the news corpus, the tests, and gensim as the peer."""

import argparse
import copy
import functools
import gzip
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from corpora import read
from corpora.rejects import strict
from corpora.source import Source
from keras_models.embeddings import metrics
from keras_models.embeddings.settings import EmbeddingsSettings

if TYPE_CHECKING:
    from components.tasks.embeddings.trainer import Vectors
    from components.transform.transformed import Transformed

NEWS, PPDB = "news/news.txt.gz", "lexicons/ppdb-xl.txt.gz"
SIMILARITY = {
    "MEN": "EN-MEN-TR-3k.txt",
    "RW": "EN-RW-STANFORD.txt",
    "WS353": "EN-WS-353-ALL.txt",
    "WS353r": "EN-WS-353-REL.txt",
    "WS353s": "EN-WS-353-SIM.txt",
}


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("--data", type=lambda path: Path(path).resolve(), default="../shared/data")
    return made


def config(data: Path, text: Path, lexicon: str | None = PPDB, **settings: Any) -> dict[str, Any]:
    """With similarity files for the gate, none of the text is held out."""
    return {
        "data": {"posts": [str(text)], "lexicons": [str(data / lexicon)] if lexicon else []},
        "embeddings": {"similarity": [str(data / "word-tests/EN-*.txt")], **settings},
    }


def unpack(data: Path, folder: str) -> Path:
    """The news as a plain file, which is what the peers read fastest."""
    path = Path(folder, "news.txt")
    with gzip.open(data / NEWS) as packed, path.open("wb") as plain:
        shutil.copyfileobj(packed, plain)
    return path


def parts_of(corpus: "Transformed", shares: Iterable[float]) -> Iterator["Transformed"]:
    """For each share, the corpus that Transform would make of that many of the first documents."""
    import tensorflow as tf

    from components.tasks.embeddings.text import RESERVED

    whole = tf.concat([batch["words"] for batch in corpus.batches()], 0)
    for share in shares:
        documents = whole[: int(share * whole.shape[0])]
        counts = np.bincount(documents.flat_values, minlength=len(corpus.words))
        counts[:RESERVED] = 0
        order = np.append(range(RESERVED), RESERVED + np.argsort(-counts[RESERVED:], kind="stable"))
        renumbered = documents.with_flat_values(np.argsort(order)[documents.flat_values])
        rows = tf.data.Dataset.from_tensor_slices(
            {"words": renumbered, "group": np.arange(documents.shape[0])}
        )
        part = copy.copy(corpus)
        part.words, part.word_counts = [corpus.words[word] for word in order], counts[order]
        part.batches = functools.partial(rows.batch, 256)  # type: ignore[method-assign]
        yield part


def train(corpus: "Transformed", lexicon: Path | None, **settings: Any) -> "Vectors":
    """What the Trainer makes of the corpus with this lexicon in place of its own."""
    from benchmarks.prepare import job_in
    from components.tasks.embeddings import trainer as embeddings

    source = Source(path=str(lexicon))
    corpus.lexicon = lambda: strict(read.read_lexicon(source)) if lexicon else iter([])  # type: ignore[method-assign]
    with tempfile.TemporaryDirectory() as folder, job_in(folder, corpus, settings) as job:
        return embeddings.train(job)


def train_gensim(text: Path, settings: EmbeddingsSettings, callbacks: Sequence[Any] = ()) -> Any:
    """gensim's CBOW in its `corpus_file` mode, at the rate that suits this text."""
    from gensim.models import Word2Vec

    return Word2Vec(
        corpus_file=str(text),
        vector_size=settings.dim,
        window=settings.window,
        negative=settings.negatives,
        sample=settings.sample,
        min_count=settings.min_count,
        workers=settings.threads,
        epochs=settings.epochs,
        alpha=0.075,
        callbacks=callbacks,
    )


def similarities(data: Path, words: Sequence[str], vectors: np.ndarray) -> list[metrics.Result]:
    """The result of each test in `SIMILARITY`."""
    files = (Source(path=str(data / "word-tests" / name)) for name in SIMILARITY.values())
    return [metrics.similarity(words, vectors, strict(read.read_similarity(f))) for f in files]
