"""Which answers each passage names, and the best sentences in which each answer is used."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from components.corpus.documents import finder_of, links_of
from components.corpus.shard import Shard
from components.corpus.tokens import Tokens, owners, splits_of
from components.passages.cutting import heading_words, spans_of
from corpora.records import entity_name
from keras_models.catalogue import Catalogue
from keras_models.integer_sets import ranges
from keras_models.retrieval.naming import answer_spellings
from keras_models.retrieval.records import PASSAGES, Use

USES = 12
"""How many uses of an entity are kept."""
_REACH = 130  # The most characters of a use's sentence on each side of the name.
_DESCRIPTION_CHARACTERS = 400
_INDIRECT = 0.5  # What a name counts for in a passage's heading or tags, beside one in its text.
_ARTICLES = frozenset(["the", "a", "an", "our"])
_DEFINES = frozenset(["is", "are", "means", "refers", "stands"])
_ASIDE_TOKENS = 16  # In brackets, between a name and its verb.
_SENTENCE_TOKENS = 7  # A shorter line is a label or a list's item, which says little of a name.
# How a passage names an entity, the strongest way first.
_LINK, _NAME, _SUBJECT, _TAG = range(4)
_OF_POSTS = ["id", "title", "url", "thread", "held_out", "tags"]


class _Found(NamedTuple):
    """Words `first` up to `last` name the entity. Where none do, both are the passage's first."""

    passage: np.ndarray
    entity: np.ndarray
    way: np.ndarray
    first: np.ndarray
    last: np.ndarray

    def where(self, wanted: np.ndarray) -> "_Found":
        return _Found._make(column[wanted] for column in self)


