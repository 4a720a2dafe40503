"""The `[encoder]` and `[reranker]` sections of the config."""

from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
GRANITE = "ibm-granite/granite-embedding-small-english-r2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


class PretrainedSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    section: ClassVar[Literal["encoder", "reranker"]]

    model: str = Field(min_length=1, description="A name on the Hugging Face hub, or a folder.")
    revision: str | None = Field(
        None, min_length=1, description="A commit, branch or tag on the hub. Default: `main`."
    )


class EncoderSettings(PretrainedSettings):
    section = "encoder"

    fine_tune: bool = Field(
        False,
        description="Train a copy of the encoder on the blanks, as one more scorer of `case`. It "
        "needs `qa.passages`, and up to an hour of one core with MiniLM. Search is not changed.",
    )
    query_prefix: str | None = Field(
        None, description="Put before each question. Default: what the model expects."
    )
    passage_prefix: str | None = Field(
        None, description="Put before each passage. Default: what the model expects."
    )


class RerankerSettings(PretrainedSettings):
    section = "reranker"
