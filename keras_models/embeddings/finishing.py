"""From the two trained matrices to the vectors that are served."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keras_models.embeddings import spelling
from keras_models.embeddings.lexicon import Lexicon
from keras_models.embeddings.metrics import unit_rows
from keras_models.embeddings.settings import EmbeddingsSettings

_OUTPUT_WEIGHT = 1.5
# The share of the directions that is damped before the pulls and, since they favour the strongest
# directions, after them.
_DAMPED_BEFORE, _DAMPED_AFTER = 0.025, 0.1
# The shares of `spelling_pull` before and after the lexicon's pull. That draws a word's forms and
# its synonyms together alike, so the second tells `walked` from `walks` and `strolled` again.
# More of the first would fill a word's neighbours with lookalikes, as `pineapple` for `apple`.
_SPELT_BEFORE, _SPELT_AFTER = 1 / 3, 0.2
_WORDS_A_DIRECTION = 10  # With fewer, the strongest directions are all that was learnt.
_ROWS = 8192  # Worked on together, so that no second copy of a matrix is needed.
_NOISES = 1021


class Refined(NamedTuple):
    """What `refine` finds besides the vectors.

    Attributes:
        moved: The cosine distance by which the lexicon moved each word.
        outsiders: A unit vector for each of the lexicon's `outsiders`, from its relatives and its
            spelling. There are none without the lexicon's pull.
    """

    moved: np.ndarray
    outsiders: np.ndarray


def combine(inputs: np.ndarray, outputs: np.ndarray, settings: EmbeddingsSettings) -> np.ndarray:
    """One vector a word: the paper's output row, or by default a centred mix of its two rows."""
    if settings.preset == "paper":
        return outputs.copy()
    vectors = np.empty(inputs.shape, np.float32)
    input_mean, output_mean = inputs.mean(axis=0), outputs.mean(axis=0)
    for rows in _slices(len(vectors)):
        vectors[rows] = unit_rows(
            unit_rows(inputs[rows] - input_mean)
            + _OUTPUT_WEIGHT * unit_rows(outputs[rows] - output_mean)
        )
    return vectors


def refine(
    words: Sequence[str],
    counts: np.ndarray,
    lexicon: Lexicon,
    vectors: np.ndarray,
    settings: EmbeddingsSettings,
) -> Refined:
    """Pulls the vectors, in place, toward words spelt alike and toward their relatives."""
    others = lexicon.outsiders if settings.lexicon_pull else []
    if settings.preset == "default":
        _level(vectors, _DAMPED_BEFORE)
    if settings.spelling_pull:
        _normalize(vectors)
        spelt = spelling.predict(words, counts, vectors, others)
        _add(vectors, spelt[: len(words)], _SPELT_BEFORE * settings.spelling_pull)
    distances = np.zeros(len(words), np.float32)
    if settings.lexicon_pull and len(lexicon.pairs):
        before = unit_rows(vectors)
        lexicon.pull(vectors, settings.lexicon_pull)
        distances = 1 - np.einsum("ij,ij->i", before, vectors)
        del before
    if settings.preset == "default":
        _level(vectors, _DAMPED_AFTER)
    outsiders = np.zeros((len(others), vectors.shape[1]), np.float32)
    if settings.spelling_pull:
        _add(vectors, spelt[: len(words)], _SPELT_AFTER * settings.spelling_pull)
        outsiders += spelt[len(words) :]
        del spelt
    if others:
        _add(outsiders, unit_rows(lexicon.outsider_means(vectors)), 1)
    return Refined(distances, outsiders)


def blur(outsiders: np.ndarray, lexicon: Lexicon, counts: np.ndarray) -> None:
    """Makes part of each outsider's vector random, in place, standing for what is not known.

    Without that, a word with one relative would be its copy, and crowd words that were really seen
    out of every answer. A common relative has better neighbours to lose, so its outsiders get more.
    The noise follows from the spelling, so that it is the same in every version.
    """
    if not len(outsiders):
        return
    commonness = lexicon.outsider_means(np.log(counts / 20)[:, None])
    certainty = np.clip(0.9 - 0.08 * commonness, 0.6, 0.9).astype(np.float32)
    noises = np.random.default_rng(0).standard_normal((3, _NOISES, outsiders.shape[1]), np.float32)
    codes = np.array([zlib.crc32(word.encode()) for word in lexicon.outsiders])
    for rows in _slices(len(outsiders)):
        noise = np.sum([noises[n, codes[rows] // _NOISES**n % _NOISES] for n in range(3)], axis=0)
        outsiders[rows] *= certainty[rows]
        outsiders[rows] += np.sqrt(1 - certainty[rows] ** 2) * unit_rows(noise)
    _normalize(outsiders)


def rotate(vectors: np.ndarray, rotation: np.ndarray) -> None:
    """Turns the vectors in place."""
    for rows in _slices(len(vectors)):
        vectors[rows] = vectors[rows] @ rotation


def _level(vectors: np.ndarray, share: float) -> None:
    """Centres the vectors and damps the few directions that would dominate every cosine."""
    vectors -= vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(vectors.T @ vectors)
    top = int(share * min(vectors.shape[1], len(vectors) / _WORDS_A_DIRECTION))
    if top and (floor := variances[-top - 1]) > 0:
        directions, excess = directions[:, -top:], 1 - np.sqrt(floor / variances[-top:])
        for rows in _slices(len(vectors)):
            vectors[rows] -= (vectors[rows] @ directions * excess) @ directions.T
    _normalize(vectors)


def _add(vectors: np.ndarray, more: np.ndarray, share: float) -> None:
    """Adds a share of `more` in place, and scales the sums to length 1."""
    for rows in _slices(len(vectors)):
        vectors[rows] = unit_rows(vectors[rows] + share * more[rows])


def _normalize(vectors: np.ndarray) -> None:
    for rows in _slices(len(vectors)):
        vectors[rows] = unit_rows(vectors[rows])


def _slices(count: int) -> list[slice]:
    return [slice(start, start + _ROWS) for start in range(0, count, _ROWS)]
