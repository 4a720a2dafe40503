"""Fine-tunes the encoder on pairs made from the posts that are not held out."""

import itertools
import logging
import random
from collections.abc import Iterator

import keras

from components import progress
from components.passages.stored import StoredPassages
from corpora.errors import InputError
from keras_models.encoder.fine_tuning import fine_tune
from keras_models.encoder.model import SentenceEncoder
from keras_models.text.sentences import sentence_starts

_MOST_PAIRS = 50_000
_BATCH = 32


def fine_tuned(stored: StoredPassages, seed: int) -> SentenceEncoder:
    chance, table = random.Random(seed), stored.table(["heading", "text", "place", "held_out"])
    rows = chance.sample(range(len(table)), min(len(table), _MOST_PAIRS))
    pairs = list(_pairs(table.take(rows).to_pylist(), chance))
    if len(pairs) < 2:
        raise InputError(
            "encoder.fine_tune needs posts that have a title or several sentences.\n"
            "Set fine_tune = false under [encoder]."
        )
    logging.getLogger("clozeflow").info(f"Fine-tuning the encoder on {len(pairs):,} pairs.")
    assert stored.encoder_settings
    encoder = SentenceEncoder.from_pretrained(stored.encoder_settings)
    keras.utils.set_random_seed(seed % 2**32)
    progress.start(-(-len(pairs) // _BATCH), "steps")
    counting = keras.callbacks.LambdaCallback(on_train_batch_end=lambda *_: progress.advance(1))
    queries, passages = zip(*pairs, strict=True)
    fine_tune(encoder, queries, passages, batch_size=_BATCH, seed=seed, callbacks=[counting])
    return encoder


def _pairs(rows: list[dict], chance: random.Random) -> Iterator[tuple[str, str]]:
    """A post's title asks for its first passage, and a sentence for the rest of its own.

    The second is the inverse cloze task of Lee et al. 2019.
    """
    for row in rows:
        bounds = itertools.pairwise([0, *sentence_starts(row["text"]), None])
        sentences = [row["text"][start:end].strip() for start, end in bounds]
        if row["held_out"]:
            continue
        if row["heading"] and row["place"] == 0:
            yield row["heading"], row["text"]
        elif len(sentences) > 1:
            yield sentences.pop(chance.randrange(len(sentences))), " ".join(sentences)
