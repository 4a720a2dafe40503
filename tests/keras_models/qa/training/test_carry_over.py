import numpy as np
import pytest

from keras_models.qa.features import cooccurrences
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import QASettings
from keras_models.qa.training.carry_over import carry_over
from keras_models.qa.vocabulary import Vocabulary

OLD = Vocabulary(["@end", "@unknown", "a", "b", "c"], ["p", "q", "r", "s"], 3, relations=["u", "v"])
NEW = Vocabulary(
    ["@end", "@unknown", "c", "d", "a", "e"], ["r", "t", "s", "p", "o"], 4, relations=["v"]
)


def model_of(vocabulary, name):
    counts = CountTables(cooccurrences.empty(vocabulary.answer_count), vocabulary)
    memories = {"relations": len(vocabulary.relations), "subjects": len(vocabulary.entities)}
    settings = QASettings(model=name, dim=2, units=2)
    return ClozeModel.for_corpus(settings, vocabulary, counts, memories)


# For each weight: the old row of each new row, or None for a row that is new.
ROWS = {
    "table": [0, 1, 4, None, 2, None],
    "answers": [2, None, None, 0],
    "style_bias": [2, None, None, 0],
    "tags": [0, 3, None, 4, 1, None],
    "subjects": [0, 3, None, 4, 1, None],
    "relations": [2, 3],
}


@pytest.mark.parametrize("name", ["case", "case-se", "case-attention", "cbigru", "unischema"])
def test_each_row_stays_with_its_word_or_entity(name):
    old, new = model_of(OLD, name), model_of(NEW, name)
    for weight in old.weights:
        weight.assign(9 + np.arange(np.prod(weight.shape)).reshape(weight.shape))
    before = new.get_weights()
    carry_over(old, OLD, new, NEW)
    for source, fresh, target in zip(old.get_weights(), before, new.weights, strict=True):
        found, expected = target.numpy(), source if target.trainable else fresh
        if target.name == "style_bias":
            source, fresh, found = source.T, fresh.T, found.T
        if target.name in ROWS:
            rows = enumerate(ROWS[target.name])
            expected = [fresh[place] if row is None else source[row] for place, row in rows]
        np.testing.assert_array_equal(found, expected, target.path)
