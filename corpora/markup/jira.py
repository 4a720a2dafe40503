"""Jira's wiki markup as HTML."""

import html
import re
from collections.abc import Iterator

_SIGNS = re.compile(
    r"^h[1-6]\. |\{(?:code|noformat|quote|panel|color|-(?=\}))[:}]|\[[^\[\]|\n]++\|https?://|\[~\w"
    r"|^\|\|[^|\n]++\|\|[^|\n]++\|\||![^!|\n]++\|(?:thumbnail|width=)",
    re.M,
)
_CODE_MARK = re.compile(r"\{(code|noformat)(?::[^{}\n]*+)?\}")
_NOT_TEXT = re.compile(
    r"\{(?:quote|panel|color|anchor|[*_+](?=\}))[^{}\n]*+\}"
    r"|![^!\s][^!|\n]*?\.(?i:png|jpe?g|gif|svg|mp4|mov)(?:\|[^!\n]*+)?!"  # A picture.
    r"|\[[~^][^\[\]\n]*+\]"  # A user, or an attachment.
    r"|^ *+bq\. |^-{4,}+$",
    re.M,
)
# Inline code and addresses are passed over. A dash inside a word neither opens nor closes.
_STRUCK = re.compile(
    r"(?P<kept>\{\{[^{}\n]++\}\}|https?://\S++)|\{-\}(?:[^{\n]|\{(?!-\}))*+\{-\}"
    r"|(?<![^\s(*_|])-[^\s-](?:[^-\n]|(?<=\w)-(?=\w)|(?<= )-(?= ))*+(?<!\s)-(?![\w-])"
)
_AS_HTML = [
    (re.compile(pattern, re.M), replacement)
    for pattern, replacement in (
        (r"\[([^\[\]|\n]++)\|((?:https?://|mailto:|#)[^\[\]\n]*+)\]", r'<a href="link">\1</a>'),
        (r"\[(?:mailto:|(?=https?://))([^\[\]\n]++)\]", r"\1"),
        (r"\{\{([^{}\n]++)\}\}", r"<code>\1</code>"),
        (r"^ *+[*#-]++ (.*)", r"<li>\1</li>"),
        (r"(?<![\w*])\*([^\s*][^*\n]*+)\*(?!\w)", r"<b>\1</b>"),
        (r"(?<!\w)_([^\s_][^_\n]*+)_(?!\w)", r"\1"),
        (r"(?<![\w+/])\+([^\W\d][^+\n]*+)(?<!\s)\+(?![\w+/=])", r"\1"),
        (r"^ *+h([1-6])\. (.*)", r"<h\1>\2</h\1>"),
    )
]


def is_wiki_markup(text: str) -> bool:
    return _SIGNS.search(text) is not None


def wiki_markup_to_html(text: str) -> str:
    return "".join(
        f"<pre>{html.escape(part)}</pre>" if is_code else _prose_to_html(part)
        for part, is_code in _parts(text)
    )


def _parts(text: str) -> Iterator[tuple[str, bool]]:
    """Prose and code in turn. A mark that is never closed holds no code."""
    at, opened = 0, ""
    for mark in _CODE_MARK.finditer(text):
        if opened in ("", mark[1]):
            yield text[at : mark.start()], bool(opened)
            at, opened = mark.end(), "" if opened else mark[1]
    yield text[at:], False


def _prose_to_html(text: str) -> str:
    text = _STRUCK.sub(lambda found: found["kept"] or "", _NOT_TEXT.sub("", text))
    markup = html.escape(text, quote=False)
    for pattern, replacement in _AS_HTML:
        markup = pattern.sub(replacement, markup)
    return "<br>".join(map(_row_to_html, markup.split("\n"))).replace("\\\\", "<br>")


def _row_to_html(line: str) -> str:
    if not line.startswith("|"):
        return line
    tag = "th" if line.startswith("||") else "td"
    cells = line.rstrip().strip("|").replace("||", "|").split("|")
    return f"<table><tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr></table>"
