"""The calls that answer questions."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from clozeflow.calls.base import USUAL_K, Calls, Tags, filters, is_wide, log, warnings_of
from clozeflow.calls.passages import Passage
from clozeflow.calls.records import each_record, plain
from clozeflow.calls.replies import (
    REPLY_COLUMNS,
    Answer,
    Answers,
    AttendedFact,
    Reply,
    reply_cells,
)
from clozeflow.calls.results import Stream
from corpora.errors import InputError
from corpora.records import BLANK, entity_name
from serving.clients.batches import BATCH_ROWS
from serving.context_names import context_names
from serving.limits import MAX_QUERY_CHARACTERS

Context = str | Iterable[str] | None
_Asked = tuple[str, str]  # A question and its context, as the signatures take them.

_ANSWER = ("answers", "probabilities", "sentence_scores", "context_scores", "spellings")
_SOURCE = ("source_ids", "source_titles", "source_passages", "source_urls", "source_mentions")
_PLACE = ("source_headings", "source_tags", "source_kinds")
_HEADLINE = ("excerpt", "excerpt_kinds", "short", "confidence", "searched_for")


class QACalls(Calls):
    def ask(
        self,
        question: str,
        context: Context = (),
        k: int = USUAL_K,
        *,
        tags: Tags = (),
        under: str = "",
    ) -> Answers:
        """A list of entities, whose attributes hold the `excerpt` that answers, and its `sources`.

        Args:
            question: An ordinary question, or a text with `_blank_` where the answer belongs.
            context: Entity names, as a list or joined by spaces. If there are none, the entities
                named in the question serve. An unknown name is logged with its near matches.
            k: How many entities to give at most: up to 100, or up to ten with a filter.
            tags: Only posts that have all of these are read.
            under: Only posts whose id starts with this are read.
        """
        [reply] = self.ask_many([(question, context)], k, tags=tags, under=under)
        if reply.error:
            raise InputError(reply.error)
        log(reply.warnings)
        return reply.answers

    def ask_many(
        self, questions: Iterable[Any], k: int = USUAL_K, *, tags: Tags = (), under: str = ""
    ) -> Stream[Reply]:
        """A reply to each question, in order. One that cannot be asked gets an `error`.

        Args:
            questions: Texts, (text, context) pairs, or a DataFrame or dicts with the columns
                `question` and, if there is one, `context`.
        """
        from clozeflow import question_file

        if isinstance(questions, str):
            raise TypeError("ask_many takes a list of questions; for one question, use ask")
        asked = each_record(
            questions,
            question_file.columns(),
            lambda cells: _asked(question_file.question(cells)),
            _asked,
        )
        signature, only = "wide" if is_wide(k) else "explain", filters(tags, under)
        if not any(only.values()):
            replies = self._replies(asked, signature, k, {})
        elif signature == "wide":
            raise InputError(f"k is {k}. With a filter, give a number from 1 to {USUAL_K}.")
        else:
            replies = self._replies(asked, "ask_filtered", k, only)
        return Stream(replies, questions, REPLY_COLUMNS, reply_cells)

    def _replies(
        self, questions: Iterator[_Asked], signature: str, k: int, only: dict[str, str]
    ) -> Iterator[Reply]:
        asked, again = itertools.tee(questions)
        sent = ([*texts, *only.values()] for texts in again)
        rows = self._rows_with_problems("qa", signature, ["question", "context", *only], sent)
        pairs = zip(asked, rows, strict=True)
        while batch := list(itertools.islice(pairs, BATCH_ROWS)):
            # Only a name that the model did not use can be unknown, so most need no look-up.
            unused = [_unused(context, row) for (_, context), row in batch]
            distinct = list(dict.fromkeys(itertools.chain(*unused)))
            found = self._rows("qa", "names", ["name"], ([name] for name in distinct))
            looked_up = dict(zip(distinct, found, strict=True))
            for ((text, _), row), names in zip(batch, unused, strict=True):
                reasons = (_why_unused(name, row["context"], looked_up[name]) for name in names)
                yield _reply(text, row, [*warnings_of(row), *filter(None, reasons)], k).to(text)


def _asked(item: Any) -> _Asked:
    """A tab keeps two names apart, where words with a space between may make one name."""
    text, context = map(plain, item if isinstance(item, tuple | list) else (item, None))
    if not isinstance(context, str):
        context = "\t".join(filter(None, map(entity_name, context or ())))
    return "" if text is None else str(text), context


def _has_failed(row: dict[str, Any]) -> bool:
    """A model of format 1 has neither `problem` nor `answered`, and fails by naming no entity."""
    return bool(row["problem"]) or not ("answered" in row or row["answers"][0])


def _unused(context: str, row: dict[str, Any]) -> list[str]:
    if _has_failed(row):
        return []
    used = row["context"].split()
    return [name for name in context_names(context, used) if name not in used]


def _reply(question: str, row: dict[str, Any], warnings: list[str], k: int) -> Reply:
    if _has_failed(row):
        return Reply(Answers(), [], [], _why_empty(question, row))
    has_blank = BLANK in question.lower()
    if len(question) > MAX_QUERY_CHARACTERS and not has_blank:
        # A model of an earlier release answers the start of it, and says nothing.
        limit = f"{len(question):,} characters, and the limit is {MAX_QUERY_CHARACTERS:,}"
        return Reply(Answers(), [], [], f"The question has {limit}.")

    def filled(*outputs: str) -> Iterator[tuple[Any, ...]]:
        columns = zip(*(row.get(name, ()) for name in outputs), strict=True)
        return (values for values in columns if values[0])

    best = list(itertools.starmap(Answer, itertools.islice(filled(*_ANSWER), k)))
    more = (name for name in sorted(row) if name.endswith(("_scores", "_evidence")))
    answers = Answers(
        best,
        bool(row.get("answered", True)),  # A model of format 1 never declines.
        [Passage(*values) for values in filled(*_SOURCE)],
        {name: row[name][: len(best)] for name in more if name not in _ANSWER},
    )
    for source, *place in zip(answers.sources, *(row.get(n, ()) for n in _PLACE), strict=False):
        source.at(*place)
    vars(answers).update((name, row[name]) for name in _HEADLINE if name in row)
    answers.leads_with_excerpt = bool(answers.excerpt) and not has_blank
    facts = tuple(AttendedFact(*values) for values in filled("facts", "fact_weights"))
    return Reply(answers, row["context"].split(), warnings, "", facts)


def _why_empty(question: str, row: dict[str, Any]) -> str:
    """The row's `problem`, or else what a model of format 1, which has none, must have met."""
    blanks = question.lower().count(BLANK)
    if blanks > 1:
        return f"The question holds {BLANK} {blanks} times. Keep one."
    if row["problem"]:
        return row["problem"]
    if blanks:
        return f"{BLANK} must be a word of its own. Put spaces around it."
    if not question.strip():
        return "The question is empty."
    return (
        f"The question has no {BLANK}, and this version of the model can only fill in a blank. "
        f"Put it where the answer belongs, as in: {BLANK} is a build tool for Scala. "
        "To ask ordinary questions, train again: clozeflow run CONFIG"
    )


def _why_unused(name: str, used: str, found: dict[str, Any]) -> str:
    """Empty for a synonym, which was used under its entity's name."""
    if found["known"] and found["matches"][0] in used.split():
        return ""
    if found["known"]:
        return f"The context name {name!r} is left out: the model takes only the first few."
    near = ", ".join(match for match in found["matches"][:3] if match)
    hint = f" Did you mean {near}?" if near else ""
    return f"The context name {name!r} is unknown to the model.{hint}"
