"""A search's and a question's latency, and a server's memory, with generated passages and vectors.

python -m benchmarks.questions.size
"""

import argparse
import functools
import multiprocessing
import re
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from benchmarks.tables import print_header, print_row

MOST_SEARCH_SECONDS = 0.25
_ENTITIES, _WORDS, _LENGTH, _NAMED = 5000, 50_000, 60, 2


def _words(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Word numbers that follow Zipf's law, so that some are in most passages."""
    return (_WORDS ** random.random(shape, np.float32)).astype(np.int32) - 1


def export(count: int, path: str) -> None:
    """A model with MiniLM, and passages of `_LENGTH` words, four a post, with their text."""
    import tensorflow as tf

    from keras_models.answering.entities import EntityRanker
    from keras_models.answering.model import Answerer
    from keras_models.catalogue import Catalogue
    from keras_models.encoder.model import SentenceEncoder
    from keras_models.encoder.settings import SMALL
    from keras_models.qa.case import CASE
    from keras_models.retrieval.records import PASSAGES, STATEMENTS, Use
    from keras_models.retrieval.retriever import Retriever
    from keras_models.retrieval.terms import terms_of, words_of
    from serving import qa

    def lists(values: np.ndarray) -> pa.Array:
        return pa.LargeListArray.from_arrays(np.arange(count + 1) * values.shape[1], values.ravel())

    def unit_vectors(rows: int) -> np.ndarray:
        return random.standard_normal((rows, 384), np.float32) / np.float32(384**0.5)

    random, names = np.random.default_rng(0), [f"tool{number}" for number in range(_ENTITIES)]
    terms = terms_of(words_of(tf.constant([f"w{n}" for n in range(_WORDS)]))).values.numpy()
    posts, entities = (
        (np.arange(count) // 4).astype(str),
        random.integers(_ENTITIES, size=(count, _NAMED)),
    )
    columns = {
        **dict.fromkeys(("id", "title", "url", "thread", "heading"), posts),
        **dict.fromkeys(("anchor", "lead"), pa.repeat("", count)),
        **dict.fromkeys(("kinds", "post_kinds"), pa.repeat("p", count)),
        "tags": lists(np.array(names)[np.arange(count) // 4 % 10, None]),
        "statements": pa.repeat([0, *[7 * _LENGTH] * STATEMENTS], count),
        "words": np.full(count, _LENGTH),
        "phrases": lists(random.integers(2**16, size=(count, 2 * _LENGTH), dtype=np.uint16)),
        "held_out": np.zeros(count, bool),
        "place": np.arange(count) % 4,
        "text": pa.repeat("a word " * _LENGTH, count),
        "key": np.arange(count),
        "terms": lists(terms[_words(random, (count, _LENGTH))]),
        "entities": lists(entities),
        "strengths": lists(np.ones(entities.shape)),
        "spellings": lists(np.array(names)[entities]),
    }
    table = pa.table({name: columns[name] for name in PASSAGES.names}).cast(PASSAGES)
    sentences = (" ".join(f"w{n}" for n in row) for row in _words(random, (12 * _ENTITIES, 20)))
    uses = [Use(0, n // 12, "", names[n // 12], f" {text}") for n, text in enumerate(sentences)]
    vectors = unit_vectors(count), unit_vectors(len(uses))
    encoder = SentenceEncoder.from_pretrained(SMALL)
    retriever = Retriever(table, encoder, vectors[0], quote=True)
    case = CASE(names)
    case.adapt([use.text for use in uses[::12]])
    blanks = case.counts.answer_counts
    ranker = EntityRanker(retriever, Catalogue(names), table, uses, vectors[1], blanks)
    qa.export(case, path, Answerer(retriever, ranker))


def ask(path: str) -> tuple[np.ndarray, float]:
    """The median seconds of a search, a filtered one and a question, and the most GB held."""
    import clozeflow

    seconds = np.zeros((15, 3))
    with clozeflow.load(path) as model:
        filtered = functools.partial(model.search, tags=["tool3"], under="1")
        calls: list[Any] = [model.search, filtered, model.ask]
        for row, words in enumerate(_words(np.random.default_rng(1), (len(seconds), 12))):
            for column, call in enumerate(calls):
                started = time.perf_counter()
                call(" ".join(f"w{n}" for n in words))
                seconds[row, column] = time.perf_counter() - started
    [peak] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return np.median(seconds, axis=0), int(peak) * 1024 / 1e9


def _apart(function: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passages", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    print_header(
        "passages", "search, ms", "filtered", "question", "GB of memory, at most", "GB on disk"
    )
    for count in parser.parse_args().passages:
        with tempfile.TemporaryDirectory() as folder:
            _apart(export, count, folder)
            seconds, memory = _apart(ask, folder)
            disk = sum(file.stat().st_size for file in Path(folder).rglob("*")) / 1e9
        times = (f"{1000 * own:.0f}" for own in seconds)
        print_row(f"{count:,}", *times, f"{memory:.2f}", f"{disk:.2f}")
    if seconds[:2].max() > MOST_SEARCH_SECONDS:
        sys.exit("A search of the largest is too slow.")


if __name__ == "__main__":
    main()
