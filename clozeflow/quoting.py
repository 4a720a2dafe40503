"""Shows what was found: in the terminal, or as the keys of a JSON line."""

import re
import shutil
import textwrap
from typing import Any

from clozeflow.calls.passages import Match, Passage, blocks, place
from clozeflow.calls.replies import Answers
from clozeflow.calls.search import Matches

_PREVIEW, _LEAD = 360, 160  # Characters in all, and at most before the mention.
_MAX_WIDTH = 100
_OPTIONAL = ("text", "url", "mention", "heading", "tags", "searched_for")


def keys(post: Passage | Match) -> dict[str, Any]:
    """The post's fields, with its heading and tags."""
    return _filled(post._asdict() | {"heading": post.heading, "tags": list(post.tags)})


def answer_keys(answers: Answers) -> dict[str, Any]:
    confidence = answers.confidence
    return _filled(
        {
            "answered": answers.answered,
            "excerpt": answers.excerpt,
            "short": answers.short,
            "confidence": None if confidence is None else round(confidence, 6),
            "searched_for": answers.searched_for,
            "answers": [answer.name for answer in answers],
            "probabilities": [round(answer.probability, 6) for answer in answers],
            "sources": [keys(passage) for passage in answers.sources],
        }
    )


def match_keys(matches: Matches) -> dict[str, Any]:
    results = [keys(match) | {"score": round(match.score, 6)} for match in matches]
    return _filled({"searched_for": matches.searched_for, "results": results})


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value or key not in _OPTIONAL}


def print_excerpt(answers: Answers) -> None:
    """Prints the lines that answer, and where they stand. A guess is said to be one."""
    if not answers.answered:
        print("I don't know. The nearest lines, which may not say:\n")
    elif answers.short:
        print(*_wrapped(answers.short, ""), "", sep="\n")
    indent = "" if answers.answered else "  "
    for is_code, text in blocks(answers.excerpt, answers.excerpt_kinds):
        lines = [textwrap.indent(text, f"{indent}    ")] if is_code else _wrapped(text, indent)
        print(*lines, sep="\n")
    print()
    _print_place("From", answers.sources[0])
    print(f"Confidence {answers.confidence:.0%}")


def print_passage(label: str, passage: Passage | Match, shows_mention: bool = True) -> None:
    """Prints where it stands, then its start, or the part around the mention, which is in `**`."""
    _print_place(label, passage)
    pieces = passage.pieces() if shows_mention and isinstance(passage, Passage) else [passage.text]
    for line in _wrapped(_preview(pieces), " " * (len(label) + 1)):
        print(line)


def _print_place(label: str, passage: Passage | Match) -> None:
    name = f"{place(passage)} ({passage.id})" if place(passage) else passage.id
    print(label, name + f" [{', '.join(passage.tags)}]" * bool(passage.tags))
    if passage.url:
        print(" " * len(label), passage.url)


def _wrapped(text: str, indent: str) -> list[str]:
    width = max(min(shutil.get_terminal_size().columns, _MAX_WIDTH) - len(indent), 20)
    lines = textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)
    return [indent + line for line in lines]


def _preview(pieces: list[str]) -> str:
    before, *rest = (re.sub(r"\s+", " ", piece) for piece in pieces)
    if rest and len(before) > _LEAD:
        before = "… " + before[-_LEAD:].split(" ", 1)[-1]
    text = "**".join([before, *rest]).strip()
    return text if len(text) <= _PREVIEW else text[:_PREVIEW].rsplit(" ", 1)[0] + " …"
