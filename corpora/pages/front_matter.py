"""The YAML, TOML or JSON at the top of a page."""

import contextlib
import json
import re
import tomllib
from typing import Any

import yaml

from corpora.rejects import Malformed

_MAX_LENGTH = 2**16
_OPENING = re.compile(r"\s*+(---|\+\+\+)[ \t]*+\n")
_CLOSING = re.compile(r"^(?:---|\+\+\+|\.\.\.)[ \t]*+$", re.M)
_BARE = re.compile(r"[Tt]itle: .++\n(?:\w++: .*+\n)++(?=\n)")
# A template's `{{date}}` is a map to YAML, and one that cannot be built.
_PLACEHOLDER = re.compile(r"^([\w-]++: *+| *+- ++)(\{\{.*)$", re.M)


def has_front_matter(start: str) -> bool:
    opening = _OPENING.match(start)
    return bool(opening and re.match(r"\s*+\w++ *+[:=]", start[opening.end() :]))


def split(text: str) -> tuple[dict[str, Any], str]:
    """The fields, by their names in lower case, and the rest of the page."""
    opening = _OPENING.match(text)
    if not opening or not (closing := _CLOSING.search(text, opening.end())):
        return _unfenced(text)
    written = text[opening.end() : closing.start()]
    if len(written) > _MAX_LENGTH:
        raise Malformed(f"the front matter is longer than {_MAX_LENGTH:,} characters")
    try:
        if opening[1] == "+++":
            fields = tomllib.loads(written)
        else:
            # The base loader builds only strings, lists and maps, so tags `no` and `3.10` survive.
            written = re.sub(r"(?<=\S) *+\t", " ", written)  # Other parsers allow a tab there.
            fields = yaml.load(_PLACEHOLDER.sub(_quoted, written), yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise Malformed(f"the front matter cannot be read: {cause}") from None
    if not isinstance(fields, dict):  # Then the first line is only a rule.
        return {}, text
    return {key.lower(): value for key, value in fields.items()}, text[closing.end() :]


def _unfenced(text: str) -> tuple[dict[str, Any], str]:
    """Hugo's JSON, or the bare lines of Pelican and MultiMarkdown."""
    if re.match(r'\{\s*+"', text):
        with contextlib.suppress(ValueError, RecursionError):
            fields, end = json.JSONDecoder().raw_decode(text[:_MAX_LENGTH])
            return {key.lower(): value for key, value in fields.items()}, text[end:]
    if bare := _BARE.match(text):
        pairs = (line.partition(":") for line in bare[0].splitlines())
        return {name.lower(): value.strip() for name, _, value in pairs}, text[bare.end() :]
    return {}, text


def _quoted(line: re.Match[str]) -> str:
    return line[1] + "'" + line[2].replace("'", "''") + "'"
