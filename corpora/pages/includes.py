"""The files that a page includes. None may lie outside the input's folder, or be hidden."""

import contextlib
import os
import posixpath
import re

from corpora import storage
from corpora.errors import InputError
from corpora.lines import whole
from corpora.markup.asciidoc.attributes import ENTRY, Attributes
from corpora.markup.context import Context
from corpora.pages import generators
from corpora.pages.files import OFFICE, markup_of
from corpora.rejects import Malformed
from corpora.source import Source

_TARGET = re.compile(
    r"""^(?:include::([^\[\n]++)\[| *+(?:\.\. |[`:]{3,}+\{)(?:literal)?include(?:::|\}) *+(.++)"""
    r"""|import \w++ from ['"]([^'"\n]++)['"]| *+-++8<-++ ++"([^":\n]++))"""
    r"""|\{(?:%-?|\{[<%]) *+(?:include[\w-]*+|readfile) ++(?:file=)?["']?([^\s"'{}]++)""",
    re.M,
)
_ANTORA = re.compile(r"^(?:[\w-]*+:)*+(partial|example|page)\$|^\{(partial|example)sdir\}/")


def companions(source: Source, root: str) -> list[str]:
    """The other files that the page depends on: what it includes, and its site's settings."""
    if markup_of(source) in (*OFFICE, "notebook"):
        return []
    found = [source.path]
    for path in found:
        with contextlib.suppress(InputError, Malformed):
            text = whole(source.at(path))
            targets = dict.fromkeys("".join(target).strip() for target in _TARGET.findall(text))
            attributes = Attributes(Context())
            for entry in ENTRY.finditer(text):
                attributes.set(entry)
            for target in map(attributes.filled, list(targets)[:1000]):
                if (other := resolve(target, path, root)) and other not in found:
                    found.append(other)
    return found[1:] + settings_files(source.path, root)


def settings_files(path: str, root: str) -> list[str]:
    """The files around the page that may define variables, the nearest first. Only on a disk."""
    folders = () if storage.is_remote(path) else generators.folders_above(path, root)
    paths = (os.path.join(folder, name) for folder in folders for name in generators.VARIABLE_FILES)
    return [path for path in paths if _is_inside(path, root)]


def resolve(target: str, origin: str, root: str) -> str | None:
    """The file that the page at `origin` means. Generators look from its folder, or the site's."""
    target = _ANTORA.sub(lambda family: f"{family[1] or family[2]}s/", target)
    target = target.removeprefix("@site/").lstrip("/")
    for folder in generators.folders_above(origin, root):
        for inner in ("", "_includes"):
            inside = posixpath.normpath(
                posixpath.join(folder[len(root) :].strip("/"), inner, target)
            )
            path = os.path.join(root, inside)
            if "/." not in f"/{inside}" and _is_inside(path, root):
                return path
        if target.startswith("."):
            break
    return None


def _is_inside(path: str, root: str) -> bool:
    if storage.is_remote(path):
        return storage.is_file(path)
    if not os.path.isfile(path):
        return False
    # A link may lead out of the folder, or to a hidden file.
    inside = os.path.relpath(os.path.realpath(path), os.path.realpath(root))
    return "/." not in f"/{inside}"
