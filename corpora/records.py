"""What the readers yield. Entity names in records are already in `entity_name` form."""

import unicodedata
from typing import Literal, NamedTuple

BLANK = "_blank_"


def entity_name(spelling: str) -> str:
    """An entity's name: lower case, with `-` for inner spaces."""
    if not spelling.isascii():  # macOS stores an accent apart from its letter.
        spelling = unicodedata.normalize("NFC", spelling)
    return "-".join(spelling.lower().split())


class Mention(NamedTuple):
    """A link: `text[start:end]` stands for `entity`."""

    start: int
    end: int
    entity: str


class Section(NamedTuple):
    """The part of a post from `text[start]` on, under a heading such as "Expenses > Travel".

    Attributes:
        anchor: What follows the `#` in a link to it, if that is known.
    """

    start: int
    heading: str
    anchor: str = ""


class Marked(NamedTuple):
    """`text[start:end]` is set off, as names often are.

    Attributes:
        kind: "code" for inline code, "strong" for bold, or "link" for a link that is no mention.
    """

    start: int
    end: int
    kind: str


BlockKind = Literal["heading", "prose", "item", "header", "row", "code"]


class Block(NamedTuple):
    """`text[start:end]` is one or more whole lines of one kind, without the last line break.

    Attributes:
        kind: "item" for a list's item; "header" and "row" for a table's rows; "code" for a code
            block, which keeps its line breaks and indentation.
    """

    start: int
    end: int
    kind: BlockKind


class Post(NamedTuple):
    """A piece of text. A line break in `text` always ends a sentence.

    Attributes:
        thread: What a question and its answers share. It stays the same when rows are added,
            reordered or repeated in another file. Empty for plain text.
        is_reply: Whether the post takes its tags from its thread, as an answer does.
        defines: The entity that the post is about (a tag's excerpt, or a page), or empty.
        id: The post's id in the user's data; a page's path under the folder that the config names;
            or else the file's name and the line, as in `notes.txt:12`.
        title: The title, or empty. It is the first line of `text` too, unless it is only the name
            of a page's file.
        url: Where the post is on the web, if the data says.
        sections: Where each heading starts, in order. A heading is a line of `text`. Its path
            starts with the post's title, if there is one.
        is_page: Whether the post is a wiki's page, which names its entity in `defines`.
        description: A page's opening, which says what its entity is.
        aliases: Other names that a page gives to its entity, in `entity_name` form.
        blocks: In order, and never overlapping. A line that is in none of them is prose.
        ticket: What all exports of one ticket share, replies included. Empty unless that is sure.
        updated: When that ticket was last changed, in seconds since 1970, or 0 if unknown.
    """

    text: str
    tags: tuple[str, ...] = ()
    mentions: tuple[Mention, ...] = ()
    thread: str = ""
    is_reply: bool = False
    defines: str = ""
    id: str = ""
    title: str = ""
    url: str = ""
    sections: tuple[Section, ...] = ()
    is_page: bool = False
    description: str = ""
    aliases: tuple[str, ...] = ()
    marked: tuple[Marked, ...] = ()
    blocks: tuple[Block, ...] = ()
    ticket: str = ""
    updated: float = 0.0

    @property
    def is_definition(self) -> bool:
        """Whether the whole text is an entity's definition, as a tag's excerpt is."""
        return bool(self.defines) and not self.is_page


class ThreadTags(NamedTuple):
    """Tags that a second table gives to a thread."""

    thread: str
    tags: tuple[str, ...]


class Question(NamedTuple):
    """A text that holds `_blank_` once, or an ordinary question, which has no blank.

    Attributes:
        answer: The first right answer. Empty if the text does not answer the question.
        mentions: Where the context entities stand in the text, if the format says (SPADES).
        spelling: How the answer was written, if `answer` is an id.
        other_answers: The answers that are right as well.
        thread: The thread that the question was made from. Empty for a question from a file.
        sources: The ids of the posts that answer it. None if they are not given.
        holds: Phrases of which a right excerpt has one, or None. If the text does not answer the
            question, neither these nor an answer are there.
    """

    text: str
    context: tuple[str, ...]
    answer: str
    mentions: tuple[Mention, ...] = ()
    spelling: str = ""
    other_answers: tuple[str, ...] = ()
    thread: str = ""
    sources: tuple[str, ...] | None = None
    holds: tuple[str, ...] | None = None


class WordPair(NamedTuple):
    """Two related words, with a similarity rating or a count if the file gives one."""

    first: str
    second: str
    score: float = 1.0


class Analogy(NamedTuple):
    """`a` is to `b` as `c` is to `answer`."""

    a: str
    b: str
    c: str
    answer: str


class Fact(NamedTuple):
    """One edge of a knowledge base."""

    subject: str
    relation: str
    object: str


class Reject(NamedTuple):
    """A record that is counted and reported instead of being read.

    Attributes:
        fault: "malformed" for a record that the user should mend. "skipped" for a sound one that
            holds nothing to read, such as a row with no text. "private" for one that its source
            marks as not for everyone. "noted" where the record is read all the same, and `reason`
            is only a warning. A `reason` never quotes a private record.
        thread: A private record's thread, if its replies may be in another file.
        ticket: A private record's ticket, as a post's.
        updated: When that ticket was last changed.
    """

    path: str
    line: int
    reason: str
    fault: Literal["malformed", "skipped", "private", "noted"] = "malformed"
    thread: str = ""
    ticket: str = ""
    updated: float = 0.0


def no_text(path: str, line: int) -> Reject:
    return Reject(path, line, "the text is empty", "skipped")
