"""The counts as tables, and the look-up that training uses.

`count_lookup` is the same look-up in TensorFlow ops. It fills a dense
`[blanks, channels, answers]`, which would take longer than the rest of a training step. This twin
stays sparse.
"""

import zipfile
from collections.abc import Iterable, Mapping, Sequence
from typing import BinaryIO, Self

import numpy as np
from scipy import sparse

from keras_models.integer_sets import run_starts
from keras_models.qa.features import triggers
from keras_models.qa.features.cooccurrences import (
    ANSWER_BITS,
    FOLD_BITS,
    KEY_SHIFT,
    Cooccurrences,
    add_up,
    cell,
)
from keras_models.qa.features.triggers import Channel, Table
from keras_models.qa.features.windows import ENOUGH, FOLDS, Arrays, Style
from keras_models.qa.vocabulary import Vocabulary

SMOOTHING = 1.0
"""Added to a trigger's total, so that one occurrence is not a certainty."""
_ALL = FOLDS  # The fold number of a row that sums all the folds.


class CountTables:
    """The tables as one sparse matrix, with a row for each trigger and for each of its folds.

    Args:
        outside: Counts from elsewhere to add to the paper's: context id, answer id and weight.

    Attributes:
        counted: What the tables were made from.
        has_links: Whether the posts have editors' links, and not only names.
        prior: Each answer's smoothed share of the paper's counts.
        examples: The blanks of each style in each fold.
        answer_counts: The training examples with each answer.
    """

    def __init__(
        self,
        counted: Cooccurrences,
        vocabulary: Vocabulary,
        outside: Iterable[tuple[int, int, float]] = (),
    ) -> None:
        self.counted, self._name_words = counted, vocabulary.name_words
        self.examples, self.answer_counts = counted.examples, counted.answers
        self.has_links = bool(counted.examples[Style.LINK].sum() >= ENOUGH)
        sources = {Table.TAG: Table.TAG_LINKS if self.has_links else Table.TAG_MENTIONS}
        answers = np.arange(vocabulary.answer_count)
        of_names = {Table.NAME: vocabulary.name_overlap(), Table.INITIALS: vocabulary.initials()}
        pairs = np.fromiter(outside, [("context", "i8"), ("answer", "i8"), ("weight", "f4")])
        self._outside = pairs = pairs[pairs["weight"] > 0]
        unfolded = {
            Table.SAME: (answers + 1, answers, np.ones(len(answers))),
            **{table: (m.row.astype(np.int64), m.col, m.data) for table, m in of_names.items()},
            Table.TAG: (pairs["context"] + 1, pairs["answer"], pairs["weight"]),
        }
        self.prior = _shares(counted.answers)
        keys, sizes, columns, ratios, totals = [], [], [], [], []
        for table in Table:  # One at a time, to keep the peak of memory low.
            source = sources.get(table, table)
            cells, counts = _table_cells(counted, table, source, unfolded.get(table))
            starts = run_starts(cells >> ANSWER_BITS)
            keys.append(cells[starts] >> ANSWER_BITS)
            sizes.append(np.diff(starts, append=len(cells)))
            totals.append(np.add.reduceat(counts, starts))
            columns.append((cells % 2**ANSWER_BITS).astype(np.int32))
            in_sum = np.repeat(keys[-1] % 2**FOLD_BITS == _ALL, sizes[-1]) & (table not in of_names)
            prior = _shares(np.bincount(columns[-1], counts * in_sum, len(answers)))
            ratios.append(counts / prior[columns[-1]])
            if table is Table.TAG and len(cells):
                self.prior = prior
        # The last row is empty, and is where a trigger that was never seen lands.
        self._keys = np.concatenate([*keys, [np.iinfo(np.int64).max]])
        self._totals = np.concatenate([*totals, np.zeros(1, np.float32)])
        ends = np.cumsum(np.concatenate([[0], *sizes, [0]]))
        ends = ends.astype(np.int32 if ends[-1] < 2**31 else np.int64)
        self._matrix = sparse.csr_array(
            (np.concatenate(ratios), np.concatenate(columns), ends),
            shape=(len(self._keys), len(answers)),
        )

    def save(self, path: str) -> None:
        """Writes what the tables are made from, which is smaller than they are."""
        # Sorted cells compress well as differences.
        stored = self.counted._replace(cells=np.diff(self.counted.cells, prepend=0))
        # NumPy's `savez_compressed` has no level, and takes several times as long.
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in {"outside": self._outside, **stored._asdict()}.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, array, allow_pickle=False)

    @classmethod
    def load(cls, source: BinaryIO, vocabulary: Vocabulary) -> Self:
        with np.load(source, allow_pickle=False) as file:
            stored = Cooccurrences(*(file[name] for name in Cooccurrences._fields))
            outside = file["outside"].tolist()
        return cls(stored._replace(cells=np.cumsum(stored.cells)), vocabulary, outside)

    def features(self, channels: Mapping[str, Sequence[Channel]], blanks: Arrays) -> Arrays:
        """Blanks' windows, with each scorer's `evidence` under its name.

        Blanks that have a `fold` do not see its counts.
        """
        names = self._name_words[blanks["context"]].reshape(len(blanks["context"]), -1)
        blanks = {"context_words": names} | blanks
        return blanks | {
            f"{scorer}_{name}": column
            for scorer, wanted in channels.items()
            for name, column in self.evidence(wanted, blanks, blanks.get("fold")).items()
        }

    def totals(self, table: Table, found: np.ndarray) -> np.ndarray:
        """The sum of each trigger's row."""
        return self._totals[self._rows(triggers.key(table, found), _ALL)]

    def evidence(
        self,
        channels: Sequence[Channel],
        blanks: Mapping[str, np.ndarray],
        fold: np.ndarray | None = None,
    ) -> dict[str, np.ndarray]:
        """For each channel, `P(answer | triggers) / P(answer)`, wherever that is not 0.

        `P(answer | triggers)` is the mean, over the blank's triggers that were ever seen, of
        `count(answer, trigger) / (count(trigger) + SMOOTHING)`. `P(answer)` is the table's own
        average.

        Args:
            fold: The fold to leave out for each blank. A training example that saw its own answer
                in the counts, or its thread's, would teach the network to trust them too far.

        Returns:
            `ratios`, a flat list; `ratio_cells`, `[ratios, 2]`, the flat place of each in
            `[blanks, answers]` and in `[blanks, channels]`; and `support`, `[blanks, channels]`,
            the number of triggers that were seen.
        """
        found = [channel.triggers(blanks) for channel in channels]
        keys = np.hstack([triggers.key(c.table, f) for c, f in zip(channels, found, strict=True)])
        blank, place = np.nonzero(np.hstack(found))
        keys = keys[blank, place]
        channel = np.repeat(np.arange(len(channels)), [f.shape[1] for f in found])[place]
        whole = self._rows(keys, _ALL)
        own = np.full_like(whole, len(self._keys) - 1)
        if fold is not None:
            own = self._rows(keys, fold[blank])
        totals = self._totals[whole] - self._totals[own]
        seen = totals > 0
        shape = (len(found[0]), len(channels))
        source = (blank * len(channels) + channel)[seen]
        support = np.bincount(source, minlength=shape[0] * shape[1])
        weights = (1 / ((totals[seen] + SMOOTHING) * support[source])).astype(np.float32)

        index_type = self._matrix.indptr.dtype  # With another, SciPy would copy the whole matrix.
        rows = np.stack([whole[seen], own[seen]], axis=1).ravel().astype(index_type)
        ends = (2 * np.append(0, np.cumsum(support))).astype(index_type)
        signed = np.stack([weights, -weights], axis=1).ravel()
        sums = sparse.csr_array((signed, rows, ends), (len(support), len(self._keys)))
        sums = sums @ self._matrix
        sources, sizes = np.arange(len(support)), np.diff(sums.indptr)
        cells = np.repeat(
            np.stack([sources // len(channels) * sums.shape[1], sources], 1), sizes, 0
        )
        cells[:, 0] += sums.indices
        return {
            "ratios": sums.data,
            "ratio_cells": cells,
            "support": support.reshape(shape).astype(np.float32),
        }

    def whole_rows(self, channels: Sequence[Channel]) -> tuple[sparse.csr_array, np.ndarray]:
        """What a served model needs: the rows of the channels' tables, and their sorted keys."""
        keys, fold = np.divmod(self._keys, 2**FOLD_BITS)
        wanted = np.isin(keys // triggers.TRIGGER_LIMIT, [channel.table for channel in channels])
        rows = np.flatnonzero(wanted & (fold == _ALL))
        matrix = self._matrix[rows]
        matrix.data /= np.repeat(self._totals[rows] + SMOOTHING, np.diff(matrix.indptr))
        return matrix, keys[rows]

    def _rows(self, keys: np.ndarray, fold: np.ndarray | int) -> np.ndarray:
        wanted = keys << FOLD_BITS | fold
        rows = np.searchsorted(self._keys, wanted)
        return np.where(self._keys[rows] == wanted, rows, len(self._keys) - 1)


def _table_cells(
    counted: Cooccurrences,
    table: Table,
    source: Table,
    unfolded: tuple[np.ndarray, np.ndarray, np.ndarray] | None,
) -> tuple[np.ndarray, np.ndarray]:
    """One table's cells, with those of the sums over its folds among them."""
    bounds = cell(
        triggers.key(source, np.array([0, triggers.TRIGGER_LIMIT])), 0, np.zeros(2, np.int64)
    )
    part = slice(*np.searchsorted(counted.cells, bounds))
    cells, counts = counted.cells[part], counted.counts[part].astype(np.float32)
    cells = cells + (triggers.key(table, 0) - triggers.key(source, 0) << KEY_SHIFT)
    summed = cell(cells >> KEY_SHIFT, _ALL, cells % 2**ANSWER_BITS)
    all_cells, all_counts = [cells, summed], [counts, counts]
    if unfolded is not None:
        found, answers, weights = unfolded
        all_cells.append(cell(triggers.key(table, found), _ALL, answers))
        all_counts.append(weights.astype(np.float32))
    return add_up(np.concatenate(all_cells), np.concatenate(all_counts))


def _shares(counts: np.ndarray) -> np.ndarray:
    return ((counts + 1) / (counts + 1).sum()).astype(np.float32)
