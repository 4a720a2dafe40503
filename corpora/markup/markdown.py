"""Markdown as HTML: CommonMark, with tables, and without the marks that site generators add."""

import functools
import html
import re
import textwrap
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from corpora.markup import mdx, sphinx, templates
from corpora.markup.context import Context
from corpora.markup.fences import CODE, CODE_SPAN, FENCE
from corpora.rejects import Malformed

_MAX_NESTING = 100
_MAX_DIRECTIVES = 16
_TOP = 5000  # Characters, among which a title stands.
# Any other tag in a sentence is prose, as in "use a <select>" or "ssh <host>".
_INLINE_TAG = re.compile(
    r"<!--|</?(a|abbr|b|big|br|center|code|del|details|div|em|font|h[1-6]|hr|i|img|ins|kbd|li|mark"
    r"|ol|p|picture|pre|s|samp|small|source|span|strike|strong|sub|summary|sup|table|tbody|td|th"
    r"|thead|tr|tt|u|ul|var|video|(?:ac|ri):[a-z-]+)[\s/>]",
    re.I,
)
_STRUCK = ("s", "del", "strike")
_COMMENT = re.compile(
    rf"{CODE}|(?<!\S)%%(?:[^%]|%(?!%))*+%%"  # Obsidian's.
    r"|\{/\*(?:[^*{]|\*(?!/)|\{(?!/))*+\*/\}"  # MDX's.
    r"|\{::comment\}(?s:.*?)(?:\{:/\w*+\}|\Z)",  # kramdown's.
    re.M,
)
# Each pattern gives up at the next opening mark of its kind, which keeps the search linear.
_NOT_TEXT = re.compile(
    "|".join(
        [
            rf"(?P<code>{CODE_SPAN})",
            r"\{(?P<role>[a-z][\w:-]*+)\}`(?P<role_text>[^`]++)`",  # MyST's.
            r"^(?:[*+-]|1\.) .*+\n\{:\s*+toc\}",  # kramdown's table of contents.
            r"\{(?:[#:]| ?\.[a-z]| ?target=| ?width=)[^{}\n]*+\}",  # Attributes, such as an id.
            r"(?<=> )\[![\w-]++\][+-]?",  # A callout's kind.
            r"(?<=[-*+] )\[[ xX]\](?= )",  # A task's box.
            r"\[\^[\w-]++\]:?",  # A footnote's number.
            r" \^[\w-]++$|^\([\w:.-]++\)=$",  # A block's id.
            r"(?<![=\s])==(?![=\w])|(?<![=\w])==(?![=\s])",  # Highlighting.
            r"^(?:\[\[?_?(?i:toc)_?\]\]?|-+8<-+.*)$",  # A table of contents, or an included file.
            # An admonition's fence, its title and its options.
            r"^(?P<margin> *+):{3,}+ ?(?:\{[^{}\n]*+\}|[\w-]*+)(?:\[(?P<title>[^\]\n]*+)\])?"
            r"(?:\{[^{}\n]*+\})?(?P<rest>.*+)(?:\n *+:[\w-]++:(?: .*+)?$)*+",
        ]
    ),
    re.M,
)
_FENCE = re.compile(FENCE, re.M)
_SNIPPET = re.compile(r"""^( *+)-++8<-++ ++"([^":\n]++)" *+$""", re.M)
_DIRECTIVE = re.compile(r"\{([a-z][\w:-]*+)\}(.*+)")
# In R Markdown and Quarto, a code block's language stands where MyST has a directive.
_LANGUAGES = ("r", "python", "julia", "bash", "sh", "sql", "ojs", "js", "dot")
_HEADING = re.compile(
    r"(?:\s*+(?:<!--(?:[^-]|-(?!->))*+-->|\([\w:.-]++\)=|\[?!\[.*+|<(?:a|img) .*+))*+"
    r"\s*+(?:# ++(.++)|(.++)\n=++$)",
    re.M,
)
_LABEL = re.compile(r"^\(([\w:.-]++)\)=\n{1,2}+(?:#++ ++(.++))?", re.M)
_INDENTED_BOX = re.compile(r"""( *+)(?:(?:!!!|\?\?\?\+?) ?[\w -]++|===[!+]? (?="))(?:"(.*)")?""")


def page_to_html(text: str, context: Context, is_mdx: bool = False) -> str:
    """A site's page. MDX is Markdown with components in it, and has no indented code."""
    if is_mdx or mdx.has_imports(text):
        return to_html(mdx.to_markdown(text, context, _INLINE_TAG), context, is_mdx=True)
    if "8<" in text:  # MkDocs includes a file so, in a code block too.
        text = _SNIPPET.sub(lambda at: textwrap.indent(context.included(at[2])[0], at[1]), text)
    return templates.literal(to_html(templates.without_tags(text, context), context))


