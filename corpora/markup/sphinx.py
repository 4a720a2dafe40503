"""What Sphinx's directives and roles show, in reStructuredText and in MyST's Markdown alike."""

import html
import re
import textwrap
from typing import NamedTuple

from corpora.markup.context import LABEL, Context, chosen_lines, code_block, element, link

_CODE = re.compile(
    r"code(-block|-cell|-tab)?|sourcecode|doctest|test(code|output)|ipython3?|math|parsed-literal"
    r"|console|prompt|productionlist|jupyter-execute|plot|nbinput|mermaid|uml|(di)?graph(viz)?"
)
_UNSHOWN = re.compile(
    r"toctree|contents|index|meta|raw|image|todo(list)?|test(setup|cleanup)|autosummary|role"
    r"|default-\w++|highlight(lang)?|currentmodule|\w+author|tabularcolumns|header|footer|title"
    r"|sectnum|target-notes|program|tags|nbgallery|bibliography|tableofcontents|audit-event"
)
_NOTE = re.compile(
    "note|warning|tip|hint|important|caution|danger|attention|error|seealso|epigraph|highlights"
    "|pull-quote|impl-detail|centered|glossary|availability"
)
_TITLED = re.compile(
    r"admonition|topic|sidebar|rubric|(group-)?tab(-item)?|dropdown|collapse|(grid-item-)?card"
    r"|(list-|csv-)?table|exercise"
)
_DESCRIBED = re.compile(
    r"(class|static|abstract|coroutine|decorator)?(function|method)|class|exception|attribute|data"
    r"|decorator|property|(cmd)?option|envvar|confval|describe|object|setting|type|macro|member"
    r"|var|struct|enum|event|get|post|put|patch|delete|django-admin(-option)?"
)
_VERSIONS = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
    "deprecated": "Deprecated since version",
}
_PLAIN_ROLES = re.compile(
    r"emphasis|sub(script)?|sup(erscript)?|term|abbr(eviation)?|dfn|t(itle(-reference)?)?|math"
    r"|index|download|newconcept"
)
_OPTION = re.compile(r":([\w-]++):(?: ++(.*+))?")


class Directive(NamedTuple):
    """How to show a directive.

    Attributes:
        lead: A line, still in the page's markup, that stands before the content.
        markup: HTML that stands before the content, or in its place.
        content_start: Which of the lines is the first to be read as the page's markup, if any.
        included: Text that goes on in the page's own markup, and its context.
    """

    lead: str = ""
    markup: str = ""
    content_start: int | None = None
    included: tuple[str, Context] | None = None


def directive(name: str, argument: str, lines: list[str], context: Context) -> Directive:
    """Reads `.. name:: argument` and the lines below it. An unknown one shows its content."""
    name = name.lower().rpartition(":")[2]
    argument, options, start = _head(name, argument, lines)
    if name in ("include", "literalinclude"):
        is_code = name == "literalinclude" or not options.keys().isdisjoint({"literal", "code"})
        if argument.startswith("<"):  # One of docutils' own lists of characters.
            return Directive()
        text, inner = context.included(argument, is_code)
        text = _part(text, options)
        return Directive(markup=code_block(text)) if is_code else Directive(included=(text, inner))
    if _CODE.fullmatch(name):
        code = textwrap.dedent("\n".join(lines[start:])) or argument * (name == "math")
        return Directive(options.get("caption", ""), code_block(code))
    if _UNSHOWN.fullmatch(name):
        return Directive()
    if name in _VERSIONS:
        version, _, more = argument.partition(" ")
        return Directive(f"{_VERSIONS[name]} {version}: {more}".rstrip(": "), "", start)
    if _DESCRIBED.fullmatch(name):
        return Directive(
            "", element("p", element("code", html.escape(argument.replace("\\ ", "")))), start
        )
    is_shown = _NOTE.fullmatch(name) or _TITLED.fullmatch(name)
    is_sentence = argument.count(" ") > 2 and argument[0].isupper()
    return Directive(
        argument if is_shown or is_sentence else options.get("synopsis", ""), "", start
    )


def role(name: str, text: str, context: Context) -> str:
    """The HTML for a role such as ``:ref:`label <target>```."""
    name, text = name.lower().rpartition(":")[2], " ".join(text.split())
    label, target = "", text
    if text.endswith(">") and name not in ("code", "literal", "samp", "math") and " <" in text:
        label, _, target = text[:-1].rpartition(" <")
    if name in ("doc", "ref", "numref", "any", "mod"):
        target = target.lstrip("~!")
        address = target if name == "doc" else LABEL + target
        title = "" if label or name == "mod" else context.title(address)
        return link(address, html.escape(label or title or target))
    if name in ("pep", "rfc"):
        return html.escape(label or f"{name.upper()} {target.partition('#')[0]}")
    if name.startswith(("raw", "fa", "octicon", "material-")):
        return ""
    if name in ("strike", "del", "strikethrough", "s"):
        return element("del", html.escape(text))
    if label or _PLAIN_ROLES.fullmatch(name):
        return html.escape(label or text)
    if name in ("strong", "guilabel", "menuselection"):
        return element("b", html.escape(re.sub(r"&(?=\w)", "", text).replace("-->", ">")))
    if name not in ("code", "literal", "file", "samp", "kbd", "command"):
        text = text[1:].rpartition(".")[2] if text.startswith("~") else text.lstrip("!.")
    return element("code", html.escape(text))


def _head(name: str, argument: str, lines: list[str]) -> tuple[str, dict[str, str], int]:
    """The argument with the lines that go on with it, the options, and where the content starts."""
    words, at = [argument], 0
    options: dict[str, list[str]] = {}
    goes_on = bool(argument) and not _CODE.fullmatch(name) and not _TITLED.fullmatch(name)
    for line in lines:
        if option := _OPTION.fullmatch(line):
            options[option[1]] = [option[2] or ""]
        elif options and line.startswith(" "):
            options[next(reversed(options))].append(line.strip())
        elif goes_on and line.strip() and not options:
            words.append(line.strip())
        else:
            break
        at += 1
    return " ".join(words), {key: " ".join(parts) for key, parts in options.items()}, at


def _part(text: str, options: dict[str, str]) -> str:
    """As much of an included file as the options choose."""
    if name := options.get("pyobject", "").rpartition(".")[2]:
        body = rf"^( *+)(?:async def|def|class) {re.escape(name)}\b.*+(?:\n(?:\1[ )].*+|$))*+"
        text = found[0] if (found := re.search(body, text, re.M)) else ""
    if mark := options.get("start-after"):
        text = text.partition(mark)[2].partition("\n")[2]
    if (mark := options.get("start-at")) and mark in text:
        text = text[text.rfind("\n", 0, text.index(mark)) + 1 :]
    if (mark := options.get("end-before")) and mark in text:
        text = text.partition(mark)[0].rpartition("\n")[0]
    if (mark := options.get("end-at")) and mark in text:
        before, _, after = text.partition(mark)
        text = before + mark + after.partition("\n")[0]
    first, last = (options.get(key, "") for key in ("start-line", "end-line"))
    after_first = int(first[:9]) + 1 if first.isdecimal() else 1
    return chosen_lines(text, options.get("lines") or f"{after_first}-{last.lstrip('-')}")
