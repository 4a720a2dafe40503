"""The schedule of epochs, rates and threads, which is the same for both engines."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Protocol

import numpy as np

from keras_models.cores import usable_cores
from keras_models.embeddings.batches import Blocks, Pairs, PairSampler, Sampler, kept_shares
from keras_models.embeddings.settings import EmbeddingsSettings

_SMALLEST_CHUNK, _LARGEST_CHUNK, _CHUNKS = 2048, 65536, 64
_MOST_PAIRS = 4096
_PAPERS_PASSES = 100
# The authors' code runs one RCM thread beside two of CBOW, and stops it when the text ends.
_PAPERS_WORDS_A_PAIR = 2
# The paper exports the output rows after two epochs, too few to even out shared negatives' noise.
_PAPERS_DRAWS = 8


class Diverged(ArithmeticError):
    """The steps were so long that the model got worse than an untrained one."""


class Text(Protocol):
    """Word ids, with `batches.END` after each sentence: an array, or a file that slices."""

    def __len__(self) -> int: ...
    def __getitem__(self, part: slice, /) -> np.ndarray: ...


class Engine(Protocol):
    def matrices(self) -> tuple[np.ndarray, np.ndarray]: ...
    def train_text(self, blocks: Blocks, rate: float) -> tuple[float, int]: ...
    def train_pairs(self, pairs: Pairs, rate: float) -> float: ...


def random_matrices(
    size: int, settings: EmbeddingsSettings, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """The input and the output matrix before training."""
    random = np.random.default_rng(seed)

    def small() -> np.ndarray:
        matrix = random.random((size, settings.dim), np.float32)
        matrix -= 0.5
        matrix /= settings.dim
        return matrix

    zeros = np.zeros((size, settings.dim), np.float32)
    return small(), small() if settings.preset == "paper" else zeros


def epochs_for(counts: np.ndarray, settings: EmbeddingsSettings) -> int:
    """A small text is cheap to go through, and gains from more passes."""
    return settings.epochs or round(np.clip(10 * math.sqrt(6e6 / counts.sum()), 10, 40))


def sampler_for(counts: np.ndarray, settings: EmbeddingsSettings) -> Sampler:
    draws = _PAPERS_DRAWS if settings.preset == "paper" else 1
    return Sampler(counts, settings.window, settings.negatives, settings.sample, draws)


def decay_of(counts: np.ndarray, settings: EmbeddingsSettings) -> np.ndarray:
    """The less often a word is seen, the more of what it learns is noise."""
    return settings.decay / np.sqrt(counts * kept_shares(counts, settings.sample))


def context_power(settings: EmbeddingsSettings) -> float:
    return 0.0 if settings.preset == "paper" else 0.5


class Training:
    """Trains a pair of matrices an epoch at a time.

    Every random choice follows from the seed, the epoch and the chunk of text, so training can go
    on from the matrices of any epoch as if it had never stopped.

    Args:
        text: What CBOW learns from.
        counts: How often each word occurs in it.
        pairs: The lexicon, as word ids `[pairs, 2]` in both directions.
        evidence: What the score compares for each word.
        matrices: The input and the output matrix to start from.
        settings: Its engine `auto` stands for the kernel.
        pretrained: The words whose rows start from earlier training, which must not decay.
    """

    def __init__(
        self,
        text: Text,
        counts: np.ndarray,
        pairs: np.ndarray,
        evidence: np.ndarray,
        matrices: Sequence[np.ndarray],
        settings: EmbeddingsSettings,
        seed: int,
        pretrained: Sequence[int] = (),
    ) -> None:
        self._text, self._words, self._settings, self._seed = text, counts.sum(), settings, seed
        self.epochs, self._sampler = epochs_for(counts, settings), sampler_for(counts, settings)
        pairs = np.random.default_rng(seed).permutation(pairs)
        self._lexicon = PairSampler(
            pairs, evidence, self._sampler, settings.score, settings.threshold, settings.scaling
        )
        self._plain_epochs, self._passes = 0, float(settings.lexicon_passes)
        if settings.preset == "paper":
            self._plain_epochs = self.epochs // 2
            steps = (self.epochs - self._plain_epochs) * self._words / _PAPERS_WORDS_A_PAIR
            self._passes = min(self._passes, steps / max(len(pairs), 1))
        self._chunk = int(np.clip(len(text) // _CHUNKS, _SMALLEST_CHUNK, _LARGEST_CHUNK))
        self._chunks = math.ceil(len(text) / self._chunk)
        decay, power = decay_of(counts, settings), context_power(settings)
        decay[list(pretrained)] = 0
        inputs, outputs = matrices
        self.engine: Engine
        if settings.engine == "keras":
            from keras_models.embeddings.keras_engine import KerasEngine

            self.engine, self.threads = KerasEngine(inputs, outputs, decay, power), 1
        else:
            from keras_models.embeddings.kernel_engine import KernelEngine

            self.engine = KernelEngine(inputs, outputs, decay, power)
            self.threads = settings.threads or usable_cores()

    def run_epoch(
        self, epoch: int, on_progress: Callable[[float], None] | None = None
    ) -> dict[str, float]:
        """Trains epoch `epoch`, counted from 0, and returns its mean losses, rates and speed."""
        began = time.perf_counter()
        order = np.random.default_rng([self._seed, epoch]).permutation(self._chunks)
        sums = np.zeros(4)
        pool = ThreadPoolExecutor(self.threads)
        try:
            results = pool.map(partial(self._train_chunk, epoch), range(self._chunks), order)
            for done, result in enumerate(results, 1):
                sums += result
                if on_progress:
                    on_progress(done / self._chunks)
        finally:
            pool.shutdown(cancel_futures=True)  # So that Ctrl-C need not wait for the epoch.
        cbow_loss, targets, rcm_loss, pairs = sums.tolist()
        position = self._position(epoch, 0)[0]
        figures = {
            "epoch": epoch + 1,
            "cbow_loss": cbow_loss / max(targets, 1),
            "learning_rate": self._settings.learning_rate * (1 - position),
            "words_per_second": float(self._words / (time.perf_counter() - began)),
        }
        if pairs:
            figures["rcm_loss"] = rcm_loss / pairs
            figures["lexicon_rate"] = self._lexicon_rate(position)
        untrained = (1 + self._settings.negatives) * math.log(2)
        finite = all(np.isfinite([m.min(), m.max()]).all() for m in self.engine.matrices())
        if not (finite and figures["cbow_loss"] < 2 * untrained):
            raise Diverged(f"training diverged in epoch {epoch + 1}")
        return figures

    def _position(self, epoch: int, step: int) -> tuple[float, bool]:
        """How far through its phase a step is, from 0 to 1, and whether RCM runs in that phase.

        The paper trains on the text alone and then, with its rates reset, jointly. By default all
        the epochs are one joint phase.
        """
        plain = self._plain_epochs
        first, length = (0, plain) if epoch < plain else (plain, self.epochs - plain)
        return (epoch - first + step / self._chunks) / length, epoch >= plain

    def _train_chunk(self, epoch: int, step: int, chunk: int) -> tuple[float, int, float, int]:
        random = np.random.default_rng([self._seed, epoch, chunk + 1])
        (now, joint), (then, _) = self._position(epoch, step), self._position(epoch, step + 1)
        text = self._text[chunk * self._chunk : (chunk + 1) * self._chunk]
        blocks = self._sampler.blocks(text, random)
        cbow_loss, targets = self.engine.train_text(
            blocks, self._settings.learning_rate * (1 - now)
        )

        # The lexicon's passes are spread evenly through the text.
        total = joint * self._passes * len(self._lexicon)
        first, last, rcm_loss = round(now * total), round(then * total), 0.0
        for start in range(first, last, _MOST_PAIRS):
            places = np.arange(start, min(start + _MOST_PAIRS, last)) % len(self._lexicon)
            pairs = self._lexicon.pairs(places, random)
            rcm_loss += self.engine.train_pairs(pairs, self._lexicon_rate(now))
        return cbow_loss, targets, rcm_loss, last - first

    def _lexicon_rate(self, position: float) -> float:
        """The paper's rate falls over 100 passes, however few of them are made."""
        settings = self._settings
        if settings.preset == "paper":
            position *= min(self._passes / _PAPERS_PASSES, 1)
        return settings.lexicon_rate * (1 - position)