def to_html(text: str, context: Context, is_mdx: bool = False, depth: int = 0) -> str:
    """Markdown that holds no template's tags and no components."""

    def shown(found: re.Match[str]) -> str:
        if found["role"]:  # Its words are not to be read as Markdown.
            markup = sphinx.role(found["role"], found["role_text"], context)
            return re.sub(r"[*_`\[\\]", lambda mark: f"&#{ord(mark[0])};", markup)
        if found["margin"] is not None:
            return f"{found['margin']}{found['title'] or ''}{found['rest'].lstrip()}\n"
        return found["code"] or ""

    if depth > _MAX_DIRECTIVES:
        raise Malformed(f"directives nested more than {_MAX_DIRECTIVES} deep")
    parser = _parser(has_indented_code=not is_mdx, keeps_lines=False, has_html_blocks=not is_mdx)
    if "%%" in text or "{/*" in text or "{::" in text:
        text = _COMMENT.sub(lambda found: found["code"] or "", text)
    if re.search(r'^ *+(!!!|\?\?\?|===[!+]? ")', text, re.M):
        text = "\n".join(_without_boxes(text))
    if any(not found["code"] for found in _NOT_TEXT.finditer(text)):
        parts = _parted_at_code(parser, text)
        text = "".join(part if is_code else _NOT_TEXT.sub(shown, part) for part, is_code in parts)
    tokens = _tokens(parser, text)
    for token in tokens:
        named = token.type == "fence" and _DIRECTIVE.fullmatch(token.info.strip())
        if named and named[1] not in _LANGUAGES:
            token.content = _directive(named[1], named[2].strip(), token.content, context, depth)
            token.type = "html_block"
    return parser.renderer.render(tokens, parser.options, {})


def heading(text: str) -> str:
    """The top-level heading with which the page starts, or empty."""
    found = _HEADING.match(text)
    if not found and text.lstrip().startswith(("import ", "export ", "{", "<")):
        found = _HEADING.match(mdx.to_markdown(text[:_TOP], Context(), _INLINE_TAG))
    return (found[1] or found[2]).partition("{#")[0].replace("`", "").strip("* ") if found else ""


def labels(text: str) -> dict[str, str]:
    """The heading that each of MyST's labels stands before, or empty."""
    return dict(_LABEL.findall(text)) if ")=" in text else {}


def comment_to_html(text: str) -> str:
    """A ticket or a comment, in which a line break is kept and indented text may be prose."""
    text = re.sub(r"(?<=[-*+] )\[[ xX]\](?= )", "", text)
    parser = _parser(has_indented_code=False, keeps_lines=True, has_html_blocks=True)
    return parser.renderer.render(_tokens(parser, text), parser.options, {})


def _without_boxes(text: str) -> Iterator[str]:
    """MkDocs indents the text of a note or a tab, which CommonMark would take for code."""
    margins: list[int] = []  # Of each open box's first line.
    at, fences = 0, [fence.span() for fence in _FENCE.finditer(text)][::-1]
    for line in text.split("\n"):
        while fences and fences[-1][1] < at:
            fences.pop()
        is_code, at = fences and fences[-1][0] <= at, at + len(line) + 1
        line = line if is_code and not margins else line.expandtabs(4)
        indent = len(line) - len(line.lstrip(" "))
        while margins and line.strip() and indent < margins[-1] + 4:
            margins.pop()
        inner = line[4 * len(margins) :]
        if not is_code and (box := _INDENTED_BOX.fullmatch(inner.rstrip())):
            margins.append(indent)
            yield f"\n{box[1]}{box[2] or ''}\n"
        else:
            yield inner


def _parted_at_code(parser: MarkdownIt, text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, and whether each is a code block."""
    blocks: list[Token] = []
    parser.block.parse(text, parser, {}, blocks)
    lines, at = [f"{line}\n" for line in text.split("\n")], 0
    for start, end in (block.map for block in blocks if block.tag == "code" and block.map):
        yield "".join(lines[at:start]), False
        yield "".join(lines[start : (at := end)]), True
    yield "".join(lines[at:]), False


def _directive(name: str, argument: str, content: str, context: Context, depth: int) -> str:
    if name == "eval-rst":
        from corpora.markup import rst

        return rst.to_html(content, context)
    lines = re.sub(r"\A---\n(?s:.*?)\n---\n", "", content).split("\n")
    shown = sphinx.directive(name, argument, lines, context)
    rest = "" if shown.content_start is None else "\n".join(lines[shown.content_start :])
    rest, inner = shown.included or (rest, context)
    lead, rest = (to_html(text, inner, depth=depth + 1) for text in (shown.lead, rest))
    return lead + shown.markup + rest


def _tokens(parser: MarkdownIt, text: str) -> list[Token]:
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
    return tokens


@functools.cache
def _parser(has_indented_code: bool, keeps_lines: bool, has_html_blocks: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING, "breaks": keeps_lines})
    unused = ["code"] * (not has_indented_code) + ["html_block"] * (not has_html_blocks)
    return parser.enable(["table", "strikethrough"]).disable(unused)
