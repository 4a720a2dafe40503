"""A wiki as a whole: which page a link points to, and which files only frame the pages."""

import contextlib
import functools
import json
import os
import posixpath
import re
from collections import defaultdict
from urllib.parse import unquote

from corpora import folders, storage, text_files
from corpora.archives import suffix
from corpora.errors import InputError
from corpora.lines import head, whole
from corpora.markup.context import LABEL
from corpora.pages import generators, includes, names
from corpora.pages.files import MARKUPS, OFFICE, WIKI_LINK, holds_page, is_page
from corpora.source import Shard, Source

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*+:|//")
_CONFLUENCE_ID = re.compile(r"(?:/pages/|[?&]pageId=)(\d++)")
_GITHUB_WIKI = re.compile(r"github\.com/[^/]++/[^/]++/wiki/([^/?#]++)")
_NAVIGATION = re.compile(
    r"(?i:_(sidebar|footer|header|navbar|coverpage)\.\w+|(404|search|genindex)\.html)|SUMMARY\.md"
)
_TEMPLATES = re.compile(r"(^|/)[^/a-z]*+templates?/", re.I)
_OBSIDIAN_TEMPLATES = {
    "templates.json": "folder",
    "plugins/templater-obsidian/data.json": "templates_folder",
}
_PARTIAL_FOLDERS = re.compile(r"(^|/)(_partials?|_includes?|_snippets?|partials|_shared)/")
_ANTORA_PAGE = re.compile(r"(?:[\w.-]++@)?(?:[\w-]*+:){1,2}+(?=[^:]*\.adoc$)")
# Each AsciiDoc page has its own.
_OWN_VARIABLES = ("id", "title", "name", "description", "keywords", "author", "type", "url", "path")
_SAMPLE_PAGES = 50


def site_of(shard: Shard) -> "Site":
    """The site of a page. Its shards share it for as long as none of its files changes."""
    # A file's format may have been found for it alone, and says nothing of the other pages.
    site = {"path": shard.site or shard.source.path, "format": None}
    return _site(shard.source.model_copy(update=site), shard.listing)


@functools.lru_cache(maxsize=4)
def _site(source: Source, listing: str) -> "Site":
    return Site(source)


def _as_page(file: Source) -> Source | None:
    """The file with its format, if it is a page."""
    if is_page(file.path):
        return file
    with contextlib.suppress(InputError):
        if file.path.endswith(".txt"):
            file = file.model_copy(update={"format": file.format or text_files.markup_of(file)})
            return file if holds_page(file) else None
    return None


