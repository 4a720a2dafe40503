"""Looking at the data before any training, with the code that ExampleGen runs."""

import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from components.corpus.corpus import Corpus
from components.corpus.documents import Documents
from components.corpus.splits import draw
from components.corpus.tokens import owners
from components.example_gen.intake import Intake
from components.example_gen.settings import ExampleGenSettings, RunFolders
from corpora.records import Question
from keras_models.catalogue import Catalogue

_SHOWN = 5
_SAMPLED = 2000  # Of a shard's blanks, from which those that are shown are chosen.
_COMMONEST = 15
_POSTS_A_LINK = 20  # Fewer links than this are strays, such as a dump's few links to tags.


@contextmanager
def read_data(inputs: ExampleGenSettings, folders: RunFolders) -> Iterator[Intake]:
    """ExampleGen before the split. It reads the output folder, and writes nothing there."""
    with tempfile.TemporaryDirectory() as folder:
        elsewhere = folders.model_copy(update={"rejects": "", "cache": f"{folder}/cache"})
        yield Intake(inputs, elsewhere, os.path.join(folder, "corpus"))


def posts(inputs: ExampleGenSettings, folders: RunFolders) -> Iterator[dict[str, Any]]:
    """Each post as the models will hold it."""
    fields = ["id", "title", "text", "tags", "url"]
    with read_data(inputs, folders) as intake:
        for shard in intake.corpus.read(fields):
            yield from shard.table.select(fields).to_pylist()


def check(inputs: ExampleGenSettings, folders: RunFolders, min_count: int) -> dict[str, Any]:
    """ExampleGen's summary, with counts of tokens and some examples. Raises its `InputError`s.

    Args:
        min_count: How often a word must occur to get a vector.
    """
    with read_data(inputs, folders) as intake:
        summary, census = intake.split(), _Census(intake.corpus, intake.catalogue)
        # A proposal may hide a shorter name, so the data's own are counted without them.
        own = (_Census(intake.corpus, intake.named) if intake.proposals else census).mentions
        vocabulary = {word for word, count in census.words.items() if count >= min_count}
        covered = sum(a in vocabulary and b in vocabulary for a, b, _ in intake.corpus.lexicon())
        questions = intake.corpus.test_set("qa") if "qa" in inputs.tasks else []
        questions = [row for row in questions if not row["made"]]

    is_linked = summary["links"] * _POSTS_A_LINK >= max(summary["posts"], 1)
    mentions = summary["links"] if is_linked else own.total()
    answers, warnings = intake.catalogue.answers, intake.problems
    if "qa" in inputs.tasks and not census.blanks:
        such_as = "".join(f", such as {name[:60]!r}" for name in answers[:1])
        warnings.append(
            "None of the mentions makes a training example. That takes a sentence of four words "
            f"or more, not held out, that names a possible answer{such_as}."
            if mentions or census.mentions
            else f"No mentions: the training text names none of the possible answers{such_as}."
        )
    listed = set(answers) - census.answers  # ExampleGen warns of the unlisted ones.
    if census.blanks and (unseen := [q["answer"] for q in questions if q["answer"] in listed]):
        warnings.append(
            f"{len(unseen):,} of {len(questions):,} evaluation questions have a possible answer "
            f"that is never seen in training, such as {unseen[0]!r}. They are harder to get right."
        )
    if not vocabulary:
        warnings.append(f"No word occurs {min_count} times. Lower `embeddings.min_count`.")
    elif summary["lexicon_pairs"] and not covered:
        warnings.append("The lexicon shares no pair of words with the text.")
    named = census.mentions or intake.survey.uses
    if intake.tables.entities:
        named = Counter({name: named[name] for name in intake.tables.entities})
    return summary | {
        "tokens": census.tokens,
        "mentions": mentions,
        "links_and_names": own.total(),
        "training_examples": census.blanks,
        "vocabulary": len(vocabulary),
        "lexicon_pairs_covered": covered,
        "tagged_posts": census.tagged,
        "commonest_entities": dict((+named).most_common(_COMMONEST)),
        "examples": [
            {"question": question.text, "context": question.context, "answer": question.answer}
            for _, question in census.examples
        ],
        "warnings": summary["warnings"] + warnings,
    }


class _Census:
    """Counts tokens and mentions as they were read, and words and blanks as they are trained on."""

    def __init__(self, corpus: Corpus, catalogue: Catalogue) -> None:
        self.tokens = self.blanks = self.tagged = 0
        self.words, self.mentions = Counter[str](), Counter[str]()
        self.examples: list[tuple[float, Question]] = []
        self.answers: set[str] = set()
        for entry in corpus.entries:
            documents = Documents(shard := corpus.shard(entry), catalogue)
            self._add_training(documents)
            if entry.kind != "made":
                self.tokens += int(np.count_nonzero(documents.ids))
                self.mentions += _tally(documents.names, documents.mentions.entity)
            if entry.kind == "posts":
                self.tagged += int(np.sum(np.diff(shard.lists("tags")[1]) * ~shard["is_reply"] > 0))

    def _add_training(self, documents: Documents) -> None:
        is_trained, blanks = documents.shard["trained"], documents.blanks
        words = documents.ids[np.repeat(is_trained, np.diff(documents.rows))]
        self.words += _tally(documents.words, words[words > 0])
        blanks = blanks.where(is_trained[owners(documents.rows, blanks.first)])
        self.blanks += (count := len(blanks.first))
        self.answers.update(_tally(documents.names, blanks.entity))
        sample = documents.questions(blanks.where(np.arange(0, count, count // _SAMPLED + 1)))
        drawn = ((draw(question.text), question) for question in sample if len(question.text) < 140)
        self.examples = sorted({*self.examples, *drawn})[:_SHOWN]


def _tally(names: list[str], ids: np.ndarray) -> Counter[str]:
    return +Counter(dict(zip(names, np.bincount(ids).tolist(), strict=False)))
