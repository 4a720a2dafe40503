"""The `[embeddings]` section of the config."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

Score = Literal["joint", "threshold", "frequency", "entropy"]

_PAPER = {
    "window": 5,
    "decay": 0.0,
    "sample": 0.0,
    "epochs": 2,
    "learning_rate": 0.025,
    "lexicon_passes": 100,
    "lexicon_pull": 0.0,
    "spelling_pull": 0.0,
    "phrases": False,
}
# These two scores never shrink a step gradually, so the paper gives them a lower rate.
_UNSCALED_SCORES = ("joint", "threshold")


class EmbeddingsSettings(BaseModel):
    """How word vectors are trained. A key that is left out takes its preset's value."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    preset: Literal["default", "paper"] = Field(
        "default", description="`default` is the best that we measured; `paper` follows Wang & Ma."
    )
    dim: int = Field(300, ge=1, le=4096, description="The length of a vector.")
    window: int = Field(
        12, ge=1, le=100, description="The most words on each side that count as context."
    )
    negatives: int = Field(15, ge=1, le=256, description="Negative samples for each word.")
    sample: float = Field(
        3e-5,
        ge=0,
        lt=1,
        description="Words with more than this share of the text are thinned out; 0 keeps all.",
    )
    min_count: int = Field(5, ge=1, description="Rarer words are not trained.")
    epochs: int = Field(
        0,
        ge=0,
        le=10_000,
        description="Passes over the text; 0 means 10, or up to 40 for under 6 million words.",
    )
    learning_rate: float = Field(0.1, gt=0, description="CBOW's first rate, which falls linearly.")
    decay: float = Field(
        0.6, ge=0, description="Weight decay, divided for each word by the root of its count."
    )
    threads: int = Field(
        0, ge=0, le=1024, description="The kernel's threads; 0 uses every core. 1 is repeatable."
    )
    engine: Literal["auto", "kernel", "keras"] = Field(
        "auto", description="`auto` is `keras` if there is a GPU, and the CPU `kernel` if not."
    )
    score: Score = Field("frequency", description="How far RCM may move a word toward a relative.")
    threshold: int = Field(
        50, ge=1, description="The count that parts rare words from common for score `threshold`."
    )
    scaling: Literal["all", "positives"] = Field(
        "all", description="Whether the score scales every RCM sample's step, or only the pair's."
    )
    lexicon_passes: int = Field(
        2,
        ge=0,
        le=10_000,
        description="RCM's passes over the lexicon; `paper` stops sooner if the text ends.",
    )
    lexicon_rate: float = Field(
        1e-3, gt=0, description="RCM's first rate; 1e-4 for the scores `joint` and `threshold`."
    )
    lexicon_pull: float = Field(
        1.5, ge=0, description="The strength of the final pull toward a word's relatives."
    )
    spelling_pull: float = Field(
        3.0, ge=0, description="The strength of the final pull toward words spelt alike."
    )
    phrases: bool = Field(
        True, description="Whether frequent phrases, such as `rolling update`, get vectors too."
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        preset: dict[str, Any] = dict(_PAPER) if given.get("preset") == "paper" else {}
        if given.get("score") in _UNSCALED_SCORES:
            preset["lexicon_rate"] = 1e-4
        return preset | given
