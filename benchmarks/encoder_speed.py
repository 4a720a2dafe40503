"""Passages encoded in a second of one thread, beside sentence-transformers on PyTorch."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import tensorflow as tf

from benchmarks import tags_data
from benchmarks.tables import print_header, print_row
from keras_models.encoder.model import SentenceEncoder
from keras_models.encoder.settings import SMALL

TARGET = 1.3
_BLOCK, _PEER_BATCHES = 128, (32, 8)


def blocks(data: Path, count: int) -> list[list[str]]:
    """Runs of passages that are neighbours by length, as both sides meet them in a whole corpus."""
    posts = tags_data.devops(data).train
    texts = sorted(tags_data.passages(posts), key=len)
    starts = ((np.arange(count) + 0.5) / count * (len(texts) - _BLOCK)).astype(int)
    return [texts[start : start + _BLOCK] for start in starts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", default=SMALL)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer-python", default=sys.executable, help="One that has the peer.")
    given = parser.parse_args()
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    command = [given.peer_python, "-I", Path(__file__).with_name("encoder_peer.py"), given.model]
    environment = os.environ | {"TOKENIZERS_PARALLELISM": "false"}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as peer:

        def theirs(texts: list[str], batch_size: int) -> list:
            assert peer.stdout
            print(json.dumps([texts, batch_size]), file=peer.stdin, flush=True)
            return json.loads(peer.stdout.readline())

        encoder, rounds, least = SentenceEncoder.from_pretrained(given.model), [], 1.0
        sample = blocks(given.data, given.rounds)
        encoder.encode(sample[0][:16])
        theirs(sample[0][:16], 8)
        for texts in sample:
            began = time.process_time()
            vectors = encoder.encode(texts)
            rounds.append([time.process_time() - began])
            for batch_size in _PEER_BATCHES:
                seconds, expected = theirs(texts, batch_size)
                rounds[-1].append(seconds)
                least = min(least, np.sum(vectors * expected, axis=1).min())

    totals = np.sum(rounds, axis=0)
    ratios = [times[1 + totals[1:].argmin()] / times[0] for times in rounds]
    ratio = totals[1:].min() / totals[0]
    print_header("clozeflow", *(f"peer, batch {n}" for n in _PEER_BATCHES), "× the faster peer")
    speeds = (f"{_BLOCK * len(rounds) / total:.1f}" for total in totals)
    print_row(*speeds, f"{ratio:.2f} ({min(ratios):.2f} to {max(ratios):.2f})")
    print(f"\nThe least cosine is {least:.6f}.")
    if ratio < TARGET:
        sys.exit(f"That is under the target of {TARGET} times.")


if __name__ == "__main__":
    main()
