"""Changes to a post's text, with which its mentions, sections, marks and blocks move."""

import bisect
from collections.abc import Callable, Iterable
from typing import TypeVar

from corpora.records import Block, Marked, Mention, Post, Section

PATH_MARK = " > "
MAX_HEADING = 200

Span = TypeVar("Span", Mention, Marked)


def replaced(post: Post, edits: Iterable[tuple[int, int, str]]) -> Post:
    """The post with each `text[start:end]` replaced. The edits are in order and do not overlap.

    A mention or a mark is lost unless it lies outside an edit or around it. Blocks that an edit
    runs across become one. The title, the description and the sections' paths stay as they are.
    """
    pieces: list[str] = []
    starts, ends, shifts = [], [0], [0]  # After `ends[n]`, the text has moved by `shifts[n]`.
    for start, end, text in edits:
        pieces += post.text[ends[-1] : start], text
        starts.append(start)
        ends.append(end)
        shifts.append(shifts[-1] + len(text) - (end - start))
    if not starts:
        return post

    def new_start(at: int) -> int:
        done = bisect.bisect_right(ends, at) - 1
        return min([at, *starts[done : done + 1]]) + shifts[done]

    def new_end(at: int) -> int:
        begun = bisect.bisect_left(starts, at)
        return max(at, ends[begun]) + shifts[begun]

    def is_inside(at: int) -> bool:
        return at < ends[bisect.bisect_left(starts, at)]

    exact = set(zip(starts, ends[1:], strict=True))

    def whole(spans: tuple[Span, ...]) -> tuple[Span, ...]:
        return tuple(s for s in spans if not (s[:2] in exact or any(map(is_inside, s[:2]))))

    kept = post._replace(
        text="".join(pieces) + post.text[ends[-1] :],
        mentions=whole(post.mentions),
        marked=whole(post.marked),
        sections=tuple(section for section in post.sections if not is_inside(section.start)),
    )
    moved = _moved(kept, new_start, new_end)
    blocks: list[Block] = []
    for block in moved.blocks:
        if blocks and block.start <= blocks[-1].end:
            blocks[-1] = blocks[-1]._replace(end=block.end)
        elif block.start < block.end:
            blocks.append(block)
    return moved._replace(blocks=tuple(blocks))


def joined(posts: list[Post]) -> Post:
    """The posts' texts as one, each from a new line."""
    parts, shift = [], 0
    for post in (post for post in posts if post.text):
        parts.append(_moved(post, shift.__add__, shift.__add__))
        shift += len(post.text) + 1
    return Post(
        "\n".join(part.text for part in parts),
        mentions=tuple(span for part in parts for span in part.mentions),
        sections=tuple(span for part in parts for span in part.sections),
        marked=tuple(span for part in parts for span in part.marked),
        blocks=tuple(span for part in parts for span in part.blocks),
    )


def with_title(title: str, post: Post) -> Post:
    """The post with its title as the first line, which is a heading."""
    if not (title := " ".join(title.split())):
        return post
    first = post.text.partition("\n")[0]
    top = [block for block in post.blocks[:1] if not block.start]
    if first.casefold() != title.casefold() or any(block.kind == "code" for block in top):
        post, first, top = joined([Post(title), post]), title, []
    blocks = (Block(0, len(first), "heading"), *post.blocks[len(top) :])
    return under_title(title, post._replace(blocks=blocks))


def under_title(title: str, post: Post) -> Post:
    """The post with this title, which starts each heading's path, and its text unchanged."""
    sections = []
    for start, path, anchor in post.sections:
        top, mark, rest = path.partition(PATH_MARK)
        below = mark + rest if top.casefold() == title.casefold() else PATH_MARK + path
        sections.append(Section(start, title[:MAX_HEADING] + below, anchor))
    return post._replace(title=title, sections=tuple(sections))


def _moved(post: Post, start: Callable[[int], int], end: Callable[[int], int]) -> Post:
    return post._replace(
        mentions=tuple(Mention(start(a), end(b), name) for a, b, name in post.mentions),
        sections=tuple(own._replace(start=start(own.start)) for own in post.sections),
        marked=tuple(Marked(start(a), end(b), kind) for a, b, kind in post.marked),
        blocks=tuple(Block(start(a), end(b), kind) for a, b, kind in post.blocks),
    )
