import numpy as np
import pytest

from components.evaluator.predictions import Predictions
from components.tasks.qa.exam import QAExam, qa_figures


class Model:
    """Ranks sbt, then maven. It declines a question that ends in "?", or is asked of thread t."""

    signatures = ("exam",)

    def call(self, signature, rows, only):
        return [
            {
                "rank": {"sbt": 1, "maven": 2}.get(row["answer"], 0),
                "baseline_rank": {"maven": 1}.get(row["answer"], 0),
                "prediction": "sbt",
                "answered": row["question"] != "?" and row["thread"] != "t",
                "confidence": 0.5,
            }
            for row in rows
        ]


def test_several_answers_no_answer_and_an_answer_in_the_context():
    exam = QAExam()
    examples = [
        exam.features | given
        for given in (
            {"answer": "ant", "other_answers": ["maven", "sbt"]},
            {"answer": "sbt", "context": "scala sbt"},
            {"answer": "ant"},
            {"question": "?"},
            {"thread": "t"},
            {},
        )
    ]
    predictions = Predictions(examples, exam.mark(Model(), examples))
    assert predictions["points"].tolist() == [1, 1, 0, 1, 1, 0]
    expected = {
        "count": 6,
        "accuracy": 2 / 3,
        "accuracy_outside_context": 1 / 2,
        "answered": 1,
        "declined": 2 / 3,
        "unknown_answers": 1 / 3,
        "cc_accuracy": 1 / 3,
    }
    assert {key: exam.figures(predictions)[key] for key in expected} == pytest.approx(expected)
    assert exam.chance(predictions) == 2 / 3
    assert exam.compare(predictions, predictions).examples == 3
    figures, _ = exam.evaluate("questions", Model(), examples[3:])
    assert figures["declined"] == 2 / 3 and "accuracy" not in figures


class Reading:
    """Its sources are a.md and b.md, and its excerpt is the first sentence of a.md."""

    signatures = ("exam", "explain", "search", "post")

    def __init__(self, quotes=True, searches=True):
        self._quotes, self._ids = quotes, ["a.md", "b.md"] if searches else ["", ""]

    def variable(self, name):
        return self._quotes

    def call(self, signature, rows, only=()):
        texts = ["Run it. Add --fast.", "Wait."] if self._quotes else ["", ""]
        found = {"source_ids": self._ids, "source_passages": texts, "excerpt": texts[0][:7]}
        found |= {"answered": True, "confidence": 0.5}
        if signature == "search":
            found = {"ids": self._ids, "problem": "" if self._ids[0] else "No passages."}
        return [{"rank": 1, "baseline_rank": 0} if signature == "exam" else found for _ in rows]


def marked(model, examples):
    examples = [QAExam.features | example for example in examples]
    return Predictions(examples, QAExam().mark(model, examples))


def test_sources_and_phrases_judge_the_excerpt():
    examples = [
        {"holds": ["RUN  it"]},
        {"sources": ["a.md"]},
        {"holds": ["--fast"]},
        {"sources": ["b.md"]},
        {"sources": ["b.md"], "holds": ["Run it"]},
    ]
    predictions = marked(Reading(), examples)
    assert predictions["rank"].tolist() == [1, 1, 2, 3, 0]
    figures = QAExam().figures(predictions)
    assert (figures["accuracy"], figures["right_source"]) == (2 / 5, 4 / 5)


def test_losing_search_is_a_large_loss_and_losing_quotes_is_none():
    examples = [{"question": "_blank_", "answer": "sbt"}] * 1000 + [{"holds": ["Run"]}] * 100
    examples += [{"made": "search", "sources": ["a.md"]}] * 20
    examples += [{"made": "question", "holds": ["Run"]}] * 20
    exam, whole = QAExam(), marked(Reading(), examples)
    unquoted = exam.compare(whole, marked(Reading(quotes=False), examples))
    assert (unquoted.score, unquoted.candidate_score) == (1, 1)
    blind = exam.compare(whole, marked(Reading(quotes=False, searches=False), examples))
    assert (blind.score, blind.candidate_score, blind.examples) == (1, 0, 20)
    assert exam.abilities["search"](Reading()) and not exam.abilities["search"](
        Reading(searches=False)
    )
    assert exam.figures(whole)["count"] == 1100
    assert exam.figures(marked(Reading(), examples[1100:]))["count"] == 20


def test_ranks_and_calibration():
    figures = qa_figures(
        {
            "rank": np.array([1, 5, 6, 0]),
            "baseline_rank": np.array([0, 1, 1, 2]),
            "confidence": np.array([1.0, 0.9, 0.2, 0.0]),
        }
    )
    assert (figures["accuracy"], figures["top5"]) == (0.25, 0.5)
    assert figures["mrr"] == pytest.approx((1 + 1 / 5 + 1 / 6 + 0) / 4)
    assert (figures["cc_accuracy"], figures["cc_top5"], figures["cc_mrr"]) == (0.5, 0.75, 0.625)
    # The top bin claims 1.9 right answers and has 1; the third claims 0.2 and has none.
    assert figures["ece"] == pytest.approx((0.9 + 0.2) / 4)


def test_mrr_interval():
    rank = np.array([1, 0] * 50)
    figures = qa_figures({"rank": rank, "baseline_rank": rank, "confidence": np.zeros(100)})
    half = 1.96 * 0.5 / 99**0.5
    assert (figures["mrr_low"], figures["mrr_high"]) == pytest.approx(
        (0.5 - half, 0.5 + half), 1e-4
    )
