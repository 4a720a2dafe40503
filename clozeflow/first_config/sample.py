"""What the first posts show of a corpus, which is enough to choose what to train on it."""

from dataclasses import dataclass, field

from corpora.posts import read_posts, shards
from corpora.records import Post, Reject
from corpora.source import Source

_MOST_CHARACTERS = 2_000_000


@dataclass
class Sample:
    """Counts of the posts that were read.

    Attributes:
        posts: Those that are no reply, and so may have tags of their own.
        prose: The text of each post or reply, without its code.
        unread: The first record that gave no post, and is not private.
    """

    characters: int = 0
    posts: int = 0
    tagged: int = 0
    pages: int = 0
    has_tags_table: bool = False
    prose: list[str] = field(default_factory=list)
    unread: Reject | None = None


def sample_of(source: Source) -> Sample:
    """Reads the source's posts, until there is enough of their text."""
    found = shards(source)
    seen = Sample(has_tags_table=any(shard.is_tags for shard in found))
    samples = (shard._replace(is_sample=True) for shard in found if not shard.is_tags)
    for post in (record for shard in samples for record in read_posts(shard)):
        if isinstance(post, Reject) and post.fault in ("malformed", "skipped"):
            seen.unread = seen.unread or post
        if not isinstance(post, Post):
            continue
        seen.prose.append(_prose(post)[:_MOST_CHARACTERS])
        seen.characters += len(post.text)
        seen.posts += not post.is_reply
        seen.tagged += bool(post.tags)
        seen.pages += post.is_page
        if seen.characters > _MOST_CHARACTERS:
            break
    return seen


def _prose(post: Post) -> str:
    code = (edge for block in post.blocks if block.kind == "code" for edge in block[:2])
    edges = [0, *code, len(post.text)]
    return "".join(post.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
