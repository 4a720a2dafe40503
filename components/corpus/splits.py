"""Which threads are trained on, and which are held out for the test sets.

A thread draws a number from its key alone, and is held out if that is below a cutoff. The cutoff
is kept in the output folder. So a thread stays on its side from one run to the next, and neither
the served model nor the new one has trained on the other's test set.
"""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import TypeAdapter, ValidationError

from corpora import storage
from corpora.errors import InputError

MAX_HELD_OUT = 1000
# How far the data may grow or shrink before the cutoff is chosen afresh.
_MAX_DRIFT = 5
# A longer line is a whole corpus saved without line breaks, and must not be held out.
_MAX_HELD_OUT_LINE = 10_000


def group(key: str) -> int:
    """A 48-bit hash that is the same on every machine and under every seed."""
    digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=6).digest()
    return int.from_bytes(digest, "big")


def draw(key: str) -> float:
    """A number in [0, 1], which also stands for the key in a stored `Cut`."""
    if len(key) > _MAX_HELD_OUT_LINE:
        return 1.0
    # Salted, because the Trainers split a dev set from the rest by `group(key)` itself.
    return group("held out " + key) / 2**48


@dataclass(frozen=True)
class Cut:
    """Holds out the draws below `cutoff` that are not in `trained`, and those in `held`."""

    cutoff: float = 0.0
    held: frozenset[float] = frozenset()
    trained: frozenset[float] = frozenset()

    def holds_out(self, draws: np.ndarray) -> np.ndarray:
        is_trained, is_held = (np.isin(draws, [*own]) for own in (self.trained, self.held))
        return np.where(draws < self.cutoff, ~is_trained, is_held) & (self.cutoff > 0)

    def updated(self, lowest: np.ndarray, share: float, at_least: int = 0) -> "Cut":
        """This cut if it still suits the data, or else a new one.

        Args:
            lowest: The data's lowest draws in order, up to `MAX_HELD_OUT + 1` of them.
            share: How much a new cut holds out, if that is no more than `MAX_HELD_OUT`.
            at_least: How many to hold out of tiny data, if that is no more than a third. A gap is
                filled by new threads, and by old ones only if no other is held out.
        """
        is_large = len(lowest) > MAX_HELD_OUT
        cutoff = min(share, float(lowest[MAX_HELD_OUT])) if is_large else share
        cut = self if cutoff / _MAX_DRIFT < self.cutoff < cutoff * _MAX_DRIFT else Cut(cutoff)
        if is_large or not share:
            return cut
        is_held = cut.holds_out(lowest)
        others = lowest[~is_held].tolist()
        # A thread that was trained on would flatter the served weights, and keep them for ever.
        free = [value for value in others if value not in cut.trained]
        missing = min(at_least, len(lowest) // 3) - int(is_held.sum())
        added = (free if free or is_held.any() else others)[: max(missing, 0)]
        trained = cut.trained.union(others).difference(added)
        return replace(cut, held=cut.held.union(added), trained=trained)


@dataclass(frozen=True)
class Splits:
    """The split of one output folder.

    Attributes:
        definitions: The threads of the held-out definitions; a tag's wiki repeats its excerpt.
        asked: The threads of the definitions that are trained on as questions, and not as posts.
        unfair_versions: For each task, the versions that may have trained on held-out threads.
        proposed: The proposed entities, which the test set asks for too.
        unlisted: Hashes of the pages that the entity list lacked, by which new ones are known.
    """

    posts: Cut = Cut()
    questions: Cut = Cut()
    definitions: frozenset[str] = frozenset()
    asked: frozenset[str] = frozenset()
    unfair_versions: dict[str, list[int]] = field(default_factory=dict)
    proposed: frozenset[str] = frozenset()
    unlisted: frozenset[int] = frozenset()

    def save(self, path: str) -> None:
        storage.write_json(path, _sorted(_SPLITS.dump_python(self)), indent=None)

    @staticmethod
    def load(path: str) -> "Splits | None":
        """The split that the last run left, if any."""
        if not (path and storage.is_file(path)):
            return None
        try:
            return _SPLITS.validate_json(storage.read_bytes(path))
        except ValidationError:
            raise InputError(
                f"{path}: this file is damaged.\nDelete it; the next run then works out from the "
                "served version what is held out."
            ) from None


def _sorted(value: object) -> object:
    """With sets as sorted lists, so that one split always gives one file."""
    if isinstance(value, dict):
        return {key: _sorted(inner) for key, inner in value.items()}
    return sorted(value) if isinstance(value, frozenset) else value


_SPLITS = TypeAdapter(Splits)
