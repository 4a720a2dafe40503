"""Which language a corpus is in."""

import collections
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from py3langid.langid import MODEL_FILE, LanguageIdentifier

_ENGLISH, _NO_LANGUAGE = "en", "zxx"
_WITH_RULES = {_ENGLISH: "english", "de": "german", "es": "spanish"}
_PIECE_CHARACTERS, _MOST_PIECES = 300, 300
_SURE = 0.4  # Logs and lists of names score below this, whatever language they are taken for.
_ENOUGH_ENGLISH = 0.8


class Language(NamedTuple):
    """The commonest language's ISO 639 code, and the share of the text that is in English."""

    code: str = _ENGLISH
    english_share: float = 1.0

    @property
    def is_english(self) -> bool:
        """Whether models that read only English will do."""
        return self.english_share >= _ENOUGH_ENGLISH

    @property
    def setting(self) -> str:
        """The value of `qa.language`."""
        return _WITH_RULES.get(self.code, "other")

    def __str__(self) -> str:
        if self.code == _ENGLISH:
            return "English" if self.is_english else f"only {self.english_share:.0%} English"
        if self.code in _WITH_RULES:
            return self.setting.title()
        return f'not in English (its language code is "{self.code}")'


def language_of(texts: Iterable[str]) -> Language:
    """Text that shows no language counts as English."""
    joined = " ".join(texts)
    starts = range(0, len(joined), max(_PIECE_CHARACTERS, len(joined) // _MOST_PIECES))
    told = (_identifier().classify(joined[start : start + _PIECE_CHARACTERS]) for start in starts)
    codes = collections.Counter(
        code if probability >= _SURE and code != _NO_LANGUAGE else _ENGLISH
        for code, probability in told
    )
    if not codes:
        return Language()
    return Language(codes.most_common(1)[0][0], codes[_ENGLISH] / codes.total())


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
