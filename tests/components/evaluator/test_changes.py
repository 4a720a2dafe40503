from types import SimpleNamespace

from components.evaluator.changes import find_changes, without_old_text
from components.evaluator.exam import Exam
from components.evaluator.predictions import Predictions


class SlicedExam(Exam):
    def mark(self, model, examples):
        return [{"points": model[row["group"]]} for row in examples]

    def describe(self, row):
        return row["group"], "right", str(row["points"])

    def slices(self, predictions):
        return {"group": predictions["group"]}


def predictor(**points):
    exam = SlicedExam()
    return SimpleNamespace(
        exam=exam, model=points, predict=lambda rows: Predictions(rows, exam.mark(points, rows))
    )


def test_slices_that_visibly_moved_are_listed_by_their_share_of_the_change():
    sizes = {"few": 2, "many": 30, "same": 5, "nearly": 50}
    examples = [{"group": group, "n": n} for group, size in sizes.items() for n in range(size)]
    old = predictor(few=1, many=0.5, same=0.5, nearly=0.5)
    new = predictor(few=0, many=0.75, same=0.5, nearly=0.5004)
    assert find_changes(old, new, examples)["slices"] == [
        {"slice": "group = many", "count": 30, "old": 0.5, "new": 0.75},
        {"slice": "group = few", "count": 2, "old": 1, "new": 0},
    ]


def test_what_only_the_old_model_says_is_counted_but_not_named():
    rows = [{"old": old, "answer": "a"} for old in ("a", "b", "b c", "b deleted")]
    changes = {"lost": ["deleted"], "newly_right": rows, "newly_wrong": [], "counts": {"lost": 1}}
    found = without_old_text(changes, ["b", "c"])
    assert [row["old"] for row in found["newly_right"]] == ["a", "b", "b c", "(another answer)"]
    assert (found["lost"], found["counts"]) == ([], {"lost": 1})
