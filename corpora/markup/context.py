"""What a page's markup may ask of the site that the page lies in."""

import html
import re
import textwrap

LABEL = "label:"  # The scheme of a link to a label, which any page of the site may hold.


class Context:
    """As it stands, this is the context of a page that is alone."""

    def included(self, target: str, is_code: bool = False) -> tuple[str, "Context"]:
        """The text of a file that the page includes, or empty, and that text's own context."""
        return "", self

    def title(self, address: str) -> str:
        """The title of the page, or the labelled section, at this address, or empty."""
        return ""

    def variable(self, name: str) -> str | None:
        """The text for which a name stands all over the site."""
        return None


def element(tag: str, markup: str) -> str:
    return f"<{tag}>{markup}</{tag}>"


def code_block(code: str) -> str:
    return element("pre", html.escape(code))


def link(address: str, markup: str) -> str:
    return f'<a href="{html.escape(address)}">{markup}</a>'


def chosen_lines(text: str, ranges: str) -> str:
    """The lines that `1,3-5,8-` or `1;3..5;8..-1` names, without their common margin."""
    lines = text.split("\n")
    chosen = [False] * len(lines)
    for part in re.split("[,;]", ranges)[:100]:
        if found := re.fullmatch(r"(\d{0,9}+)(-|\.\.)?(\d{0,9}+)(?:-1)?", part.strip()):
            first = max(int(found[1] or 1), 1)
            last = min(int(found[3] or len(lines)) if found[2] else first, len(lines))
            chosen[first - 1 : last] = [True] * (last - first + 1)
    return textwrap.dedent("\n".join(line for line, ok in zip(lines, chosen, strict=True) if ok))
