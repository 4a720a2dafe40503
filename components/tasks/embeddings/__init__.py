"""The `embeddings` task: word vectors."""

from pathlib import Path

from pydantic import Field

from components.example_gen.settings import Sources
from components.task import Floor, Metric, Task
from corpora.source import Source
from keras_models.embeddings.settings import EmbeddingsSettings


class EmbeddingsSection(EmbeddingsSettings):
    similarity: Sources = Field([], description="Rated word pairs. The gate compares their mean.")
    analogy: Sources = Field([], description="Analogy questions, for the report.")
    initial_vectors: Source | None = Field(
        None, description="Vectors to start from: word2vec text or binary, or GloVe."
    )


def _check_files(vectors: EmbeddingsSection) -> None:
    if vectors.initial_vectors:
        from corpora.vector_files import check_vectors  # NumPy is slow to import.

        check_vectors(vectors.initial_vectors, vectors.dim)


def _analyzers(vectors: EmbeddingsSection) -> dict[str, list[int]]:
    return {f"{__name__}.entropy.entropy": [vectors.window]} if vectors.score == "entropy" else {}


TASK = Task(
    name="embeddings",
    title="Word vectors",
    step_name="Embeddings",
    settings=EmbeddingsSection,
    test_settings=("similarity", "analogy"),
    is_default=lambda data: True,
    check_files=_check_files,
    min_count=lambda vectors: vectors.min_count,
    analyzers=_analyzers,
    test_set=f"{__name__}.test_set.WordPairs",
    run_fn=f"{__name__}.trainer.run_fn",
    exam=f"{__name__}.exam.VectorsExam",
    metrics={
        "similarity": Metric("mean Spearman correlation", is_share=False),
        "held_out_auc": Metric("held-out AUC", is_share=False),
    },
    floor=Floor(
        "min_vector_score",
        "The least score of word vectors that are pushed: the mean Spearman correlation over "
        "`embeddings.similarity`, or without such files the held-out AUC.",
        lowest=-1,
    ),
    analyse=f"{__name__}.analysis.analyse",
    report=Path(__file__).with_name("report.html").read_text(encoding="utf-8"),
    test_files={
        "similarity": {"score": "Spearman", "coverage": "coverage"},
        "analogy": {"score": "accuracy", "coverage": "coverage"},
    },
    command=("neighbors", "WORD"),
)
