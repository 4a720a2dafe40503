"""Passages encoded in a second of one thread, beside ONNX Runtime's int8."""

import argparse
import functools
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf

from benchmarks import tags_data
from benchmarks.encoder_peer import ONNX, Peer
from benchmarks.tables import print_header, print_row
from keras_models.encoder.model import SentenceEncoder
from keras_models.encoder.settings import SMALL

TARGET, LEAST_COSINE = 1.3, 0.995
_BLOCK, _PEER_BATCHES = 128, (1, 8)


def blocks(data: Path, count: int) -> list[list[str]]:
    """Runs of passages that are neighbours by length, as both sides meet them in a whole corpus."""
    posts = tags_data.devops(data).train
    texts = sorted(tags_data.passages(posts), key=len)
    starts = ((np.arange(count) + 0.5) / count * (len(texts) - _BLOCK)).astype(int)
    return [texts[start : start + _BLOCK] for start in starts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", default=SMALL, help="Only the default has a peer.")
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    encoder, sample = SentenceEncoder.from_pretrained(given.model), blocks(given.data, given.rounds)
    sides: dict[str, Callable[[list[str]], np.ndarray]] = {
        "float32": functools.partial(encoder.encode, exact=True),
        "clozeflow": encoder.encode,
    }
    if given.model == SMALL:
        peer = Peer(ONNX, "onnx/model_quantized.onnx", encoder.architecture.max_tokens)
        for size in _PEER_BATCHES:
            sides[f"ONNX Runtime int8, batches of {size}"] = functools.partial(
                peer.encode, batch_size=size
            )

    encoder.encode([text for texts in blocks(given.data, 4) for text in texts])  # It converts.
    seconds, cosines = np.zeros((2, len(sides), len(sample)))
    for turn, texts in enumerate(sample):
        vectors = []
        for side, encode in enumerate(sides.values()):
            began = time.process_time()
            vectors.append(encode(texts))
            seconds[side, turn] = time.process_time() - began
            cosines[side, turn] = np.sum(vectors[-1] * vectors[0], axis=1).min()

    totals, least = seconds.sum(axis=1), cosines.min(axis=1)
    print_header("", "passages a second", "least cosine with float32")
    for name, total, cosine in zip(sides, totals, least, strict=True):
        print_row(name, f"{_BLOCK * len(sample) / total:.0f}", f"{cosine:.4f}")
    if least[1] < LEAST_COSINE:
        sys.exit(f"The least cosine is under {LEAST_COSINE}.")
    if len(sides) > 2:
        best = 2 + totals[2:].argmin()
        ratio, ratios = totals[best] / totals[1], seconds[best] / seconds[1]
        print(f"\n{ratio:.2f} times the faster peer ({ratios.min():.2f} to {ratios.max():.2f}).")
        if ratio < TARGET:
            sys.exit(f"That is under the target of {TARGET} times.")


if __name__ == "__main__":
    main()
