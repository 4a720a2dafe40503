"""Trains the tagger on the posts that are not held out."""

import logging
import os
import re
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import pyarrow.compute as pc
import tensorflow as tf

from components import progress
from components.corpus.corpus import Corpus
from components.corpus.shard import Shard
from components.passages.stored import StoredPassages
from components.tasks.tags import TagsSection, update
from components.tasks.tags.test_set import COLUMNS, has_own_tags
from components.trainer.board import Board
from components.trainer.job import Job
from corpora import storage
from keras_models.integer_sets import ranges
from keras_models.tags.model import Tagger
from keras_models.tags.posts import Post
from keras_models.tags.settings import READ_BYTES
from keras_models.tags.terms import FIRST_LINE, TITLE_END
from serving import tags

_LOG = logging.getLogger("clozeflow")


def run_fn(fn_args: Any) -> None:
    """What TFX's Trainer calls."""
    with Job.from_fn_args(fn_args) as job:
        train(job)


def train(job: Job) -> None:
    given = job.settings | (update.served_settings(job) if job.keeps_weights else {})
    settings, passages = TagsSection(**given), StoredPassages(job.inputs["passages"])
    names, posts = _read(job.corpus, settings.max_posts)
    keras.utils.set_random_seed(job.seed)
    model = Tagger(names, passages.encoder(), **settings.model_dump(exclude={"max_posts"}))
    x, y = list(_for_tagger(posts, passages)), posts.table["tags"].to_pylist()
    _LOG.info(f"Learning {len(names):,} tags from {len(posts):,} posts.")
    progress.start(0, "epochs")
    catalogue, tokens = job.corpus.catalogue, tokens_of(posts)
    model.adapt(x, y, catalogue, tokens=tokens)

    weighing = update.Weighing.of(model, passages.encoder_settings)
    if earlier := weighing.served(job) if job.keeps_weights else weighing.still_good(job):
        _LOG.info("The scorers keep the weights of the served version.")
        weighing = earlier
        weighing.give(model)
        history = []
    else:
        history = _fit(model, x, y, tokens, job)
        weighing = weighing.taken_from(model)
    weighing.write(job.details_dir)

    synonyms = {other: tag for other, tag in catalogue.synonyms.items() if tag in names}
    tags.export(model, job.model_dir, synonyms)
    figures = {"tags": len(names), "posts": len(posts), "threshold": float(model.threshold.numpy())}
    summary = {"device": "CPU", "history": history, "figures": figures}
    storage.write_json(os.path.join(job.details_dir, "summary.json"), summary)


def _read(corpus: Corpus, most: int) -> tuple[dict[str, None], Shard]:
    """Every tag, also one that only a held-out post or a definition has, and the training posts.

    Where every tagged post is held out, those are learnt from, and the test set says so.
    """
    names, sides = set[str](), []
    for shard in corpus.read(COLUMNS):
        names.update(shard.lists("tags")[0].to_pylist())
        sides.append(shard["held_out"][has_own_tags(shard)])
    held_out = bool(np.concatenate(sides).all())
    count = int(np.sum(np.concatenate(sides) == held_out))
    if count > most:
        _LOG.warning(f"Of {count:,} tagged posts, `tags.max_posts` keeps the last {most:,}.")

    def wanted(shard: Shard) -> np.ndarray:
        nonlocal count
        own = has_own_tags(shard) & (shard["held_out"] == held_out)
        later = count - np.cumsum(own)
        count -= int(own.sum())
        return own & (later < most)

    return dict.fromkeys(sorted(names)), corpus.select(wanted, COLUMNS)


def _for_tagger(posts: Shard, passages: StoredPassages) -> Iterator[Post]:
    firsts = {}
    if passages.encoder_settings:
        table = passages.table(["id", "thread", "place", "key"]).filter(pc.field("place") == 0)
        owners = zip(table["id"].to_pylist(), table["thread"].to_pylist(), strict=True)
        firsts = dict(zip(owners, passages.vectors().of(table["key"].to_numpy()), strict=True))
    columns = (posts[name] for name in ("text", "thread", "id", "title", "url"))
    for text, thread, own, title, url in zip(*columns, strict=True):
        yield Post(text[:READ_BYTES], thread, firsts.get((own, thread)), own, title, url)


def tokens_of(posts: Shard) -> tf.RaggedTensor:
    """The stored tokens of each post's start, with the mark after its first line."""
    tokens, starts = posts.tokens, posts.starts
    titles = np.array([len(re.findall(FIRST_LINE, text[:READ_BYTES])[0]) for text in posts["text"]])
    first, middle, last = (
        tokens.at(np.minimum(starts[:-1] + length, starts[1:]))
        for length in (0, titles, READ_BYTES)
    )
    ids, sizes = np.insert(tokens.ids, middle, len(tokens.words)), last - first + 1
    ids = ids[ranges(first + np.arange(len(posts)), sizes)]
    return tf.RaggedTensor.from_row_lengths(tf.gather([*tokens.words, TITLE_END], ids), sizes)


def _fit(
    model: Tagger, x: list[Post], y: list[Any], tokens: tf.RaggedTensor, job: Job
) -> list[dict[str, float]]:
    board, history = Board(job.log_dir), []
    board.hparams(job.settings)

    def record(epoch: int, logs: dict[str, float]) -> None:
        history.append({"epoch": epoch + 1, "loss": logs["loss"]})
        board.scalars(epoch + 1, {"loss": logs["loss"]})
        progress.update(epoch + 1, model.settings.epochs, "epochs")

    recorder = keras.callbacks.LambdaCallback(on_epoch_end=record)
    model.fit(x, y, tokens, verbose=0, callbacks=[recorder])
    return history
