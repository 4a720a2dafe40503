"""Markdown's code, which the patterns that rewrite a page before it is parsed must pass over."""

import re
import textwrap

CODE_SPAN = r"(?<!`)(?P<ticks>``?+)(?:[^`\n]|(?<=[^`])(?!(?P=ticks))`)++(?P=ticks)"
# A fence may stand in a list or a quotation. One that is never closed runs to the page's end.
FENCE = (
    r"^[ \t>]*+(?:(?:[-*+]|\d++[.)]) ++)?(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,}+)(?P<info>.*+)"
    r"(?P<fenced>(?:\n(?![ \t>]*+(?P=fence)[`~]*+[ \t]*+$).*+)*+)\n?+.*+"
)
CODE = rf"(?P<code>{FENCE}|{CODE_SPAN})"


def fenced(code: str, margin: str = "") -> str:
    """A code block that goes on from a line which starts with `margin`."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    lines = "\n".join([fence, code.strip("\n").rstrip(), fence])
    return textwrap.indent(lines, margin).removeprefix(margin)


def margin_at(text: str, at: int) -> str | None:
    """The spaces from the line's start to `at`, or None if more than spaces stand there."""
    _, is_whole, before = text[max(at - 100, 0) : at].rpartition("\n")
    return before if (is_whole or at <= 100) and not before.strip() else None


def ends_line(text: str, at: int) -> bool:
    return not text[at : at + 100].partition("\n")[0].strip()
