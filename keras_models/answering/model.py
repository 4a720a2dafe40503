"""The model that is served: it finds the passage, then the lines, and then perhaps a name."""

from typing import NamedTuple

import tensorflow as tf

from keras_models.answering import confidence, kinds
from keras_models.answering.entities import EntityRanker
from keras_models.answering.query import query_of
from keras_models.answering.reader import Reader
from keras_models.encoder.reranker import Reranker
from keras_models.exported import Exported
from keras_models.retrieval.passages import FIELDS
from keras_models.retrieval.retriever import Columns, Retriever, best_of
from keras_models.scoring import ScoreSum
from keras_models.tables import widened

SOURCES = 3
SOURCE_OUTPUTS = [f"source_{name}" for name in (*FIELDS, "mentions")]
TEXT_OUTPUTS = ("excerpt", "excerpt_kinds", "short", "searched_for")

_READ = 10  # Passages.
_LEAST_FOR_NAME, _LEAST_FOR_VALUE, _LEAST_FOR_BLANK = 0.6, 0.6, 0.7


class Working(NamedTuple):
    """How a batch was answered: the features of each sum, and what came of them.

    Attributes:
        passages: The retriever's, for the passages that were read.
        shares: Those of the entities' logits.
    """

    passages: Columns
    statements: Columns
    entities: Columns
    signs: Columns
    shares: Columns
    outputs: Columns


