"""A corpus, or its passages, straight from posts."""

import pyarrow as pa

from components.corpus.cache import Cache
from components.corpus.corpus import Corpus
from components.corpus.records import Record, as_shard
from components.corpus.shard import Shard
from components.corpus.splits import Cut, Splits, draw
from components.example_gen.parts import store
from components.passages.cutting import cut
from components.passages.mentions import Mentions, own_uses
from components.passages.stored import side_by_side


def write_corpus(folder, shards, catalogue, held_out=(), cache=None):
    """Each shard is a list of posts, or of the records of questions. `held_out` has threads."""
    corpus = Corpus.create(str(folder), Cache(str(cache or folder / "cache")))
    for rows in shards:
        records = [row if isinstance(row, Record) else Record(row, has_id=True) for row in rows]
        corpus.add(
            store(records, corpus.cache, ""), "questions" if records[0].questions else "posts"
        )
    corpus.write_entries()
    corpus.write_catalogue(catalogue)
    corpus.write_splits(Splits(Cut(1e-12, frozenset(map(draw, held_out)))))
    return corpus


def passages_of(posts, catalogue, language="english"):
    """The table and the uses that the Passages step would give."""
    table = as_shard(list(map(Record, posts))).table
    shard = Shard(table.append_column("held_out", pa.array([False] * len(posts))))
    mentions = Mentions(shard, cuts := cut(shard, language), catalogue)
    return side_by_side(cuts, mentions.table()), own_uses(catalogue, mentions.uses())
