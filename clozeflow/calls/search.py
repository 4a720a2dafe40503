"""The calls that find posts."""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

from clozeflow.calls.base import Calls, log, warnings_of
from clozeflow.calls.results import Results, Stream
from corpora.errors import InputError
from serving.limits import MAX_QUERY_CHARACTERS


class Match(NamedTuple):
    """A post that was found, with its best passage.

    Attributes:
        id: The post's id in the user's data; for a page, its path.
        text: The passage, or empty if the model was trained without `qa.quote`.
        score: Higher is better. It ranks the results of one search, and is no probability.
        url: The post's address, or empty if the data gave none.
    """

    id: str
    title: str
    text: str
    score: float
    url: str = ""


class Found(NamedTuple):
    """The outcome of one search among many: its text, its results, and why there are none."""

    text: str
    results: Results[Match]
    error: str = ""


_MATCH = ("ids", "titles", "passages", "scores", "urls")
_COLUMNS = ("text", "ids", "titles", "scores", "error")


class SearchCalls(Calls):
    def search(self, text: str) -> Results[Match]:
        """Up to ten posts that match a query, or are like a whole post, best first."""
        [found] = self.search_many([text])
        if found.error:
            raise InputError(found.error)
        log(found.results.warnings)
        return found.results

    def search_many(self, texts: Iterable[Any]) -> Stream[Found]:
        """The results for each text, or for each post of a DataFrame, in order."""
        from clozeflow import text_file

        asked, again = itertools.tee(text_file.texts_of(texts))
        rows = self._rows_with_problems("qa", "search", ["text"], ([text] for text in again))
        return Stream(map(_found, asked, rows), texts, _COLUMNS, _cells)


def _found(text: str, row: dict[str, Any]) -> Found:
    matches = map(Match, *(row[name] for name in _MATCH))
    warnings = warnings_of(row)
    if "warning" not in row and len(text) > MAX_QUERY_CHARACTERS:
        warnings.append(f"Only the first {MAX_QUERY_CHARACTERS:,} characters were read.")
    return Found(
        text, Results((m for m in matches if m.id), Match._fields, warnings), row["problem"]
    )


def _cells(found: Found) -> tuple[Any, ...]:
    columns = ([getattr(m, name) for m in found.results] for name in ("id", "title", "score"))
    return found.text, *columns, found.error
