"""Counting the records that are left out, and failing an input that has too many malformed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from corpora.errors import InputError
from corpora.records import Reject

Record = TypeVar("Record")
_NOTE_KEY = 7  # Notes whose first characters agree are of one kind, and one of them is shown.


@dataclass
class RejectCounts:
    """Good and bad records, for each input that the config names."""

    good: Counter[str] = field(default_factory=Counter)
    bad: Counter[str] = field(default_factory=Counter)
    first: dict[str, Reject] = field(default_factory=dict)
    # Sound records that were skipped, and the readers' notes: how many, and the first, by input.
    passed: Counter[str] = field(default_factory=Counter)
    first_passed: dict[str, Reject] = field(default_factory=dict)
    notes: dict[str, Reject] = field(default_factory=dict)
    private: int = 0
    superseded: int = 0  # Older copies of tickets, and their comments.

    def sift(
        self, name: str, records: Iterable[Record | Reject], set_aside: Callable[[Reject], object]
    ) -> Iterator[Record]:
        """Yields the good records of the input `name`, and hands the others to `set_aside`."""
        good = 0
        for record in records:
            if not isinstance(record, Reject):
                good += 1
                yield record
            elif record.fault == "noted":
                self.notes.setdefault(f"{name} {record.reason[:_NOTE_KEY]}", record)
            elif record.fault == "private":
                self.private += 1
                set_aside(record)
            else:
                is_bad = record.fault == "malformed"
                (self.bad if is_bad else self.passed)[name] += 1
                (self.first if is_bad else self.first_passed).setdefault(name, record)
                set_aside(record)
        self.good[name] += good

    def merge(self, other: "RejectCounts") -> None:
        self.good.update(other.good)
        self.bad.update(other.bad)
        self.passed.update(other.passed)
        self.private += other.private
        for mine, theirs in (
            (self.first, other.first),
            (self.first_passed, other.first_passed),
            (self.notes, other.notes),
        ):
            mine.update({name: min(one, mine.get(name, one)) for name, one in theirs.items()})

    @property
    def skipped(self) -> int:
        return self.bad.total() + self.passed.total() + self.private + self.superseded

    def warnings(self) -> Iterator[str]:
        for name, reject in sorted(self.first.items()):
            total = self.bad[name] + self.good[name]
            yield (
                f"Skipped {self.bad[name]:,} malformed of {total:,} records. "
                f"The first: {describe(reject)}"
            )
        for name, reject in sorted(self.first_passed.items()):
            yield (
                f"Skipped {self.passed[name]:,} records with no text to read. "
                f"The first: {describe(reject)}"
            )
        yield from map(describe, sorted(self.notes.values()))

    def check(self, max_share: float, listed_in: str) -> None:
        """Raises `InputError` for the first input with more than `max_share` malformed."""
        for name, reject in sorted(self.first.items()):
            bad, total = self.bad[name], self.bad[name] + self.good[name]
            if bad / total > max_share:
                raise InputError(
                    f"{describe(reject)}\n{bad:,} of the {total:,} records in {name} are "
                    f"malformed, more than the {max_share * 100:g}% allowed. Mend them, or raise "
                    "`data.max_rejected`."
                    + f"\nAll of them are listed in {listed_in}."
                    * bool(listed_in)
                )


def describe(reject: Reject) -> str:
    return f"{reject.path}, line {reject.line}: {reject.reason.rstrip('.')}."
