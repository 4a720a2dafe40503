"""The Trainer of the fill-in-the-blank model."""

import dataclasses
import logging
import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import keras
import tensorflow as tf

from components.passages.stored import StoredPassages
from components.tasks.qa import answering, details
from components.tasks.qa.loop import DistributedTraining
from components.tasks.qa.memory import Knowledge
from components.tasks.qa.update import INDEX_SETTINGS, RECIPE, Update
from components.trainer import tf_cluster
from components.trainer.board import Board
from components.trainer.job import CannotKeepWeights, Job
from corpora import storage
from keras_models.encoder.model import SentenceEncoder
from keras_models.qa.case import CASE
from keras_models.qa.features.cooccurrences import Cooccurrences
from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.model import ClozeModel
from keras_models.qa.settings import QASettings
from keras_models.qa.training import second_network
from keras_models.qa.training.carry_over import carry_over
from keras_models.qa.training.changes import Changes
from keras_models.qa.training.curriculum import Curriculum
from keras_models.qa.training.pools import Pools
from keras_models.qa.training.type_accuracy import type_accuracy
from keras_models.qa.training.warm_start import warm_start
from keras_models.qa.vocabulary import Vocabulary
from serving import embeddings, keras_file


def run_fn(fn_args: Any) -> None:
    """What TFX's Trainer calls."""
    tf_cluster.enlist(run_fn, fn_args)
    train(Job.from_fn_args(fn_args))


def choose_strategy() -> tf.distribute.Strategy:
    """All the workers in TF_CONFIG if it names any, else all of this machine's GPUs, else one."""
    if tf_cluster.is_configured():
        return tf_cluster.strategy()
    if len(tf.config.list_logical_devices("GPU")) > 1:
        return tf.distribute.MirroredStrategy()
    return tf.distribute.get_strategy()


def train(job: Job, strategy: tf.distribute.Strategy | None = None) -> None:
    """Trains the model that the job's settings name. The chief exports it and its details."""
    strategy = strategy or choose_strategy()  # A cluster can be joined only before any op has run.
    has_blanks = job.corpus.arrays("counts")["examples"].any()
    if job.keeps_weights or not has_blanks:
        if _is_chief(strategy):
            (_with_served_weights if has_blanks else _without_entities)(job)
        return
    trainer = Trainer(job, strategy)
    settings = QASettings(**job.settings)
    if not trainer.is_chief:
        trainer.fit(settings)
        trainer.fit_companion(settings)
        trainer.fit_second(settings)
        return
    with job:
        logging.getLogger("clozeflow").info("Training %s on %s.", settings.model, trainer.device)
        board = Board(job.log_dir)
        board.hparams(job.settings)
        training, history = trainer.fit(settings, board)
        models = [training.model, *trainer.fit_companion(settings)]
        vocabulary, style = trainer.vocabulary, training.curriculum.style
        if second := trainer.fit_second(settings):
            second_network.weigh([models[0], second], training.curriculum)
        case = CASE.of(models[0], vocabulary, trainer.counts, style, second)
        summary: dict[str, Any] = {
            "model": settings.model,
            "device": trainer.device,
            "is_update": trainer.update.served is not None,
            "history": history,
            "figures": answering.export(job, case, training.curriculum),
            "answer_counts": trainer.counts.answer_counts.tolist(),
        }
        if models[0].encoder and trainer.has_types:
            summary["type_accuracy"] = {
                model.settings.model: type_accuracy(
                    model.answer_embeddings().numpy(), trainer.types
                )
                for model in models
            }
        trainer.update.write()
        details.write(job.details_dir, summary, models[0])
        details.project(board, models[0], vocabulary, trainer.counts, trainer.types)


def _without_entities(job: Job) -> None:
    """With no blank to learn from, the model searches and answers, and names nothing."""
    with job:
        figures = answering.export(job, None)
        logging.getLogger("clozeflow").info("The text names no entities, so no CASE is trained.")
        details.write(job.details_dir, {"model": "passages", "history": [], "figures": figures})


