"""A row's title and text as a post."""

from typing import Any

from corpora.markup import adf
from corpora.markup.cell import from_cell
from corpora.markup.escapes import unescape
from corpora.markup.spans import joined, with_title
from corpora.records import Mention, Post
from corpora.tables.cells import as_id, as_text
from corpora.tables.columns import Cells

# An API may give a text in several forms, as in {"storage": {"value": "<p>…"}}. Best first.
_FORMS = ("storage", "view", "rendered", "html", "value", "raw", "markdown", "text", "content")
_MAX_DEPTH = 3


def titled_body(
    cells: Cells, mentions: tuple[Mention, ...] | None = None, is_jira: bool = False
) -> Post:
    """The plain text. With `mentions`, whose offsets count it as it stands, it is unchanged."""
    if mentions is not None:
        post = Post(as_text(cells.get("text"), "text"), mentions=mentions)
    else:
        post = from_cell(written(cells.get("text"), "text"), is_jira)
    if more := [cell for role, cell in cells.items() if role.startswith("text ")]:
        post = joined([post, *(from_cell(written(cell, "text"), is_jira) for cell in more)])
    title = unescape(written(cells.get("title"), "title"))
    if title and as_id(cells.get("position")) not in ("", "1"):  # A forum repeats it on replies.
        return post._replace(title=" ".join(title.split()))
    return with_title(title, post)


def written(value: Any, role: str) -> str:
    """A cell's text, still in its markup."""
    if isinstance(value, tuple) or is_paragraphs(value):
        return "\n\n".join(written(part, role) for part in value)
    return as_text(in_best_form(value), role)


def is_paragraphs(value: Any) -> bool:
    is_texts = isinstance(value, list) and all(isinstance(part, str) for part in value)
    return is_texts and any(" " in part for part in value)


def in_best_form(value: Any) -> Any:
    """The text that an object holds, or else the value as it is."""
    for _ in range(_MAX_DEPTH):
        if not isinstance(value, dict):
            break
        if adf.is_document(value):
            return f"<div>{adf.document_to_html(value)}</div>"
        value = next((value[form] for form in _FORMS if value.get(form) is not None), value)
    return value
