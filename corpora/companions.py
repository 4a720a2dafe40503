"""The files that a table is read with, which are known by their names."""

from corpora import storage


def tag_names_beside(path: str) -> str | None:
    """The `Tags.xml` that says which tag each excerpt in this file defines."""
    return storage.beside(path, "tags.xml")


def tags_beside(path: str) -> str | None:
    """`Tags.csv`, for `Questions.csv`: Kaggle's Stack Overflow sets keep the tags apart."""
    return _renamed_beside(path, "questions", "tags")


def questions_beside(path: str) -> str | None:
    """`Questions.csv`, for `Answers.csv`, whose parent ids refer to it."""
    return _renamed_beside(path, "answers", "questions")


def _renamed_beside(path: str, old: str, new: str) -> str | None:
    name = storage.plain_name(path)
    return storage.beside(path, name.replace(old, new)) if old in name else None
