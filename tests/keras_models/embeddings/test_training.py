import numpy as np
import pytest

from keras_models.embeddings.settings import EmbeddingsSettings
from keras_models.embeddings.training import Training, random_matrices


def training(text, pairs=(), **given):
    settings = EmbeddingsSettings(**{"dim": 32, "threads": 1, **given})
    counts, pairs = np.maximum(1, np.bincount(text)), np.array(pairs, int).reshape(-1, 2)
    matrices = random_matrices(len(counts), settings, 0)
    return Training(text, counts, pairs, counts, matrices, settings, 0)


@pytest.mark.parametrize(
    ("preset", "shares", "joint"),
    [("default", [1, 0.75, 0.5, 0.25], [1, 1, 1, 1]), ("paper", [1, 0.5, 1, 0.5], [0, 0, 1, 1])],
)
def test_rates_fall_linearly_through_each_phase(preset, shares, joint):
    run = training(
        np.arange(9000) % 90,
        [(0, 1), (1, 0)],
        preset=preset,
        epochs=4,
        learning_rate=0.02,
        lexicon_passes=6,
    )
    seen = []
    run.engine.train_pairs = lambda pairs, rate: seen.extend(pairs.words) or 0.0
    history = [run.run_epoch(epoch) for epoch in range(4)]
    assert [figures["learning_rate"] / 0.02 for figures in history] == pytest.approx(shares)
    assert ["rcm_loss" in figures for figures in history] == joint
    assert np.bincount(seen).tolist() == [6, 6]


def test_threads_learn_as_well_as_one():
    losses = []
    for threads in (1, 3):
        run = training(np.arange(40_000) % 500, threads=threads, epochs=3)
        losses.append([run.run_epoch(epoch)["cbow_loss"] for epoch in range(3)])
    assert losses[0][2] < losses[0][0] / 2
    assert losses[1][2] == pytest.approx(losses[0][2], rel=0.25)


@pytest.mark.parametrize("words", [2, 8, 30, 100])
@pytest.mark.parametrize("negatives", [15, 50])
def test_repetitive_text_does_not_diverge(words, negatives):
    text = np.random.default_rng(0).integers(0, words, 10_000)
    text[2000:4000] = 1
    run = training(text, epochs=3, sample=0.0, negatives=negatives)
    losses = [run.run_epoch(epoch)["cbow_loss"] for epoch in range(3)]
    assert losses[-1] < (1 + negatives) * np.log(2) / 2


@pytest.mark.parametrize(
    ("preset", "passes", "share"),
    # Halfway through the joint phase; under "paper", 20 of 100 passes leave 1 - 0.5 * 0.2.
    [("default", 20, 0.5), ("paper", 20, 0.9), ("paper", 200, 0.5)],
)
def test_the_papers_lexicon_rate_falls_over_100_passes(preset, passes, share):
    settings = {"preset": preset, "epochs": 4, "lexicon_passes": passes, "lexicon_rate": 0.01}
    run = training(np.arange(9000) % 90, [(0, 1), (1, 0)], **settings)
    halfway = 3 if preset == "paper" else 2
    assert run.run_epoch(halfway)["lexicon_rate"] == pytest.approx(0.01 * share)


@pytest.mark.parametrize(
    ("preset", "relatives", "steps"),
    # 9,000 words last for 4,500 steps, and the paper makes 100 passes at most. The default makes 2.
    [("paper", 40, 4500), ("paper", 10, 100 * 20), ("default", 40, 2 * 80)],
)
def test_the_papers_rcm_stops_when_the_text_ends(preset, relatives, steps):
    pairs = [pair for word in range(1, relatives + 1) for pair in [(0, word), (word, 0)]]
    run, seen = training(np.arange(9000) % 90, pairs, preset=preset, epochs=2), []
    run.engine.train_pairs = lambda pairs, rate: seen.extend(pairs.words) or 0.0
    for epoch in range(2):
        run.run_epoch(epoch)
    assert len(seen) == steps
