"""Comments that a tracker writes into a cell as text, each after its time and its author."""

import re
from collections.abc import Iterator

from corpora.tables.columns import Cells

# Jira's CSV has one comment in a cell. A service desk's may end with whether it is internal.
STAMP = re.compile(r"\d[^;\n]{5,20}?\d:\d\d[^;\n]{0,12};[^;\n]{0,200}+;")
_INTERNAL = re.compile(r"; ?(true|false)\Z", re.I)
# ServiceNow's journal has all in one cell, the newest first, each under the name of its field.
_ENTRY = re.compile(
    r"^\d[\w/.-]{5,11}+ \d\d?[:.]\d\d[^\n]{0,8}? - [^\n]{0,200}\(([^()\n]{1,40}+)\)+ *+\r?$", re.M
)
_PUBLIC_FIELD = re.compile(r"[ck]omm?ent|customer visible|opmerking", re.I)
_HTML_MARK = re.compile(r"\[/?code\]")


def comments_in(text: str) -> Iterator[Cells]:
    """Each comment, the oldest first. Its `stamp` tells it from others with the same words."""
    if stamp := STAMP.match(text):
        flag = _INTERNAL.search(text, stamp.end())
        is_internal = flag and flag[1].lower() == "true"
        words = text[stamp.end() : flag.start() if flag else None]
        yield {"text": words, **({"private": "internal"} if is_internal else {})}
        return
    end = len(text)
    for entry in reversed(list(_ENTRY.finditer(text))):
        words, end = _HTML_MARK.sub("", text[entry.end() : end]), entry.start()
        # Work notes have another name in each language, so only comments are known to be public.
        is_public = _PUBLIC_FIELD.search(entry[1]) and "internal" not in entry[1].lower()
        mark = {} if is_public else {"private": "work notes"}
        yield {"text": words.strip(), "stamp": entry[0].strip(), **mark}
    if text[:end].strip():
        yield {"text": text[:end]}
