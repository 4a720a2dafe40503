"""What a team would build from search and a frozen encoder. It is given our passages and uses."""

import functools
from collections.abc import Sequence

import bm25s
import numpy as np
import tensorflow as tf
from nltk.stem import SnowballStemmer
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.questions.runs import Run
from components.passages.cutting import with_heading
from components.passages.stored import use_texts
from keras_models.retrieval.naming import answer_spellings
from keras_models.retrieval.terms import words_of
from keras_models.text.names import NameFinder

_VOTERS = 10


def bm25(documents: Sequence[str], queries: Sequence[str], language: str = "english") -> np.ndarray:
    """Scores, `[queries, documents]`, with stems and without stop words."""
    stem = functools.cache(SnowballStemmer(language).stem)
    tokenize = functools.partial(
        bm25s.tokenize,
        stopwords=language,
        stemmer=lambda words: list(map(stem, words)),
        show_progress=False,
    )
    index = bm25s.BM25()
    index.index(tokenize(list(documents)), show_progress=False)
    tokens = tokenize(list(queries), return_ids=False)
    return np.stack([index.get_scores(query or [""]) for query in tokens])


def hybrid(by_words: np.ndarray, by_meaning: np.ndarray, share: float = 0.3) -> np.ndarray:
    """`share` is that of the words."""
    return share * standardised(by_words) + (1 - share) * standardised(by_meaning)


def standardised(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean(1, keepdims=True)) / (scores.std(1, keepdims=True) + 1e-9)


class Peers:
    """Each method scores the entities for the questions, and rules out those that they name."""

    def __init__(self, run: Run, questions: Sequence[str]) -> None:
        self._stored, self._catalogue, self._questions = run.passages, run.catalogue, questions
        self._table = self._stored.table().to_pydict()
        self._named = np.zeros((len(questions), len(self._catalogue)), bool)
        finder = NameFinder(answer_spellings(self._catalogue))
        for row, names in enumerate(finder(words_of(tf.constant(questions)))[1].to_list()):
            self._named[row, [int(name) for name in names if name]] = True
        if encoder := self._stored.encoder():
            self._queries, self._vectors = (
                encoder.encode(questions, "query"),
                self._stored.vectors(),
            )

    def passage_scores(self) -> np.ndarray:
        """By the run's encoder if it has one, or else by BM25."""
        if self._stored.encoder_settings:
            return self._queries @ self._vectors.of(np.array(self._table["key"])).T
        texts = list(map(with_heading, self._table["heading"], self._table["text"]))
        return bm25(texts, self._questions)

    def votes(self, scores: np.ndarray) -> np.ndarray:
        """The best passages vote for their names with 1 / rank, over the root of a name's count."""
        pairs = zip(self._table["entities"], self._table["strengths"], strict=True)
        written = [np.array(names, int)[np.array(strengths) == 1] for names, strengths in pairs]
        counts = np.bincount(np.concatenate(written), minlength=len(self._catalogue))
        votes = np.zeros(self._named.shape)
        for row, best in enumerate(np.argsort(-scores)[:, :_VOTERS]):
            for rank, passage in enumerate(best, 1):
                votes[row, written[passage]] += 1 / rank / np.sqrt(counts[written[passage]])
        return np.where(self._named, -np.inf, votes)

    def pages(self, scores: np.ndarray) -> list[list[str]]:
        """The ids of each question's three best posts."""
        ids = np.array(self._table["id"])
        return [list(dict.fromkeys(ids[best]))[:3] for best in np.argsort(-scores)[:, :100]]

    def profiles(self) -> np.ndarray:
        """Each entity's name, description and uses, compared by TF-IDF and by their mean vector."""
        uses = self._stored.uses()
        texts = use_texts(self._catalogue, uses)
        starts = np.searchsorted([use.entity for use in uses], range(len(self._catalogue)))
        joined = [" ".join(own) for own in np.split(np.array(texts, object), starts[1:])]
        words = TfidfVectorizer(sublinear_tf=True).fit(joined)
        scores = standardised(
            (words.transform(self._questions) @ words.transform(joined).T).toarray()
        )
        if self._stored.encoder_settings:
            means = np.add.reduceat(self._vectors.of_texts(texts), starts)
            scores = scores / 2 + standardised(
                self._queries @ means.T / np.linalg.norm(means, axis=1)
            )
        return np.where(self._named, -np.inf, scores)
