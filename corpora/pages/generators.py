"""Site generators, each known by its file of settings. No such file is ever run."""

import contextlib
import functools
import os
import re
from collections.abc import Iterator
from typing import Any

import yaml

from corpora import storage
from corpora.errors import InputError
from corpora.lines import head
from corpora.markup import rst_outline
from corpora.source import Source

_SETTINGS = {
    "docusaurus": r"docusaurus\.config\.\w+",
    "hugo": r"hugo\.(toml|ya?ml|json)",
    "jekyll": r"_config\.ya?ml",
    "sphinx": r"conf\.py",
    "mkdocs": r"mkdocs\.ya?ml",
    "antora": r"antora\.yml",
}
# What lies beside the settings and is no page: built copies, themes, and data for templates.
MACHINERY = {
    "docusaurus": re.compile(r"(build|static|versioned_sidebars|src/(?!pages/)[^/]++)/|.*\.json$"),
    "hugo": re.compile(
        r"(public|themes|layouts|archetypes|resources|static|assets|data|i18n|config|_vendor)/"
        r"|[^/]*\.(json|txt)$"
    ),
    "jekyll": re.compile(r"(_data|_sass|_plugins|vendor)/"),
    "sphinx": re.compile(r"(_?build|_templates|_themes?|_ext|locale)/"),
    "mkdocs": re.compile(r"site/"),
}
VARIABLE_FILES = ("_config.yml", "conf.py", "antora.yml", "mkdocs.yml")
_CONSTANT = re.compile(r"""^(project|version|release) = u?["']([^"'\n]++)["']""", re.M)
_TEXT_IS_SOURCE = re.compile(
    r"""^source_suffix\b[^\n=]*+= *+(?:[\[{][^\]}]{0,200}?)?["']\.txt""", re.M
)
_MAX_HEIGHT = 8


def generator_in(folder: str) -> str:
    """The generator whose settings lie in this very folder, or empty."""
    names: set[str] = set()
    with contextlib.suppress(OSError, InputError):
        names = set(map(os.path.basename, storage.listed(folder or ".")))
    for generator, pattern in _SETTINGS.items():
        if any(re.fullmatch(pattern, name) for name in names):
            return generator
    is_older_hugo = "content" in names and names & {"config.toml", "config.yaml", "archetypes"}
    return "hugo" if is_older_hugo else ""


def folders_above(path: str, top: str | None = None) -> Iterator[str]:
    """The file's folder and those around it, as far as `top`."""
    if top is None:
        path = storage.absolute(path)
    for _ in range(_MAX_HEIGHT):
        path = os.path.dirname(path)
        if len(path) < len((top or "").rstrip("/")):
            return
        yield path
        if path in ("", "/"):
            return


def is_sphinx_text(path: str) -> bool:
    """Whether a `.txt` file lies in a Sphinx project that takes such files for its pages."""
    return not storage.is_remote(path) and _takes_text(os.path.dirname(os.path.abspath(path)))


@functools.lru_cache(maxsize=1)  # A folder may hold a corpus of many thousand files.
def _takes_text(inner: str) -> bool:
    for folder in folders_above(os.path.join(inner, "page.txt")):
        if os.path.isfile(settings := os.path.join(folder, "conf.py")):
            return _TEXT_IS_SOURCE.search(_text(settings)) is not None
    return False


def variables(path: str) -> dict[str, str]:
    """What one of the `VARIABLE_FILES` defines, by the names that pages use."""
    text = _text(path)
    if path.endswith(".py"):
        return dict(_CONSTANT.findall(text)) | rst_outline.variables(text.replace('"""', "\n"))
    try:
        settings = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    if path.endswith("_config.yml"):
        return flat(settings, "site.")
    prefix = "asciidoc.attributes." if path.endswith("antora.yml") else "extra."
    found = flat(settings, "").items()
    return {key[len(prefix) :]: v.removesuffix("@") for key, v in found if key.startswith(prefix)}


def flat(value: Any, prefix: str) -> dict[str, str]:
    """The strings in nested maps, by their dotted paths. Aliases can make them countless."""
    found, maps = {}, [(prefix, value)]
    for path, inner in maps:
        if isinstance(inner, str):
            found[path.removesuffix(".")] = inner
        elif isinstance(inner, dict) and len(maps) < 10_000:
            maps += [(f"{path}{key}.", item) for key, item in inner.items()]
    return found


def _text(path: str) -> str:
    with contextlib.suppress(InputError):
        return head(Source(path=path))
    return ""
