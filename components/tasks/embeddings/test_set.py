"""The vectors' test set: the user's rated pairs, or else word pairs from held-out text."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from components.corpus.documents import Documents
from components.corpus.shard import Shard
from components.corpus.splits import group
from components.example_gen.test_set import HoldOut, TestSet
from components.tasks.embeddings.exam import HELD_OUT
from corpora import read
from corpora.records import BLANK, Post, WordPair
from corpora.source import Source

if TYPE_CHECKING:
    from components.example_gen.intake import Intake

_LINES_SHARE = 0.02
_MAX_PAIRS = 2000
_WINDOW = 3
# Words with more than this share of the text stand near everything.
_COMMON = 0.005


class WordPairs(TestSet):
    def __init__(self, data: "Intake", files: Mapping[str, list[Source]]) -> None:
        super().__init__(data, files)
        self._rated = list(data.tables.by_file(files["similarity"], read.read_similarity))
        analogies = data.tables.by_file(files["analogy"], read.read_analogies)
        data.corpus.write("test_set_analogies", ((name, *words) for name, words in analogies))

    def hold_out(self, so_far: HoldOut) -> HoldOut:
        """Whatever another task is judged on will do for the vectors too."""
        if so_far.method or self._rated:
            return so_far._replace(method=so_far.method or "similarity files")
        return HoldOut("held-out text", posts=_LINES_SHARE)

    def examples(self) -> Iterator[dict[str, Any]]:
        pairs = self._rated or [(HELD_OUT, pair) for pair in held_out_pairs(self._sentences())]
        return ({"test": name, **pair._asdict()} for name, pair in pairs)

    def _sentences(self) -> list[list[str]]:
        corpus = self.data.corpus
        if not (posts := corpus.held_out):
            questions = [*self.data.tables.eval_questions, *corpus.questions(held_out=True)]
            posts = Shard.of([Post(question.text) for question in questions])
        documents = Documents(posts, corpus.catalogue)
        bounds = itertools.pairwise(documents.sentences)
        return [documents.text(first, last - 1) for first, last in bounds]

    def warnings(self) -> Iterator[str]:
        if self.data.survey.uses and len(self.data.settings.tasks) == 1:
            yield (
                "The data has tags or links, but only word vectors are trained. For a QA model "
                'too, set `models = ["embeddings", "qa"]`.'
            )


def held_out_pairs(sentences: list[list[str]]) -> list[WordPair]:
    """Words that stand near each other (score 1), and the same words shuffled (score 0)."""
    counts = Counter(word for sentence in sentences for word in sentence)
    limit = max(_COMMON * counts.total(), 20)
    near: set[tuple[str, str]] = set()
    for sentence in sentences:
        words = [w for w in sentence if counts[w] <= limit and w != BLANK and w[-1].isalnum()]
        for i, word in enumerate(words):
            near.update((word, other) for other in words[i + 1 : i + 1 + _WINDOW] if other != word)
    # By hash, so that an edit leaves most pairs as they were, and two versions share them.
    pairs = sorted(near, key=lambda pair: (group(" ".join(pair)), pair))[:_MAX_PAIRS]
    others = [second for _, second in pairs[1:] + pairs[:1]]
    far = [(first, other) for (first, _), other in zip(pairs, others, strict=True)]
    return [WordPair(*pair, 1.0) for pair in pairs] + [
        WordPair(*pair, 0.0) for pair in far if pair[0] != pair[1] and pair not in near
    ]
