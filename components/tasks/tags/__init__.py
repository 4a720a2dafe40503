"""The `tags` task: suggests tags for a new post."""

from pathlib import Path

from pydantic import Field

from components.task import Floor, Metric, Task
from keras_models.tags.settings import TaggerSettings


class TagsSection(TaggerSettings):
    max_posts: int = Field(
        200_000, ge=10, description="The most tagged posts to learn from: the last that were read."
    )


TASK = Task(
    name="tags",
    title="Tagger",
    step_name="Tags",
    settings=TagsSection,
    run_fn=f"{__name__}.trainer.run_fn",
    steps=("components.passages.step.passages",),
    needs=("passages",),
    test_set=f"{__name__}.test_set.TaggedPosts",
    exam=f"{__name__}.exam.TagsExam",
    metrics={"tag_accuracy": Metric("tag accuracy")},
    floor=Floor("min_tag_accuracy", "The least tag accuracy of a tagger that is pushed."),
    report=Path(__file__).with_name("report.html").read_text(encoding="utf-8"),
    test_files={
        "posts": {
            "precision_at_1": "precision at 1",
            "recall_at_5": "recall at 5",
            "tag_accuracy": "tag accuracy",
            "chosen_f1": "F1 of the chosen",
            "unknown_tags": "unknown tags",
        }
    },
    command=("tag", "TEXT"),
)