def _with_served_weights(job: Job) -> None:
    """Today's counts, vocabulary and index, with the network and the weights that are served."""
    if not (served := keras_file.read(job.served or "")):
        raise CannotKeepWeights("that version holds no network for today's entities")
    of_index = {key: job.settings[key] for key in INDEX_SETTINGS if key in job.settings}
    job = dataclasses.replace(job, settings=served.settings.model_dump() | of_index)
    with job:
        trainer, settings = Trainer(job, tf.distribute.get_strategy()), QASettings(**job.settings)
        vocabulary, counts = trainer.vocabulary, trainer.counts
        model = trainer.knowledge.model(settings, vocabulary, counts, trainer.pools)
        try:
            carry_over(served.network, served.vocabulary, model, vocabulary)
        except ValueError:
            raise CannotKeepWeights("they were learnt with other scorers") from None
        model.temperature.assign(served.network.temperature)
        second = None
        if served.second:
            second = trainer.untrained_second(settings)
            if not (second and _goes_on(served, second, vocabulary)):
                raise CannotKeepWeights("they were learnt with another fine-tuned encoder")
            second.temperature.assign(served.second.temperature)
        case = CASE.of(model, vocabulary, counts, served.style, second)
        figures = answering.export(job, case)
        if job.served_details and storage.is_file(os.path.join(job.served_details, RECIPE)):
            storage.copy(job.served_details, job.details_dir, [RECIPE])
        summary: dict[str, Any] = {"model": settings.model, "history": [], "figures": figures}
        summary["answer_counts"] = counts.answer_counts.tolist()
        details.write(job.details_dir, summary, model)


def _goes_on(served: CASE | None, second: ClozeModel, vocabulary: Vocabulary) -> bool:
    """Gives a second network the served one's weights, if that started from the same encoder."""
    if not (served and served.second and served.second.encoder.starts_as(second.encoder)):
        return False
    carry_over(served.second, served.vocabulary, second, vocabulary)
    return True


def _is_chief(strategy: tf.distribute.Strategy) -> bool:
    return bool(strategy.extended.should_checkpoint) if strategy.cluster_resolver else True


