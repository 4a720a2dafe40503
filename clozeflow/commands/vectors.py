"""`clozeflow vectors`"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from clozeflow.querying import MODEL_HELP
from corpora.errors import InputError
from serving import store

if TYPE_CHECKING:
    import numpy as np

THRESHOLD = 0.8  # Chosen with benchmarks/vectors_synonyms.py.

_BINARY = {".txt": False, ".vec": False, ".bin": True}
_LEFT_OUT = {
    "excluded": "excluded pairs",
    "punctuation": "pairs with a term of only punctuation, which Lucene refuses",
}

Model = Annotated[Path, typer.Argument(help=MODEL_HELP)]


def export(
    model: Model,
    file: Annotated[Path, typer.Argument(help="Ends in .txt (or .vec) for text, .bin for binary.")],
) -> None:
    """Write the word vectors in word2vec format, as gensim and spaCy read it.

    Example: clozeflow vectors export runs/wiki vectors.bin
    """
    from clozeflow.output_file import replacing
    from corpora.vector_files import MAX_WORD_BYTES, write_vectors

    if file.suffix.lower() not in _BINARY or file.expanduser().is_dir():
        raise InputError(f"{file}: name a file that ends in .txt for text, or .bin for binary.")
    with replacing(file) as path, path.open("wb") as stream:
        words, vectors = _vectors(store.resolve(model, "embeddings"))
        count = write_vectors(stream, words, vectors, _BINARY[file.suffix.lower()])
    _say(f"Wrote {count:,} vectors of length {vectors.shape[1]} to {file}")
    if count < len(words):
        _say(
            f"Left out {len(words) - count:,} words that hold a space or take over "
            f"{MAX_WORD_BYTES:,} bytes, which readers of the format fail on."
        )


def synonyms(
    model: Model,
    file: Annotated[Path, typer.Argument(help="The file to add to, such as synonyms.txt.")],
    threshold: Annotated[
        float,
        typer.Option(
            min=0,
            max=1,
            metavar="COSINE",
            help="The least cosine of two neighbours; 1 leaves them out.",
        ),
    ] = THRESHOLD,
    exclude: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Pairs never to add."),
    ] = None,
) -> None:
    """Write synonyms for Solr, Elasticsearch and OpenSearch.

    Your lexicons' pairs and the entities' spellings are written as rules, and words with very close
    vectors as comments, to review. A later call adds only what is new, and keeps your edits.

    Example: clozeflow vectors synonyms runs/wiki synonyms.txt
    """
    from clozeflow import synonym_file
    from clozeflow.output_file import EditedList
    from keras_models.embeddings.synonyms import close_pairs
    from serving import given_synonyms

    excluded = [pair for path in exclude or [] for pair in _pairs_in(path.expanduser(), file)]
    listed = EditedList(file)
    words, vectors = _vectors(path := store.resolve(model, "embeddings"))
    if not (given := given_synonyms.read(path)):
        _say("This version holds no lexicon or spellings. Run again to get those too.")
        given = given_synonyms.Given([], [], len(words))
    seen = slice(given.seen if threshold < 1 else 0)
    close: dict[str, Any] = defaultdict(list)
    for *pair, cosine in close_pairs(words[seen], vectors[seen], threshold):
        close[f"To review: neighbours with a cosine of {cosine:.2f}"].append(pair)
    own: dict[str, Any] = {
        synonym_file.SPELLINGS: given.spellings,
        synonym_file.LEXICON: given.lexicon,
    }
    counts = synonym_file.add_pairs(listed, own, close, excluded)
    _say(f"Added {counts['rules']:,} rules to {file}, and {counts['comments']:,} pairs to review.")
    if counts["comments"]:
        _say("Those are comments, at its end. To accept one, remove its #.")
    for key, reason in _LEFT_OUT.items():
        if counts[key]:
            _say(f"Left out {counts[key]:,} {reason}.")


def _pairs_in(path: Path, written: Path) -> Iterator[tuple[str, str]]:
    from corpora import lexicons, solr
    from corpora.rejects import strict
    from corpora.source import Source
    from corpora.tables.rows import table_format

    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if path.resolve() == written.expanduser().resolve():
        raise InputError(f"{path}: this is the file to add to.\nGive it another name.")
    source = Source(path=str(path))
    read = lexicons.read_lexicon if table_format(source) else solr.read_pairs
    if not (pairs := [pair[:2] for pair in strict(read(source))]):
        _say(f"{path} holds no pair. Write one on each line, as in: aws, azure")
    return iter(pairs)


def _vectors(path: Path) -> tuple[list[str], "np.ndarray"]:
    from serving.startup import tensorflow

    tf = tensorflow()
    from serving import embeddings

    try:
        return embeddings.read(path)
    except (tf.errors.OpError, ValueError, IndexError) as error:
        raise InputError(f"{path}: the vectors do not load ({error}).") from None


def _say(message: str) -> None:
    print(message, file=sys.stderr)
