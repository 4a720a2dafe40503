"""The calls that find posts, and read one."""

import itertools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from clozeflow.calls.base import USUAL_K, Calls, Tags, filters, is_wide, log, warnings_of
from clozeflow.calls.passages import Match, split_tags
from clozeflow.calls.results import Results, Stream
from corpora.errors import InputError
from serving.limits import MAX_QUERY_CHARACTERS

if TYPE_CHECKING:
    import numpy as np


class Matches(Results[Match]):
    """The posts that match, best first. `searched_for` is the query, if its spelling was mended."""

    searched_for = ""


class Found(NamedTuple):
    """The outcome of one search among many: its text, its results, and why there are none."""

    text: str
    results: Matches
    error: str = ""


class WholePost(NamedTuple):
    """A post's text, as the model holds it."""

    id: str
    title: str
    text: str
    url: str
    tags: tuple[str, ...]


_MATCH = ("ids", "titles", "passages", "scores", "urls")
_COLUMNS = ("text", "ids", "titles", "scores", "error")


class SearchCalls(Calls):
    def search(self, text: str, k: int = USUAL_K, *, tags: Tags = (), under: str = "") -> Matches:
        """The posts that match a query, or are like a whole post, best first. There may be none.

        Args:
            k: How many to give at most, up to 100.
            tags: Only posts that have all of these are searched.
            under: Only posts whose id starts with this are searched.
        """
        [found] = self.search_many([text], k, tags=tags, under=under)
        if found.error:
            raise InputError(found.error)
        log(found.results.warnings)
        return found.results

    def search_many(
        self, texts: Iterable[Any], k: int = USUAL_K, *, tags: Tags = (), under: str = ""
    ) -> Stream[Found]:
        """The results for each text, or for each post of a DataFrame, in order."""
        from clozeflow import text_file

        only = filters(tags, under)
        signature = "search_filtered"
        if not is_wide(k) and not any(only.values()):
            signature, only = "search", {}
        asked, again = itertools.tee(text_file.texts_of(texts))
        sent = ([text, *only.values()] for text in again)
        rows = self._rows_with_problems("qa", signature, ["text", *only], sent)
        return Stream(map(_found, asked, rows, itertools.repeat(k)), texts, _COLUMNS, _cells)

    def post(self, id: str) -> WholePost:
        """The post that a source or a match is from. The model must quote."""
        [row] = self._rows("qa", "post", ["id"], [[str(id)]])
        if row["problem"]:
            raise InputError(f"{str(id)[:200]!r}: {row['problem']}")
        return WholePost(str(id), row["title"], row["text"], row["url"], split_tags(row["tags"]))

    def encode(
        self, texts: str | Iterable[Any], role: Literal["query", "passage"] = "passage"
    ) -> "np.ndarray":
        """The encoder's vector of a text, `[width]`, or those of several, `[texts, width]`.

        Args:
            role: "passage" for what you store, and "query" for what you look up in it.
        """
        import numpy as np

        from clozeflow import text_file

        if role not in ("query", "passage"):
            raise InputError(f'The role is {role!r}. Give "query" or "passage".')
        if isinstance(texts, str):
            return self.encode([texts], role)[0]
        vectors: list[np.ndarray] = []
        warnings: list[str] = []
        sent = ([text, role] for text in text_file.texts_of(texts))
        for row in self._rows_with_problems("qa", "encode", ["text", "role"], sent):
            if row["problem"]:
                raise InputError(f"Text {len(vectors)}, counting from 0: {row['problem']}")
            vectors.append(np.array(row["vector"], np.float32))
            warnings += warnings_of(row)
        log(dict.fromkeys(warnings))
        return np.stack(vectors) if vectors else self.encode(["width"], role)[:0]


def _found(text: str, row: dict[str, Any], k: int) -> Found:
    matches = [match for match in map(Match, *(row[name][:k] for name in _MATCH)) if match.id]
    places = (row.get(name, ()) for name in ("headings", "tags", "kinds"))
    for match, *place in zip(matches, *places, strict=False):
        match.at(*place)
    warnings = warnings_of(row)
    if "warning" not in row and len(text) > MAX_QUERY_CHARACTERS:
        warnings.append(f"Only the first {MAX_QUERY_CHARACTERS:,} characters were read.")
    results = Matches(matches, (*Match._fields, "heading", "tags"), warnings)
    results.searched_for = row.get("searched_for", "")
    return Found(text, results, row["problem"])


def _cells(found: Found) -> tuple[Any, ...]:
    columns = ([getattr(m, name) for m in found.results] for name in ("id", "title", "score"))
    return found.text, *columns, found.error