class Answerer(tf.Module):
    """Joins a retriever, a `Reader` if that quotes, and the `entities` if there are any."""

    def __init__(
        self,
        retriever: Retriever,
        entities: EntityRanker | None = None,
        reranker: Reranker | None = None,
    ) -> None:
        super().__init__()
        self.retriever, self.entities = retriever, entities
        self.reader = Reader(retriever, reranker) if retriever.passages.quotes else None
        has_reranker = bool(self.reader and self.reader.reranker)
        self.signs = Exported(confidence.Sign.sum_of(bool(retriever.encoder), has_reranker))

    def sums(self) -> dict[str, ScoreSum]:
        """All that is learned."""
        parts = {"passages": self.retriever, "statements": self.reader, "entities": self.entities}
        return {n: part.total() for n, part in parts.items() if part} | {"signs": self.signs()}

    def __call__(self, rows: Columns, cloze: Columns, reads_blanks: tf.Tensor | bool) -> Working:
        """Answers questions with a blank and without.

        Args:
            rows: `question` and `context`, and the `thread`, `tags` and `under` that hide posts.
            cloze: The shares of CASE's logits, each `[batch, entities]`.
            reads_blanks: False saves the time of a blank's excerpt, and changes nothing else.
        """
        asked, has_blank, problem = query_of(rows["question"], rows["context"])
        retriever, is_ordinary = self.retriever, (problem == "") & ~has_blank
        query = tf.where(has_blank, asked, retriever.mended(tf.where(has_blank, "", asked)))
        hidden = retriever.passages.posts.hidden(rows["thread"], rows["tags"], rows["under"])
        candidates, found = retriever(query, hidden, has_blank)
        best = best_of(candidates, _READ)
        statements, read = {}, _unread(best)
        if self.reader:
            is_read = best["is_seen"] & (is_ordinary | reads_blanks)[:, None]
            statements = self.reader.features(
                query, found["terms"], best | {"is_seen": is_read}, is_ordinary
            )
            read = self.reader(statements, best["candidates"])

        entities, shares, first = {}, cloze, _no_entity(query)
        naming = first["probability"]
        if self.entities:
            entities = self.entities.features(found, rows["thread"], hidden)
            entities |= self._votes(best, statements, read, is_ordinary)
            entities |= {"kind": tf.cast(has_blank, tf.int32), "cloze": cloze}
            entities["has_context"] = tf.strings.strip(rows["context"]) != ""
            shares = self.entities.total().explain(entities)
            logs = tf.nn.log_softmax(tf.add_n([*shares.values()]))
            first = {
                "entity": tf.argmax(logs, 1, tf.int32),
                "probability": tf.exp(tf.reduce_max(logs, 1)),
            }
            chosen = _at(best["candidates"], read["chosen"])[:, None]
            there = self.entities.mentions.sums(chosen, tf.ones_like(chosen, tf.float32))
            is_named = (_at(there, first["entity"]) > 0) & kinds.asks_for_name(query)
            naming = tf.where(
                is_named & (not self.entities.are_proposed), first["probability"], 0.0
            )

        kind = confidence.EXCERPT if self.reader else confidence.ENTITY
        kind = tf.where(has_blank, confidence.BLANK, kind)
        is_excerpt = kind == confidence.EXCERPT
        signs = {
            "probability": tf.where(is_excerpt, read["excerpt_probability"], first["probability"]),
            "closeness": tf.reduce_max(candidates["closeness"], axis=1),
            "naming": naming,
            "known": retriever.passages.words.known_share(found["terms"]),
            **{
                name: _at(best[name], read["chosen"]) for name in best.keys() & {"words", "meaning"}
            },
        }
        if "passage_logits" in statements:
            signs["passage_logits"] = _at(statements["passage_logits"], read["likeliest"])
        signs = {name: own[:, None] for name, own in signs.items()} | {"kind": kind}
        sure = tf.sigmoid(self.signs()(signs)[:, 0])
        sure = tf.where((problem == "") & (signs["probability"][:, 0] > 0), sure, 0.0)
        answered = sure >= tf.gather(confidence.LEAST_CONFIDENCE, kind)
        short = self._short(query, has_blank, statements, read, first["entity"], naming, sure)
        outputs = {
            **self._sources(best, read, first["entity"]),
            **{name: read[name] for name in ("excerpt", "excerpt_kinds")},
            "short": tf.where(answered, short, ""),
            "searched_for": tf.where(query == asked, "", tf.strings.strip(query)),
            "confidence": sure,
            "answered": answered,
            "problem": problem,
        }
        return Working(best, statements, entities, signs, shares, outputs)

    def _votes(
        self, best: Columns, statements: Columns, read: Columns, is_ordinary: tf.Tensor
    ) -> Columns:
        assert self.entities
        counts = tf.cast(is_ordinary, tf.float32)[:, None]
        of_passages = self.entities.mentions.sums(best["candidates"], counts * read["passages"])
        of_statements = of_passages
        if statements:
            weights = counts * read["probabilities"]
            of_statements = self.entities.votes_of(statements["texts"], weights)
        return {"read_votes": of_passages, "statement_votes": of_statements}

    def _short(
        self,
        query: tf.Tensor,
        has_blank: tf.Tensor,
        statements: Columns,
        read: Columns,
        entity: tf.Tensor,
        naming: tf.Tensor,
        sure: tf.Tensor,
    ) -> tf.Tensor:
        """The name or the value that was asked for, where it is probably right."""
        short = tf.zeros_like(query)
        if self.entities:
            is_name = tf.where(has_blank, sure >= _LEAST_FOR_BLANK, naming >= _LEAST_FOR_NAME)
            short = tf.where(is_name, self.entities.name(entity), "")
        if statements:
            text, share = (
                _at(own, read["likeliest"]) for own in (statements["texts"], read["probabilities"])
            )
            value = kinds.only_value(text, query)
            short = tf.where(
                ~has_blank & (value != "") & (share * sure >= _LEAST_FOR_VALUE), value, short
            )
        return short

    def _sources(self, best: Columns, read: Columns, entity: tf.Tensor) -> Columns:
        """The passage that is quoted, and then those that most probably answer too."""
        is_chosen = tf.range(best["scores"].shape[1]) == read["chosen"][:, None]
        scores = read["passages"] * (1 + tf.cast(is_chosen, tf.float32))
        shown = best_of({"scores": scores, "candidates": best["candidates"]}, SOURCES)
        found = self.retriever.passages.describe(shown["candidates"])
        found["mentions"] = tf.zeros_like(found["ids"])
        if self.entities:
            found["mentions"] = self.entities.mentions.spellings(entity, shown["candidates"])
        is_shown = shown["scores"] > 0
        return {f"source_{name}": widened(own, is_shown, SOURCES) for name, own in found.items()}


def _at(values: tf.Tensor, place: tf.Tensor) -> tf.Tensor:
    return tf.gather(values, place, batch_dims=1)


def _unread(best: Columns) -> Columns:
    """What stands for a `Reader`'s results in a model that does not quote."""
    nothing = tf.zeros_like(best["scores"][:, 0], tf.string)
    return {
        "passages": tf.where(best["is_seen"], tf.nn.softmax(best["scores"]) + 1e-20, 0.0),
        "chosen": tf.zeros_like(nothing, tf.int32),
        "excerpt": nothing,
        "excerpt_kinds": nothing,
        "excerpt_probability": tf.zeros_like(nothing, tf.float32),
    }


def _no_entity(query: tf.Tensor) -> Columns:
    return {
        "entity": tf.zeros_like(query, tf.int32),
        "probability": tf.zeros_like(query, tf.float32),
    }
