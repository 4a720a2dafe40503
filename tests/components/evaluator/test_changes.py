from types import SimpleNamespace

from components.evaluator.changes import find_changes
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


def test_an_example_of_a_post_that_may_be_gone_is_counted_but_not_quoted():
    old, new = predictor(kept=1, gone=1), predictor(kept=0, gone=0)
    found = find_changes(old, new, [{"group": "kept"}], [{"group": "gone"}, {"group": "kept"}])
    assert [row["text"] for row in found["newly_wrong"]] == ["kept", "(only in the earlier exam)"]
