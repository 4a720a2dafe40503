"""A table's cell of text, in whichever markup it turns out to be written."""

import re

from corpora.markup import jira, markdown
from corpora.markup.escapes import unescape
from corpora.markup.html import from_html, is_html
from corpora.records import Post

_STARTS_AS_HTML = re.compile(
    r"\s*+<(p|div|h[1-6]|[uo]l|blockquote|pre|table|html|body|!doctype|aside|ac:[a-z-]+)[\s>]", re.I
)
_CODE_FENCE = re.compile(r"^ {0,3}```+[\w+#. -]*+$\n?", re.M)
_MARKDOWN = re.compile(
    r"^#{1,6} \S|^ {0,3}(?:```|~~~)|^[-*] \[[ xX]\] |<!--|\]\((?:https?://|[/#])"
    r"|`[^`'\n]++`|(?<![\w*])\*\*\w[^*\n]*+\*\*|(?<!~)~~[^\s~][^~\n]*+(?<!\s)~~",
    re.M,
)
_NUMBERED = re.compile(r"^#++ |`", re.M)  # Jira's lists, and a mark that people type there too.
_QUOTED_POST = re.compile(r'\[quote="?[^\[\]\n]*+\](?:[^\[]|\[(?!/?quote))*+\[/quote\]')


def from_cell(text: str, is_jira: bool = False) -> Post:
    """The cell's text: HTML, Jira's wiki markup, Markdown or plain, and XML-escaped or not.

    Args:
        is_jira: Whether the table is Jira's. Then its fainter marks count too, such as `-struck-`.
    """
    text = unescape(text)
    if _STARTS_AS_HTML.match(text) and ("\n```" not in text or "</pre>" in text):
        return from_html(text)
    text = _QUOTED_POST.sub("", text.replace("\r\n", "\n"))
    is_jira = is_jira and not is_html(text) and not _MARKDOWN.search(_NUMBERED.sub("", text))
    if "```" not in text and (is_jira or jira.is_wiki_markup(text)):
        return from_html(jira.wiki_markup_to_html(text))
    if _MARKDOWN.search(text):
        fences = list(_CODE_FENCE.finditer(text))
        if len(fences) == text.count("```") == 1:  # A fence that is never closed holds no code.
            text = text[: fences[0].start()] + text[fences[0].end() :]
        return from_html(markdown.comment_to_html(text))
    return from_html(text) if is_html(text) else Post(text.strip())
