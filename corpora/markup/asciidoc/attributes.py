"""A document's attributes, and the lines that are left once its includes and conditions are met."""

import re
from collections.abc import Iterator

from corpora.lines import MAX_RECORD
from corpora.markup.context import Context, chosen_lines
from corpora.rejects import Malformed

ENTRY = re.compile(r"^:(!?)(\w[\w-]*+)(!?):(?: ++(.*+))?$", re.M)
_REFERENCE = re.compile(r"(\\?)\{(\w[\w-]*+)\}")
_DIRECTIVE = re.compile(r"(include|ifdef|ifndef|ifeval|endif)::([^\[]*+)\[(.*)\]")
_VERBATIM = re.compile(r"-{4,}+|\.{4,}+|/{4,}+|\+{4,}+|```")
_SETTING = re.compile(r"""(?<![\w-])([\w-]++)=(?:"([^"]*+)"|([^,]*+))""")
_TAG_MARK = re.compile(r"\b(tag|end)::([\w.-]++)\[\]")
_MAX_VALUE = 2000
# Marks are given as references, so that they are not taken for markup.
_BUILT_IN = {"empty": "", "blank": "", "sp": " ", "nbsp": " ", "zwsp": "", "wj": "", "cpp": "C++"}
_BUILT_IN |= {
    name: f"&#{ord(mark)};"
    for name, mark in zip(
        [
            "plus",
            "asterisk",
            "caret",
            "tilde",
            "startsb",
            "endsb",
            "vbar",
            "backslash",
            "backtick",
            "apos",
            "quot",
            "amp",
            "lt",
            "gt",
            "deg",
            "lsquo",
            "rsquo",
            "ldquo",
            "rdquo",
        ],
        "+*^~[]|\\`'\"&<>°‘’“”",
        strict=True,
    )
}


def settings(attribute_list: str) -> dict[str, str]:
    """The named ones of `[source,cols="1,2"]`."""
    return {key: quoted or bare for key, quoted, bare in _SETTING.findall(attribute_list)}


class Attributes:
    """The values so far. One that the page does not set may be set elsewhere in its site."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._values: dict[str, str | None] = dict(_BUILT_IN)
        self._grown = 0

    def set(self, entry: re.Match[str]) -> None:
        value = self.filled(entry[4] or "")[:_MAX_VALUE]
        self._values[entry[2].lower()] = None if entry[1] or entry[3] else value

    def filled(self, text: str) -> str:
        """The text with each `{name}` replaced. An unknown one stays, as in Asciidoctor."""
        return _REFERENCE.sub(self._value, text) if "{" in text else text

    def lines(self, text: str, context: Context, fence: str = "") -> Iterator[str]:
        """The lines that count. Entries among them take effect as the caller sets them.

        Args:
            fence: The delimiter of the code block that the text stands in, if any.
        """
        skipping: list[bool] = []  # For each open condition.
        before = ""
        for line in (line.rstrip() for line in text.split("\n")):
            found = None if fence.startswith("/") else _DIRECTIVE.fullmatch(line)
            kind, target, inside = found.groups() if found else ("", "", "")
            is_skipped = bool(skipping and skipping[-1])
            if kind == "endif":
                del skipping[-1:]
            elif kind == "ifeval" or (kind.startswith("if") and not inside):
                skipping.append(is_skipped or not self._holds(kind, target, inside))
            elif is_skipped:
                continue
            elif kind == "include":
                part, inner = context.included(self.filled(target), is_code=bool(fence))
                yield from self.lines(_part(part, settings(inside)).rstrip(), inner, fence)
            elif kind:
                yield from [inside] * self._holds(kind, target, "")
            else:
                if line == fence:
                    fence = ""
                elif not fence and _VERBATIM.fullmatch(line) and not is_underline(before, line):
                    fence = line
                yield (before := line)

    def _value(self, reference: re.Match[str]) -> str:
        name = reference[2].lower()
        value = self._values[name] if name in self._values else self.context.variable(name)
        if reference[1] or value is None:
            return f"{{{reference[2]}}}"
        self._grown += len(value)
        if self._grown > MAX_RECORD:
            raise Malformed(f"its attributes stand for more than {MAX_RECORD:,} characters")
        return value

    def _holds(self, kind: str, names: str, test: str) -> bool:
        if kind == "ifeval":
            first, sign, second = [*re.split("([=!]=)", self.filled(test)), "", ""][:3]
            return not sign or (first.strip("\"' ") == second.strip("\"' ")) == (sign == "==")
        are_set = (self._values.get(name) is not None for name in re.split("[,+]", names.lower()))
        return (all if "+" in names else any)(are_set) == (kind == "ifdef")


def is_underline(title: str, line: str) -> bool:
    """Whether the two lines are a heading in the older style."""
    is_rule = len(line) > 1 and line[0] in "=-~^+" and not line.strip(line[0])
    is_title = title[:1].isalnum() and not title.endswith(":")
    return is_rule and is_title and abs(len(title) - len(line)) < 2


def _part(text: str, chosen: dict[str, str]) -> str:
    """As much of an included file as `lines` or `tags` chooses."""
    if "lines" in chosen:
        return chosen_lines(text, chosen["lines"])
    if not (tags := set(re.split("[,;]", chosen.get("tags") or chosen.get("tag", ""))) - {""}):
        return text
    is_all = "**" in tags or all(tag.startswith("!") for tag in tags)
    shown, lines = [is_all], []
    for line in text.split("\n"):
        if not (mark := _TAG_MARK.search(line)):
            lines += [line] * shown[-1]
        elif mark[1] == "tag":
            is_named = mark[2] in tags or "*" in tags
            shown.append(f"!{mark[2]}" not in tags and (is_named or shown[-1]))
        elif len(shown) > 1:
            shown.pop()
    return "\n".join(lines)
