"""What kind of thing a question asks for, and which words of a text are of that kind.

The patterns are English. In other languages a question asks for no kind, and gets no `short`.
"""

from typing import NamedTuple

import tensorflow as tf

from keras_models.tables import at

_MONTH = "(?:January|February|March|April|May|June|July|August|September|October|November|December)"
_YEAR = r"(?:1[0-9]{3}|20[0-9]{2})"
_NUMBER_WORDS = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|thirty"
_WHICH = r"\b(?:which|what)(?: \w+)? "


class Kind(NamedTuple):
    """A pattern for a part of the question, in lower case, and one for a value of that kind."""

    asks: str
    value: str


VALUES = (
    Kind(
        rf"^when (?:did|was|were|is|does|will)\b|{_WHICH}(?:year|date)\b",
        rf"\b(?:\d{{4}}-\d\d-\d\d|(?:\d\d? )?{_MONTH}(?: \d\d?\b)?(?: ?,)? {_YEAR}"
        rf"|{_MONTH} \d\d?|\d\d? {_MONTH}|{_YEAR}s?)\b",
    ),
    Kind(
        rf"\bhow (?:many|much|old)\b|{_WHICH}(?:port|percentage)\b",
        rf"[$€£]?\b(?:\d+(?:[.,]\d+)*|(?i:{_NUMBER_WORDS}))\b(?:%| (?:million|billion)\b)?",
    ),
    Kind(rf"{_WHICH}(?:flag|option|switch)\b", r"\B--[a-z][\w-]*"),
    Kind(rf"{_WHICH}environment variable\b", r"\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b"),
    Kind(rf"{_WHICH}version\b", r"\bv?\d+(?:\.\d+)+\b"),
)

_FOR_A_NAME = r"\b(?:which|who|whom|where|what)\b"
_FOR_MORE = (
    r"^(?:how|why|when|can|could|do|does|is|are|should)\b"
    r"|\bwhat (?:happens|should i do|do i do|(?:does|do|is) .* (?:mean|do|for)\W*$)"
    r"|\b(?:difference|purpose|meaning)\b"
)
# "What is the limit?" asks for a fact. "What is the tool that…" describes a thing to be named.
_FOR_A_FACT = r"^what(?:'s| (?:is|are|was|were|do|does|can|must|should|if))\b"
_DESCRIBES = r"\b(?:called|named?|known as|use[sd]?|that|where|who)\b"


def value_asked_for(question: tf.Tensor) -> tf.Tensor:
    """Each question's place in `VALUES`, or -1."""
    lower, place = tf.strings.lower(tf.strings.strip(question)), -tf.ones_like(question, tf.int32)
    for number, kind in enumerate(VALUES):
        place = tf.where(has(lower, kind.asks), number, place)
    return place


def asks_for_name(question: tf.Tensor) -> tf.Tensor:
    lower = tf.strings.lower(tf.strings.strip(question))
    wants_more = has(lower, _FOR_MORE) | (has(lower, _FOR_A_FACT) & ~has(lower, _DESCRIBES))
    return has(lower, _FOR_A_NAME) & ~wants_more & (value_asked_for(question) < 0)


def marked_values(texts: tf.Tensor, place: tf.Tensor) -> tf.Tensor:
    """The texts with a line break round each value of the kind at this place, and nowhere else."""
    texts = marked = tf.strings.regex_replace(texts, "\n", " ")
    for number, kind in enumerate(VALUES):
        own = tf.strings.regex_replace(tf.where(place == number, texts, ""), kind.value, "\n\\0\n")
        marked = tf.where(place == number, own, marked)
    return marked


def only_value(text: tf.Tensor, question: tf.Tensor) -> tf.Tensor:
    """The value that each question asks for, if its text has just one that the question lacks."""
    place = value_asked_for(question)
    both = marked_values(tf.concat([text, question], 0), tf.concat([place, place], 0))
    values, known = tf.split(tf.strings.split(both, "\n").to_tensor()[:, 1::2], 2)
    is_new = (values != "") & tf.reduce_all(values[:, :, None] != known[:, None], axis=2)
    first = at(tf.pad(values, [[0, 0], [0, 1]], constant_values=""), _first(is_new))
    return tf.where(tf.reduce_any(is_new & (values != first[:, None]), axis=1), "", first)


def _first(is_true: tf.Tensor) -> tf.Tensor:
    """The place of each row's first true value, or its length."""
    return tf.argmax(
        tf.pad(tf.cast(is_true, tf.int32), [[0, 0], [0, 1]], constant_values=1), axis=1
    )


def has(texts: tf.Tensor, pattern: str) -> tf.Tensor:
    return tf.strings.regex_full_match(texts, f"(?s).*(?:{pattern}).*")
