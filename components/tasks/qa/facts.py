"""Indexes the knowledge base by entity."""

import array
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from corpora.records import Fact
from keras_models.integer_sets import run_starts
from keras_models.qa.memory.index import KB_SLOTS, choose


class FactIndex(NamedTuple):
    """The facts that lead to an answer, from either end.

    Attributes:
        entities: Each one's name, with the keys and the values of its slots, as in `Index`.
        figures: The facts that were read (`facts`) and that name no answer (`without_answer`),
            and the slots past an entity's limit (`over_limit`).
    """

    entities: Iterator[Sequence]
    relations: list[str]
    figures: dict[str, int]


def index_facts(facts: Iterable[Fact], answers: Sequence[str]) -> FactIndex:
    """Reads the facts once, and holds only three integers for each slot."""
    answer_ids = {name: number for number, name in enumerate(answers)}
    entity_ids: dict[str, int] = {}
    relation_ids: dict[str, int] = {}
    cells, total, unused = array.array("i"), 0, 0
    for subject, relation, value in facts:
        total += 1
        unused += subject not in answer_ids and value not in answer_ids
        for backward, (entity, answer) in enumerate([(subject, value), (value, subject)]):
            if answer in answer_ids:
                key = 2 * relation_ids.setdefault(relation, len(relation_ids)) + backward
                cells.extend([entity_ids.setdefault(entity, len(entity_ids)), key])
                cells.append(answer_ids[answer])
    slots = np.array(cells).reshape(-1, 3)
    distinct = slots[np.sort(np.unique(slots, axis=0, return_index=True)[1])]
    slots = distinct[choose(distinct[:, 0], distinct[:, 1], KB_SLOTS)]
    bounds = [*run_starts(slots[:, 0]).tolist(), len(slots)]
    rows = (
        (name, *slots[start:end, 1:].T.tolist())
        for name, start, end in zip(entity_ids, bounds, bounds[1:], strict=False)
    )
    figures = {"facts": total, "without_answer": unused, "over_limit": len(distinct) - len(slots)}
    return FactIndex(rows, list(relation_ids), figures)
