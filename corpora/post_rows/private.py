"""The marks by which trackers, forums and tables say that a record is not for everyone."""

import re
from collections.abc import Callable
from typing import Any

from corpora.tables.columns import name_key

# Columns of notes for the staff, as ServiceNow's work notes are.
PRIVATE_NOTES = re.compile(r"(work|internal|private|staff|agent|admin)(note|comment|remark)s?")

_YES = frozenset(["true", "t", "yes", "y", "x", "1", "1.0", "wahr", "vrai", "ja", "oui"])
_NO = frozenset(["false", "f", "no", "n", "0", "0.0", "falsch", "faux", "nein", "non"])
_EMPTY = frozenset(["", "none", "null", "nan", "nat", "na", "n/a", "\\n", "public"]) | _NO
_PRIVATE_STATES = re.compile(
    r"(auto)?draft|deleted|trash(ed)?|hidden|private(message|note)?|unpublished|internal(note|only)?"
    r"|restricted|confidential|staff(only)?|agents?only|worknotes|whisper"
)
_WHISPER = ("4", "4.0")  # Discourse's `post_type`.


def _word(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("name") or value.get("value")
    return str(value).strip().lower()


def _is_yes(value: Any) -> bool:
    return _word(value) in _YES


def _is_no(value: Any) -> bool:
    return _word(value) in _NO


def _is_set(value: Any) -> bool:
    is_unnamed = isinstance(value, dict) and bool(value) and not value.get("name")
    return is_unnamed or (value != [] and _word(value) not in _EMPTY)


def _is_private_state(value: Any) -> bool:
    return _PRIVATE_STATES.fullmatch(name_key(_word(value))) is not None


def _is_restricted(value: Any) -> bool:
    """Jira names the role or the group that may see a comment."""
    return _is_private_state(value) or (
        isinstance(value, dict) and value.get("type") in ("role", "group")
    )


def _has_internal_property(value: Any) -> bool:
    """Jira Service Management's older mark."""
    return isinstance(value, list) and any(
        item.get("key") == "sd.public.comment" and _is_yes(item["value"].get("internal"))
        for item in value
        if isinstance(item, dict) and isinstance(item.get("value"), dict)
    )


# Each of the first two may start with `is`.
_IF_YES = (
    "private internal confidential restricted draft unpublished hidden deleted removed minimized "
    "whisper userdeleted privatenote privatenotes internalnote internalonly"
)
_IF_NO = "public published visible jsdpublic publiccomment"
_IF_SET = (
    "deletedat deletedon deleteddate deletiondate hiddenat minimizedreason removedbycategory "
    "securitylevel securityname usersegmentid visibilityvalue"
)
_STATES = (
    "status poststatus state workflowstate workflow archetype topicarchetype element access "
    "privacy audience"
)
# By the name of a column or a field: whether its value makes the record private.
MARKS: dict[str, Callable[[Any], bool]] = {
    **{start + name: _is_yes for name in _IF_YES.split() for start in ("", "is")},
    **{start + name: _is_no for name in _IF_NO.split() for start in ("", "is")},
    **dict.fromkeys(_IF_SET.split(), _is_set),
    **dict.fromkeys(_STATES.split(), _is_private_state),
    "visibility": _is_restricted,
    "security": lambda value: isinstance(value, dict) and _is_set(value),
    "properties": _has_internal_property,
    "posttype": lambda value: _word(value) in _WHISPER or _is_private_state(value),
}


def private_mark(fields: dict[str, Any]) -> str:
    """The name of the field that marks the record as private, or empty."""
    for name, value in fields.items():
        is_private = MARKS.get(name_key(name))
        if is_private and value is not None and is_private(value):
            return name
    return ""


def is_flag(value: Any) -> bool:
    return _is_yes(value) or _is_no(value)
