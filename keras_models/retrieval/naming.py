"""The spellings by which a passage or a question names an answer."""

from keras_models.catalogue import Catalogue

_LEAST_STEM = 4  # Shorter names would become other words: "new" and "news", "aw" and "aws".


def answer_spellings(catalogue: Catalogue) -> dict[str, str]:
    """Each spelling of an answer, plural and singular too, with the answer's number in digits."""
    numbers = {name: str(number) for number, name in enumerate(catalogue.answers)}
    found = {s: numbers[name] for s, name in catalogue.spellings.items() if name in numbers}
    for spelling, number in list(found.items()):
        stem = spelling.removesuffix("s")
        if len(stem) >= _LEAST_STEM and stem[-1].isalpha():
            found.setdefault(spelling + "s" if stem == spelling else stem, number)
    return found
