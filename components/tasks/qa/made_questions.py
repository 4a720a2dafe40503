"""The questions from which the answerer learns its weights: the user's, and some made from text."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from components.corpus.records import fills_blank
from components.transform.transformed import Transformed
from corpora.records import BLANK
from keras_models.answering.fitting import Example
from keras_models.catalogue import Catalogue
from keras_models.qa.case import CASE
from keras_models.qa.features.windows import UNKNOWN, WINDOW
from keras_models.qa.training.curriculum import Curriculum
from keras_models.retrieval.records import Use

_MADE = 200
# All the made questions together count for so many real ones. With its own thread hidden, such a
# question has lost the passage that answers it, which a real one has not.
_MADE_WORTH = 10
_BLANKS = 1000
_LEAST_WORDS = 6


def from_uses(catalogue: Catalogue, uses: Sequence[Use], seed: int) -> list[Example]:
    """For some entities, one use or description without the name, if another thread knows them."""
    threads = Counter(entity for entity, thread in {(u.entity, u.thread) for u in uses} if thread)
    usable = [
        use
        for use in uses
        if not use.held_out and threads[use.entity] > 1 and len(use.text.split()) >= _LEAST_WORDS
    ]
    random.Random(seed).shuffle(usable)
    chosen = list({use.entity: use for use in usable}.values())[:_MADE]

    def question(use: Use) -> str:
        name = re.escape(catalogue.entities[use.entity].phrase)
        text = f"{use.before}{'what' if use.spelling else ''}{use.after}".replace(BLANK, "")
        return re.sub(rf"(?i)(?<!\w){name}(?!\w)", "it", text)

    worth = _MADE_WORTH / _MADE
    return [Example(question(use), (use.entity,), "", use.thread, worth) for use in chosen]


def from_user(corpus: Transformed, case: CASE) -> Iterator[Example]:
    """The user's training questions, but for those that CASE has trained on."""
    numbers = {name: number for number, name in enumerate(case.answers)}
    questions = [question for question in corpus.questions() if not fills_blank(question)]
    blanks = [(q.text, " ".join(q.context)) for q in questions if BLANK in q.text]
    logits = iter(case.predict(blanks, verbose=0) if blanks else ())
    for question in questions:
        cloze = next(logits) if BLANK in question.text else None
        answers = [numbers[a] for a in (question.answer, *question.other_answers) if a in numbers]
        if answers or not question.answer:  # ExampleGen warns of answers that are not listed.
            yield Example(question.text, tuple(answers), " ".join(question.context), cloze=cloze)


def from_dev_split(corpus: Transformed, case: CASE, curriculum: Curriculum) -> list[Example]:
    """The blanks that CASE was stopped by, and did not train on."""
    words, found = case.vocabulary.words, []
    for batch in curriculum.dev_batches():
        logits = np.asarray(case.network(batch))
        for row, window in enumerate(batch["words"]):
            text = [words[word] if word > UNKNOWN else "" for word in window]
            question = " ".join(filter(None, [*text[:WINDOW], BLANK, *text[WINDOW:]]))
            answers, worth = (int(batch["answer"][row]),), float(batch["weight"][row])
            found.append(
                (batch["group"][row], Example(question, answers, "", "", worth, logits[row]))
            )
        if len(found) >= _BLANKS:
            break
    threads = _threads(corpus, {int(group) for group, _ in found})
    return [example._replace(thread=threads[group]) for group, example in found]


def _threads(corpus: Transformed, groups: set[int]) -> dict[int, str]:
    """The thread of each group, of which a blank keeps the low 32 bits."""
    shards = corpus.read(["group"], None)
    named = (zip(s["group"].astype(np.int32).tolist(), s["thread"], strict=True) for s in shards)
    return {low: thread for own in named for low, thread in own if low in groups}
