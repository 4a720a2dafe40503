"""Which blanks a model trains on, in what order, and which are kept for early stopping."""

import math
from collections.abc import Container, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from keras_models.qa.features.count_tables import CountTables
from keras_models.qa.features.triggers import Table
from keras_models.qa.features.windows import CONTEXT_WIDTH, ENOUGH, Arrays, Style
from keras_models.qa.model import ClozeModel
from keras_models.qa.training import pools
from keras_models.qa.training.changes import Changes
from keras_models.qa.training.passes import shared_passes
from keras_models.qa.training.pools import Pools
from keras_models.qa.vocabulary import Vocabulary

_ENOUGH_QUESTIONS = 200
_DEV_FOLDS = 4
_DEV_SIZES = 50, 2000
_DEV_LOGITS = 2**25
_LEAST_WEIGHT = 0.02  # Not 0, so that data in which every answer occurs once still trains.
_MIN_STEPS = 10  # An epoch of a tiny corpus makes several passes.
_MOST_PRETRAINED = 50_000  # Blanks in an epoch of a transformer, which is far slower than a GRU.
_GOLDEN = 0.6180339887  # Its multiples' fractions spread evenly over 0 to 1.
_WITHOUT_TAGS = 0.2  # The share of sentences that lose their tags, as many a question has none.
_DECAY, _MOST_DECAY = 1.5, 0.01  # In one pass over the corpus, and in one step.
_REPLAY = 1  # Old blanks for each new one in an update, so that the model forgets nothing.
_UPDATE_RATE = 1 / 3  # An update's share of the learning rate.


class Stage(NamedTuple):
    """A run of epochs over posts, questions, or both in equal parts."""

    posts: bool
    questions: bool
    epochs: int
    steps: int


