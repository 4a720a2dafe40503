"""The gate's decisions over several runs, on models that are tables of answers."""

import dataclasses
import json
import os
import shutil
from pathlib import Path

import pytest

from components.evaluator.baselines import Baselines
from components.evaluator.exam import Exam
from components.evaluator.gate import Gate, Rules
from components.evaluator.predictions import PREDICTIONS
from components.evaluator.predictor import Predictor
from components.task import Task, tasks
from components.trainer.job import CannotKeepWeights
from serving.store import MANIFEST, Store, model_hash


def table(path):
    return json.loads(Path(path, "saved_model.pb").read_text())


class TableExam(Exam):
    """Question n is about page n % 50. It is right if the weights know it and the text has that."""

    features = {"number": 0.0}
    unit, names_are = "questions", "entities"
    abilities = {"search": lambda model: table(model.path)["searches"]}

    def mark(self, model, examples):
        own = table(model.path)
        right = {n for n in own["weights"] if n % 50 < own["pages"]}
        return [{"points": int(row["number"] in right)} for row in examples]

    def names(self, model):
        return range(table(model.path)["pages"])

    def chance(self, predictions):
        return 1 / 50


class TableTask(Task):
    def load_exam(self):
        return TableExam()


TASK = TableTask(**{f.name: getattr(tasks()["qa"], f.name) for f in dataclasses.fields(Task)})
EXAM = range(1000)


class Runs:
    """Does for the gate what the Evaluator and the Pusher do. `exports` counts the refreshes."""

    def __init__(self, folder):
        self.store, self._folder = Store(folder, "qa"), folder
        self.exports, self.fits, self.unfair, self.format, self.new_text = 0, True, (), 3, 0

    def _model(self, name, **content):
        (path := self._folder / name).joinpath(MANIFEST).parent.mkdir(parents=True, exist_ok=True)
        (path / MANIFEST).write_text('{"format_version": 1, "kind": "qa"}')
        (path / "saved_model.pb").write_text(json.dumps(content))
        return str(path)

    def __call__(self, weights, exam=EXAM, pages=50, searches=False, **rules):
        store, examples = self.store, [{"number": n} for n in exam]
        today, rules = (
            {"pages": pages, "searches": searches},
            Rules(0.02, None, False)._replace(**rules),
        )

        def refresh(version):
            if not self.fits:
                raise CannotKeepWeights("they are too old")
            self.exports += 1
            return self._model(f"with {version}", **table(store.path(version)) | today)

        def is_outdated(version):
            return table(store.path(version))["pages"] != pages

        candidate = None
        if weights is not None:
            candidate = Predictor(TableExam(), self._model("new", weights=[*weights], **today))
        gate, version = Gate(TASK, rules, candidate, examples), store.newest()
        baselines = Baselines(TASK, store, examples, is_outdated, refresh)
        outcome = gate.verdict(baselines, version, self.new_text, self.unfair)
        outcome["verdict"] = "refreshed" if outcome["weights_of"] else "pushed"
        if not outcome["blessed"]:
            return outcome | {"verdict": "refused"}
        path = str(gate.chosen.model.path)
        outcome |= {"model_hash": model_hash(path), "metrics": {"count": len(examples)}}
        outcome |= {"previous": version and {"version": version}, "text": "a hash"}
        notes = store.notes(outcome["model_hash"])
        gate.chosen.predict(examples).save(os.path.join(notes, PREDICTIONS), 1)
        lacks = {1: ["text", "comparisons"], 2: ["text"], 3: []}[self.format]
        store.push(
            path,
            evaluation={key: outcome[key] for key in outcome if key not in lacks},
            provenance={"config": {"qa": {"quote": rules.quotes}}},
        )
        return outcome

    @property
    def served(self):
        found = table(self.store.path(self.store.newest()))
        return len(found["weights"]), found["pages"]


@pytest.fixture
def run(tmp_path):
    return Runs(tmp_path)


def test_an_ordinary_update_needs_no_second_export(run):
    run(range(500), pages=49)
    assert run(range(495), range(20, 1020))["verdict"] == "pushed"
    assert run.exports == 0


