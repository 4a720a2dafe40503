"""What a search by words must know of a language."""

from typing import Literal, NamedTuple

Language = Literal["english", "german", "spanish", "other"]


class Rules(NamedTuple):
    """Every word is also cut to its first letters, which is all that is done in other languages.

    Attributes:
        endings: A pattern for those that are taken off a word.
        stop_words: Those that are not searched for. A manual seldom says "how" or "I", so by their
            idf alone they would count for much.
        folded: The letter that stands for each of some others.
    """

    endings: str = ""
    stop_words: str = ""
    folded: dict[str, str] = {}


RULES: dict[Language, Rules] = {
    "english": Rules(
        "ies|ied|ing|es|ed|e|s|y",
        "a about am an and any are as at be been by can could did do does for from had has have "
        "how i if in into is it its me my of on or our should so some that the their them there "
        "these they this to us was we were what when where which who whom whose why will with "
        "would you your 's 'm 're 've 'd 'll",
    ),
    "german": Rules(
        "(?:ung|em|er|e|n|s)+",
        "als am an auch auf aus bei das dass dem den der des die ein eine einem einen einer eines "
        "er es für gibt haben hat hatte ich im in ist kann man mein meine mit nach oder sich sie "
        "sind um und viele vom von wann war waren warum was welche welchem welchen welcher welches "
        "wem wen wer werden wie wir wird wo wurde wurden zu zum zur",
        {"ä": "a", "ö": "o", "ü": "u", "ß": "ss"},
    ),
    "spanish": Rules(
        "aron|ieron|ando|iendo|ados|adas|ado|ada|ar|er|ir|as|es|os|a|e|o|s",
        "a al como con cuál cuáles cuándo cuánta cuántas cuánto cuántos cómo de del dónde el en "
        "era es está están fue fueron ha han hay la las le lo los me mi o para por puede puedo que "
        "quién quiénes qué se son su sus un una y",
        {"á": "a", "é": "e", "í": "i", "ó": "o", "úü": "u"},
    ),
    "other": Rules(),
}
