import numpy as np
import pytest
import tensorflow as tf

from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.training.pools import Pools
from keras_models.qa.vocabulary import Vocabulary
from tests import blanks
from tests.blanks import find_blanks, stack

ENTITIES = ["sbt", "maven", "scala-test", "junit", "scala", "java"]
WORDS = ["@end", "@unknown", "builds", "tests", "it", "and", *ENTITIES]


def make_document(text, context=(), group=0, is_question=False):
    """`.` closes a sentence, and `word=entity` is a link."""
    tokens = [token.partition("=") for token in text.split()]
    links = [(at, ENTITIES.index(entity)) for at, (_, _, entity) in enumerate(tokens) if entity]
    words = [word.replace(".", "@end") for word, _, _ in tokens]
    return {
        "words": np.array([WORDS.index(word) if word in WORDS else 1 for word in words]),
        "entities": np.array([ENTITIES.index(word) if word in ENTITIES else -1 for word in words]),
        "link_start": np.array([at for at, _ in links], int),
        "link_end": np.array([at + 1 for at, _ in links], int),
        "link_entity": np.array([entity for _, entity in links], int),
        "context": np.array([ENTITIES.index(tag) for tag in context], int),
        "is_question": np.int64(is_question),
        "group": np.int64(group),
    }


@pytest.fixture(scope="session")
def document():
    return make_document


@pytest.fixture(scope="session")
def vocabulary():
    """Four answers: sbt, maven, scala-test and junit."""
    return Vocabulary(WORDS, ENTITIES, answer_count=4)


@pytest.fixture(scope="session")
def counts_of(vocabulary):
    def count(documents, outside=()):
        return CountTables(blanks.count(documents, 4), vocabulary, outside)

    return count


@pytest.fixture(scope="session")
def blanks_of():
    return lambda documents: find_blanks(documents, 4)


@pytest.fixture(scope="session")
def pools_of():
    return lambda documents: Pools(
        tf.data.Dataset.from_tensor_slices(stack(documents)).batch(256), 4
    )


@pytest.fixture(scope="session")
def spread_out():
    """What `CountTables.evidence` found, as `[blanks, channels, answers]`."""

    def spread(found):
        ratios = np.zeros((found["support"].size, 4))
        ratios[found["ratio_cells"][:, 1], found["ratio_cells"][:, 0] % 4] = found["ratios"]
        return ratios.reshape(*found["support"].shape, 4)

    return spread


@pytest.fixture(scope="session")
def tools():
    """The verb gives the tool's role and the tag its language, so an answer needs both."""
    kinds = [
        ("sbt builds it .", "scala"),
        ("maven builds it .", "java"),
        ("scala-test tests it .", "scala"),
        ("junit tests it .", "java"),
    ]
    return [make_document(text, [tag], group) for group in range(64) for text, tag in kinds]
