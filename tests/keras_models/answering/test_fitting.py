import numpy as np
import pytest
import tensorflow as tf

from keras_models.answering.query import EMPTY, query_of
from keras_models.qa.features.featuriser import SEVERAL_BLANKS
from keras_models.scoring import best_weights


def test_many_questions_move_the_weights_and_few_hardly_do():
    random = np.random.default_rng(0)
    evidence = random.normal(size=(4000, 5, 2))
    # Answers drawn from softmax(2 · first scorer): the second scorer is noise.
    answers = (2 * evidence[..., 0] + random.gumbel(size=(4000, 5))).argmax(1)
    is_right, first = np.eye(5, dtype=bool)[answers], np.ones(2)
    assert best_weights(evidence, is_right, np.ones(4000), first) == pytest.approx([2, 0], abs=0.1)
    few = best_weights(evidence[:3], is_right[:3], np.ones(3), first)
    assert few == pytest.approx(first, abs=0.3)


def test_a_blank_is_searched_for_by_its_sentence_and_any_other_question_whole():
    questions = [
        "Hello there. We use _blank_ daily. Thanks.",
        "Hello. Who?",
        " ",
        "_blank_ _blank_",
    ]
    query, has_blank, problem = query_of(tf.constant(questions), tf.constant(["java"] * 4))
    words = [text.decode().split() for text in query.numpy()]
    assert words == [["We", "use", "daily."], ["Hello.", "Who?", "java"], [], []]
    assert has_blank.numpy().tolist() == [True, False, False, False]
    assert [text.decode() for text in problem.numpy()] == ["", "", EMPTY, SEVERAL_BLANKS]
