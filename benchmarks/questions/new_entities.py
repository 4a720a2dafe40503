"""Questions about tags that have only just appeared: a description and three threads each.

python -m benchmarks.questions.new_entities --data ../shared/data
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import clozeflow
from benchmarks import qa_data
from benchmarks.posts import posts_in
from benchmarks.questions import accuracy, runs
from benchmarks.questions.peers import Peers
from benchmarks.tables import print_header, print_row
from corpora.records import BLANK, Post

KNOWN_THREADS, NEW_TAGS = 3, 40
FLOORS = {"new": 5.0, "old": 54.0}
"""For the titles' top 5. The first is three times what CASE gets by itself."""
QUESTIONS = Path(__file__).with_name("new-tags.jsonl")

Blanked = list[tuple[str, str]]


def split(data: Path) -> tuple[list[Post], dict[str, str], Blanked, Blanked]:
    """The known posts, each tag's description, and later titles with a new or an old tag blanked.

    The new tags are those that first appear latest, of the ones that a later title names. Only
    the first threads that are tagged with one, or name it, are known.
    """
    records = posts_in(data / "stackexchange/devops/posts.csv.gz")
    posts = [post for post in records if not post.defines]
    described = {p.defines: p.text for p in records if p.defines}
    texts: dict[str, str] = defaultdict(str)
    for post in sorted(posts, key=lambda post: int(post.id)):
        texts[post.thread] += " ".join([post.text.lower(), *post.tags, ""])
    titles, order = {p.thread: p.title for p in posts if p.title}, list(texts)
    found, names = [], {}
    for tag in described:
        spelt = "[- ]".join(map(re.escape, tag.split("-")))
        names[tag] = name = re.compile(rf"(?i)(?<![\w-]){spelt}(?![\w-])")
        part = tag.split("-")[0]
        threads = [thread for thread, text in texts.items() if part in text and name.search(text)]
        later = [name.subn(BLANK, titles.get(thread, "")) for thread in threads[KNOWN_THREADS:]]
        if asked := [title for title, count in later if count == 1]:
            found.append((order.index(threads[0]), tag, threads[KNOWN_THREADS:], asked))
    newest = sorted(found)[-NEW_TAGS:]
    unknown = {thread for _, _, threads, _ in newest for thread in threads}
    questions = [(title, tag) for _, tag, _, asked in newest for title in asked[:5]]
    old = sorted(described.keys() - {tag for _, tag, _, _ in newest})
    unseen = [titles[thread] for thread in sorted(unknown & titles.keys())]
    others = [(*names[tag].subn(BLANK, title), tag) for title in unseen for tag in old]
    known = [post for post in posts if post.thread not in unknown]
    return known, described, questions, [(text, tag) for text, count, tag in others if count == 1]


def answers(run: runs.Run, exams: Sequence[list[accuracy.Row]]) -> list[list[list[str]]]:
    """For each exam and each of its questions, the served model's answers in order."""
    with clozeflow.load(run.output) as model:
        replies = (model.ask_many([row["question"] for row in exam]) for exam in exams)
        return [[[answer.name for answer in reply.answers] for reply in own] for own in replies]


def main() -> None:
    parser = qa_data.parser(__doc__)
    parser.add_argument("--encoder", help="Also run with this one.")
    options = parser.parse_args()
    posts, described, titles, others = split(options.data)
    asked = accuracy.read(QUESTIONS)
    if {tag for row in asked for tag in row["answers"]} != {tag for _, tag in titles}:
        sys.exit(f"{QUESTIONS} asks about other tags than this data's newest.")
    blanked = ([{"question": q, "answers": {tag}} for q, tag in own] for own in (titles, others))
    exams: list[list[accuracy.Row]] = [asked, *blanked]
    with qa_data.work_folder(options.work) as work:
        work.mkdir(parents=True, exist_ok=True)
        tags = {post.thread: post.tags for post in posts if not post.is_reply}
        rows = [{"id": p.id, "text": p.text, "tags": tags.get(p.thread, ())} for p in posts]
        rows += [
            {"id": t, "text": text, "tags": [t], "defines": t} for t, text in described.items()
        ]
        (work / "known.jsonl").write_text("\n".join(map(json.dumps, rows)))
        (work / "tags.txt").write_text("\n".join(described))
        data = {"posts": [f"{work}/known.jsonl"], "entities": f"{work}/tags.txt"}
        done = {"no encoder": runs.run(work / "new-none", data, None)}
        if options.encoder:
            done["with an encoder"] = runs.run(work / "new-encoder", data, options.encoder)
        labels = f"{len(asked)} questions", f"{len(titles)} new", f"{len(others)} old"
        columns = (column for label in labels for column in (f"{label}: top 1", "top 5"))
        print_header(f"{len(described)} tags", "model", *columns)
        missed = []
        for name, run in done.items():
            ours, names = answers(run, exams), np.array(run.catalogue.answers)
            scores = (Peers(run, [row["question"] for row in exam]).profiles() for exam in exams)
            theirs = [names[np.argsort(-found)[:, :5]].tolist() for found in scores]
            for system, ranked in (("clozeflow", ours), ("entities' profiles", theirs)):
                marks = map(accuracy.marks, exams, ranked)
                print_row(name, system, *(mark for each in marks for mark in each[::2]))
            for place, (kind, floor) in enumerate(FLOORS.items(), 1):
                if float(accuracy.marks(exams[place], ours[place])[2]) < floor:
                    missed.append(f"a top 5 of {floor} for the {kind} tags' titles, {name}")
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
