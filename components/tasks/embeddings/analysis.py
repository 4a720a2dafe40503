"""What the report shows of the word vectors beyond their exam."""

from collections import defaultdict
from typing import Any

from components.report.analysis import Trained
from corpora.records import Analogy
from keras_models.embeddings import metrics
from serving import embeddings


def analyse(trained: Trained) -> dict[str, Any]:
    """The score on each file of analogies."""
    found, tests = {}, defaultdict(list)
    for name, *words in trained.corpus.rows("test_set_analogies"):
        tests[name].append(Analogy(*words))
    if tests:
        words, vectors = embeddings.read(trained.model_dir)
        found = {
            name: metrics.analogy(words, vectors, its)._asdict() for name, its in tests.items()
        }
    return {"figures": {"analogies": found}}
