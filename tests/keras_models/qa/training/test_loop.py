import keras
import numpy as np
import pytest

from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import QASettings
from keras_models.qa.training import calibration
from keras_models.qa.training.curriculum import Curriculum
from keras_models.qa.training.loop import Training
from keras_models.qa.training.type_accuracy import type_accuracy


class Counting(Training):
    """Its weights count the steps, and its dev split is answered best at step 18."""

    def step(self, batch):
        self.model.scorers["sentence"].bias.assign(self.model.scorers["sentence"].bias + 1)
        return 0.0

    def logits(self, batch):
        return np.eye(4)[batch["answer"]] / (
            1 + abs(self.model.scorers["sentence"].bias.numpy()[0, 0] - 18)
        )


@pytest.mark.parametrize(("averaging", "kept"), [(False, 20), (True, (11 + 20) / 2)])
def test_the_best_epoch_is_kept_and_training_stops(
    vocabulary, counts_of, pools_of, tools, averaging, kept
):
    settings = QASettings(model="bigru", dim=2, units=2, epochs=9, averaging=averaging)
    counts = counts_of(tools)
    model = ClozeModel.for_corpus(settings, vocabulary, counts)
    history = Counting(model, Curriculum(model, vocabulary, counts, pools_of(tools))).run()
    assert [figures["epoch"] for figures in history] == [1, 2, 3, 4]  # Of ten steps each.
    np.testing.assert_allclose(model.scorers["sentence"].bias.numpy(), kept, rtol=1e-6)
    assert model.temperature.numpy() == pytest.approx(history[1]["temperature"])


def test_the_temperature_makes_confidence_match_accuracy():
    # Right 3 times in 4, so the margin should be log 3. It is twice that.
    figures = calibration.measure(np.tile([2 * np.log(3), 0], (4, 1)), np.array([0, 0, 0, 1]))
    assert figures["temperature"] == pytest.approx(2, abs=0.02)
    assert (figures["dev_accuracy"], figures["dev_mrr"]) == (3 / 4, 3.5 / 4)


def test_a_blank_without_weight_counts_for_the_temperature_but_not_for_the_loss():
    logits, answers = np.tile([np.log(3), 0], (6, 1)), np.array([0, 0, 0, 0, 1, 1])
    figures = calibration.measure(logits, answers, np.array([1, 1, 1, 0, 1, 0]))
    # Right 4 times in 6, so the margin should be log 2. The weighted ones are right 3 times in 4.
    assert figures["temperature"] == pytest.approx(np.log(3) / np.log(2), abs=0.02)
    assert figures["dev_loss"] == pytest.approx(-(3 * np.log(3 / 4) + np.log(1 / 4)) / 4, abs=1e-3)


def test_type_accuracy_looks_only_among_answers_with_types():
    embeddings = np.array([[1, 0], [9, 1], [0, 1], [1, 0.01]])
    assert type_accuracy(embeddings, [{"os"}, {"os", "x"}, {"tool"}, set()]) == 2 / 3


def test_only_what_belongs_to_one_answer_decays(vocabulary, counts_of, pools_of, tools):
    counts = counts_of(tools)
    model = ClozeModel.for_corpus(QASettings(dim=2, units=2), vocabulary, counts)
    curriculum = Curriculum(model, vocabulary, counts, pools_of(tools))
    optimizer = keras.optimizers.SGD(curriculum.learning_rate)
    Training(model, curriculum, optimizer)
    weights = model.backbone.answers, model.backbone.words.table
    before = [weight.numpy() for weight in weights]
    optimizer.apply([keras.ops.zeros_like(weight) for weight in weights], weights)
    # A pass is so short here that the limit for one step holds, which is 1%.
    np.testing.assert_allclose(weights[0].numpy(), 0.99 * before[0], rtol=1e-5)
    np.testing.assert_array_equal(weights[1].numpy(), before[1])
