"""Keeping the split of an output folder of format 1, which has not stored it.

Such a folder's threads had other keys. Its artifacts still hold the text that was trained on,
and the test set, so a thread's side is found by its sentences.
"""

import itertools
import os
from dataclasses import replace

import numpy as np

from components.corpus.corpus import Corpus
from components.corpus.repeats import Repeats, sentence_hashes
from components.corpus.shard import Shard
from components.corpus.splits import Cut, Splits
from components.corpus.tf_examples import read_examples
from components.corpus.tokens import owners
from components.example_gen.settings import RunFolders
from corpora import storage
from corpora.records import Post, Question

# A shorter reply, such as "Thanks!", says nothing about which thread it is in.
_TELLING_REPLY = 40
_TEXTS_AT_ONCE = 2048


def versions(serving: str) -> dict[str, list[int]]:
    """The numbers of each task's versions, in order."""
    names = {task: storage.subfolders(f"{serving}/{task}") for task in storage.subfolders(serving)}
    found = {task: sorted(int(name) for name in names[task] if name.isdigit()) for task in names}
    return {task: numbers for task, numbers in found.items() if numbers}


def keep_split(
    splits: Splits, method: str, folders: RunFolders, corpus: Corpus
) -> tuple[Splits, str]:
    """The split, with each thread moved to where the served version had it, and what was done."""
    pushed = versions(folders.serving)
    runs = _runs(folders.artifacts)
    made_by = {task: {n: _run_of(folders, task, n, runs) for n in pushed[task]} for task in pushed}
    task = "qa" if "qa" in pushed else min(pushed)
    run = made_by[task][pushed[task][-1]]
    if (
        not run
        or Corpus(_output(folders.artifacts, "glossary", run)).summary["evaluation"] != method
    ):
        return replace(splits, unfair_versions=pushed), (
            "The served version was trained under an earlier split, which its artifacts do not "
            "show, so the threads were split afresh. It may have trained on the new test set, and "
            "its lead there does not count against the new model."
        )
    cut = _earlier_cut(splits.posts.cutoff, folders.artifacts, run, corpus)
    unfair = {task: [n for n, by in made_by[task].items() if by != run] for task in pushed}
    return replace(splits, posts=cut, unfair_versions=unfair), (
        "The served version was trained under an earlier split. Each thread that it knew has "
        "kept its side, so the two models are compared fairly."
    )


def _output(artifacts: str, name: str, run: str = "") -> str:
    return os.path.join(artifacts, "ExampleGen", name, run).rstrip("/")


def _runs(artifacts: str) -> dict[str, str]:
    """The number of each finished ExampleGen, by the fingerprint of its data and code."""
    runs = sorted(filter(str.isdigit, storage.subfolders(_output(artifacts, "examples"))), key=int)
    folders = {run: _output(artifacts, "glossary", run) for run in runs}
    return {
        Corpus(folder).summary["fingerprint"]: run
        for run, folder in folders.items()
        if storage.is_file(f"{folder}/summary.jsonl")
    }


def _run_of(folders: RunFolders, task: str, version: int, runs: dict[str, str]) -> str | None:
    path = os.path.join(folders.serving, task, str(version), "assets.extra/provenance.json")
    try:
        made = storage.read_json(path)["provenance"] if storage.is_file(path) else {}
        return runs.get(f"{made['data_fingerprint']}-{made['code_hash']}")
    except (ValueError, KeyError, TypeError):
        return None


def _earlier_cut(cutoff: float, artifacts: str, run: str, corpus: Corpus) -> Cut:
    trained_then = read_examples(_output(artifacts, "examples", run), {"text": ""})
    texts = (Post(row["text"]) for row in trained_then)
    known = np.zeros(0, np.uint64)
    while posts := list(itertools.islice(texts, _TEXTS_AT_ONCE)):
        known = np.union1d(known, sentence_hashes(Shard.of(posts)))
    asked_then = read_examples(_output(artifacts, "questions", run), {"question": "", "answer": ""})
    questions = [Question(row["question"], (), row["answer"]) for row in asked_then]
    repeats = Repeats(questions, corpus.catalogue.spellings)
    threads, trained, asked = set[float](), set[float](), set[float]()
    for shard in (shard.where(~shard.is_definition) for shard in corpus.read()):
        hashes, firsts, draws = sentence_hashes(shard), shard.sentences[:-1], shard["draw"]
        rows, sizes = owners(shard.rows, firsts), np.diff(shard.sentences) * (hashes > 0)
        old, whole = (
            np.bincount(rows, own, len(shard)) for own in (sizes * np.isin(hashes, known), sizes)
        )
        is_telling = (np.diff(shard.starts) > _TELLING_REPLY) | ~shard["is_reply"]
        threads.update(draws.tolist())
        trained.update(draws[(2 * old > whole) & is_telling].tolist())
        asked.update(draws[rows[np.isin(hashes, repeats.hashes)]].tolist())
    # The rest were held out or are new. Those that gave no question cannot be told apart.
    rest = sorted(threads - trained - asked)
    held = asked - trained
    held.update(rest[: max(round(cutoff * len(threads)) - len(held), 0)])
    below = {value for value in threads if value < cutoff}
    return Cut(cutoff, frozenset(held - below), frozenset(below - held))
