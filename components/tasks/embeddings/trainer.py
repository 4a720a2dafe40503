"""The Trainer for word vectors: from Transform's output to the SavedModel."""

import logging
import os
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf

from components import progress
from components.tasks.embeddings import kept, update
from components.tasks.embeddings.board import WordTests, most_moved, project, show_neighbors
from components.tasks.embeddings.start import InitialVectors
from components.tasks.embeddings.text import RESERVED, TextFile
from components.trainer.board import Board
from components.trainer.checkpoint import Checkpoint, Snapshot
from components.trainer.job import CannotKeepWeights, Diverged, Job
from corpora import storage
from corpora.source import Source
from keras_models.catalogue import Catalogue
from keras_models.embeddings import finishing, phrases
from keras_models.embeddings.lexicon import Lexicon
from keras_models.embeddings.scores import pair_score
from keras_models.embeddings.settings import EmbeddingsSettings
from keras_models.embeddings.training import Training, random_matrices
from keras_models.embeddings.word_embeddings import Vocabulary, WordEmbeddings
from serving import embeddings, given_synonyms, keras_file

_LOG = logging.getLogger("clozeflow")


class Vectors(NamedTuple):
    """What a training gives.

    Attributes:
        words: The text's words (`summary["text_words"]` of them) by falling count, then the
            phrases, then the words that only a file of vectors or the lexicon has.
        model: What training can go on from. Vectors that are kept from format 1 have none.
    """

    words: list[str]
    vectors: np.ndarray
    summary: dict[str, Any]
    model: WordEmbeddings | None
    lexicon: Lexicon


def run_fn(fn_args: Any) -> None:
    """What TFX's Trainer calls."""
    with Job.from_fn_args(fn_args) as job:
        run(job)


def run(job: Job) -> None:
    write(keep(job) if job.keeps_weights else train(job), job)


def write(trained: Vectors, job: Job) -> None:
    """Writes the SavedModel, the files beside its graph, and the summary for the report."""
    words, vectors, summary, model, lexicon = trained
    embeddings.export(words, vectors, job.model_dir)
    if model is not None:
        keras_file.write(model, job.model_dir)
    seen = summary["text_words"] + summary["phrases"]
    given = given_synonyms.Given(lexicon.named_pairs(), _spellings(job.corpus.catalogue), seen)
    given_synonyms.write(given, job.model_dir)
    storage.write_json(os.path.join(job.details_dir, "summary.json"), summary)


def train(job: Job) -> Vectors:
    """Trains from the job's checkpoint or served version if it has one, and finishes."""
    settings, device = _settings(job)
    board = Board(job.log_dir)
    board.hparams(settings.model_dump())
    with TextFile(job.corpus, settings.min_count) as text:
        words, counts = text.words, text.counts
        lexicon = _lexicon(job, words)
        evidence = _entropies(job, len(words)) if settings.score == "entropy" else counts
        vocabulary = Vocabulary(words, counts, lexicon.pairs, evidence, lexicon.outside_pairs)
        initial = None
        if source := job.settings.get("initial_vectors"):
            initial = InitialVectors(Source.model_validate(source), words, settings.dim)
        plan = _plan(job, settings, text)
        matrices, history = _fit(job, plan, device, board, vocabulary, initial)

        vectors = finishing.combine(*matrices, settings)
        distances, outsiders = finishing.refine(words, counts, lexicon, vectors, settings)
        figures: dict[str, Any] = {}
        if job.served and (aligned := update.align(job.served, words, counts, vectors)):
            rotation, stability = aligned
            for rows in (
                *matrices,
                vectors,
                outsiders,
                *([initial.other_vectors] if initial else []),
            ):
                finishing.rotate(rows, rotation)
            figures = {"stability": stability, "warm_start": plan.freedom is not None}
            _LOG.info(f"The commonest words have a cosine of {stability:.3f} with the served ones.")
        finishing.blur(outsiders, lexicon, counts)
        model = WordEmbeddings.of(vocabulary, matrices, settings)
        del matrices
        parts = [(words, vectors), (lexicon.outsiders[: len(outsiders)], outsiders)]
        if initial:
            parts.insert(1, (initial.other_words, initial.other_vectors))
        if settings.phrases:
            parts.insert(1, phrases.find(text, words, vectors))

    if len(lexicon.pairs):
        own, partners = evidence[lexicon.pairs.T]
        scores = pair_score(settings.score, own, partners, settings.threshold)
        totals, relatives = (np.bincount(lexicon.pairs[:, 0], each) for each in (scores, None))
        board.histogram(len(history), "scores", totals[relatives > 0] / relatives[relatives > 0])
    show_neighbors(board, len(history), words, vectors)
    project(board, job.corpus, words, counts, vectors)

    every_word, every_vector, sizes = _join(parts)
    summary = {
        "history": history,
        "device": device,
        "engine": settings.engine,
        "words": len(every_word),
        "text_words": len(words),
        "phrases": sizes[1] if settings.phrases else 0,
        "lexicon_pairs": lexicon.size,
        "lexicon_pairs_covered": len(lexicon.pairs) // 2,
        "moved": most_moved(words, distances, lexicon),
        "figures": figures,
    }
    return Vectors(every_word, every_vector, summary, model, lexicon)


