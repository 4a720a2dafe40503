"""What the report shows of the QA model beyond its exam: the map of answers."""

import io
import os
from typing import Any

import numpy as np

from components.report.analysis import Trained
from components.tasks.qa.answer_map import answer_map, answer_neighbors
from corpora import storage


def analyse(trained: Trained) -> dict[str, Any]:
    """The answers' embeddings as points and as neighbours, and how well they tell the types."""
    counts, corpus = trained.summary.pop("answer_counts", ()), trained.corpus
    found = {"figures": {"type_accuracy": trained.summary.get("type_accuracy", {})}}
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
