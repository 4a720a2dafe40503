"""Encodes many texts by the quickest way that keeps their vectors: LiteRT's int8, or Keras."""

import functools
import logging
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from time import process_time
from typing import TYPE_CHECKING, Any

import numpy as np
import tensorflow as tf

from keras_models.encoder.int8 import Int8Blocks

if TYPE_CHECKING:
    from keras_models.encoder.model import Role, SentenceEncoder

# Converting a model and encoding with it both cost in proportion to its size, so the text that
# repays the conversion is about the same for all. In a narrow model the products are not the cost.
REPAYING_CHARACTERS = 150_000
LEAST_WIDTH = 256
TRIAL_COSINE = 0.997  # A margin, so that the texts outside the trial keep 0.995.
_TRIAL_TEXTS, _TRIAL_TOKENS, _SMOOTHING_TOKENS = 16, 128, 12
_FEWEST_TOKENS = 8  # Rounding errors average out over a text's tokens. Shorter ones use float32.
_TOKENS_A_PART = 8192
_MOST_THREADS = 16  # Each has a copy of the weights.
_IDS, _LENGTHS = tf.TensorSpec([None, None], tf.int32), tf.TensorSpec([None], tf.int32)


class Engine:
    """Serves one state of an encoder's weights. Jobs add up, since a run encodes in steps."""

    def __init__(self, encoder: "SentenceEncoder") -> None:
        self.int8: Int8Blocks | None = None
        self._encoder = encoder
        self._weights = self._sample_of_weights()
        self._characters = 0
        self._may_convert = encoder.width >= LEAST_WIDTH and not tf.config.get_visible_devices(
            "GPU"
        )
        self._in_keras = {
            bulk: _graph(functools.partial(encoder.vectors, bulk=bulk), _IDS, _LENGTHS)
            for bulk in (False, True)
        }
        self._embed = _graph(
            lambda ids: (encoder.embed(ids), encoder.attention_terms(tf.shape(ids)[1])), _IDS
        )
        self._pool = _graph(encoder.pool, tf.TensorSpec([None, None, encoder.width]), _LENGTHS)
        self._tokenizers: dict[tuple[str, int | None], Any] = {}

    def is_current(self) -> bool:
        return np.array_equal(self._weights, self._sample_of_weights())

    def _sample_of_weights(self) -> np.ndarray:
        """Training or loading changes these too, and reading all would cost more than a text."""
        return self._encoder.blocks[-1].output_norm[0].numpy()

    def expect(self, texts: Sequence[str | bytes], max_tokens: int | None) -> None:
        """Converts the model once the work has grown enough, and keeps it if it passes a trial."""
        if not self._may_convert:
            return
        most = 5 * self._encoder.limit(max_tokens)
        self._characters += sum(min(len(text), most) for text in texts)
        if self._characters < REPAYING_CHARACTERS or len(texts) < _TRIAL_TEXTS:
            return
        sample = [texts[n * len(texts) // _TRIAL_TEXTS] for n in range(_TRIAL_TEXTS)]
        ids, lengths = self._tokens(sample, "passage", max_tokens)
        if (is_long := lengths >= _SMOOTHING_TOKENS).sum() >= _TRIAL_TEXTS // 2:
            self._may_convert = False
            self._try_int8(ids[is_long], lengths[is_long])

    def _try_int8(self, ids: np.ndarray, lengths: np.ndarray) -> None:
        encoder = self._encoder
        openings = self._embed(_cut(ids, lengths, _SMOOTHING_TOKENS)[0])[0]
        int8 = Int8Blocks(encoder, openings, encoder.architecture.pooling == "cls")
        tokens = _cut(ids, lengths, _TRIAL_TOKENS)
        exact, keras_seconds = _timed(self._in_keras[True], *tokens)
        rounded, seconds = _timed(lambda *tokens: self._in_int8(int8, *tokens), *tokens)
        cosine = np.sum(exact * rounded, axis=1).min()
        self.int8 = int8 if seconds < keras_seconds and cosine >= TRIAL_COSINE else None
        logging.getLogger(__name__).info(
            f"int8 took {seconds:.2f} s for float32's {keras_seconds:.2f} s, with a least cosine "
            f"of {cosine:.4f}, and is {'used' if self.int8 else 'not used'}."
        )

    def __call__(
        self, texts: Sequence[str | bytes], role: "Role", max_tokens: int | None, exact: bool
    ) -> np.ndarray:
        ids, lengths = self._tokens(texts, role, max_tokens)
        vectors = np.empty((len(texts), self._encoder.width), np.float32)
        rest = np.ones(len(texts), bool)
        if self.int8 and not exact:
            rest = lengths < _FEWEST_TOKENS
            vectors[~rest] = self._in_int8(self.int8, ids[~rest], lengths[~rest])
        if rest.any():
            vectors[rest] = self._in_keras[role == "passage"](ids[rest], lengths[rest])
        return vectors

    def _tokens(
        self, texts: Sequence[str | bytes], role: "Role", max_tokens: int | None
    ) -> tuple[np.ndarray, np.ndarray]:
        if (role, max_tokens) not in self._tokenizers:
            self._tokenizers[role, max_tokens] = _graph(
                lambda batch: self._encoder.tokenize(batch, role, max_tokens),
                tf.TensorSpec([None], tf.string),
            )
        ids, lengths = self._tokenizers[role, max_tokens](tf.constant(texts))
        return ids.numpy(), lengths.numpy()

    def _in_int8(self, int8: Int8Blocks, ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        vectors = np.empty((len(ids), self._encoder.width), np.float32)

        def encode(rows: np.ndarray) -> None:
            own = lengths[rows]
            tokens, terms = self._embed(ids[rows, : own.max()])
            vectors[rows] = self._pool(int8(tokens, own, terms), own)

        threads = min(
            tf.config.threading.get_intra_op_parallelism_threads() or _cores(), _MOST_THREADS
        )
        # Each thread gets as many parts, of as many tokens, so that they finish together.
        parts = threads * -(-lengths.sum() // (threads * _TOKENS_A_PART))
        order = np.argsort(-lengths, kind="stable")
        part = (np.cumsum(lengths[order]) - 1) * parts // max(lengths.sum(), 1)
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(encode, (order[part == each] for each in np.unique(part))))
        return vectors


def _graph(function: Callable[..., Any], *inputs: tf.TensorSpec) -> Any:
    return tf.function(function, input_signature=inputs, autograph=False)


def _cut(ids: np.ndarray, lengths: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Shorter texts, which still have their end marks."""
    ends, lengths = ids[np.arange(len(ids)), lengths - 1], np.minimum(lengths, most)
    ids = ids[:, :most].copy()
    ids[np.arange(len(ids)), lengths - 1] = ends
    return ids, lengths


def _timed(encode: Callable[..., Any], ids: np.ndarray, lengths: np.ndarray) -> tuple[Any, float]:
    """In CPU seconds, which other programs do not change, and without the first call's setup."""
    encode(ids[:2], lengths[:2])
    began = process_time()
    return np.asarray(encode(ids, lengths)), process_time() - began


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
