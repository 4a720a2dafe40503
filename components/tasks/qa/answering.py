"""Joins the passages, the pretrained models and a trained CASE into the model that answers."""

import logging
import os
from typing import Any

import numpy as np
import pyarrow as pa
import tensorflow as tf

from components.passages.stored import StoredPassages, use_texts
from components.tasks.qa import labelled
from components.tasks.qa.samples import samples
from components.tasks.qa.wording import wording_of
from components.trainer.job import Job
from corpora import storage
from corpora.errors import InputError
from corpora.questions import is_right
from keras_models.answering.entities import BLANK_KIND, EntityRanker
from keras_models.answering.fitting import fit
from keras_models.answering.model import Answerer
from keras_models.encoder.reranker import Reranker
from keras_models.qa.case import CASE
from keras_models.qa.settings import QASettings
from keras_models.qa.training.curriculum import Curriculum
from keras_models.retrieval.retriever import Retriever
from serving import embeddings, qa

_LOG = logging.getLogger("clozeflow")
_MANY_PASSAGES = 1_000_000
_WEIGHTS = "scorer_weights.json"


def export(job: Job, case: CASE | None, curriculum: Curriculum | None = None) -> dict[str, Any]:
    """Writes the SavedModel, and returns the figures that are recorded with the version.

    The model only fills in blanks if the settings want no passages, or the data has no posts.

    Args:
        case: None for a model that has no entities.
        curriculum: That by which it was just trained, if it was.
    """
    settings, corpus = QASettings(**job.settings), job.corpus
    has_passages = settings.passages and "passages" in job.inputs
    stored = StoredPassages(job.inputs["passages"]) if has_passages else None
    if not (stored and (table := stored.table())):
        if not case:
            raise InputError(
                "The training text never mentions any of the answers, so there is no blank to "
                "learn from.\nCheck that data.entities, or the tags, are spelled as in the text."
            )
        qa.export(case, job.model_dir)
        return {}
    if len(table) > _MANY_PASSAGES:
        _LOG.warning(
            f"The model holds {len(table):,} passages, and each question reads them all. Past "
            f"{_MANY_PASSAGES:,} that is slow: split the data, or set passages = false under [qa]."
        )
    figures: dict[str, Any] = {"passages": len(table), "language": settings.language}
    used = {
        "encoder": stored.encoder_settings,
        "reranker": settings.quote and stored.reranker_settings,
    }
    for name, model in used.items():
        figures |= {name: model.model, f"{name}_revision": model.revision} if model else {}
    models = [model.model if model else "" for model in used.values()]
    headings = [text for name in ("title", "heading") for text in table[name].unique().to_pylist()]
    with tf.device("/CPU:0"):
        answerer = _untrained(job, stored, table, settings, case)
        del table
        figures |= _weigh(job, answerer, models, case, curriculum)
        offered = samples(answerer, corpus.questions(), headings)
    _write_weights(answerer, models, job.details_dir)
    qa.export(case, job.model_dir, answerer, offered)
    return figures


def _weigh(
    job: Job,
    answerer: Answerer,
    models: list[str],
    case: CASE | None,
    curriculum: Curriculum | None,
) -> dict[str, float]:
    """Sets the scorers' weights. An update moves CASE too little to change those for a blank."""
    served, sums = _served_weights(answerer, models, job.served_details), answerer.sums()
    if job.keeps_weights:
        for name, learnt in served.items():
            for scorer, weight in sums[name].scorer_weights.items():
                weight.assign(learnt[scorer])
        return {}
    examples = list(labelled.from_user(job.corpus, case))
    if case and curriculum and case.settings.model == "case":
        if curriculum.changes and "entities" in served:
            learnt = served["entities"]
            own = [learnt[scorer.name][BLANK_KIND] for scorer in sums["entities"].scorers]
            sums["entities"].set_weights_of(BLANK_KIND, own)
        else:
            examples += labelled.from_dev_split(job.corpus, case, curriculum)
    if examples:
        _LOG.info(f"Weighing the evidence on {len(examples):,} questions.")
    return fit(answerer, examples, is_right)


def _untrained(
    job: Job, stored: StoredPassages, table: pa.Table, settings: QASettings, case: CASE | None
) -> Answerer:
    corpus, encoder, reranker = job.corpus, stored.encoder(), None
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


def _served_weights(answerer: Answerer, models: list[str], details: str | None) -> dict[str, Any]:
    """Of each sum that has the same scorers, and was learnt with these pretrained models."""
    if not storage.is_file(path := os.path.join(details or "", _WEIGHTS)):
        return {}
    served = storage.read_json(path)
    has_encoder, has_reranker = (
        then == now for then, now in zip(served["models"], models, strict=True)
    )
    return {
        name: served["weights"][name]
        for name, own in answerer.sums().items()
        if has_encoder
        and (has_reranker or name in ("passages", "entities"))
        and served["weights"].get(name, {}).keys() == own.scorer_weights.keys()
    }
