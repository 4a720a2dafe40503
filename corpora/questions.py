"""Questions from any table: our own `{question, context, answer}`, SPADES and QUASAR-S."""

import functools
from collections.abc import Iterator

from corpora import quasar, spades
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
    **spades.NAMES,
}


def question_columns(source: Source) -> Columns:
    """The columns of a table of questions."""
    named = {"text": [*source.text_columns, None][0], "tags": [*source.tag_columns, None][0]}
    return Columns(_NAMES, ("text", "answer"), configured=named, stand_ins={"answer": "answers"})


def read(source: Source) -> Iterator[Question | Reject]:
    """One file's questions."""
    table = rows(Shard(source), question_columns(source))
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
    if not question.text:
        raise Malformed("the question is missing")
    if (blanks := question.text.count(BLANK)) > 1:
        raise Malformed(f"the question holds {BLANK} {blanks} times, where one is allowed")
    yield question


def _answers(cells: Cells) -> list[str]:
    """The right answers. An empty cell or list says that there is none; no cell is a fault."""
    if not cells.keys() & {"answer", "answers"}:
        raise Malformed('the answer is missing. If the text gives none, write `"answers": []`')
    one, several = cells.get("answer"), cells.get("answers")
    if isinstance(one, list):
        one, several = None, one
    # A comma or a space may be part of a name.
    separator = "|" if isinstance(several, str) and "|" in several else ";"
    names = [entity_name(as_text(one, "answer")), *parse_tags(several, separator)]
    return list(dict.fromkeys(filter(None, names)))
