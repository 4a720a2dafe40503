"""Learns an `Answerer`'s weights from questions with known answers, sources or phrases."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from keras_models.answering import confidence
from keras_models.answering.model import Answerer
from keras_models.retrieval.records import STATEMENTS
from keras_models.retrieval.retriever import Columns, Retriever, best_of
from keras_models.scoring import ScoreSum, best_weights
from keras_models.tables import rows

_ENTITIES, _PASSAGES = 200, 64  # Of each question. The others have next to no probability.
_MOST_SEARCHED, _MOST_RIGHT = 5000, 10
_MOST_READ = 300  # A reranker takes a quarter of a second for each.
_PASSAGES_FREEDOM = 4.0  # Corpora differ more in what finds a passage than in anything else.

Arrays = dict[str, np.ndarray]


class Example(NamedTuple):
    """A question to learn from. Each label is None if it was not given, and empty for no answer.

    Attributes:
        answers: The numbers of the right entities.
        sources: The ids of the posts that answer.
        holds: Phrases of which a right excerpt has one.
        thread: The thread that it was made from, which is hidden while it is answered.
        worth: What it weighs beside a question that a user asked.
        cloze: For a blank, the logits of a CASE that has not trained on it.
    """

    question: str
    answers: tuple[int, ...] | None = None
    context: str = ""
    thread: str = ""
    worth: float = 1.0
    cloze: np.ndarray | None = None
    sources: tuple[str, ...] | None = None
    holds: tuple[str, ...] | None = None


Judge = Callable[[Sequence[str] | None, Sequence[str] | None, str, str], bool]
"""Given a question's `sources` and `holds`: whether a text from the post with an id answers it."""


def fit(model: Answerer, examples: Sequence[Example], is_right: Judge) -> dict[str, float]:
    """Moves each weight from where it starts as far as the examples warrant. Returns figures."""
    ordinary = [example for example in examples if example.cloze is None]
    judged = [example for example in ordinary if example.sources or example.holds]
    figures: dict[str, float] = {"judged_questions": len(judged)} if judged else {}
    if judged:
        fit_passages(model.retriever, judged[:_MOST_SEARCHED], is_right)
    blanks = [example for example in examples if example.cloze is not None]
    if not (model.entities and model.entities.adds_to_blanks):
        blanks = []
    if not (ordinary or blanks):
        return figures
    read = _reading(model)
    for kind, (name, own) in enumerate(
        {"ordinary": ordinary[:_MOST_READ], "blank": blanks}.items()
    ):
        if not own:
            continue
        found = _joined(read(batch) for batch in _batches(own, model.retriever))
        figures[f"{name}_questions"] = len(own)
        if model.entities and any(example.answers for example in own):
            figures[f"{name}_accuracy"] = _fit_entities(model.entities.total(), kind, own, found)
        if name == "ordinary":
            _fit_reading(model, own, found, is_right)
    return figures


def fit_passages(retriever: Retriever, examples: Sequence[Example], is_right: Judge) -> None:
    """Fits the search's weights to questions that have `sources` or `holds`."""
    total, index = retriever.total(), retriever.passages

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)], autograph=False)
    def search(text: tf.Tensor) -> Columns:
        hidden = tf.zeros([tf.size(text), index.posts.size], tf.bool)
        found, _ = retriever(retriever.mended(text), hidden)
        found = best_of(found | {"terms": total.terms(found)}, _PASSAGES)
        return found | index.describe(found["candidates"])

    batches = _batches(examples, retriever)
    found = _joined(search(_texts(batch, "question")) for batch in batches)
    if not index.quotes:  # No phrase can be looked for.
        examples = [example._replace(holds=None) for example in examples]
    right = _judged(examples, found["ids"], found["passages"], is_right)
    # A search shows one passage of a post, and each right post should come before the wrong ones.
    posts, is_seen = found["posts"], found["is_seen"]
    is_alike = (posts[:, :, None] == posts[:, None]) & (right[:, :, None] == right[:, None])
    is_seen &= ~np.tril(is_alike, -1).any(2)
    right &= is_seen
    row, place = np.nonzero(right & (right.cumsum(1) <= _MOST_RIGHT))
    is_it, rivals = np.arange(posts.shape[1]) == place[:, None], is_seen[row] & ~right[row]
    worth = 1 / np.bincount(row)[row]
    _fit(total, (), found["terms"][row], is_it, is_it | rivals, worth, _PASSAGES_FREEDOM)


