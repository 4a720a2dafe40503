"""The served tagger beside fastText and linear SVMs, on each site's newest tenth of posts."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import keras
import numpy as np

from benchmarks import tags_data, tags_peers
from benchmarks.tables import print_header, print_row
from benchmarks.tags_data import Site
from components.corpus.splits import Cut, draw
from components.evaluator.exam import SavedModel
from components.evaluator.intervals import paired_interval
from components.example_gen.test_set import THREADS_SHARE
from components.tasks.tags.exam import TagsExam, as_example
from keras_models.catalogue import Catalogue, Entity
from keras_models.encoder.model import SentenceEncoder
from keras_models.encoder.settings import SMALL
from keras_models.tags.model import Tagger
from keras_models.tags.posts import Post
from keras_models.tags.settings import OPENING_TOKENS
from serving import tags

TARGET = {"precision at 1": 2.0, "recall at 5": 3.0}
_OURS, _OURS_ENCODED = "clozeflow", "clozeflow with the encoder"


def served(
    site: Site, encoder: SentenceEncoder | None, vectors: np.ndarray | None, notes: list[str]
) -> tags_peers.Best:
    """Trains as a run does, without the threads that the gate holds out, and asks the export."""
    draws = np.array([draw(post.thread) for post in site.train])
    held_out = Cut().updated(np.unique(draws), THREADS_SHARE).holds_out(draws)
    kept = [(n, post) for n, post in enumerate(site.train) if not held_out[n]]
    x = [Post(p.text, p.thread, vectors[n] if vectors is not None else None) for n, p in kept]
    y = [post.tags for _, post in kept]
    keras.utils.set_random_seed(0)
    names = {tag for post in site.train for tag in post.tags} | site.descriptions.keys()
    model = Tagger(sorted(names), encoder)
    model.adapt(x, y, Catalogue(Entity(t, description=d) for t, d in site.descriptions.items()))
    model.fit(x, y, verbose=0)
    with tempfile.TemporaryDirectory() as folder, closing(SavedModel(folder)) as saved:
        tags.export(model, folder)
        figures, predictions = TagsExam().evaluate("posts", saved, list(map(as_example, site.test)))
    notes.append(
        f"{_OURS_ENCODED if encoder else _OURS}: {len(x):,} posts; the first tag's mean "
        f"probability is {figures['first_probability']:.1%}, with a calibration error of "
        f"{figures['calibration_error']:.1%}; the chosen tags have a precision of "
        f"{figures['chosen_precision']:.1%} and a recall of {figures['chosen_recall']:.1%}."
    )
    return [suggested[:5] for suggested in predictions["suggested"]]


def measure(name: str, site: Site, tag: Callable[[], tags_peers.Best]) -> np.ndarray:
    """Prints a row, and returns each test post's precision at 1 and recall at 5."""
    began = time.process_time()
    pairs = zip(tag(), (set(post.tags) for post in site.test), strict=True)
    scores = np.array([(best[0] in own, len(own & {*best}) / len(own)) for best, own in pairs])
    print_row(
        name, *(f"{s:.1f}" for s in 100 * scores.mean(0)), f"{time.process_time() - began:.0f}"
    )
    return scores


def lead(ours: str, peers: list[str], scores: dict[str, np.ndarray]) -> bool:
    """Prints the lead over the best peer on each figure, and says whether it meets the target."""
    is_met = True
    for column, (figure, target) in enumerate(TARGET.items()):
        best = max(peers, key=lambda name: scores[name][:, column].mean())
        changes = (scores[ours] - scores[best])[:, column]
        low, high = 100 * np.array(paired_interval(changes))
        points = 100 * changes.mean()
        print(f"{ours} over {best}, {figure}: {points:+.1f} ({low:+.1f} to {high:+.1f})")
        is_met &= points >= (target if ours == _OURS_ENCODED else 0)
    return is_met


def compare(name: str, site: Site, encoder: SentenceEncoder, cache: Path, dev: bool) -> bool:
    firsts = tags_data.vectors(encoder, tags_data.passages(site.train, only_first=True), cache)
    openings = tags_data.vectors(encoder, [p.text for p in site.test], cache, OPENING_TOKENS)
    vectors, notes = np.concatenate([firsts, openings]), list[str]()
    peers = {repr(peer): peer for peer in tags_peers.tried()} if dev else tags_peers.CHOSEN
    print_header(name, *TARGET, "CPU seconds")
    scores = {n: measure(n, site, partial(peer.tag, site, vectors)) for n, peer in peers.items()}
    if dev:
        return True
    for ours, given in {_OURS: (None, None), _OURS_ENCODED: (encoder, firsts)}.items():
        scores[ours] = measure(ours, site, partial(served, site, *given, notes))
    print("", *notes, sep="\n")
    return lead(_OURS, [*peers][:2], scores) & lead(_OURS_ENCODED, [*peers], scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--site", choices=tags_data.SITES, help="Default: each.")
    parser.add_argument("--cache", type=Path, default=Path("runs/encoded"), help="For the vectors.")
    parser.add_argument(
        "--dev", action="store_true", help="Try the peers' settings on the training posts alone."
    )
    given, encoder, met = parser.parse_args(), SentenceEncoder.from_pretrained(SMALL), []
    for name in [given.site] if given.site else tags_data.SITES:
        site = tags_data.SITES[name](given.data)
        met.append(
            compare(name, site.dev() if given.dev else site, encoder, given.cache, given.dev)
        )
    if not all(met):
        sys.exit("A lead is under its target.")


if __name__ == "__main__":
    main()
