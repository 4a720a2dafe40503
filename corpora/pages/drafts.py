"""Pages that their site does not publish."""

import contextlib
import re
from datetime import UTC, datetime
from typing import Any

_YES = ("true", "yes", "on")
_NO = ("false", "no", "off")
_UNPUBLISHED = {
    **dict.fromkeys(("draft", "isdraft", "private", "unlisted", "hidden"), _YES),
    **dict.fromkeys(("published", "publish", "dg-publish", "public"), _NO),
    "status": ("draft", "private", "hidden", "trash", "unpublished"),
    "visibility": ("private", "draft", "hidden"),
}


def is_draft(fields: dict[str, Any]) -> bool:
    """Whether the front matter keeps the page from readers, for good or at this time."""
    if any(_word(fields.get(name)) in values for name, values in _UNPUBLISHED.items()):
        return True
    now = datetime.now(UTC)
    opens = _time(fields.get("publishdate") or fields.get("pubdate")) or now
    return not opens <= now <= (_time(fields.get("expirydate")) or now)


def is_dated_ahead(fields: dict[str, Any]) -> bool:
    """Hugo and Jekyll hold such a page back. Elsewhere its date may be that of an event."""
    return is_draft({"publishdate": fields.get("date")})


def has_drafts_below(fields: dict[str, Any]) -> bool:
    cascade = fields.get("cascade")
    given = cascade if isinstance(cascade, list) else [cascade]
    return any(isinstance(values, dict) and is_draft(values) for values in given)


def _word(value: Any) -> str:
    return str(value).lower() if isinstance(value, str | bool) else ""


def _time(value: Any) -> datetime | None:
    if not isinstance(value, list | dict):
        with contextlib.suppress(ValueError):
            time = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", str(value)))
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None
