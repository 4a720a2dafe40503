"""Searches and questions made from the text, so that every model is examined on what users do.

They are easier than real ones. They tell a model that works from one that does not.
"""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from components.corpus.corpus import Corpus
from components.corpus.shard import Shard
from components.corpus.splits import draw
from components.corpus.tokens import owners
from components.evaluator.predictions import Row
from components.tasks.qa.exam import QUESTION, SEARCH, as_example
from corpora.records import BLANK, Question

_POSTS, _SEARCHES, _QUESTIONS = 100, 100, 20
_WORDS = range(8, 41)
_PHRASE = 3


def made_queries(corpus: Corpus, posts: int) -> Iterator[Row]:
    """A sentence with every third word left out should find its post, and be answered by it.

    Each question is asked again with its own thread hidden, and should then be declined.
    """
    # A power of two, so that the same threads are drawn while the corpus grows a little.
    share = 2.0 ** np.ceil(np.log2(_POSTS / max(posts, 1)))
    found = _sentences(corpus.select(lambda shard: shard["draw"] < share))
    chosen = sorted({own[0]: own for own in found}.values(), key=lambda own: draw(own[0]))
    for place, (sentence, post, thread) in enumerate(chosen[:_SEARCHES]):
        words = sentence.split()
        text = " ".join(word for at, word in enumerate(words) if at % 3 != 2).rstrip(".!?:")
        asked = Question(text, (), "", sources=(post,))
        yield as_example(asked) | {"made": SEARCH}
        if place < _QUESTIONS:
            middle = " ".join(words[len(words) // 2 :][:_PHRASE])
            yield as_example(asked._replace(holds=(middle,))) | {"made": QUESTION}
            yield as_example(Question(text, (), "", thread=thread)) | {"made": QUESTION}


def _sentences(shard: Shard) -> Iterator[tuple[str, str, str]]:
    """Each whole sentence of prose, with its post's id and thread."""
    if not shard:
        return
    tokens, bounds = shard.tokens, shard.sentences
    is_prose, rows = shard.is_prose(tokens), owners(shard.rows, bounds[:-1])
    ids, threads = shard["id"], shard["thread"]
    starts = np.append(tokens.starts, len(shard.text))[bounds].tolist()
    for first, row, (start, end) in zip(bounds, rows, itertools.pairwise(starts), strict=False):
        text = shard.text[start:end].strip()
        is_whole = len(text.split()) in _WORDS and not re.search(rf"\||{BLANK}", text)
        if is_whole and is_prose[first] and ids[row]:
            yield text, ids[row], threads[row]
