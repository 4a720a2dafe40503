"""How the team writes: its words, and its other words for the same things."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from components.corpus.corpus import Corpus
from components.entities.common_words import COMMON_WORDS
from keras_models.embeddings.metrics import unit_rows
from keras_models.embeddings.synonyms import close_pairs
from keras_models.encoder.transformer import Transformer
from keras_models.retrieval.spelling import Wording

Vectors = tuple[Sequence[str], np.ndarray]

_CLOSE = 0.6  # The cosine from which two words are used alike.
_MOST_OTHERS = 2
_LONGEST_START = 30


def wording_of(corpus: Corpus, vectors: Vectors | None, models: Iterable[Transformer]) -> Wording:
    """From the posts, the synonyms, the lexicon and the run's own word vectors.

    Args:
        models: The pretrained ones. A word that is one token to them is no mistake.
    """
    counts: Counter[str] = Counter()
    for shard in corpus.read(["text", "tokens", "offsets"]):
        words, ids, _ = shard.tokens
        for word, count in zip(words, np.bincount(ids, minlength=len(words)).tolist(), strict=True):
            for part in {word, *re.split("[-._]", word)}:
                counts[part] += count
    lexicon = [(pair.first, pair.second) for pair in corpus.lexicon()]
    synonyms = corpus.synonyms | corpus.catalogue.synonyms
    right = [*COMMON_WORDS, *(word for pair in lexicon for word in pair)]
    for model in models:
        tokens = model.architecture.vocabulary
        starts = [token[1:] for token in tokens if token.startswith(("Ġ", "▁"))]
        right += [word.lower() for word in starts or tokens if word.isalpha()]
    return Wording(counts, other_words(counts, synonyms.items(), lexicon, vectors), right)


def other_words(
    counts: Counter[str],
    synonyms: Iterable[tuple[str, str]],
    lexicon: Sequence[tuple[str, str]],
    vectors: Vectors | None,
) -> dict[str, str]:
    """What a search for each word also looks for, which is always in the text.

    Synonyms always count. A lexicon's words are only related, so it speaks for a word of the text
    only if the vectors agree. Vectors alone put opposites side by side, so they count only for a
    word and its short form.
    """
    pairs = [*_both_ways(synonyms)]
    words, units = (vectors[0], unit_rows(vectors[1])) if vectors else ([], np.zeros(0))
    rows = {word: row for row, word in enumerate(words)}

    def cosine(pair: tuple[str, str]) -> float:
        return float(units[rows[pair[0]]] @ units[rows[pair[1]]]) if rows.keys() >= {*pair} else 0.0

    shortened = ((short, whole) for whole in words for short in _short_forms(whole))
    if alike := {frozenset(pair) for pair in shortened if cosine(pair) >= _CLOSE}:
        close = close_pairs(words, units, _CLOSE, frozenset().union(*alike))
        pairs += _both_ways(pair[:2] for pair in close if frozenset(pair[:2]) in alike)
    related = sorted(_both_ways(lexicon), key=lambda pair: (-cosine(pair), -counts[pair[1]], pair))
    pairs += (pair for pair in related if not counts[pair[0]] or cosine(pair) >= _CLOSE)
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for word, other in pairs:
        if word != other and all(counts[part] for part in other.split("-")):
            found[word][other if counts[other] else other.replace("-", " ")] = None
    return {word: " ".join([*own][:_MOST_OTHERS]) for word, own in found.items()}


def _both_ways(pairs: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    return (own for first, second in pairs for own in ((first, second), (second, first)))


def _short_forms(whole: str) -> Iterator[str]:
    """As `k8s` is of `kubernetes`, `repo` of `repository`, and `pr` of `pull-request`."""
    initials = "".join(part[:1] for part in whole.split("-"))
    starts = (whole[:length] for length in range(3, min(len(whole) - 3, _LONGEST_START)))
    forms = (initials, f"{whole[:1]}{len(whole) - 2}{whole[-1:]}", *starts)
    return (short for short in forms if len(short) > 1 and short not in COMMON_WORDS)
