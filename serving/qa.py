"""The question-answering SavedModel: raw text in; excerpts, names and sources out."""

import os
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from keras_models.answering.model import SOURCE_OUTPUTS, SOURCES, TEXT_OUTPUTS, Answerer
from keras_models.exported import Exported
from keras_models.qa.case import CASE, ENCODER
from keras_models.qa.features import triggers
from keras_models.qa.features.featuriser import CONTEXT_BYTES, NO_BLANK, near_blank
from keras_models.qa.scorers.cooccurrence import log_lift
from keras_models.tables import at, stored, widened
from keras_models.text.synonyms import Synonyms
from keras_models.text.tokenizer import BLANK
from serving import keras_file
from serving.export import save, strings
from serving.limits import MAX_QUERY_CHARACTERS
from serving.near_names import NearNames
from serving.qa_facts import ServedFacts
from serving.qa_search import NO_PASSAGES, ServedSearch
from serving.slices import Columns, in_slices

WIDTH = 10
WIDE = 100

TOO_LONG = f"The question is longer than the limit of {MAX_QUERY_CHARACTERS:,} characters."
CONTEXT_CUT = f"Only the first {CONTEXT_BYTES:,} bytes of the context were read."

_WINDOW = ("words", "entities", "in_context", "context", "has_blank")
_ASKED = ("question", "context", "thread", "tags", "under")
_REPLY = (*TEXT_OUTPUTS, *SOURCE_OUTPUTS, "answered", "confidence", "problem")


