"""The QA model's exam: blanks, ordinary questions, questions with no answer, and searches."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from components.evaluator.exam import Comparison, Exam, Figures, SavedModel
from components.evaluator.grouping import calibration_error, confidence_bin, frequency_band
from components.evaluator.intervals import Z, mean, share_figures
from components.evaluator.predictions import Predictions, Row
from components.tasks.qa.mistakes import confident_mistakes
from corpora import read
from corpora.questions import is_right
from corpora.records import BLANK, Question
from corpora.rejects import strict
from corpora.source import Source

SEARCH, QUESTION = "search", "question"
"""What an example is, if it was `made` from the text."""

_OF_ENTITY = {"prediction": "", "confidence": 0.0, "answered": False, "rank": 0}
_OF_ENTITY |= {"baseline_rank": 0, "answer_count": 0, "context_seen": False}
_OF_EXCERPT = ("excerpt", "source_ids", "source_passages", "answered", "confidence", "short")
_NO_ANSWER = "(no answer)"
_Way = Callable[[SavedModel, list[Row]], list[Row]]
_CLEAR_LOSS = 0.1  # On the made examples, which are few and easy.


def as_example(question: Question) -> Row:
    return {
        "question": question.text,
        "context": " ".join(question.context),
        "answer": question.answer,
        "other_answers": list(question.other_answers),
        "thread": question.thread,
        "sources": list(question.sources or ()),
        "holds": list(question.holds or ()),
        "made": "",
    }


def _searches(model: SavedModel) -> bool:
    return "search" in model.signatures and not model.call("search", [{"text": "a"}])[0]["problem"]


class QAExam(Exam):
    """A question is right if its `rank` is 1, or if it has no answer and is declined.

    That is its excerpt's if it has `sources` or `holds`, and otherwise its best answer's. Accuracy
    counts only those that have an answer, or declining everything would raise it. The made examples
    have figures of their own, and give the accuracy only where there are no others.
    The model is told each question's `thread`, so that it does not read the answer there.
    """

    features = as_example(Question("", (), ""))
    unit = "questions"
    names_are = "entities"
    marking = 2
    abilities = {"search": _searches}

    def mark(self, model: SavedModel, examples: Sequence[Row]) -> list[Row]:
        def marks_by(way: _Way) -> Iterator[Row]:
            return iter(way(model, [row for row in examples if _way_to_mark(row) is way]))

        ways, quotes = list(map(_way_to_mark, examples)), _quotes(model)
        with ThreadPoolExecutor() as pool:  # A signature's first call keeps one core busy.
            results = dict(zip(used := set(ways), pool.map(marks_by, used), strict=True))
        marks = [_OF_ENTITY | next(results[way]) for way in ways]
        for row, mark in zip(examples, marks, strict=True):
            mark["judged"] = bool(row["sources"] or row["holds"])
            mark["answerable"] = bool(row["answer"]) or mark["judged"]
            mark["in_context"] = not set(_answers(row)).isdisjoint(row["context"].split())
            mark["points"] = int(mark["rank"] == 1 if mark["answerable"] else not mark["answered"])
            mark["quotes"] = quotes
        return marks

    def scored(self, predictions: Predictions) -> Predictions:
        is_made = predictions["made"] != ""
        has_own = (predictions["answerable"] & ~is_made).any() or not is_made.any()
        return predictions.where(~is_made if has_own else predictions["made"] == SEARCH)

    def figures(self, predictions: Predictions) -> Figures:
        main, made = self.scored(predictions), predictions["made"]
        asked, unanswerable = main.where(main["answerable"]), main.where(~main["answerable"])
        rank, outside, judged = asked["rank"], ~asked["in_context"], asked["judged"]
        figures = qa_figures({key: asked[key] for key in ("rank", "baseline_rank", "confidence")})
        figures |= {
            "count": len(main),
            "count_answerable": len(asked),
            "count_judged": int(judged.sum()),
            "answered": mean(asked["answered"]),
            "unknown_answers": mean(rank[~judged] == 0),
            "count_outside_context": int(outside.sum()),
            **share_figures("accuracy_outside_context", rank[outside] == 1),
        }
        if judged.any():
            figures["right_source"] = mean(rank[judged] > 0)
            figures["right_when_answered"] = mean(rank[asked["answered"]] == 1)
        if unanswerable:
            figures["count_unanswerable"] = len(unanswerable)
            figures["declined"] = mean(unanswerable["points"])
        for kind in (SEARCH, QUESTION):
            if own := predictions.where(made == kind):
                figures |= {f"count_made_{kind}": len(own), f"made_{kind}": mean(own["points"])}
        return figures

    def slices(self, predictions: Predictions) -> dict[str, np.ndarray]:
        groups = {
            "answer_frequency": frequency_band(predictions["answer_count"]),
            "context_seen": np.where(predictions["context_seen"], "yes", "no"),
            "answer_in_context": np.where(predictions["in_context"], "yes", "no"),
        }
        is_asked = predictions["answerable"] & (predictions["made"] == "")
        groups = {n: np.where(is_asked & ~predictions["judged"], g, "") for n, g in groups.items()}
        bins = confidence_bin(predictions["confidence"]).astype(str)
        return groups | {"confidence_bin": np.where(is_asked, bins, "")}

    def compare(self, earlier: Predictions, candidate: Predictions) -> Comparison:
        """On the main questions, unless the made searches or questions show a clear, greater loss.

        What turning `quote` off takes away is no loss, so then only blanks and searches count.
        """
        made, is_main = candidate["made"], candidate["answerable"] & (candidate["made"] == "")
        quoted, quotes = earlier["quotes"].any(), candidate["quotes"].any()
        if quoted and not quotes:
            is_main &= np.array([BLANK in question for question in candidate["question"]], bool)
        parts = [is_main if is_main.any() else made == SEARCH, made == SEARCH]
        parts += [made == QUESTION] if quoted and quotes else []
        main, *others = (Exam.compare(self, earlier.where(p), candidate.where(p)) for p in parts)
        losses = [own for own in others if own.high < 0 and _change(own) <= -_CLEAR_LOSS]
        return min([main, *losses], key=_change)

    def chance(self, predictions: Predictions) -> float:
        """The accuracy of always giving the commonest right answer."""
        main = self.scored(predictions)
        counts = Counter(
            answer for row in main.where(~main["judged"]).examples for answer in _answers(row)
        )
        return max(counts.values(), default=0) / max(int(main["answerable"].sum()), 1)

    def summary(self, predictions: Predictions, figures: Figures) -> str:
        count, notes = figures["count_answerable"], []
        if (self.scored(predictions)["made"] == SEARCH).any():
            return f"the right post first for {figures['accuracy']:.1%} of {count:,} made searches"
        if not figures["count_judged"]:
            notes.append(f"counts alone: {figures['cc_accuracy']:.1%}")
        if 0 < figures["count_outside_context"] < count:
            notes.append(f"answer not in the context: {figures['accuracy_outside_context']:.1%}")
        if figures["count_judged"]:
            notes.append(f"a right source in three: {figures['right_source']:.1%}")
        if "declined" in figures:
            without = f"{figures['count_unanswerable']:,} with no answer"
            notes.append(f"{figures['declined']:.0%} declined of {without}")
        top5 = "" if figures["count_judged"] else f", top-5 {figures['top5']:.1%}"
        are_blanks = all(BLANK in question for question in self.scored(predictions)["question"])
        asked = f"{count:,} {'blanks' if are_blanks else 'questions'}"
        return f"accuracy {figures['accuracy']:.1%}{top5} on {asked} ({'; '.join(notes)})"

    def findings(self, model: SavedModel, predictions: Predictions) -> dict[str, Any]:
        return {"mistakes": confident_mistakes(model, predictions)}

    def names(self, model: SavedModel) -> list[str]:
        # The names start with an empty one, and go on past the answers to entities of the context.
        names, counts = (model.variable(name) for name in ("names", "answer_counts"))
        return [name.decode() for name in names[1 : len(counts)]]

    def describe(self, row: Row) -> tuple[str, str, str]:
        is_guess = row["prediction"] and (row["answerable"] or row["answered"])
        given = row["prediction"] if is_guess else _NO_ANSWER
        return (
            row["question"],
            " or ".join(row["holds"] or row["sources"] or _answers(row)) or _NO_ANSWER,
            given,
        )

    def read(self, kind: str, source: Source) -> Iterator[Row]:
        return map(as_example, strict(read.read_questions(source)))

    def evaluate(
        self, kind: str, model: SavedModel, examples: list[Row]
    ) -> tuple[Figures, Predictions]:
        figures, predictions = super().evaluate(kind, model, examples)
        return _measured(figures), predictions

    def overall(self, kind: str, files: Sequence[tuple[Figures, Predictions]]) -> Figures:
        return _measured(super().overall(kind, files))


def _way_to_mark(example: Row) -> _Way:
    if example["made"] == SEARCH:
        return _by_search
    return _by_excerpt if example["sources"] or example["holds"] else _by_entity


def _by_entity(model: SavedModel, examples: list[Row]) -> list[Row]:
    asked = [row | {"answer": answer} for row in examples for answer in _answers(row) or [""]]
    is_first_format = "exam" not in model.signatures
    signature = "evaluation" if is_first_format else "exam"
    results, marks = iter(model.call(signature, asked, _OF_ENTITY)), []
    for row in examples:
        own = [next(results) for _ in _answers(row) or [""]]
        marks.append(min(own, key=lambda result: result["rank"] or np.inf))
        marks[-1]["baseline_rank"] = min(filter(None, _column(own, "baseline_rank")), default=0)
    if is_first_format:
        for mark, given in zip(marks, model.call("serving_default", examples), strict=True):
            mark |= {"prediction": given["answers"][0], "answered": bool(given["answers"][0])}
    return marks


def _by_excerpt(model: SavedModel, examples: list[Row]) -> list[Row]:
    """The rank is 1 for a right excerpt, and otherwise 1 + the place of the first right source."""
    marks = []
    for row, given in zip(examples, model.call("explain", examples, _OF_EXCERPT), strict=True):
        ids, texts = given.get("source_ids", [""]), given.get("source_passages", [""])
        # A model that shows no text is judged by its sources alone.
        holds, excerpt = row["holds"] if texts[0] else None, given.get("excerpt", "")
        shown = zip([ids[0], *ids], [excerpt, *texts], strict=True)
        right = [is_right(row["sources"], holds, post, text) for post, text in shown]
        marks.append(
            {key: given[key] for key in ("answered", "confidence") if key in given}
            | {"prediction": excerpt or ids[0], "rank": right.index(True) + 1 if any(right) else 0}
        )
    return marks


def _by_search(model: SavedModel, examples: list[Row]) -> list[Row]:
    if "search" not in model.signatures:
        return [{} for _ in examples]
    found = model.call("search", [{"text": row["question"]} for row in examples], ["ids"])
    marks = []
    for row, given in zip(examples, found, strict=True):
        rank = next((n for n, post in enumerate(given["ids"], 1) if post in row["sources"]), 0)
        marks.append(
            {"prediction": given["ids"][0], "answered": bool(given["ids"][0]), "rank": rank}
        )
    return marks


def _quotes(model: SavedModel) -> bool:
    """Whether it gives excerpts."""
    return "post" in model.signatures and bool(model.variable("quotes"))


def _change(found: Comparison) -> float:
    return found.candidate_score - found.score


def _measured(figures: Figures) -> Figures:
    """Leaves out the shares of no questions, which would read as 0%."""
    unmeasured: tuple[str, ...] = ()
    if not figures["count_outside_context"]:
        unmeasured = ("accuracy_outside_context",)
    if figures["count_judged"] == figures["count_answerable"]:
        unmeasured = ("accuracy_outside_context", "cc_", "unknown_answers", "top5", "mrr")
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
