"""CASE's second network, which reads the sentence with a fine-tuned copy of the encoder.

It is trained apart from the first, so that the two make different mistakes.
"""

from collections.abc import Sequence

import numpy as np

from keras_models.catalogue import Catalogue
from keras_models.encoder.model import SentenceEncoder
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import QASettings
from keras_models.qa.training import calibration
from keras_models.qa.training.curriculum import Curriculum
from keras_models.qa.vocabulary import Vocabulary
from keras_models.scoring import best_weights

_RECIPE = {
    "refinements": False,
    "epochs": 1,
    "fine_tune_epochs": 2,
    "batch_size": 32,
    "learning_rate": 1e-3,
    "learning_rate_decay": 1.0,
    "dropout": 0.1,
    "averaging": True,
}
_ANSWER_LENGTH = 3.0
_LEAST_WEIGHT = 0.01


def untrained(
    settings: QASettings,
    vocabulary: Vocabulary,
    counts: CountTables,
    encoder: SentenceEncoder,
    answers: np.ndarray,
) -> ClozeModel:
    """A network with the encoder's weights, and the counts that the first one's `settings` name."""
    model = ClozeModel.for_corpus(
        settings.model_copy(update=_RECIPE),
        vocabulary,
        counts,
        {"spelt_words": len(vocabulary.words)},
        architecture=encoder.architecture.model_dump(),
        name="second_network",
    )
    model.encoder.start_from(encoder, vocabulary)
    assert model.backbone.meanings is not None
    model.backbone.meanings.assign(answers)
    model.backbone.answers.assign(np.zeros_like(answers))
    return model


def answer_vectors(encoder: SentenceEncoder, catalogue: Catalogue) -> np.ndarray:
    """What the answers' names and descriptions mean, which a rare one is scored by."""
    vectors = encoder.encode([entity.phrase for entity in catalogue.entities], exact=True)
    if described := [n for n, entity in enumerate(catalogue.entities) if entity.description]:
        texts = [catalogue.entities[number].description for number in described]
        vectors[described] += encoder.encode(texts, max_tokens=64, exact=True)
        vectors[described] /= 2
    vectors -= vectors.mean(axis=0)
    return _ANSWER_LENGTH * vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


def weigh(networks: Sequence[ClozeModel], curriculum: Curriculum) -> None:
    """Puts each network's weight in their sum into its temperature, as fitted on the dev split."""
    weights = np.full(len(networks), 1 / len(networks))
    parts = [
        (np.stack([own(batch) for own in networks], -1), batch["answer"], batch["weight"])
        for batch in curriculum.dev_batches()
    ]
    if parts:
        terms, answers, worth = map(np.concatenate, zip(*parts, strict=True))
        is_right = np.arange(terms.shape[1]) == answers[:, None]
        weights = np.maximum(best_weights(terms, is_right, worth, weights), _LEAST_WEIGHT)
        weights /= calibration.measure(terms @ weights, answers)["temperature"]
    for network, weight in zip(networks, weights, strict=True):
        network.temperature.assign(network.temperature / weight)
