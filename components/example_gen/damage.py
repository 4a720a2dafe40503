"""Whether an export looks damaged, beside the text that is served."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from components.corpus.corpus import Corpus
from components.corpus.inventory import Inventory, occur, read_names
from components.corpus.splits import group
from corpora import storage
from corpora.errors import DamagedExport
from serving.store import Store, served_kinds
from serving.store.versions import DETAILS

_LARGE_SHARE = 1 / 3
_NAMED = 5


def check(output: str, corpus: Corpus, now: Inventory, data: dict[str, Any], listed: bool) -> None:
    """Raises `DamagedExport` if much of what was last pushed has vanished.

    Args:
        listed: Whether the entities come from the user's list, and not from the posts.
    """
    losses: list[str] = []
    stores = [Store(output, kind) for kind in served_kinds(output)]
    pushed = [(store, store.record(version)) for store in stores if (version := store.newest())]
    for store, record in sorted(pushed, key=lambda pair: pair[1].get("pushed_at", ""))[::-1]:
        notes = record and store.notes(record["evaluation"]["model_hash"])
        if notes and (then := Inventory.read(os.path.join(notes, DETAILS))):
            losses += vanished(then, notes, now, corpus, listed)
            break
    else:
        if pushed and storage.is_file(path := os.path.join(output, "metrics.json")):
            # Formats 1 and 2 kept only a count. A refusal hands it on to the next run.
            earlier = storage.read_json(path)["data"]
            data["posts_served"] = had = earlier.get("posts_served", earlier["posts"])
            private = max(data["private"] - earlier.get("private", 0), 0)
            if _is_large(lost := had - data["posts"] - private, had):
                losses.append(f"{lost:,} of the {had:,} posts are gone.")
    if losses:
        error = DamagedExport(
            f"The export looks damaged. {' '.join(losses)} Nothing was trained or pushed. "
            "Export the data again or, if the change is meant, run once with --new-scope."
        )
        error.data = data
        raise error


def vanished(
    then: Inventory, notes: str, now: Inventory, corpus: Corpus, listed: bool
) -> Iterator[str]:
    """A sentence for each kind of thing of which a large share is gone.

    Args:
        notes: The folder that has the names of `then`.
    """
    has_id, is_same = then.key != then.digest, np.isin(then.digest, now.digest)
    keeps_id, found = np.isin(then.key, now.key), np.ones(len(then.key))
    # Its words find a post that was edited, moved or split, whatever became of its id.
    found[~is_same] = occur(then.trigrams[~is_same], corpus, np.sort(then.digest)).mean(axis=1)
    is_lost = found < 0.5
    had, has = (len(np.unique(each.key * 31 + each.digest)) for each in (then, now))
    # One private record may stand for a whole thread.
    private = max(int(now.private - then.private), 0) * had / max(len(np.unique(then.group)), 1)
    # Where posts are much alike, only their number shows that some are missing.
    lost = max(int(is_lost.sum()), had - has)
    if _is_large(lost - private, had):
        if 2 * np.sum(is_lost & keeps_id) > lost:
            which, fate = is_lost & keeps_id, "have lost their text, or it has turned to rubbish"
        else:
            which, fate = ~is_same & ~keeps_id, "are gone"
        yield f"{lost:,} of the {had:,} posts {fate}{_such_as(notes, 'posts', which)}."
        return

    # A name may go with the posts that had it. The last place is for a name that none had.
    stays = np.append(np.where(has_id, keeps_id & ~is_lost, (found == 1) & (not private)), False)
    renamed = np.array([*map(group, corpus.catalogue.synonyms)], np.int64)
    for kind in ("entities", "tags"):
        (hashes, posts), known = getattr(then, kind).T, getattr(now, kind)[:, 0]
        is_gone = ~np.isin(hashes, np.append(known, renamed))
        is_gone &= stays[posts] | (listed and kind == "entities")
        if _is_large(is_gone.sum(), len(hashes)):
            example = _such_as(notes, kind, is_gone)
            yield f"{is_gone.sum():,} of the {len(hashes):,} {kind} are gone{example}."
    tagged = int(then.is_tagged.sum())
    if _is_large(bare := int(np.sum(then.is_tagged & stays[:-1]) - now.is_tagged.sum()), tagged):
        yield f"{bare:,} of the {tagged:,} tagged posts have lost their tags."


def _is_large(lost: Any, had: int) -> bool:
    return bool(lost > max(_LARGE_SHARE * had, 1))


def _such_as(notes: str, kind: str, which: np.ndarray) -> str:
    names = read_names(notes, kind)
    shown = [repr(names[place]) for place in np.flatnonzero(which)[:_NAMED]] if names else []
    return f", such as {', '.join(shown)}" if shown else ""
