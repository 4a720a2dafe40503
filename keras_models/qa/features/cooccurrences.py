"""Counts answers by trigger and fold, in parts that can be merged in any order."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from keras_models.integer_sets import are_among, distinct, run_starts
from keras_models.qa.features import triggers, windows
from keras_models.qa.features.triggers import Table
from keras_models.qa.features.windows import FOLDS, UNKNOWN, Arrays, Documents, Style

# A cell packs table, trigger, fold and answer into one integer, which sorts in that order.
ANSWER_BITS = 24
FOLD_BITS = 5
KEY_SHIFT = FOLD_BITS + ANSWER_BITS

COMMON = 1000
"""A word's or an entity's row is dropped once it has more cells. The network learns the common
ones anyway, and without them the tables grow with the vocabulary and not with the corpus."""
MOST_PHRASES = 3_000_000
"""Phrases do grow with the corpus, so only the first cells of their table stay. Its triggers are
hashes, which makes that a fair sample."""
_WORD_TABLES = range(Table.WORD, Table.PAIR_AFTER + 1)
_CAPPED_TABLES = range(Table.ENTITY, Table.PAIR_AFTER + 1)


class Cooccurrences(NamedTuple):
    """How often each trigger went with each answer, in each fold.

    Attributes:
        cells, counts: Sorted cells, and how often each was seen.
        common: The keys of the rows that were dropped.
        examples: The blanks of each style in each fold, `[styles, FOLDS]`.
        answers: The blanks with each answer.
    """

    cells: np.ndarray
    counts: np.ndarray
    common: np.ndarray
    examples: np.ndarray
    answers: np.ndarray


def cell(keys: np.ndarray, fold: np.ndarray | int, answer: np.ndarray | int) -> np.ndarray:
    """Packs a row's key, a fold and an answer."""
    return (keys << FOLD_BITS | fold) << ANSWER_BITS | answer


def empty(answer_count: int) -> Cooccurrences:
    """The counts of no documents."""
    nothing = np.zeros(0, np.int64)
    examples = np.zeros((len(Style), FOLDS), np.int64)
    return Cooccurrences(nothing, nothing, nothing, examples, np.zeros(answer_count, np.int64))


def count(documents: Documents, answer_count: int) -> Cooccurrences:
    """Counts every table over a batch of documents."""
    total = empty(answer_count)
    blanks = windows.as_arrays(windows.blanks_in(documents, answer_count))
    found = [*_tag_cells(documents, answer_count), *_blank_cells(blanks)]
    cells, counts = np.unique(np.concatenate(found), return_counts=True)
    np.add.at(total.examples, (blanks["style"], blanks["fold"]), 1)
    np.add.at(total.answers, blanks["answer"], 1)
    return merge([total._replace(cells=cells, counts=counts)])


def merge(parts: Sequence[Cooccurrences]) -> Cooccurrences:
    """Adds counts up, and drops the rows of common words and the phrases past their limit."""
    cells, counts = add_up(
        np.concatenate([part.cells for part in parts]),
        np.concatenate([part.counts for part in parts]),
    )
    starts = run_starts(cells >> KEY_SHIFT)
    keys, sizes = cells[starts] >> KEY_SHIFT, np.diff(starts, append=len(cells))
    crowded = keys[(sizes > COMMON) & np.isin(keys // triggers.TRIGGER_LIMIT, _CAPPED_TABLES)]
    common = distinct(np.concatenate([crowded, *(part.common for part in parts)]))
    kept = np.repeat(~are_among(keys, common), sizes)
    # No table that is counted follows that of the phrases.
    kept[np.searchsorted(cells, cell(triggers.key(Table.PHRASE, 0), 0, 0)) + MOST_PHRASES :] = False
    examples = np.sum([part.examples for part in parts], axis=0)
    answers = np.sum([part.answers for part in parts], axis=0)
    return Cooccurrences(cells[kept], counts[kept], common, examples, answers)


def add_up(cells: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct cells, sorted, with the sum of each one's counts."""
    # The cells come in sorted runs, which a stable sort merges in nearly linear time.
    order = np.argsort(cells, kind="stable")
    cells, counts = cells[order], counts[order]
    starts = run_starts(cells)
    return cells[starts], np.add.reduceat(counts, starts)


def _blank_cells(blanks: Arrays) -> Iterable[np.ndarray]:
    phrases = [(Table.PHRASE, triggers_of) for triggers_of in triggers.PHRASES]
    for table, triggers_of in [*triggers.COUNTED_AT_BLANKS.items(), *phrases]:
        found = triggers_of(blanks)
        counted = found > (UNKNOWN if table in _WORD_TABLES else 0)
        if table is Table.TAG_LINKS:
            counted &= blanks["style"][:, None] != Style.NAME
        row = np.nonzero(counted)[0]
        yield cell(triggers.key(table, found[counted]), blanks["fold"][row], blanks["answer"][row])


def _tag_cells(documents: Documents, answer_count: int) -> Iterable[np.ndarray]:
    """A document's tags, counted once for each distinct word and entity in it."""
    tags, folds = windows.tags(documents).numpy(), documents["group"].numpy() % FOLDS
    words, entities = documents["words"].values.numpy(), documents["entities"].values.numpy() + 1
    owners = np.repeat(np.arange(len(tags)), np.diff(documents["words"].row_splits))
    tables = {Table.WORD_TAGS: words * (words != UNKNOWN), Table.ENTITY_TAGS: entities}
    for table, tokens in tables.items():
        pairs = distinct((owners * triggers.TRIGGER_LIMIT + tokens)[tokens > 0])
        document, found = np.divmod(pairs, triggers.TRIGGER_LIMIT)
        row, place = np.nonzero(((tags > 0) & (tags <= answer_count))[document])
        owner = document[row]
        yield cell(triggers.key(table, found[row]), folds[owner], tags[owner, place] - 1)
