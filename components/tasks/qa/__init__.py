"""The `qa` task: searches, answers questions and fills in blanks."""

from pathlib import Path

from components.example_gen.settings import DataSettings
from components.task import Floor, Metric, Task
from components.tasks.qa.default import has_entities
from keras_models.qa.settings import QASettings


def _check(qa: QASettings, data: DataSettings) -> None:
    if "kb" in qa.memories and not data.facts:
        raise ValueError(
            f'{qa.model} needs a knowledge base. Add facts = ["FILE"] under [data], or '
            'choose "memory-text" or "case"'
        )


def _does_without(qa: QASettings) -> list[str]:
    uses = {"embeddings": qa.warm_start, "passages": qa.passages}
    return [name for name, is_used in uses.items() if not is_used]


TASK = Task(
    name="qa",
    title="QA model",
    step_name="QA",
    settings=QASettings,
    check=_check,
    is_default=has_entities,
    run_fn=f"{__name__}.trainer.run_fn",
    steps=("components.passages.step.passages",),
    needs=("embeddings", "passages"),
    does_without=_does_without,
    min_count=lambda qa: 2,  # Questions have a use for words too rare to get vectors.
    analyzers=lambda qa: {f"{__name__}.counts.counts": []},
    test_set=f"{__name__}.test_set.Questions",
    exam=f"{__name__}.exam.QAExam",
    metrics={"accuracy": Metric("accuracy")},
    floor=Floor("min_accuracy", "The least accuracy of a QA model that is pushed."),
    analyse=f"{__name__}.analysis.analyse",
    report=Path(__file__).with_name("report.html").read_text(encoding="utf-8"),
    test_files={
        "questions": {
            "accuracy": "accuracy",
            "top5": "top 5",
            "mrr": "MRR",
            "cc_accuracy": "cc baseline",
            "unknown_answers": "unknown answers",
            "accuracy_outside_context": "answer not in context",
            "right_source": "source in three",
            "answered": "answered",
            "right_when_answered": "of those, right",
            "count_unanswerable": "unanswerable",
            "declined": "of those, declined",
        }
    },
    command=("ask", "QUESTION"),
    is_main=True,
)
