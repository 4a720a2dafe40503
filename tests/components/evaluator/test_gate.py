"""The gate's decisions over several runs, on models that are tables of answers."""

import dataclasses
import json
import os
import shutil

import pytest

from components.evaluator.exam import Exam
from components.evaluator.gate import Gate, Rules
from components.evaluator.predictions import PREDICTIONS
from components.evaluator.predictor import Predictor
from components.task import Task, tasks
from serving.store import MANIFEST, Store, model_hash


class TableExam(Exam):
    """Question n is about entity n % 50. A model lists its entities, and what it gets right."""

    features = {"number": 0.0}
    unit, names_are = "questions", "entities"

    def mark(self, model, examples):
        table = json.loads((model.path / "saved_model.pb").read_text())
        right = {n for n in table["right"] if n % 50 < table["entities"]}
        return [{"points": int(row["number"] in right)} for row in examples]

    def names(self, model):
        return range(json.loads((model.path / "saved_model.pb").read_text())["entities"])

    def chance(self, predictions):
        return 1 / 50


class TableTask(Task):
    def load_exam(self):
        return TableExam()


TASK = TableTask(**{f.name: getattr(tasks()["qa"], f.name) for f in dataclasses.fields(Task)})
EXAM = range(1000)


class Runs:
    """Does for the gate what the Evaluator and the Pusher do."""

    def __init__(self, folder):
        self.store, self._folder = Store(folder, "qa"), folder

    def __call__(self, right, exam=EXAM, entities=50, unfair=(), is_old=False, **rules):
        path, store = self._folder / "trained", self.store
        (path / MANIFEST).parent.mkdir(parents=True, exist_ok=True)
        (path / MANIFEST).write_text('{"format_version": 1, "kind": "qa"}')
        (path / "saved_model.pb").write_text(json.dumps({"right": [*right], "entities": entities}))
        candidate = Predictor(TableExam(), str(path))
        predictions = candidate.predict([{"number": n} for n in exam if n % 50 < entities])
        gate = Gate(TASK, Rules(0.02, None, False)._replace(**rules), candidate, predictions)
        if version := store.newest():
            gate.compare(store, version, Predictor.of_version(TASK, store, version), unfair)
        outcome = gate.verdict(reaches_floor=True) | {
            "model_hash": model_hash(str(path)),
            "metrics": {"count": len(predictions)},
            "previous": next(iter(gate.comparisons), None),
        }
        if outcome["blessed"]:
            predictions.save(os.path.join(store.notes(outcome["model_hash"]), PREDICTIONS), 1)
            kept = {key: outcome[key] for key in outcome if not (is_old and key == "comparisons")}
            store.push(str(path), evaluation=kept)
        return outcome

    def lose_the_exams(self):
        shutil.rmtree(self._folder / "history")


@pytest.fixture
def run(tmp_path):
    return Runs(tmp_path)


@pytest.mark.parametrize("entities", [5, 1])
def test_a_cut_entity_list_is_refused_on_the_served_versions_exam(run, entities):
    run(range(500))
    cut = run(EXAM, entities=entities)
    assert cut["score"] == 1 and not cut["blessed"]
    assert f"{entities / 50:.1%}, against 50.0% for version 1 on that version's" in cut["reason"]
    assert "--new-scope" in cut["reason"]


def test_one_switch_passes_a_new_scope_and_later_runs_need_none(run):
    run(range(500))
    assert run(range(900), entities=5, new_scope=True)["blessed"]
    assert run(range(950), entities=5)["blessed"]
    assert not run(range(500), entities=5)["blessed"]


def test_a_tolerance_of_one_turns_off_every_comparison(run):
    run(EXAM)
    run(range(990))
    worst = run([], entities=1, tolerance=1)
    assert worst["blessed"] and {row["result"] for row in worst["comparisons"]} == {"not counted"}


def test_small_losses_do_not_add_up(run):
    assert [run(range(right))["blessed"] for right in (500, 485)] == [True, True]
    third = run(range(470))
    assert not third["blessed"] and "47.0%, against 50.0% for version 1" in third["reason"]


def test_the_best_version_is_found_across_exams_of_unequal_difficulty(run):
    run(range(500))
    # Version 2 scores 485/800 = 61%, above version 1's 50%, though it has lost 15 questions.
    assert run(range(485), exam=range(800))["blessed"]
    third = run(range(470), exam=range(800))  # 15/800 more is within the tolerance.
    assert not third["blessed"] and "47.0%, against 50.0% for version 1" in third["reason"]
    assert run.store.newest() == 2


def test_a_version_that_was_rolled_back_is_no_standard_until_it_is_restored(run):
    run(range(500))
    run(range(800))
    run.store.roll_back()
    assert run(range(510))["blessed"]
    run.store.roll_back(2)
    assert run(range(785))["blessed"]
    assert not run(range(770))["blessed"]


def test_noise_is_pushed_with_a_warning(run):
    run(range(31), exam=range(110))
    noisy = run(range(10, 37), exam=range(110))  # 27 right: ten lost, and six won.
    [row] = noisy["comparisons"]
    # (−4 ± 1.96 √(16 + 1 − 16/112)) / 112
    assert (row["low"], row["high"]) == pytest.approx((-0.1076, 0.0361), abs=1e-4)
    assert noisy["blessed"] and "110 questions are too few" in noisy["warnings"][0]
    assert "-10.8 points to +3.6 points" in noisy["reason"]


def test_a_large_exam_passes_an_equal_model_without_a_warning(run):
    run(range(500))
    equal = run(range(60, 555))
    assert equal["blessed"] and equal["warnings"] == equal["cautions"] == []


@pytest.mark.parametrize(("right", "warns"), [(0, True), (20, True), (21, False)])
def test_a_first_model_at_chance_is_pushed_with_a_warning(run, right, warns):
    first = run(range(right))
    assert first["blessed"] and ("no better than chance" in first["cautions"]) == warns
    assert len(first["warnings"]) == warns


NEW_EXAM = range(1000, 2000)
KNOWS_THE_NEW_EXAM, HONEST = [*range(500), *NEW_EXAM], [*range(500), *range(1000, 1480)]


@pytest.mark.parametrize("is_kept", [True, False])
@pytest.mark.parametrize("is_old", [True, False])
def test_an_unfair_lead_does_not_count_but_a_real_loss_does(run, is_old, is_kept):
    run(KNOWS_THE_NEW_EXAM, is_old=is_old)
    if not is_kept:
        run.lose_the_exams()
    unfair = [] if is_old else [1]
    assert not run([*range(200), *range(1000, 1200)], NEW_EXAM, unfair=unfair)["blessed"]
    update = run(HONEST, NEW_EXAM, unfair=unfair)
    assert update["blessed"] and "its lead there does not count" in update["warnings"][-1]


def test_a_fair_lead_counts(run):
    run(KNOWS_THE_NEW_EXAM)
    assert not run(HONEST, NEW_EXAM)["blessed"]


def test_without_the_served_exam_a_model_must_keep_half_of_the_entities(run):
    run(range(500))
    run.lose_the_exams()
    assert "lost 45 of the 50 entities" in run(EXAM, entities=5)["reason"]
    kept = run(EXAM, entities=45)
    assert kept["blessed"] and "exam of version 1 is not in" in kept["warnings"][0]


def test_the_notes_of_a_deleted_version_are_stale(run):
    first = run(range(500))
    run(range(600))
    assert run.store.stale_notes() == []
    shutil.rmtree(run.store.path(1))
    assert run.store.stale_notes() == [run.store.notes(first["model_hash"])]
