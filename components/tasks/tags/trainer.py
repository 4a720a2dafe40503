"""Trains the tagger on the posts that are not held out."""

import logging
import os
from collections import deque
from collections.abc import Iterator
from typing import Any

import keras

from components import progress
from components.example_gen.posts import StoredPost, read_posts
from components.passages.stored import StoredPassages, read_passages
from components.tasks.tags import TagsSection, update
from components.tasks.tags.exam import has_own_tags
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
    names, posts = _read(job.inputs["posts"], settings.max_posts)
    keras.utils.set_random_seed(job.seed)
    model = Tagger(names, passages.encoder(), **settings.model_dump(exclude={"max_posts"}))
    x, y = list(_for_tagger(posts, passages)), [post.tags for post in posts]
    _LOG.info(f"Learning {len(names):,} tags from {len(posts):,} posts.")
    progress.start(0, "epochs")
    catalogue = job.corpus.catalogue
    model.adapt(x, y, catalogue)

    weighing = update.Weighing.of(model, posts, passages.encoder_settings)
    if earlier := weighing.still_good(job.served_details):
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


def _read(uri: str, most: int) -> tuple[dict[str, None], list[StoredPost]]:
    """Every tag, also one that only a held-out post or a definition has, and the training posts.

    Where every tagged post is held out, those are learnt from, and the exam says so.
    """
    names, posts, count = set[str](), deque[StoredPost](maxlen=most), 0
    for post in read_posts(uri):
        names.update(post.tags)
        if post.split == "train" and has_own_tags(post):
            posts.append(post._replace(mentions=()))
            count += 1
    if count > most:
        _LOG.warning(f"Of {count:,} tagged posts, `tags.max_posts` keeps the last {most:,}.")
    return dict.fromkeys(sorted(names)), list(posts or filter(has_own_tags, read_posts(uri)))


def _for_tagger(posts: list[StoredPost], passages: StoredPassages) -> Iterator[Post]:
    encoded = read_passages(passages.uri) if passages.encoder_settings else ()
    firsts = {(p.id, p.thread): p.vectors[0] for p in encoded if p.vectors is not None}
    for post in posts:
        vector = firsts.get((post.id, post.thread))
        yield Post(post.text[:READ_BYTES], post.thread, vector, post.id, post.title, post.url)


def _fit(model: Tagger, x: list[Post], y: list[Any], job: Job) -> list[dict[str, float]]:
    board, history = Board(job.log_dir), []
    board.hparams(job.settings)

    def record(epoch: int, logs: dict[str, float]) -> None:
        history.append({"epoch": epoch + 1, "loss": logs["loss"]})
        board.scalars(epoch + 1, {"loss": logs["loss"]})
        progress.update(epoch + 1, model.settings.epochs, "epochs")

    model.fit(x, y, verbose=0, callbacks=[keras.callbacks.LambdaCallback(on_epoch_end=record)])
    return history
