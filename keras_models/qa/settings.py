"""The `[qa]` section of the config."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from keras_models.retrieval.languages import Language

ModelName = Literal[
    "cc",
    "bigru",
    "case",
    "case-ae",
    "case-se",
    "cbigru",
    "bigru-pt",
    "case-attention",
    "memory-kb",
    "memory-text",
    "memory-ensemble",
    "unischema",
]
EvidenceName = Literal["tags", "entities", "words", "neighbors", "names", "phrases", "initials"]

# Where the paper differs from the fields' defaults.
PAPER: dict[str, Any] = {
    "passages": False,
    "units": 128,
    "evidence": [],
    "refinements": False,
    "dropout": 0.0,
    "averaging": False,
    "epochs": 4,
    "fine_tune_epochs": 4,
    "learning_rate": 1e-3,
    "learning_rate_decay": 0.5,
}

# Each memory model's networks, and the memories that each network reads.
MEMORIES = {
    "memory-kb": (("kb",),),
    "memory-text": (("text",),),
    "memory-ensemble": (("kb",), ("text",)),
    "unischema": (("kb", "text"),),
}
# Where the memory models differ from the others, by preset.
MEMORY_PRESETS: dict[str, dict[str, Any]] = {
    "default": {"dim": 50, "fine_tune_epochs": 8},
    "paper": {"dim": 50, "fine_tune_epochs": 8, "batch_size": 32, "learning_rate_decay": 1.0},
}


class QASettings(BaseModel):
    """How the question-answering model is built and trained."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)

    model: ModelName = Field("case", description="Which model to train.")
    preset: Literal["default", "paper"] = Field(
        "default", description="Gives the keys left unset our best values, or the paper's."
    )
    passages: bool = Field(
        True,
        description="Index the posts' passages, which ordinary questions, sources and `search` "
        "need. Without them the model only fills in blanks.",
    )
    quote: bool = Field(
        False,
        description="Keep the passages' text in the model, for excerpts, headings and sources. "
        "Whoever can read or ask the model can then read your text.",
    )
    language: Language = Field(
        "english", description="The language of the text, for a search's stems and stop words."
    )
    dim: int = Field(100, ge=1, le=1024, description="The width of the model's word vectors.")
    units: int = Field(64, ge=1, le=2048, description="The GRU's units in each direction.")
    max_words: int = Field(
        50_000, ge=2, description="How many of the commonest words get a vector of their own."
    )
    warm_start: bool = Field(
        True, description="Start a cold training from the run's word vectors, if it trains any."
    )
    evidence: list[EvidenceName] = Field(
        ["tags", "entities", "words", "neighbors", "names", "phrases", "initials"],
        description="The counts that `case` weighs beside the paper's. Empty for none.",
    )
    counts: bool = Field(
        True, description="Add the counts of `case` to a memory model. The other models ignore it."
    )
    refinements: bool = Field(
        True,
        description="Let the sentence encoder attend over the words, keep the context's names "
        "readable, and tie each answer to the words of its name.",
    )
    epochs: int = Field(1, ge=1, description="The most passes over the posts.")
    fine_tune: bool = Field(
        True,
        description="After the posts, train on an even mix of questions and posts. Data with "
        "questions alone is trained on them either way.",
    )
    fine_tune_epochs: int = Field(3, ge=1, description="The most passes over the questions.")
    batch_size: int = Field(128, ge=2, le=8192, description="Blanks in each replica's step.")
    learning_rate: float = Field(3e-3, gt=0, le=1, description="Adam's first rate in each stage.")
    learning_rate_decay: float = Field(
        1.0, gt=0, le=1, description="What the rate is multiplied by after each epoch."
    )
    dropout: float = Field(0.3, ge=0, lt=1, description="The share of units dropped in training.")
    averaging: bool = Field(True, description="Keep the mean of an epoch's weights, not its last.")
    unlinked_share: float = Field(
        0.0,
        ge=0,
        le=1,
        description="In posts that have links, the share of unlinked names that an epoch also "
        "trains on. Where posts have no links, every name is used.",
    )
    inverse_tag_frequency: bool = Field(
        False, description="Weight each example's loss by how rare its context is."
    )
    outside_weight: float = Field(
        1.0, ge=0, description="What a count from `data.outside` is worth beside one of our own."
    )

    @property
    def memories(self) -> list[str]:
        """What the model remembers: "kb", "text", both or neither."""
        return [name for network in MEMORIES.get(self.model, ()) for name in network]

    @property
    def adds_counts(self) -> bool:
        """Whether the model has the counts of `case`: the paper's, and those in `evidence`."""
        return self.counts if self.memories else self.model == "case"

    @model_validator(mode="before")
    @classmethod
    def _fill_preset(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        preset = "paper" if values.get("preset") == "paper" else "default"
        memory = MEMORY_PRESETS[preset] if str(values.get("model")) in MEMORIES else {}
        return (PAPER if preset == "paper" else {}) | memory | values
