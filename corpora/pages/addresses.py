"""Where a page and its headings are on the web, by the habits of the common site generators."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from urllib.parse import quote

from corpora.records import Post

_OWN_ID = re.compile(r"^#+ ++([^{\n]++)\{:? ?#([\w.:-]++)[^}\n]*+\}", re.M)
_AS_HTML = (".rst", ".rest", ".txt", ".adoc", ".asciidoc")
_AS_FOLDER = (".md", ".markdown", ".mdx", ".ipynb")


def _github(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _ascii(heading: str) -> str:
    return unicodedata.normalize("NFKD", heading).encode("ascii", "ignore").decode().lower()


def _mkdocs(heading: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", _ascii(heading)).strip())


def _sphinx(heading: str) -> str:
    return re.sub("[^a-z0-9]+", "-", _ascii(heading)).lstrip("-0123456789").rstrip("-")


def _asciidoctor(heading: str) -> str:
    return re.sub("[ ._-]+", "_", "_" + re.sub(r"[^\w .-]", "", heading.lower())).rstrip("_")


# How each makes an anchor, and what it adds to the second heading that has the same.
_STYLES: dict[str, tuple[Callable[[str], str], Callable[[int], str]]] = {
    "markdown": (_github, "-{}".format),
    "mkdocs": (_mkdocs, "_{}".format),
    "sphinx": (_sphinx, lambda earlier: ""),
    "asciidoc": (_asciidoctor, lambda earlier: f"_{earlier + 1}"),
    "wikitext": (lambda heading: heading.replace(" ", "_"), lambda earlier: f"_{earlier + 1}"),
}
_LIKE = {"mdx": "markdown", "notebook": "markdown", "rst": "sphinx"}


def with_anchors(post: Post, markup: str, generator: str, source: str) -> Post:
    """Gives an anchor to each heading that has no id of its own, in the HTML or in the `source`."""
    style = _LIKE.get(markup, markup)
    if style == "markdown" and generator in _STYLES:
        style = generator
    if style not in _STYLES:
        return post
    (slug, again), seen, sections = _STYLES[style], Counter[str](), []
    own = {_github(text.strip()): name for text, name in _OWN_ID.findall(source)}
    for section in post.sections:
        end = post.text.find("\n", section.start)
        heading = post.text[section.start : end if end >= 0 else None]
        anchor = section.anchor or own.get(_github(heading))
        if not anchor and (anchor := slug(heading)):
            seen[anchor] += 1
            anchor += again(seen[anchor] - 1) if seen[anchor] > 1 else ""
        sections.append(section._replace(anchor=anchor if section.start else ""))
    return post._replace(sections=tuple(sections))


def address(base_url: str, post: Post) -> str:
    """The post's id under `base_url`. A page's is the path at which its site would show it."""
    path, (stem, suffix) = post.id, posixpath.splitext(post.id)
    if post.is_page and "/blob/" not in base_url:  # There a repository shows the file itself.
        if suffix.lower() in _AS_HTML:
            path = f"{stem}.html"
        elif suffix.lower() in _AS_FOLDER:
            path = re.sub(r"(?i)(^|/)(_?index|readme)/$", r"\1", f"{stem}/")
    joint = "" if base_url.endswith(("/", "=", "#")) else "/"
    return base_url + joint + quote(path, errors="replace")
