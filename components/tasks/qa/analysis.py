"""What the report shows of the QA model beyond its exam: a baseline, and the map of answers."""

import io
import os
from typing import Any

import numpy as np

from components.passages.stored import StoredPassages
from components.report.analysis import Trained
from components.tasks.qa import keywords
from components.tasks.qa.answer_map import answer_map, answer_neighbors
from corpora import storage
from corpora.records import BLANK

_ADVICE = (
    "give it real questions. This score is from blanks or searches that were made from the text, "
    "and says little about its answers to people. Collect some with `clozeflow serve OUTPUT "
    "--request-log FILE`, and name that file in `data.questions.eval`."
)


def analyse(trained: Trained) -> dict[str, Any]:
    """The answers' embeddings as points and as neighbours, and how well they tell the types."""
    counts, corpus = trained.summary.pop("answer_counts", ()), trained.corpus
    figures = {"type_accuracy": trained.summary.get("type_accuracy", {})}
    found: dict[str, Any] = {"figures": figures | _baseline(trained)}
    if "passages" in trained.inputs and all(map(_is_made, corpus.test_set("qa"))):
        found["advice"] = _ADVICE
    path = os.path.join(trained.details_dir, "answer_embeddings.npy")
    if not storage.is_file(path):  # Counts alone give the answers no embeddings.
        return found
    # An answer that training never saw keeps its random start, which would only add noise.
    rows = [row for row in np.argsort(np.negative(counts), kind="stable") if counts[row]]
    vectors = np.load(io.BytesIO(storage.read_bytes(path)))[rows]
    answers = [corpus.catalogue.answers[row] for row in rows]
    names = [corpus.catalogue.display_names.get(answer, answer) for answer in answers]
    types_of: dict[str, list[str]] = {answer: [] for answer in answers}
    for entity, entity_type, _ in corpus.types():
        if entity in types_of:
            types_of[entity].append(entity_type)
    return found | {
        "map": answer_map(names, vectors, list(types_of.values())),
        "neighbors": answer_neighbors(names, vectors),
    }


def _is_made(example: dict[str, Any]) -> bool:
    return bool(example["made"] or (example["thread"] and BLANK in example["question"]))


def _baseline(trained: Trained) -> dict[str, Any]:
    language = trained.summary.get("figures", {}).get("language")  # Only with passages.
    if not (language and (questions := keywords.ordinary_questions(trained.corpus.test_set("qa")))):
        return {}
    passages = StoredPassages(trained.inputs["passages"]).table(keywords.COLUMNS)
    score = keywords.keyword_accuracy(questions, passages, trained.corpus.catalogue, language)
    return {"baseline": {"name": "keyword search", "score": score}}
