"""What a page is called."""

import contextlib
import posixpath
import re
import unicodedata
from typing import Any, NamedTuple

from corpora.errors import InputError
from corpora.pages import documents, drafts, html_page, notion
from corpora.pages.files import MARKUPS
from corpora.records import entity_name
from corpora.rejects import Malformed
from corpora.source import Source
from corpora.tags import parse_tags

_SUFFIX = re.compile(rf"({'|'.join(map(re.escape, (*MARKUPS, '.txt')))})(\.gz|\.bz2|\.xz)?$", re.I)
_INDEXES = ("index", "_index", "readme")
_ORDER = re.compile(r"(?:\d++[-_. ]++)++(?=\D)")  # As in `02-setup` and `2024-05-04-outage`.


class Outline(NamedTuple):
    """What other pages need to know of a page.

    Attributes:
        addresses: What its front matter calls it in links, as Docusaurus's `slug` does.
        has_drafts_below: Whether it makes drafts of its folder's pages, as Hugo's `cascade` can.
    """

    title: str = ""
    aliases: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    is_confluence: bool = False
    is_draft: bool = False
    is_dated_ahead: bool = False
    has_drafts_below: bool = False
    markup: str = ""
    labels: dict[str, str] = {}
    variables: dict[str, str] = {}


def stem(path: str) -> str:
    """The file's name without its suffix. A folder's index page has the folder's name."""
    folder, name = posixpath.split(_SUFFIX.sub("", path))
    return notion.ID.sub("", posixpath.basename(folder) if name.lower() in _INDEXES else name)


def place(path: str) -> str:
    """One form for `a/b.md`, `a/b.html`, `a/b/` and `a/b/index.md`."""
    path = _SUFFIX.sub("", unicodedata.normalize("NFC", posixpath.normpath(path)).lower())
    folder, name = posixpath.split(path)
    return (folder or ".") if name in _INDEXES else path


def key(name: str) -> str:
    """The form in which names are compared: `Order_flow` and `order-flow` are one."""
    return re.sub(r"[\s_‐-]+", "-", entity_name(name).casefold())


def without_order(name: str) -> str:
    """The name without the number or date by which its folder is sorted."""
    return name[order.end() :] if (order := _ORDER.match(name)) else name


def entity(name: str, page: Outline) -> str:
    """A page's entity. It has the file's name, unless that is an id or says what the title does.

    A page such as `[` has none, since every bracket in any text would mention it.
    """
    title = page.title
    is_id = page.is_confluence or not re.search(r"[^\W\d_]", name)
    if _letters(title) and (is_id or _letters(title) == _letters(name)):
        return entity_name(title)
    name = without_order(name) if title and not title[0].isdigit() else name
    return entity_name(name) if _letters(name) else ""


def outline(source: Source) -> Outline:
    """Reads the page's top. A fault in it is reported where the page itself is read."""
    with contextlib.suppress(Malformed, InputError):
        document = documents.load(source)
        fields = document.fields
        title = text_field(fields, (source.title or "title").lower()) or document.heading
        aliases = _aliases(fields)
        addresses = [text_field(fields, name) for name in ("slug", "id", "permalink")]
        # Hugo's aliases are a page's earlier addresses.
        addresses += [alias for alias in aliases if "/" in alias]
        names = tuple(alias for alias in aliases if "/" not in alias)
        return Outline(
            title,
            names,
            tuple(filter(None, addresses)),
            is_confluence=document.markup == "html" and html_page.is_confluence(document.body),
            is_draft=drafts.is_draft(fields),
            is_dated_ahead=drafts.is_dated_ahead(fields),
            has_drafts_below=drafts.has_drafts_below(fields),
            markup=document.markup,
            labels=document.labels,
            variables=document.variables,
        )
    return Outline()


def text_field(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    return (
        " ".join(value.encode(errors="replace").decode().split()) if isinstance(value, str) else ""
    )


def _aliases(fields: dict[str, Any]) -> tuple[str, ...]:
    with contextlib.suppress(Malformed):
        return parse_tags(fields.get("aliases") or fields.get("alias"), ",")
    return ()


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", entity_name(name).casefold())