def keep(job: Job) -> Vectors:
    """The served vectors for today's words. One that only deleted posts had is left behind."""
    settings, device = _settings(job)
    served = dict(zip(*embeddings.read(str(job.served)), strict=True))
    with TextFile(job.corpus, settings.min_count) as text:
        words, lexicon = text.words, _lexicon(job, text.words)
        if sum(word in served for word in words) < 2:
            raise CannotKeepWeights("they have none of its words")
        vectors = kept.vectors_for(text, served)
        found = phrases.find(text, words, vectors) if settings.phrases else ([], vectors[:0])
    others = list(lexicon.outsiders)
    if source := job.settings.get("initial_vectors"):
        others[:0] = InitialVectors(Source.model_validate(source), words, settings.dim).other_words
    others = [word for word in others if word in served]
    parts = [(words, vectors), found, (others, np.array([served[word] for word in others]))]
    every_word, every_vector, sizes = _join(parts)
    model = keras_file.read(str(job.served))
    model = kept.only(model, words) if isinstance(model, WordEmbeddings) else None
    summary = {
        "history": [],
        "device": device,
        "words": len(every_word),
        "text_words": len(words),
        "phrases": sizes[1],
        "lexicon_pairs": lexicon.size,
        "lexicon_pairs_covered": len(lexicon.pairs) // 2,
        "moved": [],
    }
    return Vectors(every_word, every_vector, summary, model, lexicon)


def _join(parts: list[tuple[list[str], np.ndarray]]) -> tuple[list[str], np.ndarray, list[int]]:
    """The words, their vectors and how many each part gave. A word's first vector counts."""
    rows: dict[str, np.ndarray] = {}
    sizes: list[int] = []
    for words, vectors in parts:
        for word, vector in zip(words, vectors, strict=True):
            rows.setdefault(word, vector)
        sizes.append(len(rows) - sum(sizes))
    return list(rows), np.array(list(rows.values())), sizes


def _plan(job: Job, settings: EmbeddingsSettings, text: TextFile) -> update.Plan:
    return update.warm_plan(job, settings, text) or update.Plan(
        text, list(random_matrices(len(text.words), settings, job.seed)), settings
    )


def _settings(job: Job) -> tuple[EmbeddingsSettings, str]:
    """The settings with the engine chosen, and the device on which that will run."""
    given = {
        key: job.settings[key] for key in job.settings.keys() & EmbeddingsSettings.model_fields
    }
    has_gpu = bool(tf.config.get_visible_devices("GPU"))
    if given.get("engine", "auto") == "auto":
        given["engine"] = "keras" if has_gpu else "kernel"
    return EmbeddingsSettings(**given), "GPU" if has_gpu and given["engine"] == "keras" else "CPU"


def _lexicon(job: Job, words: list[str]) -> Lexicon:
    lexicon = Lexicon(words, job.corpus.lexicon())
    if lexicon.size and not len(lexicon.pairs):
        fault = (
            "has no pair of the text's words"
            if lexicon.outsiders
            else "shares no word with the text"
        )
        _LOG.warning(
            f"The lexicon {fault}, so it moves no vector. Check that the two are in one language, "
            "or lower min_count under [embeddings]."
        )
    return lexicon


def _spellings(catalogue: Catalogue) -> list[tuple[str, str]]:
    return [
        (entity.display_name or entity.name, other)
        for entity in (*catalogue.entities, *catalogue.others)
        for other in (*entity.synonyms, *entity.spellings)
    ]


def _entropies(job: Job, size: int) -> np.ndarray:
    found = job.corpus.arrays("entropy")["entropy"][RESERVED : RESERVED + size]
    return np.pad(found, (0, size - len(found)))  # The last words may never have had a context.


def _fit(
    job: Job,
    plan: update.Plan,
    device: str,
    board: Board,
    vocabulary: Vocabulary,
    initial: InitialVectors | None,
) -> tuple[tuple[np.ndarray, np.ndarray], list[dict[str, float]]]:
    settings, words, counts = plan.settings, vocabulary.words, vocabulary.counts
    checkpoint, size = Checkpoint(os.path.join(job.checkpoint_dir, "vectors.npz")), len(words)
    history, arrays = checkpoint.load() or Snapshot([], {"matrices": plan.matrices})
    matrices = arrays["matrices"][0], arrays["matrices"][1]
    if history:
        _LOG.info(f"Resuming the word vectors after epoch {len(history)}.")
    elif initial:
        initial.copy_into(matrices)
    pretrained = initial.ids if initial else []
    pairs, evidence = vocabulary.pairs, vocabulary.evidence
    training = Training(
        plan.text, counts, pairs, evidence, matrices, settings, job.seed, pretrained
    )
    del matrices, arrays
    if plan.freedom is None:
        plan.matrices.clear()  # The engine has its own copy.
    threads = f", threads: {training.threads}" if settings.engine == "kernel" else ""
    _LOG.info(
        f"Training {size:,} word vectors on the {device} (engine: {settings.engine}{threads})."
    )

    length, tests = int(counts.sum()), WordTests(job.corpus, words, settings)

    def report(share: float) -> None:
        progress.update(int((len(history) + share) * length), training.epochs * length, "words")

    while len(history) < training.epochs:
        try:
            figures = training.run_epoch(len(history), report)
        except ArithmeticError as error:
            raise Diverged(
                f"The word vectors' {error}, so nothing is pushed.\nUnder [embeddings], lower "
                f"learning_rate (now {settings.learning_rate:g}), lexicon_rate or decay."
            ) from None
        figures |= tests.figures(training.engine)
        history.append(figures)
        board.scalars(len(history), {name: figures[name] for name in figures if name != "epoch"})
        checkpoint.save_if_due(lambda: Snapshot(history, {"matrices": training.engine.matrices()}))
    trained = training.engine.matrices()
    if plan.freedom is not None:
        update.restrain(trained, plan.matrices, plan.freedom)
    return trained, history
