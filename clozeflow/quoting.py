"""Shows a post that was found: in the terminal, or as the keys of a JSON line."""

import re
import shutil
import textwrap
from typing import Any

from clozeflow.calls.replies import Passage
from clozeflow.calls.search import Match

_EXCERPT, _LEAD = 360, 160  # Characters in all, and at most before the mention.
_MAX_WIDTH = 100


def keys(post: Passage | Match) -> dict[str, Any]:
    """The post's fields. `text`, `url` and `mention` are left out where they are empty."""
    optional = ("text", "url", "mention")
    return {key: value for key, value in post._asdict().items() if value or key not in optional}


def print_passage(label: str, passage: Passage) -> None:
    """Prints the post's title and id, then the passage around the mention, which is in `**`."""
    indent = " " * (len(label) + 1)
    title = " ".join(passage.title.split())
    print(label, f"{title} ({passage.id})" if title else passage.id)
    if passage.url:
        print(indent + passage.url)
    width = max(min(shutil.get_terminal_size().columns, _MAX_WIDTH) - len(indent), 20)
    for line in textwrap.wrap(_excerpt(passage), width, break_on_hyphens=False):
        print(indent + line)


def _excerpt(passage: Passage) -> str:
    before, *rest = (re.sub(r"\s+", " ", piece) for piece in passage.pieces())
    if rest and len(before) > _LEAD:
        before = "… " + before[-_LEAD:].split(" ", 1)[-1]
    text = "**".join([before, *rest]).strip()
    return text if len(text) <= _EXCERPT else text[:_EXCERPT].rsplit(" ", 1)[0] + " …"
