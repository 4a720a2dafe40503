"""The same tests for every layer of every fill-in-the-blank model."""

import json

import keras
import numpy as np
import pytest

from keras_models.qa.memory.index import text_facts
from keras_models.qa.model import ClozeModel
from keras_models.qa.scorers.registry import ClozeScorer
from keras_models.qa.settings import QASettings

# Between them, these have every class of layer.
MODELS = ["cc", "case", "case-ae", "case-se", "case-attention", "cbigru", "bigru-pt", "unischema"]


@pytest.fixture(scope="module")
def models(vocabulary, counts_of, blanks_of, tools):
    """Each model with random weights, and a batch for it."""
    counts, blanks, random = counts_of(tools), blanks_of(tools[:8]), np.random.default_rng(0)
    text, sentences = text_facts([blanks], 1, len(vocabulary.entities))
    sizes = {"relations": 1, "kb_slots": 1, "sentences": 8, "text_slots": len(text.keys)}
    made = {}
    for name in MODELS:
        settings = QASettings(model=name, dim=4, units=4)
        model = ClozeModel.for_corpus(settings, vocabulary, counts, sizes)
        if settings.memories:
            model.scorers["facts"].text.store(text)
            model.scorers["facts"].text.store_sentences(sentences)
        for weight in model.trainable_weights:
            weight.assign(random.normal(0, 0.3, weight.shape))
        model.refresh()
        made[name] = model, counts.features(model.channels, blanks)
    return made


def layers(value):
    """The project's own layers in a model, at any depth."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from layers(item)
    elif isinstance(value, keras.Layer) and type(value).__module__.startswith("keras_models"):
        yield value
        yield from layers([item for name, item in vars(value).items() if name[0] != "_"])


def test_every_layer_is_rebuilt_from_its_config(models):
    by_class = {type(layer): layer for model, _ in models.values() for layer in layers(model)}
    ours = {
        scorer for scorer in ClozeScorer.family().values() if "keras_models" in scorer.__module__
    }
    assert ours <= set(by_class)
    for kind, layer in by_class.items():
        stored = json.dumps(keras.saving.serialize_keras_object(layer))
        rebuilt = keras.saving.deserialize_keras_object(json.loads(stored))
        assert type(rebuilt) is kind and rebuilt.name == layer.name
        assert {(*w.shape,) for w in rebuilt.weights} == {(*w.shape,) for w in layer.weights}, kind


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_gives_the_same_scores_and_its_shares_add_up(models, name, tmp_path):
    model, batch = models[name]
    model.save(tmp_path / "model.keras")
    shares = keras.saving.load_model(tmp_path / "model.keras").explain(batch)
    np.testing.assert_allclose(sum(shares.values()), model(batch), atol=1e-5)
