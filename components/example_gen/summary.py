"""What a run and `clozeflow check` say about the data."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from components.corpus.looks import doubts
from components.example_gen.rejects import RejectCounts

if TYPE_CHECKING:
    from components.example_gen.intake import Intake

_NAMED = 10


def counts(data: "Intake") -> dict[str, Any]:
    """The counts as read, before the split."""
    survey, tables = data.survey, data.tables
    titles = survey.unlinked_pages() if data.settings.proposes else set()
    asked = {question.answer for question in tables.eval_questions} - {""}
    return {
        "posts": survey.counts["posts"],
        "words": survey.counts["words"],
        "entities": len(tables.entities or (set(data.named.answers) - titles) | asked),
        "proposed": len(titles) + len(data.proposed),
        "links": survey.counts["links"],
        "questions": survey.counts["questions"] + len(tables.eval_questions),
        "lexicon_pairs": tables.lexicon_pairs,
        "skipped": data.rejects.skipped,
        "private": data.rejects.private,
    }


def all_private(rejects: RejectCounts) -> str:
    if not rejects.private:
        return ""
    return (
        f"\n{rejects.private:,} records are marked as private. To read them all the same, give "
        "the input `include_private = true`."
    )


def warnings(data: "Intake") -> Iterator[str]:
    survey, tables, (repeated, example) = data.survey, data.tables, data.repeated
    yield from data.rejects.warnings()
    if repeated:
        yield (
            f"{repeated:,} posts occur more than once, such as the one with the id "
            f"{example!r}. Their copies are trained on too, or else held out with them."
        )
    yield from doubts(survey.looks)
    # Another site's synonyms turn the user's tags into names that mean nothing to them.
    own, synonyms = {*data.written, *tables.entities_as_written}, tables.synonyms
    if renamed := sorted(name for name in own if synonyms.get(name, name) not in own):
        name = max(renamed, key=lambda name: survey.uses[synonyms[name]])
        yield (
            f"The synonyms turn {len(renamed):,} of the data's names into names that it does "
            f"not use, such as {name!r} into {synonyms[name]!r}. If they are another site's, "
            "leave them out of `data.synonyms`."
        )
    if pages := data.new_pages:
        more = f" and {len(pages) - _NAMED:,} more" * (len(pages) > _NAMED)
        yield (
            f"The entity list lacks the pages {', '.join(pages[:_NAMED])}{more}. They are "
            "searched, but are never named as an answer. `clozeflow entities CONFIG --output FILE` "
            "adds the new ones to it."
        )
    if proposed := data.proposed:
        yield (
            f"There is no entity list, so {len(proposed):,} names proposed from the text are "
            f"answers too, such as {', '.join(proposed[:3])}. `clozeflow entities CONFIG --output "
            "FILE` makes them a list to edit."
        )
