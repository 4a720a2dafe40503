"""Posts and judged queries: a folder of ours, or one in BEIR's layout."""

import csv
import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from corpora.archives import open_bytes

Row = dict[str, Any]


class SearchSet(NamedTuple):
    """A query has a `question`, the grades of the `relevant` posts, and perhaps `answers`.

    Attributes:
        dev, test: The halves of the queries to tune on and to report.
    """

    posts_file: Path
    dev: list[Row]
    test: list[Row]


def lines(path: Path) -> list[Row]:
    with open_bytes(str(path)) as file:
        return [json.loads(line) for line in file if line.strip()]


def read(folder: Path, work: Path) -> SearchSet:
    """A BEIR folder's posts are written to `work`, in our layout."""
    posts, queries = folder / "posts.jsonl.gz", lines(folder / "queries.jsonl")
    if (folder / "corpus.jsonl").exists():
        grades: dict[str, dict[str, int]] = {}
        with (folder / "qrels/test.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                grades.setdefault(row["query-id"], {})[row["corpus-id"]] = int(row["score"])
        queries = [{"question": q["text"], "relevant": grades.get(q["_id"], {})} for q in queries]
        rows = (
            {"id": row["_id"], "title": row.get("title", ""), "text": row["text"]}
            for row in lines(folder / "corpus.jsonl")
        )
        work.mkdir(parents=True, exist_ok=True)
        posts = work / f"{folder.name}.jsonl"
        posts.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    judged = [q for q in queries if any(grade > 0 for grade in q["relevant"].values())]
    # By the best post, so that two wordings of one question fall in the same half.
    halves: tuple[list[Row], list[Row]] = [], []
    for query in sorted(judged, key=lambda query: _digest(query["question"])):
        best = max(query["relevant"], key=query["relevant"].get)
        halves[_digest(best)[0] % 2].append(query)
    return SearchSet(posts, *halves)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
