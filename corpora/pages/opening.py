"""A page's opening, which describes the entity that the page is about."""

from corpora.records import Post

_ENOUGH = 100  # Characters. A shorter first paragraph takes the next one along.
_MAX_LENGTH = 500
_MAX_SEARCHED = 5000


def opening(page: Post) -> str:
    """The first paragraphs or list items."""
    found = ""
    for start, end, kind in page.blocks:
        if start > _MAX_SEARCHED or len(found) >= _ENOUGH or (kind == "heading" and found):
            break
        line = page.text[start:end]
        if kind in ("prose", "item") and " | " not in line and (found or line.count(" ") >= 3):
            found = f"{found} {line}".lstrip()
    if len(found) <= _MAX_LENGTH:
        return found
    cut = found[:_MAX_LENGTH]
    return cut[: cut.rfind(". ") + 1] or cut.rpartition(" ")[0]
