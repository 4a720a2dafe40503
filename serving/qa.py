"""The question-answering SavedModel: raw text in, names and sources out."""

import os
from collections.abc import Sequence

import numpy as np
import tensorflow as tf

from keras_models.answering import sources
from keras_models.answering.model import Answerer
from keras_models.exported import Exported
from keras_models.qa.case import CASE
from keras_models.qa.features import triggers
from keras_models.qa.features.featuriser import CONTEXT_BYTES, NO_BLANK
from keras_models.qa.scorers.cooccurrence import log_lift
from keras_models.tables import stored, widened
from keras_models.text.tokenizer import BLANK
from serving import keras_file
from serving.export import save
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


def _strings(*names: str) -> list[tf.TensorSpec]:
    return [tf.TensorSpec([None], tf.string, name=name) for name in names]


class ServedQA(tf.Module):
    """The signatures of a trained model. A row's result does not depend on its batch-mates."""

    def __init__(self, model: CASE, answerer: Answerer | None, samples: Sequence[str]) -> None:
        super().__init__()
        self._model, self.featuriser = Exported(model), model.featuriser
        self.counts = model.count_lookup
        self.answerer = answerer
        self.passages = ServedSearch(answerer.retriever if answerer else None, samples)
        vocabulary = model.vocabulary
        self.near_names = NearNames(vocabulary.entities, self.featuriser.synonyms)
        self.facts = ServedFacts(model) if model.settings.memories else None
        names = ["", *vocabulary.entities]
        self.names = stored(names, tf.string)
        self.spellings = stored([vocabulary.display_names.get(n, "") for n in names], tf.string)
        self.prior = stored(model.counts.prior, tf.float32)
        self.answer_counts = stored(np.append(0, model.counts.answer_counts), tf.int64)

    @tf.function(input_signature=_strings("question", "context"), autograph=False)
    def serving_default(self, question: tf.Tensor, context: tf.Tensor) -> Columns:
        best = self._asked(question, context, with_sources=False)
        answers = tf.gather(self.names, best["ids"][:, :WIDTH])
        probabilities = best["probabilities"][:, :WIDTH]
        return {"answers": answers, "probabilities": probabilities, "warning": _warning(context)}

    @tf.function(input_signature=_strings("question", "context"), autograph=False)
    def explain(self, question: tf.Tensor, context: tf.Tensor) -> Columns:
        """Adds each logit's shares, the context used, `answered`, the sources and `problem`."""
        return _narrowed(self.wide(question, context))

    @tf.function(input_signature=_strings("question", "context"), autograph=False)
    def wide(self, question: tf.Tensor, context: tf.Tensor) -> Columns:
        """`explain` with `WIDE` answers."""
        best = self._asked(question, context, with_sources=True)
        return {
            **self._explained(best),
            "warning": _warning(context),
            **{name: best[name] for name in ("answered", "problem", *sources.OUTPUTS)},
            **(self.facts({name: best[name] for name in _WINDOW}) if self.facts else {}),
        }

    @tf.function(
        input_signature=_strings("question", "context", "answer", "thread"), autograph=False
    )
    def exam(
        self, question: tf.Tensor, context: tf.Tensor, answer: tf.Tensor, thread: tf.Tensor
    ) -> Columns:
        """Where the right answer ranks, here and with `cc`: 1 is first, and 0 is nowhere.

        Nothing is read from the `thread` that a question was made from.
        """
        wanted = self.featuriser.entity(answer)
        wanted = tf.where(wanted <= self.prior.shape[0], wanted, 0)
        best = self._answer(question, context, thread, wanted, False)
        found = self.counts.evidence([triggers.COOCCURRENCE], {"context": best["context"]})
        baseline = tf.math.log(self.prior) + log_lift(found["ratios"][:, 0])
        return {
            **_narrowed(self._explained(best)),
            "rank": best["rank"],
            "baseline_rank": tf.where(best["rank"] > 0, _rank(baseline, wanted), 0),
            "prediction": tf.gather(self.names, best["ids"][:, 0]),
            "answered": best["answered"],
            "confidence": best["probabilities"][:, 0],
            "answer_count": tf.gather(self.answer_counts, wanted),
            # Whether any answer was counted with any of the context's entities.
            "context_seen": found["support"][:, 0] > 0,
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

    def _asked(self, question: tf.Tensor, context: tf.Tensor, with_sources: bool) -> Columns:
        thread, wanted = tf.zeros_like(question), tf.zeros_like(question, tf.int64)
        return self._answer(question, context, thread, wanted, with_sources)

    @tf.function(
        input_signature=[
            *_strings("question", "context", "thread"),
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
        wanted: tf.Tensor,
        with_sources: tf.Tensor,
    ) -> Columns:
        """What every signature is made from, so that the SavedModel holds the graph once."""

        def answer(rows: Columns) -> Columns:
            found = self.featuriser(rows["question"], rows["context"])
            shares = self._of_blanks(found)
            if self.answerer:
                is_long = tf.strings.length(rows["question"], "UTF8_CHAR") > MAX_QUERY_CHARACTERS
                is_long &= found["problem"] == NO_BLANK
                rows = rows | {"question": tf.where(is_long, "", rows["question"])}
                added, shares = self.answerer.score(rows, shares, with_sources)
                added["problem"] = tf.where(is_long, TOO_LONG, added["problem"])
            else:
                added = _without_passages(found, shares)
            found |= added
            parts = {f"{name}_scores": share for name, share in shares.items()}
            parts |= {name: c for name, c in found.items() if name.endswith("_evidence")}
            best = _best(found["log_probabilities"], parts, found["problem"] == "", rows["wanted"])
            return best | {n: found[n] for n in (*_WINDOW, *sources.OUTPUTS, "answered", "problem")}

        size = self._model().rows_at_once
        size = min(size, self.answerer.retriever.rows_at_once) if self.answerer else size
        rows = {"question": question, "context": context, "thread": thread, "wanted": wanted}
        return in_slices(answer, rows, size)

    def _of_blanks(self, windows: Columns) -> Columns:
        """The shares of CASE's logits. They count only for a blank, so without one they are 0."""
        windows = {name: windows[name] for name in (*_WINDOW, "context_words")}
        explain = tf.function(self._model().explain, autograph=False).get_concrete_function(windows)
        shape = [tf.size(windows["has_blank"]), self.prior.shape[0]]
        return tf.cond(
            tf.reduce_any(windows["has_blank"]),
            lambda: explain(windows),
            lambda: dict.fromkeys(explain.structured_outputs, tf.zeros(shape)),
        )


def _warning(context: tf.Tensor) -> tf.Tensor:
    return tf.where(tf.strings.length(context) > CONTEXT_BYTES, CONTEXT_CUT, "")


def _narrowed(found: Columns) -> Columns:
    return {name: c[:, :WIDTH] if c.shape[1:] == [WIDE] else c for name, c in found.items()}


def _without_passages(found: Columns, shares: Columns) -> Columns:
    """What stands for an `Answerer`'s results in a model that only fills in blanks."""
    problem = found["problem"]
    return {
        **sources.none(tf.size(problem)),
        "log_probabilities": tf.nn.log_softmax(tf.add_n([*shares.values()])),
        "answered": found["has_blank"],
        "problem": tf.where(problem == NO_BLANK, f"{NO_BLANK} {NO_PASSAGES}", problem),
    }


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
    own = tf.gather(logits, index, batch_dims=1)
    earlier = tf.range(tf.shape(logits, tf.int64)[1]) < index
    ahead = tf.where(earlier, logits >= own, logits > own)
    ranked = (wanted > 0) & tf.math.is_finite(own[:, 0])
    return tf.where(ranked, 1 + tf.reduce_sum(tf.cast(ahead, tf.int64), 1), 0)


def export(
    model: CASE,
    path: str | os.PathLike[str],
    answerer: Answerer | None = None,
    samples: Sequence[str] = (),
) -> None:
    """Writes the SavedModel, with the model's `.keras` file inside it."""
    with tf.device("/CPU:0"):
        model = model.copy()
        keras_file.write(model, path)
        model.network.backbone.fix_answer_vectors()
        module = ServedQA(model, answerer, samples)
    signatures = {
        "serving_default": module.serving_default,
        "explain": module.explain,
        "wide": module.wide,
        "exam": module.exam,
        "names": module.near_names.__call__,
        "search": module.passages.search,
        "samples": module.passages.samples,
    }
    name = model.answers[0]
    request = {"question": [f"{name} is like {BLANK}."], "context": [name]}
    warmup = {"serving_default": request, "explain": request, "names": {"name": [name]}}
    warmup["search"] = {"text": [name]}
    save(module, signatures, path, "qa", warmup)
