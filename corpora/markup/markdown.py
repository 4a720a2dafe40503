"""Markdown as HTML: CommonMark, with tables, and without the marks that site generators add."""

import functools
import html
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from corpora.rejects import Malformed

_MAX_NESTING = 100
# Any other tag in a sentence is prose, as in "use a <select>" or "ssh <host>".
_INLINE_TAG = re.compile(
    r"<!--|</?(a|abbr|b|big|br|center|code|del|details|div|em|font|h[1-6]|hr|i|img|ins|kbd|li|mark"
    r"|ol|p|picture|pre|s|samp|small|source|span|strike|strong|sub|summary|sup|table|tbody|td|th"
    r"|thead|tr|tt|u|ul|var|video|(?:ac|ri):[a-z-]+)[\s/>]",
    re.I,
)
_STRUCK = ("s", "del", "strike")
_CODE_SPAN = r"(?P<code>`[^`\n]*+`)"
# Each pattern gives up at the next opening mark of its kind, which keeps the search linear.
_NOT_TEXT = re.compile(
    "|".join(
        [
            _CODE_SPAN,
            r"\{%[^{}\n]*+\}",  # Liquid and Jinja.
            r"\{\{[^{}\n]*+\}\}",  # Their variables, and Hugo's shortcodes.
            r"\{(?:[#:]| ?\.[a-z]| ?target=| ?width=)[^{}\n]*+\}",  # Attributes, such as an id.
            r"\{/\*(?:[^*{]|\*(?!/)|\{(?!/))*+\*/\}",  # An MDX comment.
            r"(?<!\S)%%(?:[^%]|%(?!%))*+%%",  # An Obsidian comment.
            r"(?<=> )\[![\w-]++\][+-]?",  # A callout's kind.
            r"(?<=[-*+] )\[[ xX]\](?= )",  # A task's box.
            r"\[\^[\w-]++\]:?",  # A footnote's number.
            r" \^[\w-]++$",  # A block's id.
            r"(?<![=\s])==(?![=\w])|(?<![=\w])==(?![=\s])",  # Highlighting.
            r"^(?:\[\[?_?(?i:toc)_?\]\]?|-+8<-+.*)$",  # A table of contents, or an included file.
            r"^ *+:{3,}+ ?[\w-]*+(?:\[(?P<title>[^\]\n]*+)\])?",  # An admonition's fence.
        ]
    ),
    re.M,
)
_GENERATED_ADDRESS = re.compile(
    r"""\{(?:\{[<%] *+(?:rel)?ref|% *+link|% *+post_url) ++"?([^\s"{}]++)"? *+[>%]\}\}?"""
)
_GENERATED_FENCE = re.compile(r"^\{(?:%|\{<) *+(?:end|/)?(?:highlight|code)\b.*", re.M)
_IMPORT = r"""^import (?:[^\n]*['"];?|\{[^{}]*+\} from .*)$"""
_JSX = re.compile(
    rf"{_CODE_SPAN}|{_IMPORT}|^export (?:const|function|default) (?:.++\n?)++"
    r"|</?[A-Z][\w.]*+(?:\s(?:=>|[^<>])*+)?/?>",
    re.M,
)
_INDENTED_BOX = re.compile(r"""( *+)(?:(?:!!!|\?\?\?\+?) ?[\w -]++|===[!+]? (?="))(?:"(.*)")?""")


def page_to_html(text: str, is_mdx: bool = False) -> str:
    """A wiki's page. MDX is Markdown with components in it, and has no indented code."""
    is_mdx = is_mdx or bool(re.search(r"""^import .*['"]@(theme|site)/""", text, re.M))
    text = _GENERATED_FENCE.sub("```", _GENERATED_ADDRESS.sub(r"\1", text))
    if is_mdx:
        text = _JSX.sub(lambda found: found["code"] or "", text)
    if re.search(r'^ *+(!!!|\?\?\?|===[!+]? ")', text, re.M):
        text = "\n".join(_without_boxes(text))
    text = _NOT_TEXT.sub(lambda found: found["code"] or found["title"] or "", text)
    return _render(_parser(has_indented_code=not is_mdx, keeps_lines=False), text)


def comment_to_html(text: str) -> str:
    """A ticket or a comment, in which a line break is kept and indented text may be prose."""
    text = re.sub(r"(?<=[-*+] )\[[ xX]\](?= )", "", text)
    return _render(_parser(has_indented_code=False, keeps_lines=True), text)


def _without_boxes(text: str) -> Iterator[str]:
    """MkDocs indents the text of a note or a tab, which CommonMark would take for code."""
    margins: list[int] = []  # Of each open box's first line.
    for line in text.expandtabs(4).split("\n"):
        indent = len(line) - len(line.lstrip(" "))
        while margins and line.strip() and indent < margins[-1] + 4:
            margins.pop()
        inner = line[4 * len(margins) :]
        if box := _INDENTED_BOX.fullmatch(inner.rstrip()):
            margins.append(indent)
            yield f"\n{box[1]}{box[2] or ''}\n"
        else:
            yield inner


def _render(parser: MarkdownIt, text: str) -> str:
    tokens = parser.parse(text)
    for token in tokens:
        if token.level >= _MAX_NESTING - 1:  # Past its limit, the parser leaves text out.
            raise Malformed(f"Markdown nested more than {_MAX_NESTING} deep")
        tags = [inline for inline in token.children or () if inline.type == "html_inline"]
        # One that is never closed, as in "the <s> token", would strike out the words after it.
        unclosed = {f"<{name}>" for name in _STRUCK if tags and f"</{name}>" not in token.content}
        for tag in tags:
            if not _INLINE_TAG.match(tag.content) or tag.content in unclosed:
                tag.content = html.escape(tag.content)
    return parser.renderer.render(tokens, parser.options, {})


@functools.cache
def _parser(has_indented_code: bool, keeps_lines: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING, "breaks": keeps_lines})
    return parser.enable(["table", "strikethrough"]).disable([] if has_indented_code else "code")
