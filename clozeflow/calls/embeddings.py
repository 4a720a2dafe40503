"""The calls of the word vectors."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from clozeflow.calls.base import USUAL_K, Calls, is_wide, log, warnings_of
from clozeflow.calls.records import each_record
from clozeflow.calls.results import Results
from corpora.errors import InputError
from corpora.tables.cells import as_text
from corpora.tables.columns import Columns
from serving.errors import MissingSignature

if TYPE_CHECKING:
    import numpy as np

_LOG = logging.getLogger("clozeflow")
_WORDS = Columns({"text": "word words text"}, ("text",))


class Neighbor(NamedTuple):
    """A word, and its cosine with what was asked."""

    word: str
    score: float


class Neighbors(Results[Neighbor]):
    """The nearest words. `known` is false if what was asked got its vector from its spelling."""

    known = True


class Embedding(NamedTuple):
    """What `embed` gives. For a list of texts, each field has a row for each text.

    Attributes:
        known: False where the vector is made from the text's words and their spelling.
        problem: Why the vector is all zeros, or empty.
    """

    vector: "np.ndarray"
    known: Any
    problem: Any

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> "np.ndarray":
        """So that NumPy and scikit-learn take it for its vectors."""
        return self.vector.astype(dtype or self.vector.dtype, copy=bool(copy))


class EmbeddingsCalls(Calls):
    def neighbors(self, word: str, k: int = USUAL_K) -> Neighbors:
        """Up to `k` words nearest to any word or phrase, best first. `k` is at most 100."""
        needs_wide = is_wide(k)
        try:
            [row] = self._rows("embeddings", "wide", ["word"], [[word]])
        except MissingSignature:
            if needs_wide:
                raise
            return self._nearest("neighbors", {"word": word}, k)
        if row["problem"]:
            raise InputError(f"Not in the vocabulary: {word[:100]!r}.\n{row['problem']}")
        log(warnings_of(row))
        if not row["known"]:
            _LOG.warning(
                f"{word[:100]!r} is not in the vocabulary, so its vector is made from its spelling."
            )
        return _neighbors(row, k)

    def analogy(self, a: str, b: str, c: str, k: int = USUAL_K) -> Neighbors:
        """Up to `k` words that are to `c` as `b` is to `a`, best first."""
        signature = "wide_analogy" if is_wide(k) else "analogy"
        return self._nearest(signature, {"a": a, "b": b, "c": c}, k)

    def embed(self, texts: str | Iterable[str]) -> Embedding:
        """The vector of any word or phrase, `[dim]`, or those of a list of them, `[texts, dim]`."""
        import numpy as np

        if isinstance(texts, str):
            vectors, known, problems = self.embed([texts])
            return Embedding(vectors[0], bool(known[0]), problems[0])
        asked = ([text] for text in _words(texts))
        found = [
            (np.array(row["vector"], np.float32), row["known"], row["problem"], warnings_of(row))
            for row in self._rows_with_problems("embeddings", "embed", ["text"], asked)
        ]
        if not found:
            return Embedding(self.vectors([]), np.zeros(0, bool), [])
        vectors, known, problems, warnings = zip(*found, strict=True)
        log(dict.fromkeys(itertools.chain(*warnings)))
        return Embedding(np.stack(vectors), np.array(known, bool), list(problems))

    def vectors(self, words: str | Iterable[str]) -> "np.ndarray":
        """Like `embed`, but only the vectors, and a word that is not known is an error."""
        import numpy as np

        if isinstance(words, str):
            return self.vectors([words])[0]
        words = _words(words)
        if not words:
            [row] = self._rows("embeddings", "serving_default", ["word"], [[""]])
            return np.empty((0, len(row["vector"])), np.float32)
        return np.stack([np.array(vector, np.float32) for vector in self._known_vectors(words)])

    def _known_vectors(self, words: Sequence[str]) -> Iterator[list[float]]:
        unknown = []
        rows = self._rows("embeddings", "serving_default", ["word"], ([word] for word in words))
        for word, row in zip(words, rows, strict=True):
            if row["known"]:
                yield row["vector"]
            else:
                unknown.append(word)
        if unknown:
            shown = ", ".join(map(repr, unknown[:10])) + ", …" * (len(unknown) > 10)
            raise InputError(
                f"Not in the vocabulary: {shown}.\nA word has a vector if it occurs at least "
                "embeddings.min_count times in the training text."
            )

    def _nearest(self, signature: str, words: dict[str, str], k: int) -> Neighbors:
        [row] = self._rows("embeddings", signature, list(words), [list(words.values())])
        if not row["words"][0]:
            self.vectors(words.values())  # Raises, naming the unknown words.
        return _neighbors(row, k)


def _neighbors(row: dict[str, Any], k: int) -> Neighbors:
    nearest = map(Neighbor, row["words"][:k], row["scores"])
    found = Neighbors((neighbor for neighbor in nearest if neighbor.word), Neighbor._fields)
    found.known = bool(row.get("known", True))
    return found


def _words(given: Iterable[str]) -> list[str]:
    """The words of a list, a Series or a DataFrame, or the keys of a dict such as a `Counter`."""

    def word(value: object) -> str:
        return value if isinstance(value, str) else as_text(value, "word")

    given = list(given) if hasattr(given, "items") and not hasattr(given, "iloc") else given
    return list(each_record(given, _WORDS, lambda cells: word(cells["text"]), word))
