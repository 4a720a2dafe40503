"""The tagger's test set: the held-out posts that have tags."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from components.corpus.shard import Shard
from components.example_gen.test_set import TestSet
from components.tasks.tags.exam import as_example

COLUMNS = ["tags", "is_reply", "sentences"]


def has_own_tags(shard: Shard) -> np.ndarray:
    """A reply has only its thread's tags, and a tag's definition only that tag."""
    has_tags, has_text = (np.diff(shard.lists(name)[1]) > 0 for name in ("tags", "sentences"))
    return has_tags & has_text & ~shard["is_reply"] & ~shard.is_definition


class TaggedPosts(TestSet):
    def examples(self) -> Iterable[dict[str, Any]]:
        """If the tagged posts are all on one side, they are both trained on and the test set."""
        corpus = self.data.corpus
        sides = {side for s in corpus.read(COLUMNS) for side in s["held_out"][has_own_tags(s)]}
        if not sides:
            self.problem = (
                "No post has tags, so there is no tagger to train.\nName their column, as in "
                'posts = [{ path = "FILE", tags = "labels" }], or take "tags" out of `models`.'
            )
        takes_all = len(sides) == 1
        posts = corpus.select(lambda s: has_own_tags(s) & (s["held_out"] | takes_all), COLUMNS)
        rows = (as_example(post) | {"trained_on": float(takes_all)} for post in posts.posts())
        distinct = {repr(row): row for row in rows}
        return (distinct[key] for key in sorted(distinct))
