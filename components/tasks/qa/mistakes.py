"""The questions that a model gets wrong while it is most sure."""

from components.evaluator.exam import SavedModel
from components.evaluator.predictions import Predictions, Row

_EXPLAINED, _SHOWN = 40, 10
_SCORES = ("probabilities", "sentence_scores", "context_scores")


def confident_mistakes(model: SavedModel, predictions: Predictions) -> list[Row]:
    """The surest wrong answers, with the scores of the right one.

    `explain` would read the question's own thread, and so answer otherwise than in the exam.
    """
    wrong = [
        row for row in predictions.rows() if row["answer"] and not (row["judged"] or row["points"])
    ]
    wrong = sorted(wrong, key=lambda row: -row["confidence"])[:_EXPLAINED]
    explained = zip(wrong, model.call("exam", wrong), strict=True)
    return [
        _describe(row, given)
        for row, given in explained
        if given["answers"][0] not in ("", row["answer"], *row["other_answers"])
    ][:_SHOWN]


def _describe(row: Row, given: Row) -> Row:
    def answer(place: int) -> Row:
        name = given["spellings"][place] or given["answers"][place]
        return {"name": name, "scores": [given[key][place] for key in _SCORES]}

    return {
        "question": row["question"],
        "context": given["context"].split(),
        "given": answer(0),
        "right": answer(given["answers"].index(row["answer"]))
        if row["answer"] in given["answers"]
        else {"name": row["answer"], "scores": None},
    }
