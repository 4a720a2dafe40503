"""Questions that a model offers to someone who does not yet know what to ask it."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import tensorflow as tf

from corpora.records import BLANK, Question
from keras_models.answering.model import Answerer
from keras_models.retrieval.records import LEVEL

_WORDS = range(3, 21)
_TRIED = 10  # A reranker takes a quarter of a second for each.
_SURE = 0.6  # Below this, the page shows an answer as a guess.


def samples(model: Answerer, asked: Iterable[Question], headings: Sequence[str]) -> list[str]:
    """The user's questions, headings that ask, and "What is …?" for the usual entities.

    Only those that the model answers surely are kept, so a model that does not quote has none.
    """
    if not model.reader:
        return []
    own = (q.text for q in asked if (q.answer or q.sources or q.holds) and BLANK not in q.text)
    titled = (text.rpartition(LEVEL)[2] for text in headings if text.endswith("?"))
    texts = itertools.chain(
        *(
            itertools.islice(dict.fromkeys(t for t in some if len(t.split()) in _WORDS), most)
            for some, most in ((own, 5), (titled, 3), (_definitions(model), _TRIED))
        )
    )
    if not (tried := list(dict.fromkeys(texts))[:_TRIED]):
        return []
    question = tf.constant([text.encode(errors="replace") for text in tried])
    rows = dict.fromkeys(("context", "thread", "tags", "under"), tf.zeros_like(question))
    cloze = {"sentence": tf.zeros([len(tried), model.entities.size if model.entities else 1])}
    found = model(rows | {"question": question}, cloze, reads_blanks=False).outputs
    titles = (_what_is(title.decode()) for title in found["source_titles"].numpy()[:, 0])
    # A thing that has a page of its own is best explained there.
    has_page = set(map(_what_is, headings)).intersection(tried)
    return [
        text
        for text, title, confidence in zip(tried, titles, found["confidence"].numpy(), strict=True)
        if confidence >= _SURE and (text == title or text not in has_page)
    ]


def _what_is(name: str) -> str:
    return f"What is {name}?"


def _definitions(model: Answerer) -> Iterable[str]:
    """For the entities that the text names most."""
    if not model.entities or model.retriever.language != "english":
        return ()
    commonest = np.argsort(-model.entities.blanks.numpy(), kind="stable")[:_TRIED]
    return (_what_is(name.decode()) for name in model.entities.names.numpy()[commonest])