def test_questions_lost_with_deleted_pages_do_not_count_against_the_weights(run):
    run(range(500))
    update = run(range(500), pages=40)
    [row] = update["comparisons"]
    assert (update["verdict"], row["score"], row["candidate_score"]) == ("pushed", 0.4, 0.4)


@pytest.mark.parametrize("weights", [range(300), None], ids=["worse", "not finite"])
def test_new_text_goes_out_with_the_served_weights_if_the_new_ones_fail(run, weights):
    run(range(500))
    assert run(weights)["verdict"] == "refused"
    for pages in (49, 48):
        update = run(weights, pages=pages)
        assert (update["verdict"], update["weights_of"]) == ("refreshed", 1)
        assert (run.served, update["score"]) == ((500, pages), pages / 100)
    assert update["reason"].endswith("the new text is served with the weights of version 1.")


def test_much_new_text_does_not_hide_worse_weights(run):
    run(range(500), pages=20)  # It gets 20% right, and would get 50% with all the pages.
    run.new_text = 0.6
    assert run(range(300))["verdict"] == "refreshed"


def test_weights_that_cannot_be_kept_leave_a_refusal_that_says_so(run):
    run(range(500))
    run.fits = False
    reason = run(range(300), pages=49)["reason"]
    assert "do not fit the new text: they are too old" in reason and "--new-scope" in reason


def test_no_model_below_the_floor_is_served(run):
    run(range(500))
    assert run(range(495), pages=49, floor=0.49)["verdict"] == "refreshed"  # 48.6% and 49%
    refused = run(range(495), pages=48, floor=0.49, new_scope=True)
    assert "47.7%, below gate.min_accuracy = 0.49" in refused["reason"]
    assert run.served == (500, 49)


def test_a_run_that_forgets_never_keeps_the_served_weights(run):
    run(range(500))
    refused = run(range(300), pages=49, forgets=True)
    assert refused["verdict"] == "refused" and "--forget --new-scope" in refused["reason"]


def test_a_model_that_can_no_longer_search_is_refused(run):
    run(range(500), searches=True)
    assert "can no longer search, as version 1 can" in run(EXAM, pages=49)["reason"]
    assert run(EXAM, new_scope=True)["verdict"] == "pushed"


@pytest.mark.parametrize(("fits", "verdict"), [(True, "refreshed"), (False, "pushed")])
def test_turning_quote_off_always_goes_through(run, fits, verdict):
    run(range(500), quotes=True)
    run.fits = fits
    assert run(range(300))["verdict"] == verdict


def test_one_switch_passes_a_new_scope_and_later_runs_need_none(run):
    run(range(500))
    assert run(range(300), new_scope=True)["verdict"] == "pushed"
    assert run(range(310))["verdict"] == "pushed"
    assert run(range(200))["verdict"] == "refused"


def test_a_tolerance_of_one_turns_off_every_comparison(run):
    assert run([], searches=False, tolerance=1)["verdict"] == "pushed"
    run(EXAM, searches=True)
    worst = run([], pages=1, tolerance=1)
    assert worst["verdict"] == "pushed"
    assert {row["result"] for row in worst["comparisons"]} == {"not counted"}


@pytest.mark.parametrize(("pages", "verdict"), [(50, "refused"), (49, "refreshed")])
def test_small_losses_do_not_add_up(run, pages, verdict):
    assert [run(range(right))["verdict"] for right in (500, 485)] == ["pushed", "pushed"]
    for _ in range(2):  # A refreshed version does not lower the standard.
        third = run(range(470), pages=pages)
        assert third["verdict"] == verdict and "version 1 on the same" in third["reason"]
        pages -= pages < 50


def test_a_version_that_was_rolled_back_is_no_standard_until_it_is_restored(run):
    run(range(500))
    run(range(800))
    run.store.roll_back()
    assert run(range(510))["blessed"]
    run.store.roll_back(2)
    assert run(range(785))["blessed"]
    assert not run(range(770))["blessed"]


