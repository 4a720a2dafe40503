"""A file, folder or glob named in the config, with what is needed to read it."""

import codecs
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

DEFAULT_ENCODING = "utf-8-sig"

Markup = Literal["text", "markdown", "mdx", "html", "wikitext", "rst", "asciidoc"]
FormatName = Literal["lines", "table", "mail", "slack", "full-text", "mediawiki", Markup]


class Source(BaseModel):
    """An input. In the config it is a path, or a table with these keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    path: str = Field(min_length=1, description="A file, a folder or a glob.")
    encoding: str = Field(
        default=DEFAULT_ENCODING, description="The text's encoding, such as `cp1252`."
    )
    format: FormatName | None = Field(
        default=None, description="How to read posts. Default: by each file's name and start."
    )
    records: str | None = Field(
        default=None, description="Where a JSON file keeps its list of records, such as `issues`."
    )
    sheet: str | None = Field(default=None, description="The workbook's sheet to read.")
    text: str | list[str] | None = Field(
        default=None,
        description="The column that holds the text, or several. A dot reaches into JSON.",
    )
    title: str | None = Field(default=None, description="The column that holds the title.")
    tags: str | list[str] | None = Field(
        default=None, description="The column that holds the tags, or several."
    )
    replies: str | list[str] | None = Field(
        default=None, description='The column that holds the comments, or `""` to read none.'
    )
    id: str | None = Field(default=None, description="The column that holds the post's id.")
    base_url: str | None = Field(
        default=None,
        pattern=r"^https?://\S+$",
        description="Where the posts are on the web. A page's path or a post's id is added.",
    )
    tag_separator: str | None = Field(
        default=None, min_length=1, description="What stands between the tags in a cell."
    )
    tags_path: str | None = Field(
        default=None, min_length=1, description="A second table, of post id and tag."
    )
    vocabulary_path: str | None = Field(
        default=None, min_length=1, description="Annif's table of each subject's URI and label."
    )
    site: str | None = Field(
        default=None,
        min_length=1,
        description="A name shared by files that refer to each other's ids.",
    )
    include_private: bool = Field(
        default=False,
        description="Also read drafts, internal notes, and hidden or deleted posts.",
    )
    mask: Literal["all", "credentials", "none"] | None = Field(
        default=None,
        description="What is masked. Default: credentials, and in tables, mail and chat also "
        "e-mail addresses (`all`).",
    )

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str) else value

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is no text encoding; try cp1252 or utf-16") from None
        return DEFAULT_ENCODING if codecs.lookup(encoding).name == "utf-8" else encoding

    def __hash__(self) -> int:
        return hash(self.path)

    @property
    def text_columns(self) -> list[str]:
        return _as_list(self.text)

    @property
    def tag_columns(self) -> list[str]:
        return _as_list(self.tags)

    @property
    def reply_columns(self) -> list[str]:
        return _as_list(self.replies)

    def at(self, path: str) -> "Source":
        """Another file, to be read in the same way."""
        return self.model_copy(update={"path": path})


def _as_list(names: str | list[str] | None) -> list[str]:
    return list(filter(None, names if isinstance(names, list) else [names]))


class Shard(NamedTuple):
    """A part of the posts that one worker reads.

    Attributes:
        span: The bytes to read, from one line's start to another's; None for the whole file.
        is_tags: Whether this is the source's second table, of tags, instead of its posts.
        root: The folder that the config names, or the file's own.
        lines_before: How many lines precede the span.
        site: For a page, the path in the config, which names the pages that it may link to.
        listing: For a page, a digest of those pages' names, sizes and times of change.
        is_sample: Whether only the first posts are wanted. Then nothing is looked up in the rest
            of the file, such as the thread of an answer's question.
    """

    source: Source
    span: tuple[int, int] | None = None
    is_tags: bool = False
    root: str = ""
    lines_before: int = 0
    site: str = ""
    listing: str = ""
    is_sample: bool = False

    @property
    def name(self) -> str:
        """The file's path under the root, by which a user knows it."""
        return self.source.path.removeprefix(self.root).lstrip("/")
