"""What the first posts show of a corpus, which is enough to choose what to train on it."""

from dataclasses import dataclass, field

from corpora.posts import read_posts, shards
from corpora.records import Post, Reject
from corpora.source import Source

_SAMPLE_CHARACTERS = 200_000


@dataclass
class Sample:
    """Counts of the posts that were read.

    Attributes:
        posts: Those that are no reply, and so may have tags of their own.
        first: The first of them.
        unread: The first record that gave no post, and is not private.
    """

    characters: int = 0
    posts: int = 0
    tagged: int = 0
    pages: int = 0
    linking: int = 0
    has_tags_table: bool = False
    first: list[Post] = field(default_factory=list)
    unread: Reject | None = None


def sample_of(source: Source, limit: int) -> Sample:
    """Reads the source's posts, until they have more than `limit` characters."""
    found = shards(source)
    seen = Sample(has_tags_table=any(shard.is_tags for shard in found))
    samples = (shard._replace(is_sample=True) for shard in found if not shard.is_tags)
    for post in (record for shard in samples for record in read_posts(shard)):
        if isinstance(post, Reject) and post.fault in ("malformed", "skipped"):
            seen.unread = seen.unread or post
        if not isinstance(post, Post):
            continue
        if seen.characters < _SAMPLE_CHARACTERS:
            seen.first.append(post._replace(text=post.text[:_SAMPLE_CHARACTERS]))
        seen.characters += len(post.text)
        seen.linking += bool(post.mentions or post.defines)
        seen.posts += not post.is_reply
        seen.tagged += bool(post.tags)
        seen.pages += post.is_page
        if seen.characters > limit:
            break
    return seen
