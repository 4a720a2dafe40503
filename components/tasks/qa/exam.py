"""The QA model's exam: questions with one right answer, several or none."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from components.evaluator.exam import Comparison, Exam, Figures, SavedModel
from components.evaluator.grouping import calibration_error, confidence_bin, frequency_band
from components.evaluator.intervals import Z, mean, share_figures
from components.evaluator.predictions import Predictions, Row
from components.tasks.qa.mistakes import confident_mistakes
from corpora import read
from corpora.records import Question
from corpora.rejects import strict
from corpora.source import Source

_MARKS = (
    *("prediction", "confidence", "answered", "rank", "baseline_rank"),
    *("answer_count", "context_seen"),
)
_NO_ANSWER = "(no answer)"


def as_example(question: Question) -> Row:
    return {
        "question": question.text,
        "context": " ".join(question.context),
        "answer": question.answer,
        "other_answers": list(question.other_answers),
        "thread": question.thread,
    }


class QAExam(Exam):
    """A question is right if one of its answers ranks first, or if it has none and is declined.

    Accuracy counts only those that have an answer, or declining everything would raise it.
    The model is told each question's `thread`, so that it does not read the answer there.
    """

    features = {"question": "", "context": "", "answer": "", "other_answers": [], "thread": ""}
    unit = "questions"
    names_are = "entities"

    def mark(self, model: SavedModel, examples: Sequence[Row]) -> list[Row]:
        asked = [row | {"answer": answer} for row in examples for answer in _answers(row) or [""]]
        is_first_format = "exam" not in model.signatures
        signature = "evaluation" if is_first_format else "exam"
        results, marks = iter(model.call(signature, asked, _MARKS)), []
        for row in examples:
            own = [next(results) for _ in _answers(row) or [""]]
            marks.append(min(own, key=lambda result: result["rank"] or np.inf))
            marks[-1]["baseline_rank"] = min(filter(None, _column(own, "baseline_rank")), default=0)
        if is_first_format:
            for mark, given in zip(marks, model.call("serving_default", examples), strict=True):
                mark["prediction"] = given["answers"][0]
        for row, mark in zip(examples, marks, strict=True):
            mark.setdefault("answered", bool(mark["prediction"]))
            mark["answerable"] = bool(row["answer"])
            mark["in_context"] = not set(_answers(row)).isdisjoint(row["context"].split())
            mark["points"] = int(mark["rank"] == 1 if mark["answerable"] else not mark["answered"])
        return marks

    def figures(self, predictions: Predictions) -> Figures:
        asked, unanswerable = (
            predictions.where(predictions["answerable"]),
            predictions.where(~predictions["answerable"]),
        )
        rank, outside = asked["rank"], ~asked["in_context"]
        figures = qa_figures({key: asked[key] for key in ("rank", "baseline_rank", "confidence")})
        figures |= {
            "count": len(predictions),
            "count_answerable": len(asked),
            "answered": mean(asked["answered"]),
            "unknown_answers": mean(rank == 0),
            "count_outside_context": int(outside.sum()),
            **share_figures("accuracy_outside_context", rank[outside] == 1),
        }
        if unanswerable:
            figures["count_unanswerable"] = len(unanswerable)
            figures["declined"] = mean(unanswerable["points"])
        return figures

    def slices(self, predictions: Predictions) -> dict[str, np.ndarray]:
        groups = {
            "answer_frequency": frequency_band(predictions["answer_count"]),
            "context_seen": np.where(predictions["context_seen"], "yes", "no"),
            "answer_in_context": np.where(predictions["in_context"], "yes", "no"),
            "confidence_bin": confidence_bin(predictions["confidence"]).astype(str),
        }
        return {
            name: np.where(predictions["answerable"], each, "") for name, each in groups.items()
        }

    def compare(self, earlier: Predictions, candidate: Predictions) -> Comparison:
        answerable = candidate["answerable"]
        return super().compare(earlier.where(answerable), candidate.where(answerable))

    def chance(self, predictions: Predictions) -> float:
        """The accuracy of always giving the commonest right answer."""
        counts = Counter(answer for row in predictions.examples for answer in _answers(row))
        return max(counts.values(), default=0) / max(int(predictions["answerable"].sum()), 1)

    def summary(self, predictions: Predictions, figures: Figures) -> str:
        count, notes = figures["count_answerable"], [f"counts alone: {figures['cc_accuracy']:.1%}"]
        if 0 < figures["count_outside_context"] < count:
            notes.append(f"answer not in the context: {figures['accuracy_outside_context']:.1%}")
        if "declined" in figures:
            without = f"{figures['count_unanswerable']:,} with no answer"
            notes.append(f"{figures['declined']:.0%} declined of {without}")
        return (
            f"accuracy {figures['accuracy']:.1%}, top-5 {figures['top5']:.1%} on {count:,} "
            f"questions ({'; '.join(notes)})"
        )

    def findings(self, model: SavedModel, predictions: Predictions) -> dict[str, Any]:
        return {"mistakes": confident_mistakes(model, predictions)}

    def names(self, model: SavedModel) -> list[str]:
        # The names start with an empty one, and go on past the answers to entities of the context.
        names, counts = (model.variable(name) for name in ("names", "answer_counts"))
        return [name.decode() for name in names[1 : len(counts)]]

    def describe(self, row: Row) -> tuple[str, str, str]:
        is_guess = row["prediction"] and (row["answerable"] or row["answered"])
        given = row["prediction"] if is_guess else _NO_ANSWER
        return row["question"], " or ".join(_answers(row)) or _NO_ANSWER, given

    def read(self, kind: str, source: Source) -> Iterator[Row]:
        return map(as_example, strict(read.read_questions(source)))

    def evaluate(
        self, kind: str, model: SavedModel, examples: list[Row]
    ) -> tuple[Figures, Predictions]:
        figures, predictions = super().evaluate(kind, model, examples)
        return _measured(figures), predictions

    def overall(self, kind: str, files: Sequence[tuple[Figures, Predictions]]) -> Figures:
        return _measured(super().overall(kind, files))


def _measured(figures: Figures) -> Figures:
    """Leaves out the shares of no questions, which would read as 0%."""
    unmeasured: tuple[str, ...] = ()
    if not figures["count_outside_context"]:
        unmeasured = ("accuracy_outside_context",)
    if not figures["count_answerable"]:
        return {key: value for key, value in figures.items() if key.startswith(("count", "decl"))}
    return {key: value for key, value in figures.items() if not key.startswith(unmeasured)}


def qa_figures(columns: Mapping[str, np.ndarray]) -> Figures:
    """Accuracy, top-5 and MRR with 95% intervals, for the model and for `cc`, and calibration."""
    rank, confidence = columns["rank"], columns["confidence"]
    baseline = _rank_figures(columns["baseline_rank"])
    return {
        "count": len(rank),
        **_rank_figures(rank),
        **{f"cc_{name}": value for name, value in baseline.items()},
        "confidence": mean(confidence),
        "ece": calibration_error(confidence, rank == 1),
    }


def _answers(example: Row) -> list[str]:
    return [answer for answer in (example["answer"], *example["other_answers"]) if answer]


def _column(rows: list[Row], key: str) -> list[Any]:
    return [row[key] for row in rows]


def _rank_figures(rank: np.ndarray) -> Figures:
    """A rank of 0 stands for an answer that the model cannot give."""
    reciprocal = (rank > 0) / np.maximum(rank, 1)
    mrr = mean(reciprocal)
    half = Z * float(reciprocal.std(ddof=1)) / len(rank) ** 0.5 if len(rank) > 1 else 1.0
    return {
        **share_figures("accuracy", rank == 1),
        **share_figures("top5", (rank >= 1) & (rank <= 5)),
        "mrr": mrr,
        "mrr_low": max(mrr - half, 0.0),
        "mrr_high": min(mrr + half, 1.0),
    }
