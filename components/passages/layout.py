"""How a shard's lines hang together: what kind each is, and where its text may be parted."""

import bisect
import itertools

import numpy as np

from components.corpus.shard import Shard
from components.corpus.tokens import owners, splits_of
from keras_models.integer_sets import ranges
from keras_models.retrieval.records import STATEMENTS

KINDS = {"heading": "h", "prose": "p", "item": "i", "header": "t", "row": "r", "code": "c"}
_LONGEST_HEADER = 300


class Layout:
    """Places are characters of the shard's text.

    Attributes:
        statements: Where each sentence starts, but for those that cannot stand alone: code stays
            whole and with the sentence before it, and a table's first row with its header.
        paragraphs: Those that open a line, but for the first item of a list that is introduced.
    """

    def __init__(self, shard: Shard) -> None:
        self._text, lines = shard.text, shard.text.split("\n")
        starts, blocks = splits_of([len(line) + 1 for line in lines]), shard.spans("blocks")
        kinds = np.full(len(lines), KINDS["prose"])
        first, last = owners(starts, blocks.start), owners(starts, blocks.end) + 1
        kinds[ranges(first, last - first)] = np.repeat(
            np.array([KINDS[kind] for kind in blocks.label], str), last - first
        )
        sentences = shard.tokens.starts[shard.sentences[:-1]]
        line = owners(starts, sentences)
        opens_line = np.diff(line, prepend=-1) > 0
        follows = ~np.isin(starts[line], shard.starts)  # No post bears on the next.
        is_bound = (kinds[line] == KINDS["code"]) | (follows & (kinds[line - 1] == KINDS["header"]))
        is_bound |= np.isin(kinds[line], [KINDS["row"], KINDS["header"]]) & ~opens_line
        is_introduced = follows & np.array([own.endswith(":") for own in lines])[line - 1]
        self.statements: list[int] = sentences[~is_bound].tolist()
        self.paragraphs: list[int] = sentences[~is_bound & opens_line & ~is_introduced].tolist()
        self._starts, self._kinds = starts.tolist(), "".join(kinds)
        self._not_rows = np.flatnonzero(kinds != KINDS["row"]).tolist()

    def kinds(self, start: int, end: int) -> str:
        """A letter for each line of this part of the text."""
        return self._kinds[self._line(start) : self._line(end) + 1]

    def header_above(self, place: int, post: int) -> str:
        """The line that heads the table, with its break, if the place is in a row of that post."""
        line = self._line(place)
        above = self._not_rows[bisect.bisect_right(self._not_rows, line) - 1]
        if not self._line(post) <= above < line or self._kinds[above] != KINDS["header"]:
            return ""
        header = self._text[self._starts[above] : self._starts[above + 1]]
        return header if len(header) <= _LONGEST_HEADER else ""

    def statements_in(self, start: int, end: int, first_byte: int) -> list[int]:
        """The column `statements` of a passage. Of too many, the shortest are joined."""
        within = slice(*(bisect.bisect_left(self.statements, at) for at in (start + 1, end)))
        bounds = [start, *self.statements[within], end]
        if len(bounds) > 2 and not self._text[start : bounds[1]].strip():
            del bounds[1]
        sizes = [len(self._text[a:b].encode()) for a, b in itertools.pairwise(bounds)]
        while len(sizes) > STATEMENTS:
            joined = list(map(sum, itertools.pairwise(sizes)))
            at = joined.index(min(joined))
            sizes[at : at + 2] = [joined[at]]
        return list(itertools.accumulate([first_byte, *sizes, *[0] * (STATEMENTS - len(sizes))]))

    def _line(self, place: int) -> int:
        return bisect.bisect_right(self._starts, place) - 1
