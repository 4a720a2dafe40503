"""Questions that a model offers to someone who does not yet know what to ask it."""

import itertools
from collections.abc import Iterable, Sequence

from corpora.records import BLANK, Question
from keras_models.retrieval.records import Use

_WORDS = range(7, 21)


def samples(
    asked: Iterable[Question], titles: Iterable[str], uses: Sequence[Use], quote: bool
) -> list[str]:
    """The user's own questions, titles that ask something, and blanks for the usual entities.

    A model holds titles in any case, and other text only with `quote`.
    """
    ordinary = (
        q.text
        for q in asked
        if quote and (q.answer or q.sources or q.holds) and BLANK not in q.text
    )
    titled = (t for t in titles if t.endswith("?"))
    by_entity = [
        list(own) for _, own in itertools.groupby(uses if quote else (), lambda u: u.entity)
    ]
    blanks = (
        next((f"{use.before}{BLANK}{use.after}".strip() for use in own if _is_whole(use)), "")
        for own in sorted(by_entity, key=len, reverse=True)
    )
    short = (
        itertools.islice((text for text in texts if len(text.split()) in _WORDS), most)
        for texts, most in ((ordinary, 5), (titled, 3), (blanks, 5))
    )
    return list(dict.fromkeys(itertools.chain(*short)))


def _is_whole(use: Use) -> bool:
    return bool(use.spelling) and use.text[0].isupper() and BLANK not in use.text