class Mentions:
    """Those in the passages that `cutting.cut` made of a shard."""

    def __init__(self, shard: Shard, cuts: pa.Table, catalogue: Catalogue) -> None:
        self._shard, self._cuts, self._catalogue = shard, cuts, catalogue
        self._numbers = {name: number for number, name in enumerate(catalogue.answers)}
        self._finder = finder_of(answer_spellings(catalogue))
        self._words = words = shard.tokens.without_hyphens()
        starts = np.append(shard.tokens.starts, len(shard.text))[shard.sentences]
        self._sentences, self._is_prose = words.at(starts), shard.is_prose(words)
        self._rows = cuts["row"].to_numpy()
        self._firsts, self._lasts = map(words.at, spans_of(cuts, shard))
        posts = zip(shard["defines"], shard["title"], shard["id"], strict=True)
        # A post is about the entity that it defines, or has for a title or an id.
        subjects = ((own, entity_name(t), "" if i.isdigit() else i) for own, t, i in posts)
        self._subjects = self._of_posts(subjects, _SUBJECT)
        parts = [*self._written(), self._in_headings(), self._subjects]
        found = _Found._make(
            map(np.concatenate, zip(*parts, self._of_posts(shard["tags"], _TAG), strict=True))
        )
        found = found.where(np.lexsort((found.first, found.way, found.entity, found.passage)))
        pairs = found.passage << 32 | found.entity
        is_first = np.diff(pairs, prepend=-1) > 0
        self._is_subject = np.isin(pairs[is_first], pairs[found.way == _SUBJECT])
        self._found = found = found.where(is_first)
        begins = np.append(words.starts, 0)[found.first]
        ends = np.where(found.way <= _NAME, words.ends(found.last - 1), begins)
        self._spellings = [shard.text[a:b] for a, b in zip(begins, ends, strict=True)]

    def _written(self) -> list[_Found]:
        words = self._words
        names = words.names(self._finder, self._sentences, self._is_prose)
        links = links_of(self._shard, words, self._catalogue)
        numbers = np.array([self._numbers.get(name, -1) for name in links.entity], int)
        lasts, parts = np.append(self._lasts, 0), []
        for way, entity, own in (
            (_LINK, numbers, links),
            (_NAME, names.entities.astype(int), names),
        ):
            passage = owners(self._firsts, own.first)
            found = _Found(passage, entity, np.full(len(entity), way), own.first, own.last)
            parts.append(found.where((entity >= 0) & (own.first < lasts[passage])))
        return parts

    def _in_headings(self) -> _Found:
        words, starts, heading = heading_words(self._cuts["heading"].combine_chunks())
        names = words.names(self._finder, bounds := words.at(starts), np.ones(len(words.ids), bool))
        splits = np.searchsorted(names.first, bounds)
        return self._spread(names.entities.astype(int), splits, heading, _SUBJECT)

    def _of_posts(self, names: Iterable[Iterable[str]], way: int) -> _Found:
        lists = [[self._numbers[name] for name in own if name in self._numbers] for own in names]
        entities = np.array([number for own in lists for number in own], int)
        return self._spread(entities, splits_of(list(map(len, lists))), self._rows, way)

    def _spread(
        self, entities: np.ndarray, splits: np.ndarray, own: np.ndarray, way: int
    ) -> _Found:
        """Gives each passage the entities of its `own` list."""
        sizes = np.diff(splits)[own]
        passage = np.repeat(np.arange(len(own)), sizes)
        at = self._firsts[passage]
        return _Found(passage, entities[ranges(splits[own], sizes)], np.full(len(at), way), at, at)

    def table(self) -> pa.Table:
        """The columns of `PASSAGES` that `cut` does not give."""
        found, posts = self._found, self._shard.table.select(_OF_POSTS).take(self._rows)
        splits = np.searchsorted(found.passage, np.arange(len(self._cuts) + 1))
        lists = {
            "entities": found.entity.astype(np.int32),
            "strengths": np.where(found.way <= _NAME, 1, _INDIRECT).astype(np.float32),
            "spellings": pa.array(self._spellings, pa.large_string()),
        }
        for name, values in lists.items():
            posts = posts.append_column(name, pa.LargeListArray.from_arrays(splits, values))
        return posts.cast(pa.schema(map(PASSAGES.field, posts.column_names)))

    def uses(self) -> list[Use]:
        """The best of each entity. Its description, from its own post, is among them."""
        found, words, text = self._found, self._words, self._shard.text
        keys = (self._cuts["key"].to_numpy()[found.passage] + found.entity) % 2**32
        ranks = self._tiers() * 2**32 + keys
        is_prose = np.append(self._is_prose, False)[found.first]
        order = np.lexsort((ranks, found.entity))
        order = order[((found.way < _TAG) & is_prose)[order]]
        entities = found.entity[order]
        order = order[np.arange(len(order)) - np.searchsorted(entities, entities) < USES]
        best = found.where(order)
        sentence = owners(self._sentences, best.first)
        opens = words.starts[self._sentences[sentence]]
        closes = words.ends(self._sentences[sentence + 1] - 1)
        columns = self._cuts.select(["heading", "text", "place"]).to_pydict()
        threads, held_out = self._shard["thread"], self._shard["held_out"].tolist()

        def use(rank: int, entity: int, passage: int, *parts: str) -> Use:
            row = self._rows[passage]
            about = columns["heading"][passage], threads[row], held_out[row]
            return Use._make([int(rank), int(entity), *parts, *about])

        uses = [
            use(
                -1,
                entity,
                passage,
                "",
                "",
                _opening(columns["text"][passage], _DESCRIPTION_CHARACTERS),
            )
            for passage, entity in {
                *zip(self._subjects.passage, self._subjects.entity, strict=True)
            }
            if not columns["place"][passage]
        ]
        for at, passage, entity, begin, start, end in zip(
            order, best.passage, best.entity, opens, words.starts[best.first], closes, strict=True
        ):
            name = self._spellings[at]
            before = _opening(text[max(begin, start - _REACH - 1) : start][::-1], _REACH)[::-1]
            after = _opening(text[start + len(name) : end][: _REACH + 1], _REACH)
            uses.append(use(ranks[at], entity, passage, before, name, after))
        return best_uses([uses])

    def _tiers(self) -> np.ndarray:
        """0 for a sentence that defines the name. Last come short lines and unwritten names."""
        found, words = self._found, self._words
        sentence = np.minimum(owners(self._sentences, found.first), len(self._sentences) - 2)
        opens, closes = self._sentences[sentence], self._sentences[sentence + 1]
        before = found.first - opens
        is_subject = (before == 0) | ((before == 1) & _among(words, _ARTICLES)[opens])
        brackets = np.append(np.flatnonzero(_among(words, {")"})), len(words.ids))
        after = brackets[np.searchsorted(brackets, found.last)] + 1
        has_aside = _among(words, {"("})[found.last] & (after - found.last < _ASIDE_TOKENS)
        verb = np.minimum(np.where(has_aside, after, found.last), len(words.ids))
        is_written = found.way <= _NAME
        defines = is_written & is_subject & (verb < closes) & _among(words, _DEFINES)[verb]
        is_plain = np.array([name.islower() for name in self._spellings], bool)
        is_plain &= (found.way == _NAME) & ~self._is_subject
        is_short = closes - opens < _SENTENCE_TOKENS
        return np.where(defines, 0, 1 + 3 * is_short + ~is_written + is_plain)


def _among(words: Tokens, wanted: Iterable[str]) -> np.ndarray:
    """Which words are wanted, and a false one after the last."""
    return np.append(words.where(frozenset(wanted).__contains__), False)


def best_uses(groups: Iterable[Sequence[Use]]) -> list[Use]:
    """The best of each entity, from several groups. The choice does not depend on their order."""
    best: dict[int, list[Use]] = defaultdict(list)
    for group in groups:
        for use in group:
            best[use.entity].append(use)
        for own in best.values():
            own[:] = heapq.nsmallest(USES, own)
    return [use for entity in sorted(best) for use in best[entity]]


def own_uses(catalogue: Catalogue, found: Iterable[Use]) -> list[Use]:
    """Every entity's uses. Its name alone is one, and so is its description if it has any."""
    uses, by_entity = [], defaultdict(list)
    for use in found:
        by_entity[use.entity].append(use)
    for number, entity in enumerate(catalogue.entities):
        seen = by_entity[number]
        described = [use for use in seen if use.is_description][:1]
        if entity.description:
            text = _opening(entity.description, _DESCRIPTION_CHARACTERS)
            held_out = any(use.held_out for use in seen if use.thread == entity.thread)
            described = [Use(-1, number, "", "", text, "", entity.thread, held_out)]
        uses += [Use(0, number), *described, *(use for use in seen if not use.is_description)]
    return uses


def _opening(text: str, characters: int) -> str:
    """So many characters at most, with no word cut in two."""
    return text if len(text) <= characters else text[: characters + 1].rsplit(" ", 1)[0]