class Trainer:
    """What the models that are trained on one corpus share."""

    def __init__(self, job: Job, strategy: tf.distribute.Strategy) -> None:
        self._job, self._strategy, corpus = job, strategy, job.corpus
        self.is_chief = _is_chief(strategy)
        self.knowledge = Knowledge(corpus, QASettings(**job.settings))
        self.vocabulary = Vocabulary(
            corpus.words,
            self.knowledge.entities,
            corpus.answer_count,
            corpus.catalogue.display_names,
            self.knowledge.spellings,
            corpus.catalogue.synonyms,
            self.knowledge.relations,
        )
        counted = Cooccurrences(**corpus.arrays("counts"))
        self.counts = CountTables(counted, self.vocabulary, self._outside_counts())
        self.pools = Pools(corpus.batches(), corpus.answer_count)
        self.update = Update(job, self.vocabulary, self.pools, int(counted.examples.sum()))

    @property
    def device(self) -> str:
        """Where the training runs, in words."""
        kind = "GPU" if tf.config.list_logical_devices("GPU") else "CPU"
        replicas = self._strategy.num_replicas_in_sync
        return kind if replicas == 1 else f"{kind} ({replicas} replicas)"

    @cached_property
    def types(self) -> list[set[str]]:
        """Each answer's types."""
        types: dict[str, set[str]] = {answer: set() for answer in self.vocabulary.answers}
        for entity, entity_type, _ in self._job.corpus.types():
            if entity in types:
                types[entity].add(entity_type)
        return list(types.values())

    @property
    def has_types(self) -> bool:
        return sum(map(bool, self.types)) >= 2

    def fit(
        self, settings: QASettings, board: Board | None = None
    ) -> tuple[DistributedTraining, list[dict[str, float]]]:
        """Trains one model, or resumes it. Returns the training and each epoch's figures."""
        training = self.start(settings, board)
        return training, training.run()

    def start(self, settings: QASettings, board: Board | None = None) -> DistributedTraining:
        """One model's training, at its start or at its last checkpoint."""
        job, vocabulary, strategy = self._job, self.vocabulary, self._strategy
        keras.utils.set_random_seed(job.seed % 2**32)
        with strategy.scope():
            model = self.knowledge.model(settings, vocabulary, self.counts, self.pools)
        changes = None
        if (served := self.update.served) is not None:
            carry_over(served.network, served.vocabulary, model, vocabulary)
            changes = self.update.changes
        elif settings.warm_start and job.base_model and model.encoder:
            warm_start(model, vocabulary, *embeddings.read(job.base_model))
        return self._training(model, settings.model, changes, board)

    def _training(
        self, model: ClozeModel, name: str, changes: Changes | None, board: Board | None = None
    ) -> DistributedTraining:
        job, strategy = self._job, self._strategy
        replicas = strategy.num_replicas_in_sync
        curriculum = Curriculum(
            model, self.vocabulary, self.counts, self.pools, job.seed, replicas, changes
        )
        checkpoint = os.path.join(job.checkpoint_dir, f"{name}.npz")
        return DistributedTraining(model, curriculum, strategy, checkpoint, self.is_chief, board)

    def untrained_second(self, settings: QASettings) -> ClozeModel | None:
        """CASE's second network, if `encoder.fine_tune` asks for one."""
        job = self._job
        if not (settings.model == "case" and "passages" in job.inputs):
            return None
        wanted = StoredPassages(job.inputs["passages"]).encoder_settings
        if not (wanted and wanted.fine_tune):
            return None
        encoder = SentenceEncoder.from_pretrained(wanted)
        keras.utils.set_random_seed(job.seed % 2**32)
        answers = second_network.answer_vectors(encoder, job.corpus.catalogue)
        with self._strategy.scope():
            return second_network.untrained(
                settings, self.vocabulary, self.counts, encoder, answers
            )

    def fit_second(self, settings: QASettings) -> ClozeModel | None:
        """Trains that network. In an update it goes on from the served one, if there is one."""
        if not (model := self.untrained_second(settings)):
            return None
        logging.getLogger("clozeflow").info("Fine-tuning a copy of the encoder on the blanks.")
        is_update = _goes_on(self.update.served, model, self.vocabulary)
        self._training(model, "second", self.update.changes if is_update else None).run()
        return model

    def fit_companion(self, settings: QASettings) -> list[ClozeModel]:
        """The `bigru` that the type analysis compares with, if there is one to make.

        It gets half the epochs, so that the analysis adds little to a run's time. An update
        goes without.
        """
        if settings.model in ("cc", "bigru") or not self.has_types or self.update.served:
            return []
        logging.getLogger("clozeflow").info("Training a bigru to compare the answers' types with.")
        epochs = {key: -(-getattr(settings, key) // 2) for key in ("epochs", "fine_tune_epochs")}
        return [self.fit(settings.model_copy(update={"model": "bigru", **epochs}))[0].model]

    def _outside_counts(self) -> Iterator[tuple[int, int, float]]:
        weight = QASettings(**self._job.settings).outside_weight
        ids = {entity: index for index, entity in enumerate(self.vocabulary.entities)}
        used = total = 0
        for context, answer, count in self._job.corpus.outside_counts():
            total += 1
            if context in ids and ids.get(answer, len(ids)) < self.vocabulary.answer_count:
                used += 1
                yield ids[context], ids[answer], weight * count
        if used < total:
            logging.getLogger("clozeflow").warning(
                "%d of the %d outside counts name an entity that the training data lacks, "
                "and are not used.",
                total - used,
                total,
            )