def test_shared_examples_that_are_not_scored_do_not_stand_for_new_ones(run, monkeypatch):
    run(range(1000), exam=range(500))
    monkeypatch.setattr(TableExam, "scored", lambda _, own: own.where(own["number"] >= 500))
    assert run(range(500), exam=range(600), pages=51)["verdict"] == "refreshed"


def test_noise_is_pushed_with_a_warning(run):
    run(range(31), exam=range(110))
    noisy = run(range(10, 37), exam=range(110))  # 27 right: ten lost, and six won.
    [row] = noisy["comparisons"]
    # (−4 ± 1.96 √(16 + 1 − 16/112)) / 112
    assert (row["low"], row["high"]) == pytest.approx((-0.1076, 0.0361), abs=1e-4)
    assert noisy["blessed"] and "110 questions are too few" in noisy["warnings"][0]
    assert "-10.8 points to +3.6 points" in noisy["reason"]


def test_a_large_loss_fails_although_its_interval_touches_zero(run):
    run(range(12), exam=range(20))
    worse = run(range(6, 14), exam=range(20))  # Six lost and two won: 20 points.
    assert worse["comparisons"][0]["high"] > 0 and worse["verdict"] == "refused"


@pytest.mark.parametrize(
    ("size", "lost", "verdict"), [(10, 2, "refused"), (10, 1, "pushed"), (6, 2, "pushed")]
)
def test_a_handful_of_examples_shows_no_large_loss(run, size, lost, verdict):
    run(range(size), range(size))
    assert run(range(lost, size), range(size))["verdict"] == verdict


def test_a_large_exam_passes_an_equal_model_without_a_warning(run):
    run(range(500))
    equal = run(range(60, 555))
    assert equal["blessed"] and equal["warnings"] == equal["cautions"] == []


@pytest.mark.parametrize(
    ("right", "size", "searches", "verdict", "warns"),
    [
        (20, 1000, False, "refused", True),
        (25, 1000, False, "refused", False),
        (35, 1000, False, "pushed", False),
        (20, 1000, True, "pushed", True),
        (0, 10, False, "pushed", True),  # Ten questions show nothing.
    ],
)
def test_first_weights_that_are_shown_to_be_at_chance(run, right, size, searches, verdict, warns):
    first = run(range(right), range(size), searches=searches)
    assert (first["verdict"], "no better than chance" in first["cautions"]) == (verdict, warns)


def test_first_weights_at_chance_are_pushed_if_another_task_needs_them(run):
    assert run(range(20), is_needed=True)["cautions"] == ["no better than chance"]
    assert run.served == (20, 50)


NEW_EXAM = range(1000, 2000)
KNOWS_THE_NEW_EXAM, HONEST = [*range(500), *NEW_EXAM], [*range(500), *range(1000, 1480)]


@pytest.mark.parametrize("is_kept", [True, False])
@pytest.mark.parametrize("stored_as", [1, 2])
def test_an_unfair_lead_does_not_count_but_a_real_loss_does(run, stored_as, is_kept, tmp_path):
    run.format, run.unfair = stored_as, [] if stored_as == 1 else [1]
    run(KNOWS_THE_NEW_EXAM)
    if not is_kept:
        shutil.rmtree(tmp_path / "history")
    assert not run([*range(200), *range(1000, 1200)], NEW_EXAM)["blessed"]
    update = run(HONEST, NEW_EXAM)
    assert update["blessed"] and "its lead there does not count" in update["warnings"][-1]


def test_a_fair_lead_counts(run):
    run(KNOWS_THE_NEW_EXAM)
    assert not run(HONEST, NEW_EXAM)["blessed"]


def test_after_a_version_with_no_inventory_a_model_must_keep_half_of_the_entities(run):
    run.format = 2
    run(range(500))
    assert "lost 45 of the 50 entities" in run(EXAM, pages=5)["reason"]
    assert run(EXAM, pages=45)["verdict"] == "pushed"


def test_the_notes_of_a_deleted_version_are_stale(run):
    first = run(range(500))
    run(range(600))
    assert run.store.stale_notes() == []
    shutil.rmtree(run.store.path(1))
    assert run.store.stale_notes() == [run.store.notes(first["model_hash"])]
