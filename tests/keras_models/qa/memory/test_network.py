import math

import keras
import numpy as np
import pytest
from keras import ops

from keras_models.qa.features.windows import CONTEXT_WIDTH, WINDOW
from keras_models.qa.layers.parts import Sizes
from keras_models.qa.memory.hops import attend
from keras_models.qa.memory.index import KB_SLOTS, choose, index, text_facts
from keras_models.qa.memory.slots import DistinctVectors, KnowledgeBase
from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import MEMORIES, QASettings
from tests.blanks import find_blanks


def document(words, link, answer, context, group):
    columns = {"words": words, "entities": [-1] * len(words), "context": context}
    columns |= {"link_start": [link], "link_end": [link + 1], "link_entity": [answer]}
    return {name: np.array(column) for name, column in columns.items()} | {
        "is_question": np.array(1),
        "group": np.array(group),
    }


# Entity ids: 0 to 2 are answers, 3 and 4 have facts, and 5 has none.
BLANKS = find_blanks(
    [
        document([2, 3, 4, 5, 0], 3, 0, [3], group=1),
        document([5, 6, 0], 0, 1, [3, 4], group=2),
        document([2, 7, 6, 0], 1, 2, [5], group=3),
    ],
    answer_count=3,
)
BATCH = {name: column for name, column in BLANKS.items() if name != "fold"}


def network(name, **settings):
    keras.utils.set_random_seed(0)
    text, sentences = text_facts([BLANKS], 1, 6)
    sizes = Sizes(8, 6, 3, 2, 6, 3, len(sentences.folds), len(text.keys))
    settings = QASettings(model=name, dim=4, counts=False, **settings)
    model = ClozeModel(settings, sizes)
    facts = model.scorers["facts"]
    if facts.kb:
        keys = np.array([0, 2, 1])
        facts.kb.store(index(np.array([4, 4, 5]), keys, np.array([0, 1, 2]), keys, 6))
    if facts.text:
        facts.text.store(text)
        facts.text.store_sentences(sentences)
    model.refresh()
    return model


def test_an_entitys_relations_take_turns_up_to_the_limit():
    entities, kinds = np.array([7, 7, 7, 2, 7]), np.array([0, 0, 0, 0, 1])
    assert choose(entities, kinds, limit=3).tolist() == [3, 0, 4, 1]


def test_each_context_entity_holds_the_sentence():
    text, sentences = text_facts([BLANKS], 1, 6)
    assert text.starts.tolist() == [0, 0, 0, 0, 0, 2, 3, 4]
    assert text.rivals.tolist() == [2, 2, 1, 1]
    assert sorted(text.values[:2]) == [0, 1] and text.values[2:].tolist() == [1, 2]
    assert sentences.words[text.keys[3], WINDOW - 2 : WINDOW + 2].tolist() == [0, 2, 6, 0]
    assert sentences.folds[text.keys].tolist() == (text.values + 1).tolist()


def test_attention_is_a_softmax_within_each_row_beside_an_empty_slot():
    logits = np.array([0, math.log(2), 1000, -1e9], np.float32)
    weights = attend(logits, np.array([0, 0, 2, 3], np.int32), 4)
    assert weights.numpy() == pytest.approx([1 / (1 + 1 + 2), 2 / 4, 1, 0])


def test_distinct_vectors_give_what_a_vector_for_each_slot_would():
    vectors = np.array([[9, 9], [1, 2], [3, 4]], np.float32)
    ids, row = np.array([2, 1, 2], np.int32), np.array([0, 0, 1], np.int32)
    table = DistinctVectors.of(ids, row, lambda ids: ops.take(vectors, ids, axis=0))
    assert table.dot(np.array([[1, 0], [1, 1]], np.float32)).numpy().tolist() == [3, 1, 3 + 4]
    summed = table.weighted_sum(np.array([1, 10, 2], np.float32), 2)
    assert summed.numpy().tolist() == [[3 + 10, 4 + 20], [6, 8]]


def test_a_questions_entities_share_its_slots():
    holders = np.repeat([1, 2, 3], [KB_SLOTS, KB_SLOTS, 2])
    zeros = np.zeros_like(holders)
    memory = KnowledgeBase(QASettings(), Sizes(2, 4, 1, 1, 4, len(holders)))
    memory.store(index(holders, zeros, zeros, zeros, 4))
    slots = memory.find(np.array([[1, 4], [1, 2], [4, 0], [0, 3]], np.int32), {})
    assert np.bincount(slots.holder).tolist() == [5000, 0, 2500, 2500, 0, 0, 0, 2]
    assert slots.slot[-2:].numpy().tolist() == [10_000, 10_001]


def test_a_training_blank_cannot_attend_to_its_own_sentence():
    model = network("memory-text")

    def attention_to_answers(batch):
        recall = model.scorers["facts"].recall(model.encode(batch))
        slots, weights = (recall.attention["text"][0], recall.attention["text"][1].numpy())
        own = slots.value.numpy() == BLANKS["answer"][slots.row]
        return weights[own].sum(), weights[~own].sum()

    assert min(attention_to_answers(BATCH)) > 0
    own, others = attention_to_answers(BLANKS)
    assert own == 0 and others > 0


@pytest.mark.parametrize("name", MEMORIES)
def test_a_row_does_not_depend_on_its_batch_and_needs_no_facts(name):
    model = network(name)
    batch = {key: np.concatenate([rows, rows[:1]]) for key, rows in BATCH.items()}
    batch["context"][3] = np.zeros(CONTEXT_WIDTH)
    together = model(batch).numpy()
    for row in range(4):
        alone = model({key: rows[row : row + 1] for key, rows in batch.items()})
        assert alone.numpy()[0] == pytest.approx(together[row], abs=1e-5)
    assert np.isfinite(together).all()
    assert together[0] != pytest.approx(together[3], abs=1e-3)


def test_the_papers_text_keys_are_encoded_afresh_to_the_same_values():
    model = network("unischema", preset="paper")
    expected = model(BATCH).numpy()
    encodings = model.scorers["facts"].text.encodings
    encodings.assign(ops.zeros_like(encodings))
    assert model(BATCH, training=True).numpy() == pytest.approx(expected, abs=1e-6)
    assert np.abs(model(BATCH).numpy() - expected).max() > 1e-6


def test_fit_save_and_load(tmp_path):
    model = network("memory-ensemble", dropout=0.0)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(0.05), loss)
    losses = model.fit(BATCH, BLANKS["answer"], epochs=20, verbose=0).history["loss"]
    assert losses[-1] < losses[0] / 4
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras")
    assert loaded(BATCH).numpy() == pytest.approx(model(BATCH).numpy())


def test_the_presets_yield_to_what_is_set():
    paper = QASettings(model="unischema", preset="paper", dim=8)
    assert (paper.dim, paper.batch_size, paper.evidence) == (8, 32, [])
    assert (QASettings(model="memory-kb").dim, QASettings(model="case").memories) == (50, [])
    assert QASettings(**paper.model_dump()) == paper
