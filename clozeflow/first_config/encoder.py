"""Which pretrained models suit a corpus, and can be had."""

import logging
from typing import NamedTuple

from clozeflow.first_config.language import Language
from corpora.errors import InputError
from keras_models.encoder.settings import (
    GRANITE,
    MULTILINGUAL,
    RERANKER,
    SMALL,
    EncoderSettings,
    PretrainedSettings,
    RerankerSettings,
)

_OUT_OF_REACH = "It is left out because the model could not be reached."


class Choice(NamedTuple):
    """A model, or None, and what the user should know about it."""

    model: str | None
    note: str = ""


def choose_encoder(language: Language) -> Choice:
    """The best that can be reached. Without a network, the next best may still be on the disk."""
    names = [GRANITE, SMALL] if language.is_english else [MULTILINGUAL]
    model = _reachable([EncoderSettings(model=name) for name in names])
    if model == GRANITE:
        return Choice(model, f"{SMALL} encodes sooner, but finds less.")
    return Choice(model, "" if model else _OUT_OF_REACH)


def choose_reranker(language: Language) -> Choice:
    if not language.is_english:
        return Choice(None, "It is left out because this one reads only English.")
    model = _reachable([RerankerSettings(model=RERANKER)])
    return Choice(model, "" if model else _OUT_OF_REACH)


def named(model: str) -> Choice:
    """The user's own choice. Raises `InputError` if it cannot be used."""
    from keras_models.encoder.pretrained import problem_with

    if problem := problem_with(model) if model else "--encoder needs a model's name or a folder.":
        raise InputError(problem)
    return Choice(model)


def _reachable(models: list[PretrainedSettings]) -> str | None:
    """The first that can be had. If there is none, a warning says so."""
    from keras_models.encoder.pretrained import problem_with  # The hub's client is slow to import.

    problems = []
    for settings in models:
        if not (problem := problem_with(settings)):
            return settings.model
        problems.append(problem.partition("\n")[0])
    logging.getLogger("clozeflow").warning(
        f"{problems[0]}\n[{settings.section}] is left out, so the answers will be less good. "
        "--no-encoder does without pretrained models, and does not try the hub."
    )
    return None
