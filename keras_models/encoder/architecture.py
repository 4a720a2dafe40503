"""All that defines a pretrained model, apart from its weights."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt


class AddedToken(BaseModel):
    """A string that is one token wherever it stands, and is found before the rest is cut up."""

    model_config = ConfigDict(frozen=True)

    id: int
    content: str = Field(min_length=1)
    normalized: bool = False
    """Whether it is sought in the normalised text, rather than in the text as it was written."""

    lstrip: bool = False
    rstrip: bool = False


class Architecture(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str
    revision: str
    """The hub's commit, or a hash of a folder's files."""

    family: Literal["bert", "mpnet", "modernbert"]
    width: PositiveInt
    inner_width: PositiveInt
    layers: PositiveInt
    heads: PositiveInt
    epsilon: float
    pooling: Literal["mean", "cls", "max"]
    max_tokens: int = Field(ge=3)
    """The most that is read of a text, counting the start and end marks."""

    rotary_bases: list[float] = []
    """ModernBERT's: of its global layers, and of its local ones."""

    global_every: PositiveInt = 1
    reach: int = 0
    """How many tokens to each side a local layer reads."""

    tokenizer: Literal["WordPiece", "BPE", "Unigram"] = "WordPiece"
    vocabulary: list[str] = Field(repr=False)
    scores: list[float | None] = Field([], repr=False)
    """Each piece's log probability, or minus its merge's rank. None if no merge makes it."""

    added_tokens: list[AddedToken] = Field([], repr=False)
    start_token: str
    end_token: str
    unknown_token: str
    lower_case: bool
    strip_accents: bool
    compose: bool = False
    """Whether text is put into Unicode's NFC."""

    character_map: str = Field("", repr=False)
    """SentencePiece's compiled normaliser, in base64."""

    query_prefix: str = ""
    passage_prefix: str = ""

    @property
    def token_count(self) -> int:
        return max([len(self.vocabulary), *(token.id + 1 for token in self.added_tokens)])

    def id_of(self, token: str) -> int:
        added = {token.content: token.id for token in self.added_tokens}
        return added[token] if token in added else self.vocabulary.index(token)
