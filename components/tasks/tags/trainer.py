"""Trains the tagger on the posts that are not held out."""

import logging
import os
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np
import pyarrow.compute as pc

from components import progress
from components.corpus.corpus import Corpus
from components.corpus.shard import Shard
from components.passages.stored import StoredPassages
from components.tasks.tags import TagsSection, update
from components.tasks.tags.test_set import COLUMNS, has_own_tags
from components.trainer.board import Board
from components.trainer.job import Job
from corpora import storage
from keras_models.tags.model import Tagger
from keras_models.tags.posts import Post
from keras_models.tags.settings import READ_BYTES
from serving import tags

_LOG = logging.getLogger("clozeflow")


def run_fn(fn_args: Any) -> None:
    """What TFX's Trainer calls."""
    with Job.from_fn_args(fn_args) as job:
        train(job)


def train(job: Job) -> None:
    settings, passages = TagsSection(**job.settings), StoredPassages(job.inputs["passages"])
    names, posts = _read(job.corpus, settings.max_posts)
    keras.utils.set_random_seed(job.seed)
    model = Tagger(names, passages.encoder(), **settings.model_dump(exclude={"max_posts"}))
    x, y = list(_for_tagger(posts, passages)), posts.table["tags"].to_pylist()
    _LOG.info(f"Learning {len(names):,} tags from {len(posts):,} posts.")
    progress.start(0, "epochs")
    catalogue = job.corpus.catalogue
    model.adapt(x, y, catalogue)

    weighing = update.Weighing.of(model, passages.encoder_settings)
    if earlier := weighing.still_good(job):
        _LOG.info("Few posts are new, so the scorers keep the weights of the served version.")
        weighing = earlier
        weighing.give(model)
        history = []
    else:
        history = _fit(model, x, y, job)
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


def _fit(model: Tagger, x: list[Post], y: list[Any], job: Job) -> list[dict[str, float]]:
    board, history = Board(job.log_dir), []
    board.hparams(job.settings)

    def record(epoch: int, logs: dict[str, float]) -> None:
        history.append({"epoch": epoch + 1, "loss": logs["loss"]})
        board.scalars(epoch + 1, {"loss": logs["loss"]})
        progress.update(epoch + 1, model.settings.epochs, "epochs")

    model.fit(x, y, verbose=0, callbacks=[keras.callbacks.LambdaCallback(on_epoch_end=record)])
    return history
