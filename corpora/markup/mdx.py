"""MDX as plain Markdown: without its scripts and components, but with the words that they show."""

import html
import re
import textwrap

from corpora.markup.context import Context, link
from corpora.markup.fences import CODE, ends_line, fenced, margin_at

_QUOTED = r"""(?<=[\s:=(,\[{])(?:'[^'\n]*+'|"[^"\n]*+"|`[^`]*+`)"""
_BRACES = r"\{[^{}]*+\}"
for _ in range(6):  # A deeper expression stays in the text.
    _BRACES = rf"\{{(?:{_QUOTED}|[^{{}}]|{_BRACES})*+\}}"
_IMPORT = (
    r"""^import (?:(?P<imported>\w++)|\* as \w++)?[ ,]*+(?:\{[\w\s,]*+\} *+)?(?:from *+)?"""
    r"""['"](?P<file>[^'"\n]++)['"].*+"""
)
_EXPORT = (
    r"^export (?:const |let |var |(?:async )?function|default |class |\{|\*)"
    rf"(?:{_BRACES}|[^\n]|\n(?=[^\n])|\n++(?=[ \t)\]]))*+"
)
_TAG = (
    r"<(?P<closes>/?)(?P<name>(?:[A-Za-z][\w.-]*+)?)"
    rf"""(?P<attributes>(?:\s(?:[^<>{{}}"']|"[^"]*+"|'[^']*+'|{_BRACES})*+)?/?)>"""
)
_IMPORTS = re.compile(rf"{CODE}|{_IMPORT}", re.M)
_SCRIPT = re.compile(
    rf"{CODE}|{_IMPORT}|{_EXPORT}|<!--(?s:.*?)(?:-->|\Z)|\{{/\*(?s:.*?)(?:\*/ *+\}}|\Z)"
    r"|<(?:CodeBlock|pre|code)\b[^<>]*+>\s*+\{`(?P<literal>(?:[^`\\]|\\(?s:.))*+)`\}\s*+</\w++>"
    rf"|{_TAG}|(?P<math>\$\$[^$]*+\$\$|\$[^$\n]*+\$)|(?<![\\$])(?P<expression>{_BRACES})",
    re.M,
)
_ATTRIBUTE = re.compile(rf"""(?<![\w-])([\w-]++)=(?:\{{?+(?:"([^"]*+)"|'([^']*+)')|{_BRACES})""")
_STRING = re.compile(r"""\{\s*+(?:"([^"]*+)"|'([^']*+)'|`([^`]*+)`)\s*+\}""")
_CALL = re.compile(r"\{\s*+(?:\(|[\w$]++(?:\(|\??\.[a-zA-Z]| &&| \?))")
_WORD_ATTRIBUTES = ("title", "label", "summary", "header", "question", "caption", "description")
_UNSHOWN = ("head", "Head", "style", "script", "svg")


def has_imports(text: str) -> bool:
    """Whether the page imports a module outside its code blocks, as only MDX does."""
    return "import " in text and any(
        found["file"] and " from " in found[0] for found in _IMPORTS.finditer(text)
    )


def to_markdown(text: str, context: Context, html_tags: re.Pattern[str]) -> str:
    """The page, with the partial pages that it imports in their places.

    Args:
        html_tags: Matches the tags that are to stay, as HTML.
    """
    partials: dict[str, str] = {}
    pieces, at, unshown = [], 0, ""
    text = _IMPORTS.sub(_unwrapped, text) if "mdx-code-block" in text else text
    closed = set(re.findall(r"</([\w.-]++)>", text))
    for found in _SCRIPT.finditer(text):
        name, between, at = found["name"], text[at : found.start()], found.end()
        if unshown:
            unshown = "" if found["closes"] and name == unshown else unshown
            continue
        pieces.append(between)
        margin = margin_at(text, found.start())
        if found["code"] or found["math"]:
            pieces.append(found[0])
        elif found["imported"] and found["file"].endswith((".md", ".mdx")):
            partials[found["imported"]] = found["file"]
        elif found["literal"]:
            pieces.append(fenced(found["literal"].replace("\\`", "`"), margin or ""))
        elif found["expression"]:
            pieces.append(_expression(found["expression"], context))
        elif name in partials and not found["closes"]:
            partial = to_markdown(*context.included(partials[name]), html_tags).strip()
            pieces.append(textwrap.indent(partial, margin or "").lstrip())
        elif name in _UNSHOWN and name in closed:
            unshown = "" if found["closes"] or found["attributes"].endswith("/") else name
        elif name is not None:
            pieces.append(_tag(found, margin, name in closed, html_tags))
    return "".join(pieces) + text[at:]


def _unwrapped(found: re.Match[str]) -> str:
    """Docusaurus runs what this kind of fence holds, instead of showing it."""
    return found["fenced"] if (found["info"] or "").strip() == "mdx-code-block" else found[0]


def _expression(written: str, context: Context) -> str:
    if string := _STRING.fullmatch(written):
        return html.escape(string[1] or string[2] or string[3] or "", quote=False)
    if written.startswith("{frontMatter."):
        return context.variable("page." + written[1:-1].partition(".")[2]) or ""
    return "" if _CALL.match(written) else written


def _tag(
    tag: re.Match[str], margin: str | None, is_closed: bool, html_tags: re.Pattern[str]
) -> str:
    name, is_empty = tag["name"], tag["attributes"].endswith("/")
    attributes = {key: a or b for key, a, b in _ATTRIBUTE.findall(tag["attributes"])}
    if name in ("a", "Link"):
        address = attributes.get("href") or attributes.get("to", "")
        return "</a>" if tag["closes"] else link(address, "").removesuffix("</a>" * (not is_empty))
    if name.islower() and html_tags.match(f"<{name}>"):
        return f"<{tag['closes']}{name}>" if is_closed or not attributes else f"<{name}/>"
    if name and not (is_closed or is_empty or attributes):  # As in `List<String>`.
        return html.escape(tag[0])
    words = [attributes[key] for key in _WORD_ATTRIBUTES if attributes.get(key)]
    if margin is not None and (ends_line(tag.string, tag.end()) or (words and not is_empty)):
        return "".join(f"{text}\n\n{margin}" for text in words)
    return " ".join(words[:1]) if is_empty else ""
