"""The tagger's settings."""

from pydantic import BaseModel, ConfigDict, Field

READ_BYTES = 16_000
"""How much of a post is read, which bounds the work for one."""
OPENING_TOKENS = 128
"""How much of it the encoder reads: about as much as the first passage of a training post."""


class TaggerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    cost: float = Field(
        0.5, gt=0, le=1000, description="How closely the text score fits the posts: an SVM's C."
    )
    epochs: int = Field(10, ge=1, description="The passes in which the scorers are weighed.")
    threshold: float | None = Field(
        None,
        gt=0,
        le=1,
        description="The least probability of a chosen tag. Default: the best on held-out posts.",
    )
