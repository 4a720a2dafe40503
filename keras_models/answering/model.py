"""The model that is served: it finds the passage, then the lines, and then perhaps a name."""

from typing import NamedTuple

import tensorflow as tf

from keras_models.answering import confidence, kinds
from keras_models.answering.entities import EntityRanker, Named
from keras_models.answering.query import query_of
from keras_models.answering.reader import Reader, Reading
from keras_models.encoder.reranker import Reranker
from keras_models.exported import Exported
from keras_models.retrieval.passages import FIELDS
from keras_models.retrieval.retriever import Columns, Retriever, best_of
from keras_models.scoring import ScoreSum
from keras_models.tables import at, widened

SOURCES = 3
SOURCE_OUTPUTS = [f"source_{name}" for name in (*FIELDS, "mentions")]
TEXT_OUTPUTS = ("excerpt", "excerpt_kinds", "short", "searched_for")

_READ = 10  # Passages.
_LEAST_FOR_NAME, _LEAST_FOR_VALUE, _LEAST_FOR_BLANK = 0.55, 0.6, 0.7
_TOPIC_WORDS = 0.3  # Of a name.


class Working(NamedTuple):
    """How a batch was answered: the features of each sum, and what came of them.

    Attributes:
        passages: The retriever's, for the passages that were read.
        sources, statements: The reader's, for those passages and for the chosen one's statements.
        shares: Those of the entities' logits.
    """

    passages: Columns
    sources: Columns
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
        sums = {"passages": self.retriever.total(), "signs": self.signs()}
        if self.reader:
            sums |= {"sources": self.reader.sources(), "statements": self.reader.statements()}
        return sums | ({"entities": self.entities.total()} if self.entities else {})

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
        reading = None
        if self.reader:
            is_read = best["is_seen"] & (is_ordinary | reads_blanks)[:, None]
            reading = self.reader.read(
                query, found["terms"], best | {"is_seen": is_read}, is_ordinary
            )

        entities, shares, first = {}, cloze, _no_entity(query)
        if self.entities:
            entities = self.entities.features(found, rows["thread"], hidden)
            entities |= {"kind": tf.cast(has_blank, tf.int32), "cloze": cloze}
            entities["has_context"] = tf.strings.strip(rows["context"]) != ""
            votes, named = self._votes(best, reading, is_ordinary)
            shares = self.entities.total().explain(entities := entities | votes)
            probabilities = tf.nn.softmax(tf.add_n([*shares.values()]))
            first = {
                "entity": tf.argmax(probabilities, 1, tf.int32),
                "probability": tf.reduce_max(probabilities, 1),
            }
            wants_name = kinds.asks_for_name(query) & (not self.entities.are_proposed)
            # An entity that the question all but names is its topic, and not its answer.
            may_answer = wants_name[:, None] & (entities["name_words"] < _TOPIC_WORDS)
            wanted = tf.where(may_answer, probabilities, 0.0)
            if reading and named:
                reading = reading.with_naming(named.of_texts(wanted))

        statements: Columns = {}
        if self.reader and reading:
            statements, read = self.reader(query, reading, is_ordinary)
        else:
            read = _unread(best)
        naming = first["probability"]
        if self.entities:
            chosen = at(best["candidates"], read["chosen"])[:, None]
            there = self.entities.mentions.sums(chosen, tf.ones_like(chosen, tf.float32))
            naming = at(tf.where(there > 0, wanted, 0.0), first["entity"])

        kind = confidence.EXCERPT if self.reader else confidence.ENTITY
        kind = tf.where(has_blank, confidence.BLANK, kind)
        is_excerpt = kind == confidence.EXCERPT
        signs = {
            "probability": tf.where(is_excerpt, read["excerpt_probability"], first["probability"]),
            "closeness": tf.reduce_max(candidates["closeness"], axis=1),
            "naming": naming,
            "known": retriever.passages.words.known_share(found["terms"]),
            **{name: at(best[name], read["chosen"]) for name in best.keys() & {"words", "meaning"}},
        }
        sources = reading.sources if reading else {}
        if "logits" in sources:
            signs["passage_logits"] = at(sources["logits"], read["chosen"])
        signs = {name: own[:, None] for name, own in signs.items()} | {"kind": kind}
        sure = tf.sigmoid(self.signs()(signs)[:, 0])
        sure = tf.where((problem == "") & (signs["probability"][:, 0] > 0), sure, 0.0)
        answered = sure >= tf.gather(confidence.LEAST_CONFIDENCE, kind)
        short = self._short(query, has_blank, read, first["entity"], naming, sure)
        outputs = {
            **self._sources(best, read, first["entity"]),
            **{name: read[name] for name in ("excerpt", "excerpt_kinds")},
            "short": tf.where(answered, short, ""),
            "searched_for": tf.where(query == asked, "", tf.strings.strip(query)),
            "confidence": sure,
            "answered": answered,
            "problem": problem,
        }
        return Working(best, sources, statements, entities, signs, shares, outputs)

    def _votes(
        self, best: Columns, reading: Reading | None, is_ordinary: tf.Tensor
    ) -> tuple[Columns, Named | None]:
        """How probably the passage that answers names each entity, and the statement too."""
        assert self.entities
        counts = tf.cast(is_ordinary, tf.float32)[:, None]
        if not (self.reader and reading):
            votes = self.entities.mentions.sums(
                best["candidates"], counts * _unread(best)["passages"]
            )
            return {"read_votes": votes, "statement_votes": votes}, None
        passages, statements = self.reader.probabilities(reading)
        named = self.entities.named_in(
            tf.where(is_ordinary[:, None], reading.statements["texts"], "")
        )
        return {
            "read_votes": self.entities.mentions.sums(best["candidates"], counts * passages),
            "statement_votes": named.of_entities(statements),
        }, named

    def _short(
        self,
        query: tf.Tensor,
        has_blank: tf.Tensor,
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
        if self.reader:
            value, share = kinds.only_value(read["likeliest"], query), read["likeliest_probability"]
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