def _reading(model: Answerer) -> Callable[[Sequence[Example]], Arrays]:
    strings, logits = tf.TensorSpec([None], tf.string), tf.TensorSpec([None, None])

    @tf.function(input_signature=[strings, strings, strings, logits], autograph=False)
    def read(
        question: tf.Tensor, context: tf.Tensor, thread: tf.Tensor, cloze: tf.Tensor
    ) -> Columns:
        asked = {"question": question, "context": context, "thread": thread}
        asked |= dict.fromkeys(("tags", "under"), tf.zeros_like(question))
        working = model(asked, {"sentence": cloze}, reads_blanks=False)
        found = {name: own.terms(getattr(working, name)) for name, own in model.sums().items()}
        found |= {name: working.outputs[name] for name in ("excerpt", "source_ids")}
        found["ids"] = rows(model.retriever.passages.posts.ids, working.passages["posts"])
        for name, own in {"sources": working.sources, "statements": working.statements}.items():
            found |= {f"{name}_{key}": own[key] for key in ("texts", "is_there") if model.reader}
        return found

    def of_batch(batch: Sequence[Example]) -> Arrays:
        is_right = np.zeros((len(batch), model.entities.size if model.entities else 1), bool)
        cloze = np.zeros(is_right.shape, np.float32)
        for row, example in enumerate(batch):
            is_right[row, list(example.answers or ())] = True
            cloze[row] = 0 if example.cloze is None else example.cloze
        texts = (_texts(batch, name) for name in ("question", "context", "thread"))
        found = {name: own.numpy() for name, own in read(*texts, cloze).items()}
        if model.entities:
            kind = int(batch[0].cloze is not None)
            scores = found["entities"] @ model.entities.total().weights_of(kind)
            kept = np.argsort(np.where(is_right, -np.inf, -scores), axis=1)[:, :_ENTITIES]
            at = np.arange(len(batch))[:, None], kept
            found |= {"entities": found["entities"][at], "is_right": is_right[at]}
            found["names_right"] = is_right[np.arange(len(batch)), scores.argmax(1)]
        return found

    return of_batch


def _fit_entities(total: ScoreSum, kind: int, examples: Sequence[Example], found: Arrays) -> float:
    terms, is_right = found["entities"], found["is_right"]
    _fit(total, kind, terms, is_right, worth=np.array([example.worth for example in examples]))
    first = (terms @ total.weights_of(kind)).argmax(1)
    return float(is_right[np.arange(len(terms)), first][is_right.any(1)].mean())


def _fit_reading(
    model: Answerer, examples: Sequence[Example], found: Arrays, is_right: Judge
) -> None:
    """The reader's weights, and the confidence in the answers that the first weights gave."""
    if model.reader:
        first = found["source_ids"][:, :1]
        for name, ids in {
            "sources": found["ids"],
            "statements": first.repeat(STATEMENTS, 1),
        }.items():
            right = _judged(examples, ids, found[f"{name}_texts"], is_right)
            _fit(model.sums()[name], (), found[name], right, found[f"{name}_is_there"])
        kind, said = confidence.EXCERPT, [True] * len(examples)
        was_right = _judged(examples, first, found["excerpt"][:, None], is_right)
    elif model.entities:
        kind, said = confidence.ENTITY, [example.answers is not None for example in examples]
        was_right = found["names_right"][:, None]
    else:
        return
    # Logistic regression is a choice between the signs' sum and nothing.
    terms = np.pad(found["signs"], [(0, 0), (0, 1), (0, 0)])
    right = np.hstack([was_right, ~was_right]) & np.array(said)[:, None]
    _fit(model.signs(), kind, terms, right)


def _fit(
    total: ScoreSum,
    kind: int | tuple[()],
    terms: np.ndarray,
    is_right: np.ndarray,
    is_candidate: np.ndarray | bool = True,
    worth: np.ndarray | float = 1.0,
    freedom: float = 1.0,
) -> None:
    """Learns from the rows that have a right candidate. `best_weights` says what these are."""
    is_candidate = np.broadcast_to(is_candidate, is_right.shape)
    if (known := (is_right & is_candidate).any(1)).any():
        worth, first = np.broadcast_to(worth, known.shape)[known], total.weights_of(kind)
        terms, is_right, is_candidate = terms[known], is_right[known], is_candidate[known]
        weights = best_weights(terms, is_right, worth, first, is_candidate, freedom)
        total.set_weights_of(kind, weights)


def _judged(
    examples: Sequence[Example], ids: np.ndarray, texts: np.ndarray, is_right: Judge
) -> np.ndarray:
    return np.array(
        [
            [
                is_right(e.sources, e.holds, i.decode(), t.decode())
                for i, t in zip(*own, strict=True)
            ]
            for e, *own in zip(examples, ids, texts, strict=True)
        ]
    )


def _batches(examples: Sequence[Example], retriever: Retriever) -> Iterator[Sequence[Example]]:
    size = retriever.rows_at_once
    return (examples[at : at + size] for at in range(0, len(examples), size))


def _texts(batch: Sequence[Example], name: str) -> tf.Tensor:
    return tf.constant([getattr(example, name).encode(errors="replace") for example in batch])


def _joined(batches: Iterator[Columns | Arrays]) -> Arrays:
    parts = list(batches)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
