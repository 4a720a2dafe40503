"""How posts and training questions become rows of the corpus, and what each is known by."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
from pydantic import TypeAdapter

from components.corpus.shard import Shard, array
from components.corpus.splits import draw, group
from corpora.records import BLANK, Mention, Post, Question

_MAX_SIBLINGS = 16
LINE = "line:"
"""Starts the thread of a line of plain text, which is a thread of its own."""
_QUESTIONS = TypeAdapter(list[Question])


class Record(NamedTuple):
    """One row.

    Attributes:
        file: Where it was read, if that matters: it tells two copies of a ticket apart.
        has_id: Whether the data gave the post its id, which is otherwise its place in a file.
        questions: The training questions that the post stands for, if it is none of the user's.
    """

    post: Post
    file: str = ""
    has_id: bool = False
    questions: tuple[Question, ...] = ()


def as_shard(records: Sequence[Record], earlier: pa.Table | None = None) -> Shard:
    """Adds these columns to `Shard`'s, besides `file` and `questions`.

    `digest` is a hash of a row's content. `key`, by which the delta knows it, is one of its id,
    or else the digest. `group` and `draw` are hashes of its thread, for folds and for the split.
    """
    posts, keys, digests, threads = [], [], [], []
    for post, _, has_id, questions in records:
        threads.append(questions[0].text if questions else post.thread or post.text)
        digests.append(group("\n".join([post.text, *post.tags, *map(repr, questions)])))
        keys.append(group(post.id) if has_id else digests[-1])
        posts.append(post)
    groups = list(map(group, threads))
    named = [
        post if post.thread or record.questions else post._replace(thread=f"{LINE}{number:012x}")
        for post, record, number in zip(posts, records, groups, strict=True)
    ]
    asked = [json.dumps(record.questions) if record.questions else "" for record in records]
    return Shard.of(
        named,
        earlier,
        file=array([record.file for record in records], pa.string()),
        questions=pa.array(asked, pa.string()),
        key=pa.array(keys, pa.int64()),
        digest=pa.array(digests, pa.int64()),
        group=pa.array(groups, pa.int64()),
        draw=pa.array(list(map(draw, threads)), pa.float64()),
    )


def questions_in(shard: Shard) -> list[Question]:
    return [
        q for row in shard["questions"] if row for q in _QUESTIONS.validate_python(json.loads(row))
    ]


def fills_blank(question: Question) -> bool:
    """Whether the question has a blank and one answer, as fill-in-the-blank training needs."""
    return BLANK in question.text and bool(question.answer) and not question.other_answers


def question_records(questions: Iterable[Question]) -> Iterator[Record]:
    """Consecutive questions with one context share a row. Most are one sentence's blanks."""
    run: list[Question] = []
    for question in questions:
        if run and not (
            question.context
            and question.context == run[0].context
            and not (question.mentions or run[0].mentions)
            and fills_blank(question)
            and fills_blank(run[0])
            and len(run) < _MAX_SIBLINGS
        ):
            yield _filled(run)
            run = []
        run.append(question)
    if run:
        yield _filled(run)


def _filled(run: list[Question]) -> Record:
    """A line for each question, with its answer as a link. An ordinary question has no line.

    Where the context stands in the text (SPADES), each entity is a blank for the others.
    """
    text, links = "", []
    for question in filter(fills_blank, run):
        at, answer = question.text.index(BLANK), question.spelling or question.answer
        for start, end, entity in question.mentions:
            shift = len(text) + (len(answer) - len(BLANK)) * (start > at)
            links.append(Mention(start + shift, end + shift, entity))
        links.append(Mention(len(text) + at, len(text) + at + len(answer), question.answer))
        text += question.text.replace(BLANK, answer, 1) + "\n"
    context = () if run[0].mentions else run[0].context
    post = Post(text.removesuffix("\n"), context, tuple(sorted(links)), run[0].thread)
    return Record(post, questions=tuple(run))
