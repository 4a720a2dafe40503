"""`clozeflow ask`"""

import logging
import os
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

import typer

from clozeflow import quoting
from clozeflow.calls.base import MAX_K, USUAL_K
from clozeflow.model import Answer, Reply
from clozeflow.querying import (
    MODEL_HELP,
    CaFile,
    Server,
    Tags,
    Timeout,
    Under,
    nothing_matches,
    open_model,
    print_table,
)
from corpora.errors import InputError
from corpora.records import BLANK

logger = logging.getLogger("clozeflow")


def ask(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="MODEL QUESTION",
            help=f"{MODEL_HELP} Then a question, or a text with {BLANK} where the answer belongs.",
        ),
    ] = None,
    tags: Tags = None,
    under: Under = "",
    context: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="An entity that the question is about; repeat it for more. "
            "By default, the entities that the question names.",
        ),
    ] = None,
    explain: Annotated[
        bool,
        typer.Option(
            "--explain",
            help="Show the scores that add up to each entity, and a memory model's facts.",
        ),
    ] = False,
    file: Annotated[
        str | None,
        typer.Option(
            metavar="PATH",
            help="Instead of QUESTION, answer a file, to JSON Lines: a table (JSON Lines, CSV…) "
            "with the columns question and context, or one question a line.",
        ),
    ] = None,
    k: Annotated[
        int | None,
        typer.Option(
            "-k", min=1, max=MAX_K, help="List this many entities. Default: ten, for a blank."
        ),
    ] = None,
    server: Server = None,
    timeout: Timeout = 30,
    ca_file: CaFile = None,
) -> None:
    """Answer a question with the lines of your text that say so, or fill in a blank.

    Example: clozeflow ask runs/wiki "How do I pin a version?"

    Example: clozeflow ask runs/wiki "_blank_ is a build tool" --context scala
    """
    names = ["QUESTION"] if file is None else []
    model, rest = open_model(arguments, names, server, timeout, ca_file)
    context, tags = context or [], tags or []
    with model:
        ask_many = partial(model.ask_many, k=k or USUAL_K, tags=tags, under=under)
        if file is not None:
            from clozeflow import question_file, record_file

            def answer(records: Iterator[record_file.Asked]) -> Iterator[dict[str, Any]]:
                replies = ask_many((asked.text, [*asked.context, *context]) for asked in records)
                return (_fields(reply, explain) for reply in replies)

            return record_file.print_lines(file, question_file.read(file), answer, "questions")
        [reply] = ask_many([(question := rest[0], context)])
    hint = f"To answer a file of questions: --file {question}" * os.path.isfile(question)
    if reply.error:
        raise InputError(f"{reply.error}\n{hint}".strip())
    for warning in filter(None, [*reply.warnings, hint]):
        logger.warning(warning)
    if reply.searched_for:
        print(f"Searched for: {reply.searched_for}\n")
    if reply.sources or (reply.answers and (reply.answered or not (tags or under))):
        _print_reply(reply, explain, with_entities=explain or k is not None)
    else:
        print("I don't know.", nothing_matches(tags, under))


def _print_reply(reply: Reply, explain: bool, with_entities: bool) -> None:
    sources, label = list(enumerate(reply.sources, 1)), "Sources:"
    if reply.answers.leads_with_excerpt:
        quoting.print_excerpt(reply.answers)
        if with_entities and reply.answers:
            print("\nEntities:")
            _print_entities(reply, explain)
        sources, label = sources[1:], "Other sources:"
    elif reply.answers:
        if not reply.answered:
            print("I don't know. These are only guesses:")
        _print_entities(reply, explain)
    else:
        print("This model names no entities, and quotes only with quote = true under [qa].")
    if sources:
        print(f"\n{label}" if reply.answered else "\nThe nearest passages:")
    names_one = with_entities or bool(reply.answers.short) or not reply.answers.leads_with_excerpt
    for number, passage in sources:
        quoting.print_passage(f"{number}.", passage, shows_mention=names_one)


def _print_entities(reply: Reply, explain: bool) -> None:
    rows = [_cells(answer) for answer in reply.answers]
    if not explain:
        return print_table([row[:2] for row in rows])
    print_table([[f"context: {' '.join(reply.context) or '(none)'}"]])
    headings = ["answer", "probability", "sentence score", "context score"]
    for name, scores in reply.evidence.items():
        headings.append(name.removesuffix("s").replace("_", " "))
        rows = [(*row, f"{score:.2f}") for row, score in zip(rows, scores, strict=True)]
    print_table([headings, *rows])
    if reply.facts:
        print()
        facts = [(fact.text, f"{fact.weight:.3f}") for fact in reply.facts]
        print_table([("fact", "attention"), *facts])


def _cells(answer: Answer) -> tuple[str, ...]:
    return (
        f"{answer.name} ({answer.spelling})" if answer.spelling else answer.name,
        f"{answer.probability:.3f}",
        f"{answer.sentence_score:.2f}",
        f"{answer.context_score:.2f}",
    )


def _fields(reply: Reply, explain: bool) -> dict[str, Any]:
    answers = reply.answers
    fields = {"question": reply.question, "context": reply.context, **quoting.answer_keys(answers)}
    if any(answer.spelling for answer in answers):
        fields["spellings"] = [answer.spelling for answer in answers]
    if explain:
        fields["sentence_scores"] = [round(answer.sentence_score, 4) for answer in answers]
        fields["context_scores"] = [round(answer.context_score, 4) for answer in answers]
        fields |= {name: [round(s, 4) for s in scores] for name, scores in reply.evidence.items()}
    if explain and reply.facts:
        fields["facts"] = [fact.text for fact in reply.facts]
        fields["fact_weights"] = [round(fact.weight, 6) for fact in reply.facts]
    return fields | {"warnings": reply.warnings, "error": reply.error}
