"""Where sentences end: as TensorFlow ops for a question, and as places in a text for the corpus.

Both take linear time.

A sentence ends at a line break, and at `.`, `!` or `?` before a space, with two exceptions:

- The full stop of an initial or of a common abbreviation ends nothing.
- Before a lower-case letter, only a single `.` or `?` that is written against its word does.
  "Yahoo! is", "wait... what" and the tokens "f ( ) . x" each stay one sentence.

Only a space or a tab counts as a space.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

_ABBREVIATIONS = "vs etc eg ie cf al approx resp incl Mr Mrs Ms Dr Prof St Jr Inc Ltd Corp Co Fig"
_SHORT = "|".join(["[A-Za-z]", *_ABBREVIATIONS.split()])
_CLOSER = "[\"')\\]”]"
_STOP = rf"([.!?]{_CLOSER}*)"

_GAP = re.compile(rf"{_STOP}[ \t]+")
_SHORT_WORD = re.compile(rf"(?<![\w'’])(?:{_SHORT})\Z")
_LONGEST = max(map(len, _ABBREVIATIONS.split()))


def split_sentences(text: Any) -> Any:
    """Puts each sentence of a string tensor on a line of its own.

    >>> split_sentences(["Ask Dr. Who. He knows!"]).numpy().tolist()
    [b'Ask Dr. Who.\\nHe knows!']
    """
    import tensorflow as tf  # Here, so that reading files with the twin needs no TensorFlow.

    # RE2 cannot look around. So a tab marks every gap, and the exceptions take theirs away.
    for pattern, rewrite in (
        (_GAP.pattern, "\\1\t "),
        (rf"((?:^|[^\pL\pN_'’])(?:{_SHORT})\.)\t", r"\1"),
        (rf"((?:^|[ \t\n.!?])[.?]|!|[.!?]{_CLOSER}+)\t( \p{{Ll}})", r"\1\2"),
        (rf"{_STOP}\t ", "\\1\n"),
    ):
        text = tf.strings.regex_replace(text, pattern, rewrite)
    return text


def sentence_starts(text: str, code: Iterable[tuple[int, int]] = ()) -> list[int]:
    """Where `split_sentences` would start each line but the first.

    >>> sentence_starts("Ask Dr. Who. He knows!\\nOr not.")
    [13, 23]

    Args:
        code: The spans, in order, in which only a line break ends a sentence.
    """
    starts, prose = [match.end() for match in re.finditer("\n", text)], 0
    for start, end in [*code, (len(text), len(text))]:
        starts += [gap.end() for gap in _GAP.finditer(text, prose, start) if _ends(gap)]
        prose = end
    return sorted(starts)


def _ends(gap: re.Match[str]) -> bool:
    text, stop, start = gap.string, gap[1], gap.start()
    if stop == "." and _SHORT_WORD.search(text, max(start - _LONGEST, 0), start):
        return False
    if (following := text[gap.end() : gap.end() + 1]) and unicodedata.category(following) == "Ll":
        return stop in ".?" and start > 0 and text[start - 1] not in " \t\n.!?"
    return True
