"""Atlassian Document Format, the tree of typed nodes in Jira Cloud's API, as HTML."""

import contextlib
import datetime
import html
import re
from typing import Any

from corpora.rejects import Malformed

_MAX_DEPTH = 100
_TAGS = {
    **dict.fromkeys(["paragraph", "blockCard", "embedCard", "caption"], "p"),
    **dict.fromkeys(["listItem", "taskItem", "decisionItem"], "li"),
    **dict.fromkeys(["bulletList", "orderedList", "taskList", "decisionList"], "ul"),
    "table": "table",
    "tableRow": "tr",
    "tableHeader": "th",
    "tableCell": "td",
    "codeBlock": "pre",
}
_MARKS = {
    "code": "<code>{}</code>",
    "strong": "<b>{}</b>",
    "link": '<a href="link">{}</a>',
    "strike": "<del>{}</del>",
}
_ISSUE_ADDRESS = re.compile(r"(?:/browse/|selectedIssue=)([A-Z][A-Z0-9_]*+-\d++)")


def is_document(value: Any) -> bool:
    return isinstance(value, dict) and value.get("type") == "doc" and "content" in value


def document_to_html(node: Any, depth: int = 0) -> str:
    if not isinstance(node, dict):
        return ""
    if depth > _MAX_DEPTH:
        raise Malformed(f"rich text nested more than {_MAX_DEPTH} deep")
    kind = str(node.get("type"))
    if kind == "hardBreak":
        return "<br>"
    attributes = node["attrs"] if isinstance(node.get("attrs"), dict) else {}
    markup = html.escape(str(node.get("text") or _words(kind, attributes) or ""))
    if kind in ("expand", "nestedExpand"):
        markup = f"<p>{markup}</p>"
    markup += "".join(document_to_html(inner, depth + 1) for inner in _list(node, "content"))
    for mark in _list(node, "marks"):
        markup = _MARKS.get(str(isinstance(mark, dict) and mark.get("type")), "{}").format(markup)
    level = attributes.get("level")
    tag = f"h{level}" if kind == "heading" and level in (1, 2, 3, 4, 5, 6) else _TAGS.get(kind)
    return f"<{tag}>{markup}</{tag}>" if tag else markup


def _words(kind: str, attributes: dict[str, Any]) -> Any:
    """What a reader sees of a node that keeps its text in its attributes."""
    match kind, attributes:
        case "mention" | "status" | "emoji", _:
            return attributes.get("text")
        case "expand" | "nestedExpand", _:
            return attributes.get("title")
        case "inlineCard" | "blockCard" | "embedCard", {"url": str(address)}:
            return issue[1] if (issue := _ISSUE_ADDRESS.search(address)) else address
        case "inlineCard" | "blockCard", {"data": dict(data)}:
            return data.get("name") or data.get("url")
        case "date", {"timestamp": str(stamp) | int(stamp)}:
            with contextlib.suppress(ValueError, OverflowError, OSError):
                seconds = int(stamp) / (1000 if len(str(stamp)) > 10 else 1)
                return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()
    return ""


def _list(node: dict[str, Any], key: str) -> list[Any]:
    return node[key] if isinstance(node.get(key), list) else []
