"""Answers what a page's markup asks of its site."""

import copy
from typing import Any

from corpora.errors import InputError
from corpora.markup.context import Context
from corpora.pages import front_matter, generators
from corpora.pages.site import Site
from corpora.rejects import Malformed

MAX_INCLUDES = 1000
MAX_INCLUDED = 2**22  # Characters, with the variables' values.
_MAX_DEPTH = 16


class PageContext(Context):
    """The context of a page, or of a file that it includes.

    Attributes:
        unread: What the page includes and is left out.
    """

    def __init__(self, site: Site, path: str, fields: dict[str, Any]) -> None:
        self._site, self._chain = site, [path]
        self._own = generators.flat(fields, "page.")
        self._left = {"includes": MAX_INCLUDES, "characters": MAX_INCLUDED}
        self.unread: list[str] = []

    def included(self, target: str, is_code: bool = False) -> tuple[str, Context]:
        self._spend("includes", 1)
        path = self._site.included(target, self._chain[-1])
        if not path or path in self._chain or len(self._chain) > _MAX_DEPTH:
            self.unread.append(target)
            return "", self
        if self._site.is_private(path) or (self._site.is_post(path) and not is_code):
            return "", self
        try:
            text = self._site.text(path)
        except InputError:
            self.unread.append(target)
            return "", self
        self._spend("characters", len(text))
        inner = copy.copy(self)
        inner._chain = [*self._chain, path]
        has_fields = not is_code and front_matter.has_front_matter(text)
        return front_matter.split(text)[1] if has_fields else text, inner

    def title(self, address: str) -> str:
        return self._site.linked_title(self._chain[0], address)[:200]

    def variable(self, name: str) -> str | None:
        is_own = name.startswith("page.")
        value = self._own.get(name.lower()) if is_own else self._site.variable(self._chain[0], name)
        self._spend("characters", len(value or ""))
        return value and value.encode(errors="replace").decode()

    def _spend(self, what: str, amount: int) -> None:
        self._left[what] -= amount
        if self._left[what] < 0:
            raise Malformed(
                f"it includes more than the limit of {MAX_INCLUDES:,} files or "
                f"{MAX_INCLUDED:,} characters; split it"
            )
