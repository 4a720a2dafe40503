"""The best of the earlier versions, against which small losses cannot add up."""

from typing import Any

from serving.store.record import Record


def best_version(records: dict[int, Record], served: int) -> int:
    """The best of the versions that led to the served one, back to the last change of scope.

    Scores on different exams say little of each other, so this adds up the changes that the gate
    measured from each version to the next. A version that was rolled back does not count.
    """
    levels, version = {served: 0.0}, served
    while (step := _step(records[version])) and records.get(step["version"]):
        if step["version"] >= version:  # Folders were deleted, and their numbers used again.
            break
        levels[step["version"]] = levels[version] + step["score"] - step["candidate_score"]
        version = step["version"]
    withdrawn = _withdrawn(records)
    counted = (v for v in levels if v == served or _content(records[v]) not in withdrawn)
    return max(counted, key=levels.__getitem__)


def _step(record: Record) -> dict[str, Any] | None:
    """The comparison with the version before."""
    evaluation = record.get("evaluation", {})
    if evaluation.get("new_scope") or not (previous := evaluation.get("previous")):
        return None
    if evaluation.get("weights_of"):  # The comparisons are of weights that were held back.
        return {"version": previous["version"], "score": 0, "candidate_score": 0}
    made = [
        row for row in evaluation.get("comparisons", []) if row["version"] == previous["version"]
    ]
    return dict([previous, *made][-1])


def _withdrawn(records: dict[int, Record]) -> set[str]:
    """The hashes of the models that were rolled back, and not served again since."""
    found: set[str] = set()
    for record in filter(None, records.values()):
        found = (found | set(record.get("withdrawn", {}))) - {_content(record)}
    return found


def _content(record: Record) -> str:
    return str(record["evaluation"]["model_hash"])
