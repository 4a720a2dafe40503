"""Going on from the served version: its weights, its space, and what is new in the text."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from components.corpus.tokens import owners
from components.tasks.embeddings.text import TextFile
from components.trainer.job import Job
from keras_models.embeddings.batches import END
from keras_models.embeddings.metrics import unit_rows
from keras_models.embeddings.settings import EmbeddingsSettings
from keras_models.embeddings.training import Text, epochs_for, random_matrices
from keras_models.embeddings.word_embeddings import WordEmbeddings
from serving import embeddings, keras_file

_LOG = logging.getLogger("clozeflow")
_SLICE = 2**20
_MOST_CHANGED = 0.4  # Past this share of the text, a cold start costs little more.
_RATE_SHARE = 0.3
_NOT_IN_THE_WEIGHTS = {"threads", "engine", "lexicon_pull", "spelling_pull", "phrases"}
_WORDS_COMPARED = 1000


def new_text(text: TextFile, groups: np.ndarray, is_new_word: np.ndarray) -> np.ndarray:
    """The word ids of the sentences that are in these threads, or that have a new word."""
    is_new_word, ends, places = np.append(is_new_word, False), [], []
    for start in range(0, len(text), _SLICE):
        ids = text[start : start + _SLICE]
        ends.append(start + np.flatnonzero(ids == END) + 1)
        places.append(start + np.flatnonzero(is_new_word[ids]))
    bounds, is_new = np.concatenate([[0], *ends]), np.isin(text.groups, groups)
    is_new[owners(bounds, np.concatenate(places))] = True
    runs = bounds[np.flatnonzero(np.diff(is_new, prepend=False, append=False))]
    pieces = (text[start:stop] for start, stop in runs.reshape(-1, 2).tolist())
    return np.concatenate([np.zeros(0, np.int32), *pieces])


class Replay:
    """The whole text, and then its new sentences over and over."""

    def __init__(self, text: Text, new: np.ndarray, repeats: int) -> None:
        self._text, self._new, self._length = text, new, len(text) + repeats * len(new)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, part: slice) -> np.ndarray:
        (start, stop, _), size = part.indices(self._length), len(self._text)
        again = self._new.take(np.arange(max(start, size), stop) - size, mode="wrap")
        return np.append(self._text[min(start, size) : min(stop, size)], again)


class Plan(NamedTuple):
    """What to train on, from which matrices, and how.

    Attributes:
        freedom: In an update, the share of its move that each word keeps.
    """

    text: Text
    matrices: list[np.ndarray]
    settings: EmbeddingsSettings
    freedom: np.ndarray | None = None


def restrain(
    trained: Sequence[np.ndarray], start: Sequence[np.ndarray], freedom: np.ndarray
) -> None:
    """Takes each word part of the way back, in place. With little new text, its move is noise."""
    for matrix, first in zip(trained, start, strict=True):
        matrix -= first
        matrix *= freedom[:, None]
        matrix += first


def warm_plan(job: Job, settings: EmbeddingsSettings, text: TextFile) -> Plan | None:
    """One gentle pass over the text, with each new sentence as often as in a cold run.

    There is none if the served version cannot be gone on from, or too much has changed.
    """
    if not (job.served and job.delta):
        return None
    # A file of vectors to start from may have changed, and the paper's schedule has two phases.
    if settings.preset == "paper" or job.settings.get("initial_vectors"):
        return None
    model = keras_file.read(job.served)
    if not isinstance(model, WordEmbeddings) or _recipe(model.settings) != _recipe(settings):
        _LOG.info("The settings have changed, so the word vectors are trained anew.")
        return None

    now, before = _shared(text.words, model.vocabulary.words)
    new = new_text(text, job.delta.groups, ~np.isin(np.arange(len(text.words)), now))
    if max(share := len(new) / len(text), job.delta.share) > _MOST_CHANGED:
        _LOG.info("Much of the text has changed, so the word vectors are trained anew.")
        return None

    matrices = list(random_matrices(len(text.words), settings, job.seed))
    for matrix, old in zip(matrices, model.matrices(), strict=True):
        matrix[now] = old[before]
    _LOG.info(
        f"Updating the served word vectors: {share:.0%} of the text and "
        f"{len(text.words) - len(now):,} words are new."
    )
    gentle = {
        "epochs": 1,
        "learning_rate": _RATE_SHARE * settings.learning_rate,
        "lexicon_passes": min(settings.lexicon_passes, 1),
    }
    freedom = np.sqrt(np.bincount(new[new != END], minlength=len(text.words)) / text.counts)
    replay = Replay(text, new, epochs_for(text.counts, settings) - 1)
    return Plan(replay, matrices, settings.model_copy(update=gentle), freedom.astype(np.float32))


def align(
    served: str, words: Sequence[str], counts: np.ndarray, vectors: np.ndarray
) -> tuple[np.ndarray, float] | None:
    """The rotation that takes the vectors nearest to the served ones (orthogonal Procrustes).

    It changes no cosine among them.

    Returns:
        It, and the mean cosine of the commonest words with their served vectors after it. None if
        the two have no space in common.
    """
    old_words, old = embeddings.read(served)
    now, before = _shared(words, old_words)
    if not now or old.shape[1] != vectors.shape[1]:
        _LOG.warning(
            "The word vectors have another length or other words than the served ones, so vectors "
            "that were stored from those cannot be compared with them."
        )
        return None
    new, old = unit_rows(vectors[now]), unit_rows(old[before])
    left, _, right = np.linalg.svd((new.T * np.sqrt(counts[now], dtype=np.float32)) @ old)
    rotation, top = left @ right, slice(_WORDS_COMPARED)
    return rotation, float(np.sum(new[top] @ rotation * old[top], axis=1).mean())


def _shared(words: Sequence[str], others: Sequence[str]) -> tuple[list[int], list[int]]:
    """The places, in each list, of the words that both have."""
    index = {word: place for place, word in enumerate(others)}
    places = [place for place, word in enumerate(words) if word in index]
    return places, [index[words[place]] for place in places]


def _recipe(settings: EmbeddingsSettings) -> dict[str, object]:
    return settings.model_dump(exclude=_NOT_IN_THE_WEIGHTS)
