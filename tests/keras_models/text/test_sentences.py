import itertools
import re

import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from keras_models.text.sentences import sentence_starts, split_sentences

PIECES = [*".....!?\")”   \t\n\xa0'’_aBéÉ1\x02", "etc", "Dr", "approx", "word", ". ", "? ", "\x03"]


def by_their_starts(text):
    bounds = itertools.pairwise([0, *sentence_starts(text), None])
    return [" ".join(filter(None, re.split("[ \t\n]", text[a:b]))) for a, b in bounds]


def lines_of(text):
    return [" ".join(filter(None, re.split("[ \t]", line))) for line in text.split("\n")]


@pytest.mark.parametrize(
    "lines",
    [
        "One ends.\nTwo asks?!\n(Three shouts!)\n4 is a number.\n_blank_ is one.",
        "I wondered the other day.\nwhich tool is it?\nnobody knows",
        "Ask J. R. R. Tolkien, Dr. Who, etc. They know, e.g. Java vs. Scala.",
        'Yahoo! is big... and "why?" he asked f ( ) . x of node.js',
        "I don't.\nDie Größe.\nEnds",
        "\x02Yahoo!\xa0Mail\x03 is one link.",
    ],
)
def test_where_sentences_end(lines):
    assert by_their_starts(lines.replace("\n", "  ")) == lines.split("\n")
    assert split_sentences(lines.replace("\n", "  ")).numpy().decode() == lines


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), min_size=10))
def test_the_twins_agree(texts):
    found = [lines_of(text.decode()) for text in split_sentences(tf.constant(texts)).numpy()]
    assert found == [by_their_starts(text) for text in texts]


@pytest.mark.parametrize("run", [".", '"', " "])
def test_a_long_run_is_read_once(run):
    text = "word." + run * 1_000_000 + "X"  # A search that starts over would take hours.
    assert lines_of(split_sentences(text).numpy().decode()) == by_their_starts(text)
