"""Takes Liquid's tags and Hugo's shortcodes out of a page, and keeps the words that they show."""

import re
import textwrap

from corpora.markup.context import Context
from corpora.markup.fences import CODE, ends_line, fenced, margin_at

_BRACE = "\ufdd0"  # Stands for a `{` that opens no tag. Unicode sets it aside for such use.

# Each pattern gives up at the next opening mark of its kind, which keeps the search linear.
_INSIDE = r"(?:[^{}]|\{(?![{%])|\{\{[^{}]*+\}\}|(?<![%>])\})*+"
_RAW = re.compile(
    r"(?<!`)\{%-?+ *+raw *+-?%\}((?:[^{]|\{(?!%-?+ *+(?:end)?raw))*+)\{%-?+ *+endraw *+-?%\}"
    r"|(?<=`)\{%-?+ *+raw *+-?%\}([^`\n]+?)\{%-?+ *+endraw *+-?%\}"
)
_ESCAPED = re.compile(r"\{\{([<%])/\*((?:[^*{]|\*(?!/)|\{(?!\{[<%]/))*+)\*/([>%])\}\}")
_TAG = re.compile(
    rf"{CODE}|\{{(?:%-?+|\{{[<%])\s*+(?P<closes>/ *+|end)?(?P<name>[\w./#-]*+)"
    rf"(?P<arguments>{_INSIDE})(?<=[%>])\}}\}}?+|\{{\{{(?P<value>[^{{}}\n]*+)\}}\}}",
    re.M,
)
_ARGUMENT = re.compile(r"""(?:([\w-]++) *+= *+)?(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|(\S++))""")
_CODE_NAMES = re.compile(r"highlight|code(block|-block|-toggle)?|output|mermaid|prism|terminal")
_UNSHOWN_NAMES = ("comment", "todo")
_ADDRESS_NAMES = ("ref", "relref", "link", "post_url")
_INCLUDE_NAMES = ("include", "include_relative", "include-markdown", "readfile")
_WORDLESS_NAMES = re.compile(r".*(icon|param|im(a?ge?|g)|video|tube)|if|unless|case|for")
_WORD_ARGUMENTS = ["title", "header", "heading", "summary", "label", "caption", "text", "content"]
_WORD_ARGUMENTS += ["subtitle", "description"]


def without_tags(text: str, context: Context) -> str:
    """The text as the site would show it, as far as is known without the site's own templates."""
    if "{%" not in text and "{{" not in text:
        return text
    text = _RAW.sub(lambda raw: (raw[1] or raw[2] or "").replace("{", _BRACE), text)
    text = _ESCAPED.sub(rf"{_BRACE}{_BRACE}\1\2\3}}}}", text)
    tags = list(_TAG.finditer(text))
    closings = _closings(tags)
    pieces, at = [], 0
    for tag in tags:
        if tag.start() < at or tag["code"]:
            continue
        pieces.append(text[at : tag.start()])
        name, at, closing = tag["name"], tag.end(), closings.get(tag.start())
        if tag["value"] is not None:
            pieces.append(_value(tag["value"], context))
        elif closing and name in _UNSHOWN_NAMES:
            at = closing.end()
        elif (
            closing and name == "capture" and text.count(" ", at, min(at + 99, closing.start())) < 3
        ):
            at = closing.end()  # Longer text is a note, which an included box shows.
        elif name in ("else", "elsif", "elif", "when"):
            pieces.append(" " * (margin_at(text, tag.start()) is None))
        elif closing and (_CODE_NAMES.fullmatch(name) or _is_code_tab(tag)):
            pieces.append(_code(text[at : closing.start()], margin_at(text, tag.start())))
            at = closing.end()
        elif not tag["closes"]:
            pieces.append(_words(tag, closing is not None, context))
    return "".join(pieces) + text[at:]


def literal(markup: str) -> str:
    """Gives back the braces that `without_tags` has kept from being read as marks."""
    return markup.replace(_BRACE, "{")


def _closings(tags: list[re.Match[str]]) -> dict[int, re.Match[str]]:
    """The tag that closes each one that is closed, by where that starts."""
    found = {}
    unclosed: dict[str, list[int]] = {}
    for tag in tags:
        if tag["closes"] and unclosed.get(tag["name"]):
            found[unclosed[tag["name"]].pop()] = tag
        elif tag["name"] and not tag["closes"] and not tag["arguments"].rstrip("%> ").endswith("/"):
            unclosed.setdefault(tag["name"], []).append(tag.start())
    return found


def _is_code_tab(tag: re.Match[str]) -> bool:
    return tag["name"] == "tab" and "lang=" in tag["arguments"]


def _code(code: str, margin: str | None) -> str:
    if code.lstrip().startswith(("```", "~~~")):
        return code
    if margin is None and "\n" not in code:
        return f"`{code}`"
    return "\n" * (margin is None) + fenced(textwrap.dedent(code), margin or "")


def _value(expression: str, context: Context) -> str:
    name = expression.partition("|")[0].strip("- ")
    return name[1:-1] if name.startswith(("'", '"')) else context.variable(name) or ""


def _words(tag: re.Match[str], is_closed: bool, context: Context) -> str:
    """What a tag shows of its arguments: a caption, a term in a sentence, or a page's address."""
    name, named, listed = tag["name"], {}, []
    for key, double, single, bare in _ARGUMENT.findall(tag["arguments"].rstrip("%>-/ \n")):
        if key:
            named[key] = (double or single or bare * (name in _ADDRESS_NAMES)).replace('\\"', '"')
        else:
            listed.append((double or single or bare, not bare))
    first = listed[0][0] if listed else named.get("path") or named.get("file", "")
    if name in _ADDRESS_NAMES and not is_closed and first:
        return first.replace(" ", "%20")
    if name == "param":
        return context.variable(f"page.{first}") or ""
    words = [without_tags(named[key], context) for key in _WORD_ARGUMENTS if named.get(key)]
    if name in _INCLUDE_NAMES and first.endswith((".md", ".markdown")):
        text, inner = context.included(first)
        return "\n\n".join([*words, without_tags(text, inner)])
    margin = margin_at(tag.string, tag.start())
    is_alone = margin is not None and ends_line(tag.string, tag.end())
    if not words and not _WORDLESS_NAMES.fullmatch(name) and name not in _INCLUDE_NAMES:
        quoted = [text for text, is_quoted in listed[:1] if is_quoted and "/" not in text]
        if name == "tab":
            words = [named.get("name") or named.get("tabName") or first]
        elif is_alone or is_closed:  # Then one word is a style, such as "warning".
            words = [text for text in quoted if " " in text]
        else:
            words = quoted or [named.get("term_id") or named.get("term", "")]
    if is_alone or (is_closed and margin is not None):
        return "".join(f"{text}\n\n{margin}" for text in words)
    return "" if is_closed else " ".join(words[:1])
