"""Cuts posts into passages: runs of whole sentences under one heading. No entity bears on that."""

import bisect
import hashlib
import itertools
import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import tensorflow as tf

from components.corpus.shard import Shard
from components.corpus.tokens import Tokens, coded, covered, ranges, splits_of
from keras_models.retrieval.terms import terms_of, words_of

PASSAGE_WORDS = 80
"""About the most in a passage. Encoders were trained on texts of this size."""
HEADING_CHARACTERS = 300

_LEVEL = " > "
_WORD_CHARACTERS = 30  # A longer run counts as several words, so that it is cut too.


def key_of(text: str) -> int:
    """What a text's vector is stored under."""
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def with_heading(heading: str, text: str) -> str:
    """A passage as the encoder reads it: after its title and its nearest heading."""
    levels = heading.split(_LEVEL)
    return f"{_LEVEL.join(levels[:1] + levels[1:][-1:])}: {text}" if heading else text


def cut(shard: Shard) -> pa.Table:
    """The passages of a shard's posts, in order. Those of one section are about equally long.

    Besides the columns of `PASSAGES` that depend on the text alone, it has the `row` of each one's
    post, and its `start` and `end` in the shard's text.
    """
    found = list(_Cutter(shard).passages())
    rows, places, headings, starts, ends = zip(*found, strict=True) if found else [()] * 5
    texts = [shard.text[start:end] for start, end in zip(starts, ends, strict=True)]
    table = {
        "row": pa.array(rows, pa.int32()),
        "start": pa.array(starts, pa.int64()),
        "end": pa.array(ends, pa.int64()),
        "place": pa.array(places, pa.int32()),
        "heading": pa.array(headings, pa.large_string()),
        "text": pa.array(texts, pa.large_string()),
        "key": pa.array(map(key_of, map(with_heading, headings, texts)), pa.int64()),
    }
    above, bounds, heading = heading_words(table["heading"])
    first, heading_splits = _terms(above, bounds)
    bounds = np.array([starts, ends], np.int64).T.ravel()
    own, splits = _terms(shard.tokens.split(words_of), bounds)
    begins = np.stack([heading_splits[heading], len(first) + splits[::2]], 1).ravel()
    sizes = np.stack([np.diff(heading_splits)[heading], np.diff(splits)[::2]], 1)
    terms = np.append(first, own)[ranges(begins, sizes.ravel())]
    return pa.table(
        table | {"terms": pa.LargeListArray.from_arrays(splits_of(sizes.sum(1)), terms)}
    )


def heading_words(headings: pa.Array) -> tuple[Tokens, np.ndarray, np.ndarray]:
    """The words of the distinct headings, the character at which each starts, and who has which."""
    distinct, places = coded(headings)
    words = Tokens.of("\n".join([*distinct, ""])).split(words_of)
    return words, splits_of([len(heading) + 1 for heading in distinct]), places


def _terms(words: Tokens, characters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words' terms, and how many come before each of these places in their text."""
    each = tf.RaggedTensor.from_uniform_row_length(tf.constant(words.words, tf.string), 1)
    terms = terms_of(each)
    splits = terms.row_splits.numpy()
    has_term = (np.diff(splits) > 0)[words.ids]
    found = terms.values.numpy()[splits[words.ids[has_term]]]
    return found, np.searchsorted(words.starts[has_term], characters)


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
        sentences, blocks = tokens.starts[shard.sentences[:-1]], shard.spans("blocks")
        # Code stays whole and with the sentence before it, and a header with its first row.
        is_code, is_header = blocks.label == "code", blocks.label == "header"
        is_bound = covered(blocks.start[is_code], blocks.end[is_code], len(self._text))[sentences]
        is_bound |= np.isin(sentences, blocks.end[is_header] + 1)
        self._words = words.tolist()
        self._stops = [
            np.searchsorted(words, at).tolist() for at in (sentences[~is_bound], sentences)
        ]

    def passages(self) -> Iterator[tuple[int, int, str, int, int]]:
        """Each one's row, its place in its post, its heading, and its start and end."""
        shard, bounds = self._shard, itertools.pairwise(self._shard.starts.tolist())
        posts = zip(shard["title"], shard.table["sections"].to_pylist(), bounds, strict=True)
        for row, (title, sections, (start, end)) in enumerate(posts):
            opens = [(start + section["start"], section["heading"]) for section in sections]
            opens = opens if opens and opens[0][0] == start else [(start, title), *opens]
            spans = (
                own for pair in itertools.pairwise([*opens, (end, "")]) for own in self._of(*pair)
            )
            yield from ((row, place, *span) for place, span in enumerate(spans))

    def _of(
        self, section: tuple[int, str], following: tuple[int, str]
    ) -> Iterator[tuple[str, int, int]]:
        (start, heading), end = section, following[0]
        line_end = self._text.find("\n", start, end)
        line_end = end if line_end < 0 else line_end
        is_heading = heading.endswith(self._text[start:line_end].strip())
        spans = list(self._spans(line_end if is_heading else start, end))
        if not spans and not following[1].startswith(heading + _LEVEL):
            spans = list(self._spans(start, end))  # Nothing else would hold this heading.
        return ((heading[:HEADING_CHARACTERS], *span) for span in spans)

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
