"""The questions from which the answerer learns its weights: the user's, and CASE's dev blanks."""

from collections.abc import Iterator

import numpy as np

from components.corpus.records import fills_blank
from components.transform.transformed import Transformed
from corpora.records import BLANK
from keras_models.answering.fitting import Example
from keras_models.qa.case import CASE
from keras_models.qa.features.windows import UNKNOWN, WINDOW
from keras_models.qa.training.curriculum import Curriculum

_BLANKS = 1000


def from_user(corpus: Transformed, case: CASE | None) -> Iterator[Example]:
    """The user's training questions, but for those that CASE has trained on."""
    numbers = {name: number for number, name in enumerate(case.answers if case else ())}
    questions = [
        q for q in corpus.questions() if not fills_blank(q) and (case or BLANK not in q.text)
    ]
    blanks = [(q.text, " ".join(q.context)) for q in questions if BLANK in q.text]
    logits = iter(case.predict(blanks, verbose=0) if case and blanks else ())
    for question in questions:
        names = list(filter(None, [question.answer, *question.other_answers]))
        answers = tuple(numbers[name] for name in names if name in numbers)
        is_judged, holds = question.sources or question.holds, question.holds
        if not is_judged:  # An excerpt that names the answer is then taken to be right.
            phrases = (corpus.catalogue[n].phrase if n in corpus.catalogue else n for n in names)
            holds = (*names, *(phrase.replace("-", " ") for phrase in phrases))
        yield Example(
            question.text,
            answers if answers or not (names or is_judged) else None,
            " ".join(question.context),
            cloze=next(logits) if BLANK in question.text else None,
            sources=question.sources,
            holds=holds,
        )


def from_dev_split(corpus: Transformed, case: CASE, curriculum: Curriculum) -> list[Example]:
    """The blanks that CASE was stopped by, and did not train on."""
    words, found = case.vocabulary.words, []
    for batch in curriculum.dev_batches():
        logits = np.asarray(case(batch))
        for row, window in enumerate(batch["words"]):
            text = [words[word] if word > UNKNOWN else "" for word in window]
            question = " ".join(filter(None, [*text[:WINDOW], BLANK, *text[WINDOW:]]))
            answers, worth = (int(batch["answer"][row]),), float(batch["weight"][row])
            # An untagged blank has its sentence's entities for a context, and was given none.
            tags = np.setdiff1d(batch["context"][row], [0, *batch["entities"][row]])
            context = " ".join(case.vocabulary.entities[tag - 1] for tag in tags)
            example = Example(question, answers, context, "", worth, logits[row])
            found.append((batch["group"][row], example))
        if len(found) >= _BLANKS:
            break
    threads = _threads(corpus, {int(group) for group, _ in found})
    return [example._replace(thread=threads[group]) for group, example in found]


def _threads(corpus: Transformed, groups: set[int]) -> dict[int, str]:
    """The thread of each group, of which a blank keeps the low 32 bits."""
    shards = corpus.read(["group"], None)
    named = (zip(s["group"].astype(np.int32).tolist(), s["thread"], strict=True) for s in shards)
    return {low: thread for own in named for low, thread in own if low in groups}
