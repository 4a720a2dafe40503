"""Run as a script, this file is a worker that trains into the folder that it is given."""

import dataclasses
import json
import logging
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from components.corpus.delta import Delta
from components.passages.stored import StoredPassages
from components.tasks.qa import loop as qa_loop
from components.tasks.qa import trainer as qa
from components.trainer.job import CannotKeepWeights, Job
from corpora.errors import InputError
from corpora.records import WordPair
from keras_models.catalogue import Catalogue
from keras_models.encoder.settings import EncoderSettings
from keras_models.qa.settings import QASettings
from serving import keras_file
from tests.blanks import count, stack
from tests.tiny_encoder import write_encoder

FACTS = [
    ("sbt", "builds", "scala"),
    ("maven", "builds", "java"),
    ("specs", "tests", "scala"),
    ("junit", "tests", "java"),
]


class Tools:
    """Stands in for Transform's output. Only the verb and the tag together give the tool."""

    entities = ["sbt", "maven", "specs", "junit", "scala", "java"]
    words = ["@end", "@unknown", "builds", "tests", *entities]
    answer_count, rows = 4, FACTS * 64

    def __init__(self, types=(), outside=(), named=True):
        self.types, self.outside_counts = lambda: types, lambda: outside
        count = self.answer_count
        self.catalogue = Catalogue(self.entities[:count], self.entities[count:])
        rows, none = self.rows, np.zeros((len(self.rows), 0), np.int64)
        self._columns = {
            "words": [
                [self.words.index(tool), self.words.index(verb), 0] for tool, verb, _ in rows
            ],
            "entities": [[self.entities.index(tool) if named else -1, -1, -1] for tool, *_ in rows],
            **dict.fromkeys(("link_start", "link_end", "link_entity"), none),
            "context": [[self.entities.index(tag)] for *_, tag in rows],
            "is_question": [0] * len(rows),
            "group": np.arange(len(rows)) // 4,
        }
        self._columns = {name: np.array(column, np.int64) for name, column in self._columns.items()}

    def _documents(self):
        numbers = range(len(self.rows))
        return [{key: rows[i] for key, rows in self._columns.items()} for i in numbers]

    def arrays(self, name):
        return count(self._documents(), self.answer_count)._asdict()

    def batches(self):
        return tf.data.Dataset.from_tensors(stack(self._documents()))


def job(folder, corpus=None, **keys):
    keys = {"dim": 8, "units": 8, "epochs": 2, "batch_size": 8, "learning_rate": 0.03} | keys
    folders = [str(Path(folder, name)) for name in ("model", "details", "logs", "checkpoints")]
    return Job(corpus or Tools(), QASettings(**keys).model_dump(), 0, *folders)


def answers(folder, rows=FACTS):
    model = tf.saved_model.load(str(folder / "model"))
    question, context = [f"_blank_ {verb}" for _, verb, _ in rows], [tag for *_, tag in rows]
    out = model.signatures["serving_default"](
        question=tf.constant(question), context=tf.constant(context)
    )
    return [name.decode() for name in out["answers"].numpy()[:, 0]]


def summary(folder):
    return json.loads((folder / "details" / "summary.json").read_text())


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    qa.train(job(folder, Tools([WordPair(tool, verb) for tool, verb, _ in FACTS])))
    return folder


def test_case_learns_from_sentence_and_context_and_shows_its_work(served):
    assert answers(served) == ["sbt", "maven", "specs", "junit"]
    assert summary(served)["history"][-1]["dev_accuracy"] == 1
    assert list(summary(served)["type_accuracy"]) == ["case", "bigru"]
    assert summary(served)["type_accuracy"]["bigru"] == 1  # All that it sees is the verb.
    assert np.load(served / "details" / "answer_embeddings.npy").shape == (4, 8)
    assert not (served / "checkpoints").exists()
    events = EventAccumulator(str(served / "logs")).Reload()
    curves = {"loss", "step_loss", "learning_rate", "blanks_per_second", "dev_accuracy", "samples"}
    assert {f"qa/{name}" for name in curves} <= set(events.Tags()["tensors"])
    assert events.PluginTagToContent("hparams")
    labels = (served / "logs" / "answers-labels.tsv").read_text().splitlines()
    assert labels[:2] == ["answer\tfrequency\ttype", "sbt\t64\tbuilds"]


