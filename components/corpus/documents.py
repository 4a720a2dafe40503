"""A shard's prose as the models of words and blanks read it, with each name as one token."""

import functools
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from components.corpus.shard import Shard
from components.corpus.tokens import Tokens, coded, covered, owners, splits_of
from corpora.records import BLANK, Question
from keras_models.catalogue import Catalogue
from keras_models.text.names import NameFinder
from keras_models.text.reading import END

_MIN_TOKENS = 4


class Mentions(NamedTuple):
    """Tokens `first[i]` up to `last[i]` stand for `entity[i]`. They are in reading order."""

    first: np.ndarray
    last: np.ndarray
    entity: np.ndarray

    def where(self, wanted: np.ndarray) -> "Mentions":
        return Mentions._make(column[wanted] for column in self)


def links_of(shard: Shard, tokens: Tokens, catalogue: Catalogue) -> Mentions:
    """The links to entities. Others are plain text, as is one that overlaps an earlier one."""
    start, end, entity = shard.spans("mentions")
    links = Mentions(tokens.at(start), tokens.at(end), entity).where(np.lexsort((end, start)))
    is_known = np.array([name in catalogue for name in links.entity], bool)
    links = links.where(is_known & (links.first < links.last))
    return links.where(links.first >= np.maximum.accumulate(np.append(0, links.last))[:-1])


def finder_of(spellings: Mapping[str, str]) -> NameFinder:
    """A worker makes one finder for all its shards."""
    return _finder(tuple(spellings.items()))


@functools.lru_cache(maxsize=2)
def _finder(spellings: tuple[tuple[str, str], ...]) -> NameFinder:
    return NameFinder(dict(spellings))


class Documents:
    """Code is left out, and `END` closes each sentence. The arrays run over all the posts.

    Attributes:
        words, names: The distinct words, of which `END` is the first, and the distinct entities.
        ids: Each token's word.
        entities: The entity that each token names, or -1.
        rows: The token at which each post starts, and at which the last one ends.
        links: The posts' own links. Like `context`'s, their entities are places in `names`.
        context: Each post's tags, and where each post's start.
    """

    def __init__(self, shard: Shard, catalogue: Catalogue) -> None:
        self.shard, self._catalogue = shard, catalogue
        tokens, sentences = shard.tokens, shard.sentences
        is_prose, links = shard.is_prose(tokens), links_of(shard, tokens, catalogue)
        breaks = np.concatenate([sentences, links.first, links.last])
        found = tokens.names(finder_of(catalogue.spellings), breaks, is_prose)

        # Each of the shard's tokens leaves itself or nothing, and the last of a sentence `END` too.
        is_kept = is_prose & ~covered(found.first + 1, found.last, len(is_prose))
        sizes = is_kept.astype(np.int8)
        sizes[sentences[1:] - 1] += is_prose[sentences[1:] - 1]
        self._places = places = splits_of(sizes)
        self.rows = places[shard.rows]
        self.words, ids = coded(pa.array([END, *tokens.words, *found.words], pa.string()))
        self.ids = np.zeros(places[-1], np.int32)
        self.ids[places[:-1][is_kept]] = ids[1:][tokens.ids[is_kept]]
        is_merged = found.last - found.first > 1
        self.ids[places[found.first[is_merged]]] = ids[1 + len(tokens.words) :][is_merged]

        # A tag's definition is about that tag, whatever else it is filed under.
        tags = zip(shard["tags"], shard["defines"], shard.is_definition, strict=True)
        context = [[defines] if is_definition else own for own, defines, is_definition in tags]
        named = [*(tag for own in context for tag in own), *links.entity, *found.entities]
        self.names, ids = coded(pa.array(named, pa.string()))
        splits = splits_of(list(map(len, context)))
        tag_ids, linked, unlinked = np.split(ids, [splits[-1], splits[-1] + len(links.entity)])
        self.context = tag_ids, splits
        self.entities = np.full(places[-1], -1, np.int32)
        self.entities[places[found.first]] = unlinked
        ends = places[links.last] - (self.ids[places[links.last] - 1] == 0)
        self.links = Mentions(places[links.first], ends, linked).where(is_prose[links.first])

    @cached_property
    def mentions(self) -> Mentions:
        """The links, and the names outside them."""
        is_linked = covered(self.links.first, self.links.last, len(self.ids))
        at = np.flatnonzero((self.entities >= 0) & ~is_linked)
        both = Mentions._make(map(np.append, self.links, (at, at + 1, self.entities[at])))
        return both.where(np.argsort(both.first))

    @cached_property
    def sentences(self) -> np.ndarray:
        """The token at which each sentence starts, and at which the last one ends."""
        return np.append(0, np.flatnonzero(self.ids == 0) + 1)

    @cached_property
    def blanks(self) -> Mentions:
        """The mentions that make a question: those of an answer, in a sentence of some length."""
        mentions, answers = self.mentions, set(self._catalogue.answers)
        sentence = owners(self.sentences, mentions.first)
        length = np.diff(self.sentences)[sentence] - (mentions.last - mentions.first)
        blank = self.words.index(BLANK) if BLANK in self.words else -1
        has_blank = np.isin(sentence, owners(self.sentences, np.flatnonzero(self.ids == blank)))
        is_answer = np.array([name in answers for name in self.names], bool)[mentions.entity]
        return mentions.where(is_answer & (length >= _MIN_TOKENS) & ~has_blank)

    def questions(self, blanks: Mentions) -> Iterator[Question]:
        """The sentence of each of these mentions, with a blank in its place."""
        sentences, threads = owners(self.sentences, blanks.first), self.shard["thread"]
        (tags, splits), rows = self.context, owners(self.rows, blanks.first)
        for first, last, entity, sentence, row in zip(*blanks, sentences, rows, strict=True):
            start, end = self.sentences[sentence : sentence + 2]
            text = " ".join([*self.text(start, first), BLANK, *self.text(last, end - 1)])
            context = tuple(self.names[tag] for tag in tags[splits[row] : splits[row + 1]])
            yield Question(text, context, self.names[entity], thread=threads[row])

    def text(self, first: int, last: int) -> list[str]:
        return [self.words[word] for word in self.ids[first:last].tolist()]

    def written(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the sentence of each of these tokens starts and ends in the shard's `text`."""
        sentences, tokens = self.shard.sentences, self.shard.tokens
        own = owners(sentences, owners(self._places, places))
        return tokens.starts[sentences[own]], tokens.ends(sentences[own + 1] - 1)
