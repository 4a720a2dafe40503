"""What a question gets back."""

import html
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple, Self

from clozeflow.calls.passages import Passage, blocks, place
from clozeflow.calls.results import Results, as_written


class Answer(NamedTuple):
    """An entity that may answer the question.

    Attributes:
        sentence_score: The evidence from the question's words.
        context_score: The evidence from the context entities.
        spelling: The commonest way to write the entity if `name` is an id, else empty.
    """

    name: str
    probability: float
    sentence_score: float
    context_score: float
    spelling: str


class AttendedFact(NamedTuple):
    """A fact that a memory network read, and its share of the attention."""

    text: str
    weight: float


class Answers(Results[Answer]):
    """The reply to one question. Its items are entities, best first; a model may have none.

    Attributes:
        excerpt: The lines of the first source that answer, as they stand there. Empty if the model
            does not quote.
        excerpt_kinds: A letter for each of those lines, which is `c` for code.
        short: The answer in a few words, or empty unless it is probably right.
        confidence: The probability that the excerpt answers the question. None from a model that
            is older than excerpts.
        answered: Whether to believe the excerpt; with a blank or no excerpt, the first entity.
        leads_with_excerpt: Whether the excerpt is the answer to show, and not the first entity.
        sources: Up to three passages, best first; if not `answered`, the nearest ones.
        searched_for: The question as it was read, if its spelling was mended.
        evidence: What else `explain` gives of each entity's score, such as `passages_evidence`,
            the part of `sentence_score` that comes from the passages.
    """

    excerpt = excerpt_kinds = short = searched_for = ""
    confidence: float | None = None
    leads_with_excerpt = False

    def __init__(
        self,
        answers: Iterable[Answer] = (),
        answered: bool = False,
        sources: Sequence[Passage] = (),
        evidence: dict[str, list[float]] | None = None,
    ) -> None:
        super().__init__(answers, Answer._fields)
        self.answered = answered
        self.sources = Results(sources, (*Passage._fields, "heading", "tags"))
        self.evidence = evidence or {}

    def _repr_html_(self) -> str:
        label = "<p>Sources:</p>" if self.answered else "<p>The nearest passages:</p>"
        quotes = label * bool(self.sources) + "".join(map(_quote, self.sources))
        verdict = "" if self.answered else "<p><b>I don't know.</b> What follows is a guess.</p>"
        if not self.leads_with_excerpt:
            return verdict + (super()._repr_html_() if self else "") + as_written(quotes)
        short = f"<p><b>{html.escape(self.short)}</b></p>" * bool(self.short)
        excerpt = "".join(
            ("<pre>{}</pre>" if is_code else "<p>{}</p>").format(html.escape(text))
            for is_code, text in blocks(self.excerpt, self.excerpt_kinds)
        )
        confidence = f"<p><small>Confidence {self.confidence:.0%}</small></p>"
        return verdict + as_written(short + excerpt + confidence + quotes)


def _quote(passage: Passage) -> str:
    pieces = enumerate(map(html.escape, passage.pieces()))
    text = "".join(f"<mark>{piece}</mark>" if n % 2 else piece for n, piece in pieces)
    title, address = html.escape(place(passage)), html.escape(passage.url or passage.id)
    return (
        '<blockquote style="white-space: pre-wrap">'
        f"<b>{title}</b> <code>{address}</code><br>{text}</blockquote>"
    )


class _ReplyFields(NamedTuple):
    answers: Answers
    context: list[str]
    warnings: list[str]
    error: str = ""
    facts: tuple[AttendedFact, ...] = ()


class Reply(_ReplyFields):
    """The outcome of one question among many. It unpacks into its first five attributes.

    Attributes:
        answers: Best first; none if there is an error.
        context: The entities that served as context.
        warnings: One for each given name that is unknown, with its near matches, or went unused.
        error: Why the question cannot be answered, or empty.
        facts: From a memory network, up to ten, the heaviest first.
        question: The question as it was asked.
        excerpt, short, confidence, answered, sources, searched_for, evidence: As in `Answers`.
    """

    question = ""

    excerpt = property(attrgetter("answers.excerpt"))
    short = property(attrgetter("answers.short"))
    confidence = property(attrgetter("answers.confidence"))
    answered = property(attrgetter("answers.answered"))
    sources = property(attrgetter("answers.sources"))
    searched_for = property(attrgetter("answers.searched_for"))
    evidence = property(attrgetter("answers.evidence"))

    def to(self, question: str) -> Self:
        """Records which question this is the reply to."""
        self.question = question
        return self

    def _repr_html_(self) -> str:
        notes = filter(None, [self.question, self.error, *self.warnings])
        said = as_written("".join(f"<p>{html.escape(note)}</p>" for note in notes))
        return said + ("" if self.error else self.answers._repr_html_())


REPLY_COLUMNS = (
    *("question", "excerpt", "short", "confidence", "answered", "answer", "probability"),
    *("source_id", "source_title", "source_text"),
    *("answers", "probabilities", "context", "warnings", "error"),
)


def reply_cells(reply: Reply) -> tuple[Any, ...]:
    """A reply as a row of `REPLY_COLUMNS`."""
    headline = reply.excerpt, reply.short, reply.confidence, reply.answered
    best = reply.answers[0][:2] if reply.answers else (None, None)
    source = reply.sources[0][:3] if reply.sources else (None, None, None)
    names, probabilities = ([answer[n] for answer in reply.answers] for n in (0, 1))
    notes = reply.context, reply.warnings, reply.error
    return reply.question, *headline, *best, *source, names, probabilities, *notes