class Site:
    """The pages that one entry of the config names."""

    def __init__(self, source: Source) -> None:
        self._source, self._root = source, folders.root(source)
        self._pages = {page.path: page for page in map(_as_page, folders.files(source)) if page}
        self._paths = list(self._pages)
        self._by_place = {names.place(path): path for path in self._paths}
        # Of pages with one name, a link means the one nearest the top.
        by_depth = sorted(self._paths, key=lambda path: -path.count("/"))
        self._by_name = {names.key(self._name(path)): path for path in by_depth}
        self.outline = functools.cache(lambda path: names.outline(self._file(path)))
        self._generator_in = functools.cache(generators.generator_in)
        self._settings_files = functools.cache(includes.settings_files)
        self._settings = functools.cache(generators.variables)

    def text(self, path: str) -> str:
        return whole(self._file(path))

    def generator(self, path: str) -> str:
        """The program that builds the page. Its settings may lie above the input's folder."""
        folders = generators.folders_above(path, self._root if storage.is_remote(path) else None)
        return next(filter(None, map(self._generator_in, folders)), "")

    def entity(self, path: str) -> str:
        """The entity that the page at this path is about."""
        page = self.outline(path)
        is_top = page.title and names.place(path) == names.place(self._root)
        return names.entity(page.title if is_top else self._name(path), page)

    def is_private(self, path: str) -> bool:
        """Whether the page is left out because its site does not publish it."""
        if self._source.include_private:
            return False
        page, folders = self.outline(path), generators.folders_above(path, self._root)
        indexes = (os.path.join(folder, "_index.md") for folder in folders)
        return (
            page.is_draft
            or "/_drafts/" in f"/{path}"
            or (page.is_dated_ahead and self.generator(path) in ("hugo", "jekyll"))
            or any(
                self.outline(index).has_drafts_below for index in indexes if index in self._pages
            )
        )

    def aliases(self, path: str) -> tuple[str, ...]:
        """The page's other names, without any that is a page's own."""
        aliases = self.outline(path).aliases
        return tuple(name for name in aliases if names.key(name) not in self._by_name)

    def title(self, path: str) -> str:
        """A title for a page that gives none."""
        name = self._name(path)
        return name.replace("-", " ") if self.is_github else name

    def named(self, name: str) -> str | None:
        """The path of the page that has this file name, or else this alias or title."""
        return self._by_name.get(key := names.key(name)) or self._by_other_name.get(key)

    def linked(self, origin: str, address: str) -> str | None:
        """The path of the page to which a link on the page at `origin` points."""
        if address.startswith(LABEL):
            return self._labelled(origin, address)[0]
        if module := _ANTORA_PAGE.match(address):
            address = address[module.end() :]
        if number := _CONFLUENCE_ID.search(address):
            return self._by_number.get(number[1])
        if _SCHEME.match(address):
            own = self.is_github and _GITHUB_WIKI.search(address)
            return self.named(unquote(own[1])) if own else None
        target = unquote(re.split("[?#]", address, maxsplit=1)[0]).replace("\\", "/")
        if not target:
            return None
        beside = posixpath.join(posixpath.dirname(origin), target.lstrip("/"))
        # A site serves `a/b.md` as `a/b/`, and its links may start from there.
        served = posixpath.join(names.place(origin), target)
        tried = [self._root + target] if target[0] == "/" else [beside, served]
        if found := next(filter(None, (self._by_place.get(names.place(p)) for p in tried)), None):
            return found
        if is_page(target) and os.path.isfile(beside):
            return os.path.normpath(beside)  # The config names its pages one by one.
        return self.named(names.stem(target.rstrip("/")))

    def linked_title(self, origin: str, address: str) -> str:
        """What a link with no words of its own shows."""
        page, title = self._labelled(origin, address)
        page = page or self.linked(origin, address)
        if not page or self.is_private(page):
            return ""
        return title if address.startswith(LABEL) else self.outline(page).title

    def variable(self, origin: str, name: str) -> str | None:
        """What the site's settings define, or else all pages that define the name at all."""
        for path in self._settings_files(origin, self._root):
            if name in self._settings(path):
                return self._settings(path)[name]
        return None if name in _OWN_VARIABLES else self._variables.get(name)

    def included(self, target: str, origin: str) -> str | None:
        """The file that an include means, if it is one whose change would be noticed."""
        path = includes.resolve(target, origin, self._root)
        return path if path in self._pages or path in self._included else None

    def is_post(self, path: str) -> bool:
        return path in self._pages and not self.is_partial(path)

    def is_partial(self, path: str) -> bool:
        """Whether the file is only a part of the pages that include it."""
        inside, page = path.removeprefix(self._root).lstrip("/"), self.outline(path)
        is_named = posixpath.basename(path).startswith("_")
        if self._source.path == path:
            return False
        if self.generator(path) == "docusaurus" and "/_" in f"/{inside}":
            return True
        may_be_part = is_named or _PARTIAL_FOLDERS.search(inside) or not page.title
        return bool(may_be_part) and path in self._included

    def frames_pages(self, path: str) -> bool:
        """Whether the file is navigation or a template, and so no page."""
        inside = path.removeprefix(self._root).lstrip("/")
        if _NAVIGATION.fullmatch(name := posixpath.basename(path)):
            text = self.text(path)
            return name != "SUMMARY.md" or text.count("](") * 2 > text.strip().count("\n")
        if name == "index.html" and self.outline(path).is_confluence:
            return True
        if name == "nav.adoc" and self.generator(path) == "antora":
            return True
        may_be_template = _TEMPLATES.search(inside) and self.outline(path).markup == "markdown"
        has_placeholders = may_be_template and re.search(r"\{\{[a-z]|<%", self.text(path))
        return inside.startswith(self._template_folders) or bool(
            (has_placeholders and self.is_vault)
            or self.outline(path).title.startswith(("{{title", "<%"))
        )

    @functools.cached_property
    def is_github(self) -> bool:
        """Whether this is a GitHub wiki, whose links are written `[[label|page]]`."""
        files = set(map(posixpath.basename, self._paths))
        is_named = self._root.rstrip("/").endswith(".wiki") or files & {"_Sidebar.md", "_Footer.md"}
        is_flat = "Home.md" in files and not any(" " in name for name in files)
        return not self._obsidian and bool(is_named or is_flat)

    @functools.cached_property
    def is_vault(self) -> bool:
        """Whether `#word` is a tag, as in Obsidian. In other wikis it is a chat channel."""
        if self._obsidian or self.is_github:
            return bool(self._obsidian)
        for path in self._paths[:_SAMPLE_PAGES]:
            with contextlib.suppress(InputError):
                links = WIKI_LINK.finditer(head(self._source.at(path)))
                if any(names.key(link[2]) in self._by_name for link in links):
                    return True
        return False

    @functools.cached_property
    def _obsidian(self) -> str:
        """The folder of Obsidian's settings, or empty."""
        folder = os.path.join(self._root, ".obsidian")
        return folder if os.path.isdir(folder) else ""

    @functools.cached_property
    def _template_folders(self) -> tuple[str, ...]:
        found = []
        for name, key in _OBSIDIAN_TEMPLATES.items() if self._obsidian else ():
            with contextlib.suppress(ValueError, LookupError, AttributeError, TypeError):
                settings = json.loads(whole(Source(path=os.path.join(self._obsidian, name))))
                found.append(settings[key].strip("/") + "/")
        return tuple(found)

    @functools.cached_property
    def _by_other_name(self) -> dict[str, str]:
        """This reads every page's top, so it waits for a link that no file's name settles."""
        found: dict[str, str] = {}
        for path in self._written:
            page = self.outline(path)
            addresses = (names.stem(address.rstrip("/")) for address in page.addresses)
            for name in (names.without_order(self._name(path)), *page.aliases, *addresses):
                found.setdefault(names.key(name), path)
        titles = {names.key(self.outline(path).title): path for path in self._written}
        return {name: path for name, path in (titles | found).items() if name}

    @functools.cached_property
    def _included(self) -> set[str]:
        files = self._pages.values()
        return {path for file in files for path in includes.companions(file, self._root)}

    @functools.cached_property
    def _variables(self) -> dict[str, str]:
        values = defaultdict(set)
        for path in self._written:
            for name, value in self.outline(path).variables.items():
                values[name].add(value)
        return {name: found.pop() for name, found in values.items() if len(found) == 1}

    @functools.cached_property
    def _by_label(self) -> dict[str, tuple[str, str]]:
        return {
            label.lower(): (path, title)
            for path in reversed(self._written)
            for label, title in self.outline(path).labels.items()
        }

    @functools.cached_property
    def _written(self) -> list[str]:
        """The published pages that are written in a markup, and so are quick to outline."""
        paths = (path for path in self._paths if MARKUPS.get(suffix(path)) not in OFFICE)
        return [path for path in paths if not self.is_private(path)]

    def _labelled(self, origin: str, address: str) -> tuple[str | None, str]:
        """The page that holds the label, and the heading that it stands before."""
        if not address.startswith(LABEL):
            return None, ""
        label, own = address.removeprefix(LABEL), self.outline(origin).labels
        return (
            (origin, own[label]) if label in own else self._by_label.get(label.lower(), (None, ""))
        )

    @functools.cached_property
    def _by_number(self) -> dict[str, str]:
        """Confluence names a file `Title_123.html` or `123.html`, after the page's id."""
        return {names.stem(path).rpartition("_")[2]: path for path in self._paths}

    def _file(self, path: str) -> Source:
        return self._pages.get(path) or self._source.at(path)

    def _name(self, path: str) -> str:
        return names.stem(path if storage.is_remote(path) else os.path.abspath(path))