class ServedQA(tf.Module):
    """The signatures of a trained model. A row's result does not depend on its batch-mates.

    Args:
        model: None for one that has no entities.
        answerer: None for one that only fills in blanks.
    """

    def __init__(
        self, model: CASE | None, answerer: Answerer | None, samples: Sequence[str]
    ) -> None:
        super().__init__()
        self.answerer = answerer
        self.passages = ServedSearch(answerer.retriever if answerer else None, samples)
        self.quotes = stored(bool(answerer and answerer.reader), tf.bool)
        self._model = self.facts = None
        entities, spelt, prior, counts, synonyms = [""], {}, np.ones(1), np.ones(0), Synonyms({})
        if model:
            self._model, self.featuriser = Exported(model), model.featuriser
            self.counts, synonyms = model.count_lookup, model.featuriser.synonyms
            self.facts = ServedFacts(model) if model.settings.memories else None
            entities, spelt = model.vocabulary.entities, model.vocabulary.display_names
            prior, counts = model.counts.prior, model.counts.answer_counts
        self.near_names = NearNames(entities if model else [], synonyms)
        self.names = stored(["", *entities], tf.string)
        self.spellings = stored([spelt.get(name, "") for name in ["", *entities]], tf.string)
        self.prior = stored(prior, tf.float32)
        self.answer_counts = stored(np.append(0, counts).astype(np.int64), tf.int64)

    @tf.function(input_signature=strings("question", "context"), autograph=False)
    def serving_default(self, question: tf.Tensor, context: tf.Tensor) -> Columns:
        found = self.explain(question, context)
        return {name: found[name] for name in ("answers", "probabilities", "warning", *_REPLY)}

    @tf.function(input_signature=strings("question", "context"), autograph=False)
    def explain(self, question: tf.Tensor, context: tf.Tensor) -> Columns:
        """Adds each logit's shares, and the context that was used."""
        return _narrowed(self.wide(question, context))

    @tf.function(input_signature=strings("question", "context"), autograph=False)
    def wide(self, question: tf.Tensor, context: tf.Tensor) -> Columns:
        """`explain` with `WIDE` answers."""
        return self._asked(question, context, tf.zeros_like(question), tf.zeros_like(question))

    @tf.function(input_signature=strings("question", "context", "tags", "under"), autograph=False)
    def ask_filtered(
        self, question: tf.Tensor, context: tf.Tensor, tags: tf.Tensor, under: tf.Tensor
    ) -> Columns:
        """`explain`, from the posts that have all the `tags` and whose ids start with `under`."""
        return _narrowed(self._asked(question, context, tags, under))

    @tf.function(
        input_signature=strings("question", "context", "answer", "thread"), autograph=False
    )
    def exam(
        self, question: tf.Tensor, context: tf.Tensor, answer: tf.Tensor, thread: tf.Tensor
    ) -> Columns:
        """Where the right answer ranks, here and with `cc`: 1 is first, and 0 is nowhere.

        Nothing is read from the `thread` that a question was made from.
        """
        nothing, wanted = tf.zeros_like(question), tf.zeros_like(question, tf.int64)
        if self._model:
            wanted = self.featuriser.entity(answer)
            wanted = tf.where(wanted <= self.prior.shape[0], wanted, 0)
        best = self._answer(question, context, thread, nothing, nothing, wanted, False)
        baseline_rank, context_seen = wanted, wanted > 0
        if self._model:
            found = self.counts.evidence([triggers.COOCCURRENCE], {"context": best["context"]})
            baseline = tf.math.log(self.prior) + log_lift(found["ratios"][:, 0])
            baseline_rank = tf.where(best["rank"] > 0, _rank(baseline, wanted), 0)
            # Whether any answer was counted with any of the context's entities.
            context_seen = found["support"][:, 0] > 0
        return {
            **_narrowed(self._explained(best)),
            "rank": best["rank"],
            "baseline_rank": baseline_rank,
            "prediction": tf.gather(self.names, best["ids"][:, 0]),
            "answered": best["answered"],
            "confidence": best["probabilities"][:, 0],
            "answer_count": tf.gather(self.answer_counts, wanted),
            "context_seen": context_seen,
        }

    def _explained(self, best: Columns) -> Columns:
        used = tf.strings.reduce_join(tf.gather(self.names, best["context"]), 1, separator=" ")
        return {
            "answers": tf.gather(self.names, best["ids"]),
            "probabilities": best["probabilities"],
            **{name: c for name, c in best.items() if name.endswith(("_scores", "_evidence"))},
            "spellings": tf.gather(self.spellings, best["ids"]),
            "context": tf.strings.strip(tf.strings.regex_replace(used, " +", " ")),
        }

    def _asked(
        self, question: tf.Tensor, context: tf.Tensor, tags: tf.Tensor, under: tf.Tensor
    ) -> Columns:
        thread, wanted = tf.zeros_like(question), tf.zeros_like(question, tf.int64)
        best = self._answer(question, context, thread, tags, under, wanted, True)
        return {
            **self._explained(best),
            "warning": tf.where(tf.strings.length(context) > CONTEXT_BYTES, CONTEXT_CUT, ""),
            **{name: best[name] for name in _REPLY},
            **(self.facts({name: best[name] for name in _WINDOW}) if self.facts else {}),
        }

    @tf.function(
        input_signature=[
            *strings(*_ASKED),
            tf.TensorSpec([None], tf.int64),
            tf.TensorSpec([], tf.bool),
        ],
        autograph=False,
    )
    def _answer(
        self,
        question: tf.Tensor,
        context: tf.Tensor,
        thread: tf.Tensor,
        tags: tf.Tensor,
        under: tf.Tensor,
        wanted: tf.Tensor,
        reads_blanks: tf.Tensor,
    ) -> Columns:
        """What every signature is made from, so that the SavedModel holds the graph once."""

        def answer(rows: Columns) -> Columns:
            windows, shares = self._of_blanks(rows["question"], rows["context"])
            if self.answerer:
                is_long = tf.strings.length(rows["question"], "UTF8_CHAR") > MAX_QUERY_CHARACTERS
                is_long &= windows["problem"] == NO_BLANK
                rows = rows | {"question": tf.where(is_long, "", rows["question"])}
                working = self.answerer(rows, shares, reads_blanks)
                reply, parts = working.outputs, _parts(working.shares, shares)
                reply["problem"] = tf.where(is_long, TOO_LONG, reply["problem"])
            else:
                reply, parts = {}, _parts(shares, shares)
            scores = [own for name, own in parts.items() if name.endswith("_scores")]
            logs = tf.nn.log_softmax(tf.add_n(scores))
            reply = reply or self._without_passages(windows, logs)
            is_valid = (reply["problem"] == "") & bool(self._model)
            best = _best(logs, parts, is_valid, rows["wanted"])
            return best | reply | {name: windows[name] for name in _WINDOW if name in windows}

        sizes = [self._model().rows_at_once] if self._model else []
        sizes += [self.answerer.retriever.rows_at_once] if self.answerer else []
        rows = dict(zip(_ASKED, (question, context, thread, tags, under), strict=True))
        return in_slices(answer, rows | {"wanted": wanted}, min(sizes))

    def _of_blanks(self, question: tf.Tensor, context: tf.Tensor) -> tuple[Columns, Columns]:
        """CASE's windows, and the shares of its logits. Without a blank it is not run."""
        shape = [tf.size(question), self.prior.shape[0]]
        if not self._model:
            found = {"problem": near_blank(question)[1], "context": tf.zeros(shape, tf.int64)}
            return found, dict.fromkeys(("sentence", "context"), tf.zeros(shape))
        found = self.featuriser(question, context)
        windows = {name: found[name] for name in (*_WINDOW, "context_words")}
        explain = tf.function(self._model().explain, autograph=False).get_concrete_function(windows)
        return found, tf.cond(
            tf.reduce_any(windows["has_blank"]),
            lambda: explain(windows),
            lambda: dict.fromkeys(explain.structured_outputs, tf.zeros(shape)),
        )

    def _without_passages(self, windows: Columns, logs: tf.Tensor) -> Columns:
        """What stands for an `Answerer`'s outputs in a model that only fills in blanks."""
        problem, has_blank = windows["problem"], windows["has_blank"]
        return {
            **dict.fromkeys(TEXT_OUTPUTS, tf.zeros_like(problem)),
            **dict.fromkeys(SOURCE_OUTPUTS, tf.fill([tf.size(problem), SOURCES], "")),
            "answered": has_blank,
            "confidence": tf.where(has_blank, tf.exp(tf.reduce_max(logs, axis=1)), 0.0),
            "problem": tf.where(problem == NO_BLANK, f"{NO_BLANK} {NO_PASSAGES}", problem),
        }


