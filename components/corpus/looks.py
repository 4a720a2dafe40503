"""Whether an input looks like the prose that it was taken for."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

_SAMPLED_TEXTS = 200
_SAMPLED_CHARACTERS = 2000
_LONGEST_WORD = 200
# Tried in this order, at the start of a word.
_KINDS = re.compile(
    r"""(?P<URLs>\W{0,3}(?:\w{2,8}://|www\.))
      | (?P<numbers>[\W\d_]++(?:T[\d:.+-]++Z?)?\Z|[0-9a-f-]{16,}+\Z)
      | (?P<markup>.*?(?:</?[a-zA-Z]\w{0,20}(?:/?>|\Z)|=["']|["']:|\{\{|\}\}|\\[a-z]{2,20}\{))""",
    re.VERBOSE,
)
# Chinese, Japanese, Thai, Lao, Burmese and Khmer.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u4e00-\u9fff]{8}")
# Markup leaves the words between its marks as they are, so a smaller share of it is a sign.
_TOO_MUCH = {"URLs": 0.5, "numbers": 0.5, "markup": 0.25}


def look_at(texts: Sequence[str]) -> Counter[str]:
    """How many words of each kind a sample of the texts has."""
    kinds: Counter[str] = Counter()
    for text in texts[:: len(texts) // _SAMPLED_TEXTS + 1]:
        for word in text[:_SAMPLED_CHARACTERS].split():
            if word.isascii() and word.isalpha():
                kinds["words"] += 1
            elif _UNSPACED.search(word):
                kinds["unspaced"] += len(word) // 2  # About as many words as it holds.
            elif any(map(str.isalnum, word)):
                kind = _KINDS.match(word[:_LONGEST_WORD])
                kinds[str(kind.lastgroup) if kind else "words"] += 1
    return kinds


def doubts(looks: Mapping[str, Counter[str]]) -> Iterator[str]:
    """A warning for each input whose text looks wrong."""
    for name, kinds in sorted(looks.items()):
        shares = {kind: count / kinds.total() for kind, count in kinds.items()}
        if shares.get("unspaced", 0) > 0.5:
            yield (
                f"{name} is in a language that is written without spaces, and words are told "
                "apart by spaces. Split it into words first, with a segmenter for that language."
            )
        for kind, limit in _TOO_MUCH.items():
            if shares.get(kind, 0) > limit:
                yield (
                    f"The text of {name} looks wrong: {shares[kind]:.0%} of its words are {kind}. "
                    "If it is a table, name the column that holds the text with the `text` key."
                )
