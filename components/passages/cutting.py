"""Cuts posts into passages: runs of whole blocks under one heading. No entity bears on that."""

import bisect
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import tensorflow as tf

from components.corpus.cache import key_of
from components.corpus.shard import Shard
from components.corpus.tokens import Tokens, coded, splits_of
from components.passages.layout import KINDS, Layout
from corpora.records import Section
from keras_models.integer_sets import ranges
from keras_models.retrieval.languages import Language
from keras_models.retrieval.records import LEVEL, PASSAGES
from keras_models.retrieval.terms import phrases_of, terms_of, token_hashes

PASSAGE_WORDS = 80
"""About the most in a passage. Encoders were trained on texts of this size."""
HEADING_CHARACTERS = 300

_WORD_CHARACTERS = 30  # A longer run counts as several words, so that it is cut too.
_CUTS = pa.schema(
    [
        *((name, pa.int64()) for name in ("row", "start", "end")),
        *map(PASSAGES.field, ("place", "heading", "anchor", "lead", "text")),
        *map(PASSAGES.field, ("kinds", "post_kinds", "statements")),
    ]
)
_Lists = tuple[np.ndarray, np.ndarray]  # All the values, and where each list starts.


def with_heading(heading: str, text: str) -> str:
    """A passage as the encoder reads it: after its title and its nearest heading."""
    levels = heading.split(LEVEL)
    return f"{LEVEL.join(levels[:1] + levels[1:][-1:])}: {text}" if heading else text


def cut(shard: Shard, language: Language = "english") -> pa.Table:
    """The passages of a shard's posts, in order. Those of one section are about equally long.

    Besides the columns of `PASSAGES` that depend on the text alone, it has the `row` of each one's
    post, and its `start` and `end` in that post's text.
    """
    table = pa.Table.from_pylist(list(_Cutter(shard).passages()), _CUTS)
    headings, heading = coded(table["heading"].combine_chunks())
    above = Tokens.of("\n".join([*headings, ""]))
    heading_bounds = splits_of([len(heading) + 1 for heading in headings])
    bounds = np.stack(spans_of(table, shard), 1).ravel()

    def after_headings(read: Callable[[Tokens, np.ndarray], _Lists]) -> tuple[_Lists, np.ndarray]:
        first, heading_splits = read(above, heading_bounds)
        own, splits = read(shard.tokens, bounds)
        begins = np.stack([heading_splits[heading], len(first) + splits[::2]], 1).ravel()
        sizes = np.stack([np.diff(heading_splits)[heading], np.diff(splits)[::2]], 1)
        values = np.append(first, own)[ranges(begins, sizes.ravel())]
        return (values, splits_of(sizes.sum(1))), sizes[:, 1]

    (terms, term_splits), words = after_headings(functools.partial(_terms, language))
    phrases = phrases_of(tf.RaggedTensor.from_row_splits(*after_headings(_hashes)[0]))
    read = map(with_heading, table["heading"].to_pylist(), table["text"].to_pylist())
    added = {
        "key": pa.array(map(key_of, read), pa.int64()),
        "terms": pa.LargeListArray.from_arrays(term_splits, terms),
        "words": pa.array(words, pa.int32()),
        "phrases": pa.LargeListArray.from_arrays(
            phrases.row_splits.numpy(), phrases.values.numpy().astype(np.uint16)
        ),
    }
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | added)


def spans_of(cuts: pa.Table, shard: Shard) -> tuple[np.ndarray, np.ndarray]:
    """Where each passage starts and ends in the shard's text."""
    shift = shard.starts[cuts["row"].to_numpy()]
    return cuts["start"].to_numpy() + shift, cuts["end"].to_numpy() + shift


def heading_words(headings: pa.Array) -> tuple[Tokens, np.ndarray, np.ndarray]:
    """The words of the distinct headings, the character at which each starts, and who has which."""
    distinct, places = coded(headings)
    words = Tokens.of("\n".join([*distinct, ""])).without_hyphens()
    return words, splits_of([len(heading) + 1 for heading in distinct]), places


def _terms(language: Language, tokens: Tokens, characters: np.ndarray) -> _Lists:
    """The tokens' terms, and how many come before each of these places in their text."""
    words = tokens.without_hyphens()
    each = tf.RaggedTensor.from_uniform_row_length(tf.constant(words.words, tf.string), 1)
    terms = terms_of(each, language)
    splits = terms.row_splits.numpy()
    sizes = np.diff(splits)[words.ids]
    found = terms.values.numpy()[ranges(splits[words.ids], sizes)]
    return found, splits_of(sizes)[words.at(characters)]