def _parts(shares: Columns, of_case: Columns) -> Columns:
    """CASE's own shares as `_scores`; the others as `_evidence`, which the sentence's includes."""
    first = [name for name in of_case if name != ENCODER]
    evidence = {f"{name}_evidence": own for name, own in shares.items() if name not in first}
    scores = {f"{name}_scores": shares[name] for name in first}
    scores["sentence_scores"] = tf.add_n([scores["sentence_scores"], *evidence.values()])
    return scores | evidence


def _narrowed(found: Columns) -> Columns:
    return {name: c[:, :WIDTH] if c.shape[1:] == [WIDE] else c for name, c in found.items()}


def _best(logs: tf.Tensor, parts: Columns, is_valid: tf.Tensor, wanted: tf.Tensor) -> Columns:
    """The `WIDE` likeliest candidates' `ids` (+ 1), `probabilities` and `parts`, and a `rank`.

    Args:
        logs: The log probabilities, `[batch, candidates]`, as each of the `parts` is.
        is_valid: False for the rows that get only zeros.
    """
    top, ids = tf.math.top_k(logs, min(WIDE, logs.shape[1]))
    cells = tf.range(tf.shape(ids)[0])[:, None] * logs.shape[1] + ids
    best = {name: tf.gather(tf.reshape(part, [-1]), cells) for name, part in parts.items()}
    best |= {"probabilities": tf.exp(top), "ids": ids + 1}
    best = {name: widened(c, is_valid, WIDE) for name, c in best.items()}
    return best | {"rank": tf.where(is_valid, _rank(logs, wanted), 0)}


def _rank(logits: tf.Tensor, wanted: tf.Tensor) -> tf.Tensor:
    """The place of answer `wanted - 1`, or 0 for 0. Ties go to the lower id, as in `top_k`."""
    index = tf.maximum(wanted - 1, 0)[:, None]
    own = at(logits, index)
    earlier = tf.range(tf.shape(logits, tf.int64)[1]) < index
    ahead = tf.where(earlier, logits >= own, logits > own)
    ranked = (wanted > 0) & tf.math.is_finite(own[:, 0])
    return tf.where(ranked, 1 + tf.reduce_sum(tf.cast(ahead, tf.int64), 1), 0)


def export(
    model: CASE | None,
    path: str | os.PathLike[str],
    answerer: Answerer | None = None,
    samples: Sequence[str] = (),
) -> None:
    """Writes the SavedModel, with the model's `.keras` file inside it."""
    with tf.device("/CPU:0"):
        if model:
            model = model.copy()
            keras_file.write(model, path)
            model.network.backbone.fix_answer_vectors()
        module = ServedQA(model, answerer, samples)
    own = ("serving_default", "explain", "wide", "ask_filtered", "exam")
    of_passages = ("search", "search_filtered", "encode", "post", "samples")
    signatures = {name: getattr(module, name) for name in own}
    signatures |= {name: getattr(module.passages, name) for name in of_passages}
    signatures["names"] = module.near_names.__call__
    name = model.answers[0] if model else "it"
    texts = {"question": f"{name} is like {BLANK}.", "tags": "", "under": "", "role": "query"}
    warmup = {
        key: {spec.name: [texts.get(spec.name, name)] for spec in function.input_signature}
        for key, function in signatures.items()
        if key != "exam"  # Only the gate calls it.
    }
    save(module, signatures, path, "qa", warmup)
