"""The word vectors' exam: pairs of words with ratings, or from held-out text."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import stats

from components.evaluator.exam import Comparison, Exam, Figures, SavedModel
from components.evaluator.intervals import Interval, jackknife_interval, mean
from components.evaluator.predictions import Predictions, Row
from corpora import read
from corpora.errors import InputError
from corpora.rejects import strict
from corpora.source import Source
from keras_models.embeddings import metrics
from serving.startup import tensorflow

HELD_OUT = "held-out"
_FEW_PAIRS = 20
# Neighbours are compared for the commonest words, among the common words that both models know.
_WORDS_COMPARED, _WORDS_SEARCHED, _NEIGHBORS = 1000, 20_000, 10
_ANALOGY = ("a", "b", "c", "answer")


class VectorsExam(Exam):
    """Each test's score is Spearman's correlation or, for held-out pairs, the AUC.

    The score skips the pairs with an unknown word, as the literature does, so two vocabularies
    take two different tests. A comparison puts both models to the earlier one's test: new, rarer
    words cost nothing, and a pair that has been lost is a miss.
    """

    features = {"test": "", "first": "", "second": "", "score": 0.0}
    unit = "word pairs"
    names_are = "words"
    score_name = "score"

    def mark(self, model: SavedModel, examples: Sequence[Row]) -> list[Row]:
        words = list({row[key]: None for row in examples for key in ("first", "second")})
        results = model.call("serving_default", [{"word": word} for word in words])
        units = metrics.unit_rows(np.array([row["vector"] for row in results], ndmin=2))
        known = {word: units[i] for i, word in enumerate(words) if results[i]["known"]}
        pairs = ((known.get(row["first"]), known.get(row["second"])) for row in examples)
        return [
            {"known": False, "cosine": 0.0}
            if a is None or b is None
            else {"known": True, "cosine": float(a @ b)}
            for a, b in pairs
        ]

    def metric(self, predictions: Predictions) -> str:
        return "similarity" if set(predictions["test"]) - {HELD_OUT} else "held_out_auc"

    def figures(self, predictions: Predictions) -> Figures:
        known = predictions["known"]
        score = _mean_score(*(column[known] for column in _columns(predictions)))
        return {"score": score, "coverage": mean(known), "count": int(known.sum())}

    def figures_beside(self, predictions: Predictions, served: Predictions) -> Figures:
        known = predictions.are_among(served.where(served["known"]).examples)
        return {"compared": _mean_score(*(column[known] for column in _columns(predictions)))}

    def slices(self, predictions: Predictions) -> dict[str, np.ndarray]:
        return {"test": predictions["test"]}

    def compare(self, earlier: Predictions, candidate: Predictions) -> Comparison:
        known = earlier["known"]
        old, new = (
            [column[known] for column in _columns(predictions)]
            for predictions in (earlier, candidate)
        )

        lost = ~candidate["known"][known]

        def score(rows: np.ndarray | slice) -> float:
            # With the median cosine, a lost pair has scored as chance would: half a point.
            return _mean_score(*(column[rows] for column in new)) - mean(lost[rows]) / 2

        def change(rows: np.ndarray) -> float:
            return score(rows) - _mean_score(*(column[rows] for column in old))

        count = int(known.sum())
        interval = jackknife_interval(change, count)
        return Comparison(_mean_score(*old), score(slice(None)), *interval, count)

    def interval(self, predictions: Predictions) -> Interval:
        columns = [column[predictions["known"]] for column in _columns(predictions)]
        return jackknife_interval(
            lambda rows: _mean_score(*(column[rows] for column in columns)), len(columns[0])
        )

    def chance(self, predictions: Predictions) -> float:
        return 0.0 if self.metric(predictions) == "similarity" else 0.5

    def summary(self, predictions: Predictions, figures: Figures) -> str:
        name = "mean Spearman" if self.metric(predictions) == "similarity" else "held-out AUC"
        return f"{name} {figures['score']:.3f}, covering {figures['coverage']:.0%} of the pairs"

    def warnings(self, predictions: Predictions) -> list[str]:
        if (count := int(predictions["known"].sum())) >= _FEW_PAIRS:
            return []
        has_files = self.metric(predictions) == "similarity"
        pairs = "pairs of the similarity files" if has_files else "held-out word pairs"
        meaning = "means little" if count else "is 0 and says nothing"
        return [
            f"The vectors cover {count} {pairs}, so their score {meaning}. More text would help."
        ]

    def names(self, model: SavedModel) -> list[str]:
        return _vectors(model)[0]

    def neighbors(self, old: SavedModel, new: SavedModel) -> list[Row]:
        tables = [dict(zip(*_vectors(model), strict=True)) for model in (old, new)]
        words = [word for word in tables[1] if word in tables[0] and word[-1:].isalnum()]
        del words[_WORDS_SEARCHED:]
        if len(words) < 2:
            return []
        before, after = (_nearest(np.array([table[w] for w in words])) for table in tables)
        rows: list[Row] = [
            {
                "word": word,
                "kept": len(set(was) & set(now)) / len(now),
                "old": [words[i] for i in _changed_first(was, now)],
                "new": [words[i] for i in _changed_first(now, was)],
            }
            for word, was, now in zip(words, before, after, strict=False)
        ]
        return sorted((row for row in rows if row["kept"] < 1), key=lambda row: row["kept"])

    def read(self, kind: str, source: Source) -> Iterator[Row]:
        if kind == "analogy":
            for analogy in strict(read.read_analogies(source)):
                yield dict(zip(_ANALOGY, analogy, strict=True))
        else:
            for pair in strict(read.read_similarity(source)):
                yield {"test": "", **pair._asdict()}

    def evaluate(
        self, kind: str, model: SavedModel, examples: list[Row]
    ) -> tuple[Figures, Predictions]:
        if kind != "analogy":
            return super().evaluate(kind, model, examples)
        questions = [(row["a"], row["b"], row["c"], row["answer"]) for row in examples]
        return metrics.analogy(*_vectors(model), questions)._asdict(), Predictions([], [])

    def overall(self, kind: str, files: Sequence[tuple[Figures, Predictions]]) -> Figures:
        """Tests are averaged by file, as the gate averages them."""
        return {kind: sum(figures["score"] for figures, _ in files) / len(files)}


def _vectors(model: SavedModel) -> tuple[list[str], np.ndarray]:
    tf = tensorflow()
    from serving import embeddings

    try:
        return embeddings.read(model.path)
    except (tf.errors.OpError, ValueError, IndexError) as error:
        raise InputError(f"{model.path}: the vectors do not load ({error}).") from None


def _changed_first(own: Iterable[int], other: Iterable[int]) -> list[int]:
    """Only the first few are shown."""
    return sorted(own, key=set(other).__contains__)


def _nearest(vectors: np.ndarray) -> list[list[int]]:
    units, count = metrics.unit_rows(vectors), min(_NEIGHBORS, len(vectors) - 1)
    found = []
    for word, distances in enumerate(-units[:_WORDS_COMPARED] @ units.T):
        distances[word] = np.inf
        nearest = np.argpartition(distances, count - 1)[:count]
        found.append(nearest[np.argsort(distances[nearest])].tolist())
    return found


def _columns(predictions: Predictions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pair's test, rating and cosine. A pair with an unknown word gets the median cosine."""
    cosine, known = predictions["cosine"], predictions["known"]
    filled = np.where(known, cosine, np.median(cosine[known]) if known.any() else 0.0)
    return predictions["test"].astype(str), predictions["score"], filled


def _mean_score(test: np.ndarray, rating: np.ndarray, cosine: np.ndarray) -> float:
    """The mean over the tests that have two different ratings to rank; 0 if none has."""
    scores = []
    for name in np.unique(test):
        ratings, cosines = rating[test == name], cosine[test == name]
        if np.ptp(ratings) > 0:
            scores.append((_auc if name == HELD_OUT else _spearman)(ratings, cosines))
    return mean(np.array(scores))


def _spearman(ratings: np.ndarray, cosines: np.ndarray) -> float:
    ranks = stats.rankdata(ratings), stats.rankdata(cosines)
    return float(np.corrcoef(*ranks)[0, 1]) if np.ptp(cosines) > 0 else 0.0


def _auc(ratings: np.ndarray, cosines: np.ndarray) -> float:
    """How often two words seen together are closer than two random ones (Mann and Whitney's U)."""
    near, far = int((ratings > 0).sum()), int((ratings <= 0).sum())
    return float(stats.rankdata(cosines)[ratings > 0].sum() - near * (near + 1) / 2) / (near * far)
