"""What the QA Trainer leaves for people to look at, in the report and in TensorBoard."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from components.trainer.board import Board
from corpora import storage
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.features.windows import WINDOW, Arrays
from keras_models.qa.model import ClozeModel
from keras_models.qa.vocabulary import Vocabulary
from keras_models.text.tokenizer import BLANK

_SAMPLES = 8
_PROJECTED = 10_000


def write(folder: str, summary: dict[str, Any], model: ClozeModel | None = None) -> None:
    """Writes summary.json, and answer_embeddings.npy if the model has them."""
    storage.write_json(os.path.join(folder, "summary.json"), summary)
    if model and model.encoder:
        with storage.create(os.path.join(folder, "answer_embeddings.npy")) as file:
            np.save(file, model.answer_embeddings().numpy())


def project(
    board: Board,
    model: ClozeModel,
    vocabulary: Vocabulary,
    counts: CountTables,
    types: Sequence[set[str]],
) -> None:
    """Shows the commonest answers' embeddings in the projector."""
    if not model.encoder:
        return
    shown = np.argsort(-counts.answer_counts, kind="stable")[:_PROJECTED]
    columns: dict[str, Sequence[Any]] = {
        "answer": [_spelled(vocabulary, answer) for answer in shown],
        "frequency": counts.answer_counts[shown].tolist(),
        "type": [", ".join(sorted(types[answer])) for answer in shown],
    }
    board.projector("answers", model.answer_embeddings().numpy()[shown], columns)


def samples(vocabulary: Vocabulary, batch: Arrays, logits: np.ndarray) -> str:
    """A few of the batch's blanks, each with its answer and the model's first three."""
    lines = []
    for row, scores in enumerate(logits[:_SAMPLES]):
        words = [vocabulary.words[word] if word else "" for word in batch["words"][row]]
        context = [_spelled(vocabulary, entity - 1) for entity in batch["context"][row] if entity]
        guesses = [_spelled(vocabulary, answer) for answer in np.argsort(-scores)[:3]]
        lines += [
            " ".join(filter(None, [*words[:WINDOW], BLANK, *words[WINDOW:]])),
            f"  context: {', '.join(context)}",
            f"  answer:  {_spelled(vocabulary, batch['answer'][row])}",
            f"  model:   {', '.join(guesses)}",
        ]
    return "\n".join(lines)


def _spelled(vocabulary: Vocabulary, entity: int) -> str:
    name = vocabulary.entities[entity]
    return vocabulary.display_names.get(name, name)
