"""Slack's markup, mrkdwn, as text."""

import re
from collections.abc import Mapping

from corpora.conversations.plain_text import ITEM
from corpora.markup.writer import Writer
from corpora.records import Post

_REFERENCE = r"<(?P<target>(?:[@#!]|[\w+.-]{1,20}+:)[^<>|\n]*+)(?:\|(?P<label>[^<>]*+))?>"
# Each pattern gives up at the next mark of its kind, which keeps the search linear.
_INLINE = re.compile(
    rf"`(?P<code>[^`\n]++)`|{_REFERENCE}"
    r"|(?<![\w*~/])(?P<mark>[*_~])(?![\s*_~]{2}|\s)"
    r"(?P<marked>(?:<[^<>\n]*+>|(?!(?P=mark))[^<\n])++)(?<!\s)(?P=mark)(?![^\W_])"
    r"|(?<![\w:])(?::(?:[a-z][\w+-]{0,60}+|[+-]1|100):){1,30}+(?!\w)"
)


def from_mrkdwn(text: str, names: Mapping[str, str]) -> Post:
    """The text without struck-out words and emoji. `names` has users and channels by id."""
    writer = Writer()
    pieces = text.encode(errors="replace").decode().replace("\0", " ").split("```")
    if len(pieces) % 2 == 0:  # A fence that is never closed holds no code.
        pieces[-2:] = [" ".join(pieces[-2:])]
    for number, piece in enumerate(pieces):
        if number % 2:
            writer.code(_literal(piece, names))
            continue
        for line in piece.split("\n"):
            line = re.sub(r"^(?:&gt; ?)++", "", line)
            item = ITEM.match(line)
            writer.begin("item" if item else "prose")
            _write(writer, line[item.end() if item else 0 :], names)
    return writer.post()


def _write(writer: Writer, text: str, names: Mapping[str, str]) -> None:
    end = 0
    for found in _INLINE.finditer(text):
        writer.add(_unescaped(text[end : found.start()]))
        end, place = found.end(), writer.place()
        if found["code"]:
            writer.add(_literal(found["code"], names))
            writer.mark(place, "code")
        elif found["target"] is not None:
            writer.add(_unescaped(_shown(found, names)))
            if found["label"] and "://" in found["target"]:
                writer.mark(place, "link")
        elif found["mark"] in ("*", "_"):
            _write(writer, found["marked"], names)
            if found["mark"] == "*":
                writer.mark(place, "strong")
    writer.add(_unescaped(text[end:]))


def _literal(code: str, names: Mapping[str, str]) -> str:
    """Slack makes links of addresses even in code."""
    return _unescaped(re.sub(_REFERENCE, lambda found: _shown(found, names), code))


def _shown(reference: re.Match[str], names: Mapping[str, str]) -> str:
    target, label = reference["target"], reference["label"] or ""
    if target.startswith(("@", "#")):
        unknown = "someone" if target[0] == "@" else "channel"
        return target[0] + (names.get(target[1:]) or label.lstrip("@#") or unknown)
    if target.startswith("!"):
        return label if "^" in target and label else "@" + target[1:].partition("^")[0]
    return label or target.removeprefix("mailto:")


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
