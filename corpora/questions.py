"""Questions from any table: our own `{question, context, answer}`, SPADES and QUASAR-S."""

import functools
from collections.abc import Iterator, Sequence

from corpora import judgements, quasar, spades
from corpora.masking import masked_records
from corpora.records import BLANK, Question, Reject, entity_name
from corpora.rejects import Malformed, parse_each
from corpora.source import Shard, Source
from corpora.tables.cells import as_text, word
from corpora.tables.columns import Cells, Columns
from corpora.tables.rows import rows
from corpora.tags import parse_tags

_NAMES = {
    "text": "question sentence text query",
    "tags": "context tags",
    "answer": "answer answersubset",
    "answers": "answers",
    "sources": "sources",
    "holds": "holds",
    **judgements.NAMES,
    **spades.NAMES,
}
_LABELS = ("answers", "sources", "holds")


def question_columns(source: Source) -> Columns:
    """The columns of a table of questions."""
    named = {"text": [*source.text_columns, None][0], "tags": [*source.tag_columns, None][0]}
    labels = {"answer": " ".join([*_LABELS, "version"])}  # The last is a request log's.
    return Columns(_NAMES, ("text", "answer"), configured=named, stand_ins=labels)


def is_right(
    sources: Sequence[str] | None, holds: Sequence[str] | None, post: str, text: str
) -> bool:
    """Whether a text from this post answers a question that has these labels.

    >>> is_right(None, ["pip  Install"], "setup.md", "Run pip install.")
    True
    """
    squeezed = "".join(text.casefold().split())
    has_phrase = any("".join(phrase.casefold().split()) in squeezed for phrase in holds or ())
    return bool(sources or holds) and (not sources or post in sources) and (not holds or has_phrase)


def read(source: Source) -> Iterator[Question | Reject]:
    """One file's questions."""
    table = judgements.judged(source.path, rows(Shard(source), question_columns(source)))
    found = parse_each(source.path, table, functools.partial(_parse, source.tag_separator))
    return masked_records(found, source.path, source.mask or "all")


def _parse(separator: str | None, cells: Cells) -> Iterator[Question]:
    text = as_text(cells.get("text"), "question").strip()
    if "words" in cells and "entities" in cells:
        question = spades.question(cells)
    elif quasar.is_question(text):
        question = quasar.question(text, word(cells, "answer"))
    else:
        answer, *others = _answers(cells) or [""]
        context = parse_tags(cells.get("tags"), separator)
        question = Question(text, context, answer, other_answers=tuple(others))
        question = question._replace(
            sources=_listed(cells, "sources"), holds=_listed(cells, "holds")
        )
    if not question.text:
        raise Malformed("the question is missing")
    if (blanks := question.text.count(BLANK)) > 1:
        raise Malformed(f"the question holds {BLANK} {blanks} times, where one is allowed")
    yield question


def _answers(cells: Cells) -> list[str]:
    """The right answers. An empty cell or list says that there is none; no cell is a fault."""
    if not cells.keys() & {"answer", *_LABELS}:
        raise Malformed(
            "the answer is missing. Give `answers`, `sources` or `holds`, or if the text does not "
            'say, write `"answers": []`'
        )
    one, several = cells.get("answer"), cells.get("answers")
    if isinstance(one, list):
        one, several = None, one
    # A comma or a space may be part of a name.
    separator = "|" if isinstance(several, str) and "|" in several else ";"
    names = [entity_name(as_text(one, "answer")), *parse_tags(several, separator)]
    return list(dict.fromkeys(filter(None, names)))


def _listed(cells: Cells, role: str) -> tuple[str, ...] | None:
    """A list, or a cell with a line for each. An id or a phrase may hold any other character."""
    cell = cells.get(role)
    values = cell if isinstance(cell, list) else as_text(cell, role).splitlines()
    found = tuple(filter(None, (as_text(value, role).strip() for value in values)))
    return found if role in cells else None
