"""Finding the questions whose sentence, with its answer filled in, stands in a text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import tensorflow as tf

from components.corpus.shard import Shard
from components.corpus.tokens import owners
from corpora.records import BLANK, Mention, Post, Question


def sentence_hashes(shard: Shard) -> np.ndarray:
    """A hash of each sentence's words in order, in which a hyphen is a space. Code has 0."""
    tokens = shard.tokens.without_hyphens()
    bounds = tokens.at(np.append(shard.tokens.starts[shard.sentences[:-1]], len(shard.text)))
    words = tf.strings.to_hash_bucket_fast(tf.constant(tokens.words, tf.string), 2**63 - 1)
    places = np.arange(len(tokens.ids)) - np.repeat(bounds[:-1], np.diff(bounds))
    weights = (2 * places + 1).astype(np.uint64) * shard.is_prose(tokens)
    sums = np.cumsum(words.numpy().astype(np.uint64)[tokens.ids] * weights)
    return np.diff(np.append(np.uint64(0), sums)[bounds])


class Repeats:
    """Args:
        spellings: The entity that each spelling stands for. Any of them may fill a blank.

    Attributes:
        hashes, places: Each way of writing a question's sentence, and that question's place.
    """

    def __init__(self, questions: Iterable[Question], spellings: Mapping[str, str]) -> None:
        spelt = defaultdict(list)
        for spelling, entity in spellings.items():
            spelt[entity].append(spelling)
        posts, places = [], []
        for place, question in enumerate(questions):
            # A page may well hold an ordinary question, with its answer below.
            if (at := question.text.find(BLANK)) < 0:
                continue
            for answer in {question.answer, question.spelling, *spelt[question.answer]} - {""}:
                link = Mention(at, at + len(answer), "")
                posts.append(Post(question.text.replace(BLANK, answer, 1), mentions=(link,)))
                places.append(place)
        shard = Shard.of(posts)
        sentences = owners(shard.sentences[:-1], shard.tokens.at(shard.spans("mentions").start))
        self.hashes, self.places = sentence_hashes(shard)[sentences], np.array(places, int)

    def within(self, shard: Shard) -> list[int]:
        """The places of the questions that are among a shard's sentences."""
        return self.places[np.isin(self.hashes, sentence_hashes(shard))].tolist()
