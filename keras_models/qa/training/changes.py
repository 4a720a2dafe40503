"""Which of a corpus's blanks an earlier training did not have."""

from collections.abc import Iterable

import numpy as np

from keras_models.qa.features.windows import FOLDS, Arrays, Style

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, as in Fibonacci hashing.


class Changes:
    """A blank is new if its thread has changed, or if its answer is new.

    Args:
        pools: One pass over the blanks.
        groups: Those of the threads that have changed.
        is_new_answer: For each answer.

    Attributes:
        examples: The new blanks of each style in each fold.
    """

    def __init__(
        self, pools: Iterable[Arrays], groups: np.ndarray, is_new_answer: np.ndarray
    ) -> None:
        # A blank keeps the low 32 bits of its group.
        self._groups, self._is_new_answer = groups.astype(np.int32), is_new_answer
        self.examples = np.zeros((len(Style), FOLDS), np.int64)
        for blanks in pools:
            np.add.at(self.examples, (blanks["style"], blanks["fold"]), self.is_new(blanks))

    def is_new(self, blanks: Arrays) -> np.ndarray:
        return np.isin(blanks["group"], self._groups) | self._is_new_answer[blanks["answer"]]

    def new_or_drawn(self, share: float, blanks: Arrays) -> np.ndarray:
        """The new blanks, and a share of the others that differs from one update to the next."""
        keys = blanks["group"].astype(np.int64) << 32 | blanks["answer"]
        mixed = (keys ^ self._groups.sum()).astype(np.uint64) * _MIXER
        return self.is_new(blanks) | (mixed / 2**64 < share)
