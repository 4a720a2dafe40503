"""What is searched for, given a question."""

import tensorflow as tf

from keras_models.qa.features.featuriser import CONTEXT_BYTES, NO_BLANK, near_blank
from keras_models.text.marks import LINK_END, LINK_START
from keras_models.text.sentences import split_sentences
from keras_models.text.tokenizer import BLANK, valid_utf8

EMPTY = "The question is empty."


def query_of(question: tf.Tensor, context: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Each row's query, whether it has a blank, and its problem if it has one.

    The query is a blank's sentence without the blank, or else the whole question and its context.
    """
    marked, problem = near_blank(question)
    others = rf"(?s)^[^{LINK_START}]*\n|\n[^{LINK_START}]*$"
    sentence = tf.strings.regex_replace(split_sentences(marked), others, "")
    sentence = tf.strings.regex_replace(sentence, LINK_START + BLANK + LINK_END, " ")
    is_ordinary = problem == NO_BLANK
    is_empty = is_ordinary & (tf.strings.strip(question) == "")
    whole = valid_utf8(question + " " + tf.strings.substr(context, 0, CONTEXT_BYTES))
    has_blank = problem == ""
    problem = tf.where(is_empty, EMPTY, tf.where(is_ordinary, "", problem))
    return tf.where(problem == "", tf.where(has_blank, sentence, whole), ""), has_blank, problem