class Curriculum:
    """Posts first, then an even mix of posts and questions (Winston, section 4.2).

    Args:
        replicas: How many batches make a step.
        changes: For an update, whose epochs have the new blanks and a random share of the others.

    Attributes:
        learning_rate: That of each stage's first epoch.
        weight_decay: That of the weights which belong to one answer, as AdamW takes it.
        style: The style that the trained model answers in, and that the dev split has: questions
            if it trains on enough of them, else links, else names.
    """

    def __init__(
        self,
        model: ClozeModel,
        vocabulary: Vocabulary,
        counts: CountTables,
        blanks: Pools,
        seed: int = 0,
        replicas: int = 1,
        changes: Changes | None = None,
    ) -> None:
        self._settings = settings = model.settings
        self._counts, self._pools, self._trained_on = counts, blanks, blanks
        self._seed, self._replicas = seed, replicas
        self.blanks_per_step = settings.batch_size * replicas
        self.vocabulary, self._answer_count = vocabulary, vocabulary.answer_count
        self._model = model
        self._answer_weights = answer_weights(counts.answer_counts)

        totals = counts.examples.sum(axis=1)
        if not totals.any():
            raise ValueError("The documents mention none of the answers.")
        self._shares = np.ones(len(Style))
        if counts.has_links:
            self._shares[Style.NAME] = settings.unlinked_share
        if not settings.fine_tune and totals[: Style.QUESTION].any():
            self._shares[Style.QUESTION] = 0
        totals = totals * self._shares
        if totals[Style.QUESTION] >= _ENOUGH_QUESTIONS:
            self.style = Style.QUESTION
        else:
            self.style = Style.LINK if counts.has_links else Style(totals.argmax())
        self._dev_folds = _dev_folds(counts.examples[self.style])
        sizes = self._posts_and_questions(counts.examples)
        self.changes, self.learning_rate = changes, settings.learning_rate
        self._is_regularised = settings.model == "case" and bool(settings.evidence)
        decay = min(_DECAY * self.blanks_per_step / max(sizes.sum(), 1), _MOST_DECAY)
        self.weight_decay = self._is_regularised * float(decay) / settings.learning_rate
        if changes:
            new = self._posts_and_questions(changes.examples)
            share = (1 + _REPLAY) * np.max(new / np.maximum(sizes, 1))
            wanted = np.minimum(np.maximum(share * sizes, _MIN_STEPS * self.blanks_per_step), sizes)
            self._replayed = (wanted - new) / np.maximum(sizes - new, 1)
            # As many old blanks as fit in a pool beside the new ones, so that one pass will do.
            room = (0.9 * pools.POOL - changes.examples.sum()) / counts.examples.sum()
            if (drawn := max(room, self._replayed.max())) < 1:
                self._trained_on = blanks.narrowed(partial(changes.new_or_drawn, drawn))
                self._replayed /= drawn
            sizes, self.learning_rate = wanted, _UPDATE_RATE * settings.learning_rate

        def steps(blanks: float) -> int:
            blanks = min(blanks, _MOST_PRETRAINED) if model.is_pretrained else blanks
            return max(math.ceil(blanks / self.blanks_per_step), _MIN_STEPS)

        posts, questions = sizes
        self.stages = []
        # A pretrained encoder knows the language, so its time is better spent on the mix.
        if model.encoder and posts and not (model.is_pretrained and questions):
            self.stages.append(Stage(True, False, settings.epochs, steps(posts)))
        if model.encoder and questions:
            mixed = steps(questions * (2 if posts else 1))
            self.stages.append(Stage(bool(posts), True, settings.fine_tune_epochs, mixed))

    def batches(
        self, stage: int, start: int = 0, replicas: Container[int] = (0,)
    ) -> Iterator[Arrays]:
        """Some replicas' endless batches for a stage, from step `start`. Always the same ones."""
        plan, size = self.stages[stage], self._settings.batch_size
        kinds = [kind for kind, used in ((False, plan.posts), (True, plan.questions)) if used]
        streams = [
            pools.shuffled(
                partial(self._trained_on, kind),
                partial(self._chance, kind),
                (size + place) // len(kinds),
                np.random.default_rng([self._seed % 2**32, stage, place]),
            )
            for place, kind in enumerate(kinds)
        ]
        for number, parts in enumerate(zip(*streams, strict=True)):
            step, replica = divmod(number, self._replicas)
            if step >= start and replica in replicas:
                yield self._batch(pools.join(parts))

    def example(self) -> Arrays:
        """A made-up batch of one blank, with the shapes and types of the real ones."""
        return self._batch(pools.made_up_blank())

    def dev_batches(self) -> Iterator[Arrays]:
        """The dev split, which is empty if the corpus is too small to spare one."""
        size = self._settings.batch_size
        for start in range(0, len(self._dev.get("answer", ())), size):
            rows = pools.take(self._dev, slice(start, start + size))
            yield self._features(rows) | {"weight": self._answer_weights[rows["answer"]]}

    @cached_property
    def _dev(self) -> Arrays:
        if not self._dev_folds:
            return {}
        missing = int(np.clip(_DEV_LOGITS // self._answer_count, ENOUGH, _DEV_SIZES[1]))
        parts = []
        for blanks in self._pools(self.style is Style.QUESTION):
            index = np.flatnonzero(self._is_dev(blanks))
            index = np.random.default_rng(0).permutation(index)[:missing]
            parts.append(pools.take(blanks, index))
            if not (missing := missing - len(index)):
                break
        return pools.join(parts)

    def _posts_and_questions(self, examples: np.ndarray) -> np.ndarray:
        """How many blanks of each kind a pass trains on, of so many in each style and fold."""
        totals = examples.sum(axis=1) * self._shares
        totals[self.style] -= examples[self.style, : self._dev_folds].sum()
        # A handful of questions would be learned by heart in an even mix, so they pass as posts.
        questions = totals[Style.QUESTION] if self.style is Style.QUESTION else 0
        return np.array([totals.sum() - questions, questions])

    def _is_dev(self, blanks: Arrays) -> np.ndarray:
        return (blanks["fold"] < self._dev_folds) & (blanks["style"] == self.style)

    def _chance(self, questions: bool, blanks: Arrays) -> np.ndarray:
        is_question = (blanks["style"] == Style.QUESTION) & (self.style is Style.QUESTION)
        wanted = (is_question == questions) & ~self._is_dev(blanks)
        chance = self._shares[blanks["style"]] * wanted
        if self.changes:
            chance *= np.where(self.changes.is_new(blanks), 1, self._replayed[int(questions)])
        return chance

    def _features(self, rows: Arrays) -> Arrays:
        return self._counts.features(self._model.channels, rows)

    def _batch(self, rows: Arrays) -> Arrays:
        if self._is_regularised:
            rows = without_tags(rows, rows["sentence"] * _GOLDEN % 1 < _WITHOUT_TAGS)
        batch = self._features(rows)
        if self._model.encoder and self._model.encoder.shares_passes:
            batch |= shared_passes(rows)
        weight = np.ones(len(batch["answer"]), np.float32)
        if self._settings.inverse_tag_frequency:
            present = batch["context"] > 0
            inverse = present / (1 + self._counts.totals(Table.TAG, batch["context"]))
            tagged = present.any(axis=1)
            if tagged.any():
                weight[tagged] = inverse[tagged].sum(axis=1) / present[tagged].sum(axis=1)
                weight[tagged] /= weight[tagged].mean()
        return batch | {"weight": weight * self._answer_weights[batch["answer"]]}


def without_tags(blanks: Arrays, chosen: np.ndarray) -> Arrays:
    """The chosen blanks get the context of an untagged one: the first entities in the window."""
    context, in_context = blanks["context"].copy(), blanks["in_context"].copy()
    for row in np.flatnonzero(chosen):
        entities = blanks["entities"][row].tolist()
        first = list(dict.fromkeys(filter(None, entities)))[:CONTEXT_WIDTH]
        context[row] = first + [0] * (CONTEXT_WIDTH - len(first))
        in_context[row] = [entity in first for entity in entities]
    return blanks | {"context": context, "in_context": in_context}


def answer_weights(examples: np.ndarray) -> np.ndarray:
    """What a blank weighs in the loss, given how many examples each answer has.

    With its own fold left out, an answer's only example looks like a question whose answer was
    never seen. The model can give such an answer only if its list has some. If it has none, these
    blanks would just teach it to distrust the counts.

    >>> answer_weights(np.array([0, 1, 1, 5])).tolist()
    [1.0, 0.5, 0.5, 1.0]
    """
    once = examples == 1
    share = np.clip(np.sum(examples == 0) / max(once.sum(), 1), _LEAST_WEIGHT, 1)
    return np.where(once, share, 1).astype(np.float32)


def _dev_folds(sizes: np.ndarray) -> int:
    """How many of the first folds make a dev split: as few as will do, or none."""
    held = np.cumsum(sizes[:_DEV_FOLDS])
    folds = min(int(np.searchsorted(held, 4 * _DEV_SIZES[0])) + 1, _DEV_FOLDS)
    return folds if _DEV_SIZES[0] <= held[folds - 1] <= sizes.sum() / 2 else 0
