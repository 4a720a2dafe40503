"""Which pretrained encoder a corpus can afford."""

import logging
from typing import NamedTuple

from corpora.errors import InputError
from keras_models.encoder.settings import LARGE, SMALL

MAX_FOR_LARGE = 2_000_000  # Characters: about a quarter of an hour of one core.
_SECONDS_A_CHARACTER = {SMALL: 76e-6, LARGE: 6 * 76e-6}  # Of one core, on a wiki's passages.


class Choice(NamedTuple):
    """A model, or None, and what the user should know about it."""

    model: str | None
    note: str


def choose(characters: int) -> Choice:
    """The better model if the text is short enough, as long as it can be reached."""
    if model := reachable([LARGE, SMALL] if characters <= MAX_FOR_LARGE else [SMALL]):
        return Choice(model, _comparison(model, characters))
    return Choice(None, "It is left out because the model could not be reached.")


def named(model: str) -> Choice:
    """The user's own choice. Raises `InputError` if it cannot be used."""
    from keras_models.encoder.pretrained import problem_with

    if problem := problem_with(model) if model else "--encoder needs a model's name or a folder.":
        raise InputError(problem)
    return Choice(model, "")


def reachable(models: list[str]) -> str | None:
    """The first that can be had. If there is none, a warning says so."""
    from keras_models.encoder.pretrained import problem_with  # The hub's client is slow to import.

    for model in models:
        if not (problem := problem_with(model)):
            return model
    cause = problem.partition("\n")[0] if problem else ""
    logging.getLogger("clozeflow").warning(
        f"{cause}\n[encoder] is left out, so the models will learn from your text alone. "
        "--no-encoder does that without trying the hub."
    )
    return None


def _comparison(model: str, characters: int) -> str:
    if characters > MAX_FOR_LARGE:
        characters, text = 10_000_000, "each 10 MB of text"
    else:
        text = "your text"
    small, large = (_duration(characters * _SECONDS_A_CHARACTER[name]) for name in (SMALL, LARGE))
    if model == LARGE:
        return (
            f"This one takes about {large} of one core to encode {text}. {SMALL} would take "
            f"{small}, and would reply sooner, but gets fewer answers right."
        )
    return (
        f"This one takes about {small} of one core to encode {text}. {LARGE} gets more answers "
        f"right, but would take {large}."
    )


def _duration(seconds: float) -> str:
    return f"{seconds / 60:.0f} min" if seconds > 90 else f"{max(seconds, 1):.0f} s"
