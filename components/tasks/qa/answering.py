"""Joins the passages, the pretrained models and a trained CASE into the model that answers."""

import logging
import os
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from components.passages.stored import StoredPassages, use_texts
from components.tasks.qa import labelled
from components.tasks.qa.samples import samples
from components.tasks.qa.wording import wording_of
from components.trainer.job import Job
from corpora import storage
from corpora.questions import is_right
from keras_models.answering.entities import EntityRanker
from keras_models.answering.fitting import fit
from keras_models.answering.model import Answerer
from keras_models.encoder.reranker import Reranker
from keras_models.qa.case import CASE
from keras_models.qa.settings import QASettings
from keras_models.qa.training.curriculum import Curriculum
from keras_models.retrieval.retriever import Retriever
from serving import embeddings

_LOG = logging.getLogger("clozeflow")
_MANY_PASSAGES = 1_000_000
_WEIGHTS = "scorer_weights.json"


class Answering(NamedTuple):
    """`figures` are recorded with the version."""

    answerer: Answerer | None
    samples: list[str]
    figures: dict[str, Any]


def build(job: Job, case: CASE | None, curriculum: Curriculum | None = None) -> Answering:
    """There is no answerer if the settings want no passages, or the data has no posts.

    Args:
        case: None for a model that has no entities.
        curriculum: That by which it was just trained, if it was.
    """
    settings, corpus = QASettings(**job.settings), job.corpus
    if not (settings.passages and "passages" in job.inputs):
        return Answering(None, [], {})
    stored = StoredPassages(job.inputs["passages"])
    if not (titles := stored.table(["title"])["title"]):
        return Answering(None, [], {})
    if len(titles) > _MANY_PASSAGES:
        _LOG.warning(
            f"The model holds {len(titles):,} passages, and each question reads them all. Past "
            f"{_MANY_PASSAGES:,} that is slow: split the data, or set passages = false under [qa]."
        )
    figures: dict[str, Any] = {"passages": len(titles), "language": settings.language}
    used = {
        "encoder": stored.encoder_settings,
        "reranker": settings.quote and stored.reranker_settings,
    }
    for name, model in used.items():
        figures |= {name: model.model, f"{name}_revision": model.revision} if model else {}
    models = [model.model if model else "" for model in used.values()]
    with tf.device("/CPU:0"):
        answerer = _untrained(job, stored, settings, case)
        if job.keeps_weights:
            _read_weights(answerer, models, job.served_details)
        else:
            examples = list(labelled.from_user(corpus, case))
            if case and curriculum and case.settings.model == "case":
                examples += labelled.from_dev_split(corpus, case, curriculum)
            if examples:
                _LOG.info(f"Weighing the evidence on {len(examples):,} questions.")
            figures |= fit(answerer, examples, is_right)
    _write_weights(answerer, models, job.details_dir)
    headings = [
        *titles.unique().to_pylist(),
        *stored.table(["heading"])["heading"].unique().to_pylist(),
    ]
    with tf.device("/CPU:0"):
        offered = samples(answerer, corpus.questions(), headings)
    return Answering(answerer, offered, figures)


def _untrained(
    job: Job, stored: StoredPassages, settings: QASettings, case: CASE | None
) -> Answerer:
    corpus, table, encoder, reranker = job.corpus, stored.table(), stored.encoder(), None
    if settings.quote and stored.reranker_settings:
        reranker = Reranker.from_pretrained(stored.reranker_settings)
    catalogue, uses, of_passages, of_uses = corpus.catalogue, stored.uses(), None, None
    if encoder:
        vectors = stored.vectors()
        of_passages = vectors.of(table["key"].to_numpy())
        of_uses = vectors.of_texts(use_texts(catalogue, uses))
        del vectors
    own_vectors = embeddings.read(job.base_model) if job.base_model else None
    retriever = Retriever(
        table,
        encoder,
        of_passages,
        quote=settings.quote,
        language=settings.language,
        wording=wording_of(corpus, own_vectors, filter(None, [encoder, reranker])),
        synonyms=corpus.synonyms,
    )
    if not case:
        return Answerer(retriever, None, reranker)
    # The other models are there to be compared, so they fill a blank by themselves.
    blanks, is_case = case.counts.answer_counts, case.settings.model == "case"
    entities = EntityRanker(retriever, catalogue, table, uses, of_uses, blanks, is_case)
    return Answerer(retriever, entities, reranker)


def _write_weights(answerer: Answerer, models: list[str], details: str) -> None:
    weights = {
        name: {scorer: np.array(weight).tolist() for scorer, weight in own.scorer_weights.items()}
        for name, own in answerer.sums().items()
    }
    storage.write_json(os.path.join(details, _WEIGHTS), {"models": models, "weights": weights})


def _read_weights(answerer: Answerer, models: list[str], details: str | None) -> None:
    """Those that were not learnt, or not with these pretrained models, stay as they start."""
    if not storage.is_file(path := os.path.join(details or "", _WEIGHTS)):
        return
    served = storage.read_json(path)
    for name, own in answerer.sums().items():
        learnt = served["weights"].get(name, {})
        is_comparable = served["models"][0] == models[0] and (
            served["models"][1] == models[1] or name in ("passages", "entities")
        )
        if is_comparable and learnt.keys() == own.scorer_weights.keys():
            for scorer, weight in own.scorer_weights.items():
                weight.assign(learnt[scorer])