@pytest.mark.parametrize(("weight", "expected"), [(1.0, "junit"), (0.1, "sbt")])
def test_cc_weighs_outside_counts(tmp_path, caplog, weight, expected):
    # Under scala, sbt and specs have 64 each, and junit gets 200 times the weight.
    outside = [WordPair("scala", "junit", 200), WordPair("scala", "cobol", 1)]
    with caplog.at_level(logging.INFO, "clozeflow"):
        qa.train(job(tmp_path, Tools(outside=outside), model="cc", outside_weight=weight))
    assert f"Training cc on {summary(tmp_path)['device']}." in caplog.messages
    assert answers(tmp_path, FACTS[:1]) == [expected]
    assert "1 of the 2 outside counts" in caplog.text


def test_text_that_names_no_answer_is_refused(tmp_path):
    with pytest.raises(InputError, match="never mentions any of the answers"):
        qa.train(job(tmp_path, Tools(named=False)))


def test_a_resumed_training_ends_where_an_unbroken_one_does(tmp_path, monkeypatch):
    def fit(name, steps):
        work = job(tmp_path / name).__enter__()
        step, taken = qa_loop.DistributedTraining.step, []

        def until_killed(self, batch):
            if len(taken) == steps:
                raise KeyboardInterrupt
            taken.append(1)
            return step(self, batch)

        with monkeypatch.context() as patch:
            patch.setattr(qa_loop.DistributedTraining, "step", until_killed)
            trainer = qa.Trainer(work, tf.distribute.get_strategy())
            return trainer.fit(QASettings(**work.settings))[0].model.get_weights()

    unbroken = fit("unbroken", 48)  # Two epochs of 192 blanks, the dev split apart, in eights.
    monkeypatch.setattr(qa_loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr("components.trainer.checkpoint.WORK_PER_SAVE", 0)
    with pytest.raises(KeyboardInterrupt):
        fit("broken", 31)
    for resumed, expected in zip(fit("broken", 48 - 31), unbroken, strict=True):
        np.testing.assert_allclose(resumed, expected, atol=1e-4)


def served_by(work, served, delta):
    folders = {"served": str(served / "model"), "served_details": str(served / "details")}
    return dataclasses.replace(work, delta=delta, **folders)


class MoreTools(Tools):
    """The same threads under other ids, and eight new ones about a new tool."""

    entities = ["junit", "gradle", "specs", "maven", "sbt", "java", "scala"]
    words = ["@end", "@unknown", "packs", *entities, "tests", "builds"]
    answer_count, rows = 5, Tools.rows + [("gradle", "packs", "java")] * 32


def test_an_update_goes_on_from_the_served_model_and_learns_what_is_new(tmp_path, served, caplog):
    work = job(tmp_path, MoreTools())
    work = served_by(work, served, Delta(32, 0, 0, 256, np.arange(64, 68)))
    with caplog.at_level(logging.INFO, "clozeflow"):
        qa.train(work)
    assert "Updating the served version: 32 of the 288 blanks are new." in caplog.messages
    assert answers(tmp_path, MoreTools.rows[-5 - 31 : -31]) == [*answers(served), "gradle"]
    first = summary(tmp_path)["history"][0]
    assert first["loss"] < summary(served)["history"][0]["loss"]
    assert first["learning_rate"] == pytest.approx(0.01)
    assert summary(tmp_path)["is_update"] and not summary(served)["is_update"]


def fine_tuning(work, folder, family="bert"):
    """The job, with `encoder.fine_tune` on."""
    encoder = EncoderSettings(model=write_encoder(folder, Tools.words, family), fine_tune=True)
    StoredPassages(str(folder)).write_models(encoder, None)
    settings = work.settings | {"passages": False}
    return dataclasses.replace(work, settings=settings, inputs={"passages": str(folder)})


@pytest.mark.slow
def test_a_fine_tuned_encoder_is_one_more_scorer_and_is_kept_for_the_next_run(tmp_path):
    first, encoder = tmp_path / "first", tmp_path / "encoder"
    qa.train(fine_tuning(job(first), encoder))
    model = tf.saved_model.load(str(first / "model"))
    out = model.signatures["explain"](
        question=tf.constant(["_blank_ tests"]), context=tf.constant(["java"])
    )
    assert out["answers"][0, 0] == "junit" and np.argmax(out["encoder_evidence"][0, :4]) == 0
    logits = (out["sentence_scores"] + out["context_scores"])[0, :4]
    np.testing.assert_allclose(tf.nn.softmax(logits), out["probabilities"][0, :4], atol=1e-5)

    later = served_by(job(tmp_path / "later", MoreTools()), first, None)
    later = dataclasses.replace(later, keeps_weights=True)
    qa.train(fine_tuning(later, encoder))
    old, new = (keras_file.read(tmp_path / name / "model").second for name in ("first", "later"))
    kernels = [own.encoder.transformer.blocks[0].merge[0].numpy() for own in (old, new)]
    np.testing.assert_array_equal(*kernels)
    assert new.temperature.numpy() == old.temperature.numpy()
    with pytest.raises(CannotKeepWeights, match="another fine-tuned encoder"):
        qa.train(fine_tuning(later, tmp_path / "other", "mpnet"))


class OtherTools(Tools):
    rows = Tools.rows * 2


@pytest.mark.parametrize(
    ("corpus", "keys", "delta", "reason"),
    [
        (Tools, {"units": 4}, Delta(0, 0, 0, 256, np.arange(0)), "has other settings"),
        (Tools, {}, None, "does not say what it has seen"),
        (
            OtherTools,
            {},
            Delta(256, 0, 0, 256, np.arange(64, 128)),
            "256 of the 512 blanks are new",
        ),
    ],
)
def test_a_training_that_cannot_be_an_update_says_why(
    tmp_path, served, caplog, corpus, keys, delta, reason
):
    work = served_by(job(tmp_path, corpus(), **keys), served, delta)
    with caplog.at_level(logging.INFO, "clozeflow"):
        assert qa.Trainer(work, tf.distribute.get_strategy()).update.served is None
    assert "Training from nothing" in caplog.text and reason in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("name", ["case-ae", "case-se", "case-attention", "cbigru", "bigru-pt"])
def test_the_papers_other_models_learn_and_export(tmp_path, name):
    qa.train(job(tmp_path, model=name, preset="paper", epochs=3, learning_rate_decay=1.0))
    assert answers(tmp_path) == ["sbt", "maven", "specs", "junit"]


def run_workers(*arguments_and_configs):
    workers = [
        subprocess.Popen(
            [sys.executable, __file__, *map(str, arguments)],
            env=os.environ | {"TF_CONFIG": json.dumps(config), "CUDA_VISIBLE_DEVICES": ""},
            stderr=subprocess.PIPE,
            text=True,
        )
        for arguments, config in arguments_and_configs
    ]
    try:
        for worker in workers:
            _, errors = worker.communicate(timeout=600)
            assert worker.returncode == 0, errors[-4000:]
    finally:
        for worker in workers:
            worker.kill()


@pytest.fixture(scope="module")
def one_replica(tmp_path_factory):
    """The losses with batches of 16, which two replicas with batches of 8 must repeat."""
    work = job(tmp_path_factory.mktemp("alone"), dropout=0.0, batch_size=16)
    with work:
        _, history = qa.Trainer(work, tf.distribute.get_strategy()).fit(QASettings(**work.settings))
    return [figures["loss"] for figures in history]


def check_two_replicas(folder, losses):
    assert summary(folder)["device"] == "CPU (2 replicas)"
    assert [figures["loss"] for figures in summary(folder)["history"]] == pytest.approx(
        losses, 0.02
    )
    assert answers(folder) == ["sbt", "maven", "specs", "junit"]


@pytest.mark.slow
def test_mirrored_strategy_on_two_logical_devices(tmp_path, one_replica):
    run_workers(([tmp_path, "mirrored"], {}))
    check_two_replicas(tmp_path, one_replica)


@pytest.mark.slow
def test_two_workers_from_tf_config(tmp_path, one_replica):
    with socket.create_server(("localhost", 0)) as a, socket.create_server(("localhost", 0)) as b:
        cluster = {"worker": [f"localhost:{server.getsockname()[1]}" for server in (a, b)]}
    configs = [{"cluster": cluster, "task": {"type": "worker", "index": i}} for i in (0, 1)]
    run_workers(*(([tmp_path / str(i)], config) for i, config in enumerate(configs)))
    check_two_replicas(tmp_path / "0", one_replica)
    assert not (tmp_path / "1").exists()  # Only the chief writes.


if __name__ == "__main__":
    strategy = None
    if "mirrored" in sys.argv:
        halves = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(
            tf.config.list_physical_devices("CPU")[0], halves
        )
        strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    qa.train(job(sys.argv[1], dropout=0.0), strategy)
