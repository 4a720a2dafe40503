"""reStructuredText as HTML. docutils parses it, with its own includes and raw text off."""

import functools
import html
import re
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers import rst
from docutils.parsers.rst import directives, roles, states

from corpora.markup import sphinx
from corpora.markup.context import LABEL, Context, code_block, element, link
from corpora.markup.rst_outline import FIELDS
from corpora.rejects import Malformed

# docutils' time grows with the square of a paragraph's marks, and of a page's blocks.
MAX_LENGTH = 2**21
_MAX_EFFORT = 2 * 10**7  # A paragraph's marks times its length.
_DIRECTIVE = re.compile(r"\.\. ++(?:\|[^|\n]{1,100}+\| ++)?(\w(?:[\w.+-]|:(?!:))*+) ?::")
_ROLE = re.compile(r"(?<![\w:.+-]):([\w.+:-]{1,60}):`|`:([\w.+:-]{1,60}):")
_DOCUTILS_OWN = {"replace", "unicode", "table", "list-table", "csv-table"}
_TAGS = {
    **dict.fromkeys(["paragraph", "line", "caption", "attribution", "rubric", "title"], "p"),
    **dict.fromkeys(["list_item", "field", "option_list_item"], "li"),
    **{"strong": "b", "term": "dt", "table": "table", "thead": "thead", "row": "tr", "entry": "td"},
}
_UNSHOWN = {"comment", "substitution_definition", "label", "footnote_reference", "pending"}


class _Html(nodes.Inline, nodes.Element):
    """Its `markup` is what a directive or a role shows."""


class _Directive(rst.Directive):
    """Stands in for every directive, since docutils knows neither Sphinx's nor a site's own."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        if isinstance(self.state, states.SubstitutionDef):  # A picture, or raw text such as <br>.
            return [_Html(markup=" ")]
        settings, lines = self.state.document.settings, self.content
        argument = self.block_text.partition("\n")[0].partition("::")[2].strip()
        lines = lines[1:] if argument else lines
        source = self.state_machine.get_source_and_line(self.lineno)[0]
        shown = sphinx.directive(self.name, argument, list(lines), settings.contexts[source])
        if shown.included:
            text, settings.contexts[source := str(len(settings.contexts))] = shown.included
            self.state_machine.insert_input(_prepared(text).expandtabs().split("\n"), source)
        lead = self.state.inline_text(shown.lead, self.lineno)[0]
        holder = nodes.container("", nodes.paragraph("", "", *lead), _Html(markup=shown.markup))
        if shown.content_start is not None:
            content, has_sections = lines[shown.content_start :], self.name in ("only", "ifconfig")
            self.state.nested_parse(content, self.content_offset, holder, has_sections)
        return [holder] if lead or shown.markup or len(holder) > 2 else []


def _role(name: str, _: str, text: str, line: int, inliner: Any, *__: Any) -> tuple[list, list]:
    markup = sphinx.role(name, utils.unescape(text), inliner.document.settings.contexts["0"])
    return [
        _Html("", nodes.Text(html.unescape(re.sub("<[^<>]*+>", "", markup))), markup=markup)
    ], []


def to_html(text: str, context: Context) -> str:
    settings = _settings().copy()
    settings.contexts = {"0": context}  # By the name under which docutils knows each text.
    document = utils.new_document("0", settings)
    try:
        rst.Parser(inliner=_inliner()).parse(_prepared(text), document)
        return _Renderer(document, context).render(document, 0)
    except RecursionError:
        raise Malformed("the reStructuredText is nested too deep") from None


def _inliner() -> Any:
    """docutils' own, with a limit. It cannot be subclassed, as it looks into its class's names."""
    inliner: Any = states.Inliner()
    parse = inliner.parse

    def parse_within_limit(text: str, *more: Any) -> Any:
        if sum(map(text.count, "*`|_:@")) * len(text) > _MAX_EFFORT:
            raise Malformed("a paragraph has thousands of marks; split it")
        return parse(text, *more)

    inliner.parse = parse_within_limit
    return inliner


@functools.cache
def _settings() -> Any:
    settings = frontend.get_default_settings(rst.Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = utils.Reporter.SEVERE_LEVEL + 1
    settings.line_length_limit = MAX_LENGTH
    return settings


def _prepared(text: str) -> str:
    """Refuses a text past the limit, and has docutils leave its directives and roles to us."""
    if len(text) > MAX_LENGTH:
        raise Malformed(f"the reStructuredText is longer than {MAX_LENGTH:,} characters; split it")
    for name in {name.lower() for name in _DIRECTIVE.findall(text)} - _DOCUTILS_OWN:
        directives.register_directive(name, _Directive)
    for name in {before or after for before, after in _ROLE.findall(text)}:
        roles.register_local_role(name, _role)
    return text


class _Renderer:
    def __init__(self, document: nodes.document, context: Context) -> None:
        self._document, self._context = document, context
        self._substituted: dict[str, str] = {}

    def render(self, node: Any, level: int) -> str:
        """The node's HTML. `level` is the number of sections around it."""
        name = node.tagname
        if name == "#text":
            return html.escape(node.astext(), quote=False)
        if name in _UNSHOWN or (name == "field" and self._is_metadata(node)):
            return ""
        if name == "_Html":
            return node["markup"]
        if name in ("literal_block", "doctest_block"):
            return code_block(node.astext())
        if name in ("literal", "option_group", "title_reference"):
            return element("code", html.escape(node.astext())) + " " * (name == "option_group")
        if name == "system_message":  # After an error, it holds the text that could not be read.
            unread = node.findall(nodes.literal_block) if node["level"] > 2 else ()
            return "".join(code_block(_unread(block.astext())) for block in unread)
        if name == "substitution_reference":
            return self._substitution(node["refname"])
        inner = "".join(self.render(child, level + (name == "section")) for child in node.children)
        if name == "title" and node.parent.tagname == "section":
            return element(f"h{min(level, 6)}", inner)
        if name == "reference":
            return link(self._address(node), inner)
        if name in ("field_name", "classifier"):
            return f"{inner}: " if name == "field_name" else f" : {inner}"
        if name == "paragraph" and node.parent.tagname in ("field_body", "description"):
            return f"{inner}<br>"
        return element(_TAGS[name], inner) if name in _TAGS else inner

    def _is_metadata(self, field: Any) -> bool:
        is_top = field.parent.parent.tagname in ("document", "section")
        return is_top and field[0].astext().lower() in FIELDS

    def _address(self, reference: Any) -> str:
        if "refuri" in reference:
            return reference["refuri"]
        name = reference.get("refname", "")
        target = self._document.ids.get(self._document.nameids.get(name) or "")
        return (target.get("refuri") if target is not None else LABEL + name) or "#"

    def _substitution(self, name: str) -> str:
        if name not in self._substituted:
            known = self._document.substitution_names.get(name.lower(), "")
            if (definition := self._document.substitution_defs.get(known)) is None:
                markup = html.escape(self._context.variable(name) or name)
            else:
                self._substituted[name] = ""  # It may name itself.
                markup = "".join(self.render(child, 0) for child in definition.children)
            self._substituted[name] = markup if len(markup) < 1000 else html.escape(name)
        return self._substituted[name]


def _unread(text: str) -> str:
    """What is worth keeping of markup with a fault in it."""
    lines = [] if text.startswith(".. |") else text.split("\n")
    return "\n".join(line for line in lines if re.search(r"\w", line) and line[:3] != ".. ")
