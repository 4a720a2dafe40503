import numpy as np
import pytest
import tensorflow as tf

from keras_models.catalogue import Catalogue, Entity
from keras_models.encoder.model import SentenceEncoder
from keras_models.qa.features.featuriser import Featuriser
from keras_models.qa.settings import QASettings
from keras_models.qa.training import second_network
from tests.tiny_encoder import write_encoder

WORDS = ["builds", "tests", "it", "scala", "test", "java", "sbt", "maven", "junit", "[MASK]"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return SentenceEncoder.from_pretrained(write_encoder(tmp_path_factory.mktemp("tiny"), WORDS))


def test_the_state_is_the_encoders_at_the_mask(encoder, vocabulary, counts_of, tools):
    answers = np.zeros((4, encoder.width))
    model = second_network.untrained(QASettings(), vocabulary, counts_of(tools), encoder, answers)
    questions = tf.constant(["scala-test _blank_ it", "_blank_ builds"])
    state = model.encoder(Featuriser(vocabulary)(questions, tf.constant(["java", ""])))["state"]
    read = ["[CLS] java [SEP] scala test [MASK] it [SEP]", "[CLS] [SEP] [MASK] builds [SEP]"]
    for own, text in zip(state + model.encoder.centre, read, strict=True):
        ids = tf.constant([[encoder.architecture.id_of(token) for token in text.split()]])
        states = encoder.states(encoder.embed(ids), tf.shape(ids)[1:])
        np.testing.assert_allclose(own, states[0, text.split().index("[MASK]")], atol=1e-5)


def test_an_answer_starts_near_what_its_description_means(encoder):
    def likeness(description):
        catalogue = Catalogue(["sbt", Entity("maven", description=description), "junit", "java"])
        vectors = second_network.answer_vectors(encoder, catalogue)
        return vectors[0] @ vectors[1]

    assert likeness("sbt") > likeness("") + 1


class Guesser:
    def __init__(self, logits):
        self.logits, self.temperature = logits, tf.Variable(1.0)

    def __call__(self, batch):
        return self.logits / self.temperature.numpy()


def test_the_network_that_knows_gets_the_weight():
    random = np.random.default_rng(0)
    knowledge, noise = random.normal(size=(2, 4000, 5))
    answers = (2 * knowledge + random.gumbel(size=(4000, 5))).argmax(1)  # From softmax(2 · first).

    class Split:
        def dev_batches(self):
            yield {"answer": answers, "weight": np.ones(4000)}

    networks = [Guesser(knowledge), Guesser(noise)]
    second_network.weigh(networks, Split())
    assert [1 / own.temperature.numpy() for own in networks] == pytest.approx([2, 0], abs=0.15)
