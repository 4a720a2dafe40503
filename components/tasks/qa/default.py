"""Whether the data can train a QA model, which decides the pipeline's graph before it runs."""

import itertools

from components.example_gen.settings import DataSettings
from corpora import read
from corpora.lines import whole
from corpora.pages.files import WIKI_LINK, is_page
from corpora.records import Post, ThreadTags

_RECORDS_A_SHARD = 5000
_SHARDS_A_SOURCE = 2000


def has_entities(data: DataSettings) -> bool:
    """Whether there are questions, a list of entities, or tags or links early in some file."""
    if data.questions.train or data.questions.eval or data.entities or data.propose_entities:
        return True
    for source in data.posts:
        for shard in read.shards(source)[:_SHARDS_A_SOURCE]:
            for record in itertools.islice(read.read_posts(shard), _RECORDS_A_SHARD):
                if isinstance(record, ThreadTags):
                    return True
                if isinstance(record, Post) and _names_entity(record, shard):
                    return True
    return False


def _names_entity(post: Post, shard: read.Shard) -> bool:
    if post.mentions and is_page(shard.source.path) and not post.tags:
        # Any folder of pages has ordinary links. They give a QA model only if `models` asks.
        return WIKI_LINK.search(whole(shard.source)) is not None
    return bool(post.tags or post.mentions or post.is_definition)
