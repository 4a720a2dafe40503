"""The tagged posts that the tags benchmark uses, split by time, and their cached vectors."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from benchmarks.posts import posts_in
from components.corpus.shard import Shard
from components.passages.cutting import cut, with_heading
from corpora.records import Post
from keras_models.encoder.model import SentenceEncoder


class Site(NamedTuple):
    """Posts in the order in which they were written, and what each tag means."""

    train: list[Post]
    test: list[Post]
    descriptions: dict[str, str]

    def dev(self) -> "Site":
        """The same split of the training part alone, for choosing settings."""
        return _by_time(self.train, self.descriptions)


def crypto(data: Path) -> Site:
    folder = data / "stackexchange/crypto-tagging"
    train, test = (posts_in(folder / f"{part}.jsonl.gz") for part in ("train", "eval"))
    return Site(train, test, {})


def devops(data: Path) -> Site:
    posts = posts_in(data / "stackexchange/devops/posts.csv.gz")
    questions = [post for post in posts if post.tags and not (post.is_reply or post.defines)]
    descriptions = {post.defines: post.text for post in posts if post.is_definition}
    return _by_time(sorted(questions, key=lambda post: int(post.id)), descriptions)


SITES = {"crypto": crypto, "devops": devops}


def vectors(
    encoder: SentenceEncoder, texts: Sequence[str], cache: Path, max_tokens: int | None = None
) -> np.ndarray:
    """The texts' vectors. Equal word pieces are encoded once, and kept in the folder `cache`."""
    ids, lengths = (t.numpy() for t in encoder.tokenize(tf.constant(texts), "passage", max_tokens))
    keys = [
        hashlib.sha1(row[:n].tobytes()).hexdigest() for row, n in zip(ids, lengths, strict=True)
    ]
    path = cache / f"{encoder.architecture.revision}.npz"
    known = dict(zip(*np.load(path).values(), strict=True)) if path.exists() else {}
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        known.update(zip(new, encoder.encode([*new.values()], max_tokens=max_tokens), strict=True))
        cache.mkdir(parents=True, exist_ok=True)
        np.savez(path, [*known], [*known.values()])
    return np.array([known[key] for key in keys])


def passages(posts: Sequence[Post], only_first: bool = False) -> list[str]:
    """What the pipeline's Passages step encodes of the posts."""
    rows = cut(Shard.of(posts)).select(["heading", "text", "place"]).to_pylist()
    return [with_heading(r["heading"], r["text"]) for r in rows if not (only_first and r["place"])]


def _by_time(posts: list[Post], descriptions: dict[str, str]) -> Site:
    newest = len(posts) // 10
    return Site(posts[:-newest], posts[-newest:], descriptions)