def _hashes(tokens: Tokens, characters: np.ndarray) -> _Lists:
    return token_hashes(tf.constant(tokens.words, tf.string)).numpy()[tokens.ids], tokens.at(
        characters
    )


class _Cutter:
    """Places are counted in words, which here are the runs between spaces."""

    def __init__(self, shard: Shard) -> None:
        self._shard, self._text, tokens = shard, shard.text, shard.tokens
        ends = tokens.ends(np.arange(len(tokens.ids)))
        opens = np.flatnonzero(tokens.starts > np.append(-1, ends)[:-1])
        lengths = ends[np.append(opens, len(ends))[1:] - 1] - tokens.starts[opens]
        counts = np.maximum(-(-lengths // _WORD_CHARACTERS), 1)
        steps = _WORD_CHARACTERS * ranges(np.zeros_like(counts), counts)
        words = np.repeat(tokens.starts[opens], counts) + steps
        sentences, self._layout = tokens.starts[shard.sentences[:-1]], Layout(shard)
        self._words = words.tolist()
        self._stops = [
            np.searchsorted(words, at).tolist()
            for at in (self._layout.paragraphs, self._layout.statements, sentences)
        ]

    def passages(self) -> Iterator[dict[str, Any]]:
        shard, text, layout = self._shard, self._text, self._layout
        bounds = itertools.pairwise(shard.starts.tolist())
        posts = zip(shard["title"], shard.table["sections"].to_pylist(), bounds, strict=True)
        for row, (title, sections, (first, last)) in enumerate(posts):
            opens = [Section(**own | {"start": first + own["start"]}) for own in sections]
            opens = opens if opens and opens[0].start == first else [Section(first, title), *opens]
            pairs = itertools.pairwise([*opens, Section(last, "")])
            spans = ((pair[0], *span) for pair in pairs for span in self._of(*pair))
            read = first
            for place, (section, start, end) in enumerate(spans):
                header = layout.header_above(start, first)
                yield {
                    "row": row,
                    "start": start - first,
                    "end": end - first,
                    "place": place,
                    "heading": section.heading[:HEADING_CHARACTERS],
                    "anchor": section.anchor,
                    "lead": text[read:start],
                    "text": header + text[start:end],
                    "kinds": KINDS["header"] * header.count("\n") + layout.kinds(start, end),
                    "post_kinds": "" if place else layout.kinds(first, last - 1),
                    "statements": layout.statements_in(start, end, len(header.encode())),
                }
                read = end

    def _of(self, section: Section, following: Section) -> list[tuple[int, int]]:
        start, heading, end = section.start, section.heading, following.start
        line_end = self._text.find("\n", start, end)
        line_end = end if line_end < 0 else line_end
        is_heading = heading.endswith(self._text[start:line_end].strip())
        spans = list(self._spans(line_end if is_heading else start, end))
        if not spans and not following.heading.startswith(heading + LEVEL):
            return list(self._spans(start, end))  # Nothing else would hold this heading.
        return spans

    def _spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        words, text = self._words, self._text
        first, limit = bisect.bisect_left(words, start), bisect.bisect_left(words, end)
        while left := limit - first:
            last = self._stop(first, first + left // math.ceil(left / PASSAGE_WORDS), limit)
            own = text[start : words[last] if last < limit else end].rstrip()
            # A first line of code keeps its indentation.
            lead = own[: words[first] - start]
            opens_line = "\n" in lead or text[start - 1] == "\n"
            begin = start + lead.rfind("\n") + 1 if opens_line else words[first]
            yield begin, start + len(own)
            first, start = last, start + len(own)

    def _stop(self, first: int, even: int, limit: int) -> int:
        """The best place to end a passage, near the one that would make them `even`."""
        for stops in self._stops if even < limit else ():
            at = bisect.bisect_left(stops, even)
            near = [min(stop, limit) for stop in stops[max(at - 1, 0) : at + 1] if stop > first]
            best = min([*near, limit], key=lambda stop: abs(stop - even))
            if abs(best - even) <= PASSAGE_WORDS // 3:
                return best
        return even
