"""A Jupyter notebook: its prose and its code. Outputs are data, or noise, and are left out."""

import warnings
from collections.abc import Iterator
from typing import Any

from corpora.markup import markdown
from corpora.markup.context import Context, code_block
from corpora.pages import front_matter
from corpora.rejects import Malformed

_REMOVED = {"remove-cell", "remove-input", "remove_cell", "remove_input"}


def split(text: str) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    """The notebook's fields, and the markup and source of each cell that is shown."""
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):  # Of cells without ids, in old notebooks.
            book = nbformat.convert(nbformat.reader.reads(text), 4)
        cells = list(_cells(book))
        fields = {key: book.metadata[key] for key in ("title", "tags") if key in book.metadata}
    except (
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        RecursionError,
        nbformat.ValidationError,
    ):
        raise Malformed(
            "damaged, or not a notebook; open it in Jupyter and save it again"
        ) from None
    if cells and cells[0][0] != "code" and front_matter.has_front_matter(cells[0][1]):
        given, rest = front_matter.split(cells[0][1])  # As Quarto has it.
        fields, cells[0] = fields | given, ("markdown", rest)
    return fields, cells


def to_html(cells: list[tuple[str, str]], context: Context) -> str:
    return "".join(_cell_to_html(markup, source, context) for markup, source in cells)


def _cells(book: Any) -> Iterator[tuple[str, str]]:
    for cell in book.cells:
        settings = cell.get("metadata") or {}
        if (
            _REMOVED.intersection(settings.get("tags") or ())
            or settings.get("nbsphinx") == "hidden"
        ):
            continue
        form = settings.get("raw_mimetype") or settings.get("format") or ""
        markup = "rst" if cell.cell_type == "raw" and "restructured" in form else cell.cell_type
        if markup != "raw" or not form:  # Else it is for LaTeX or a browser to show.
            yield markup, "".join(cell.get("source", "")).encode(errors="replace").decode()


def _cell_to_html(markup: str, source: str, context: Context) -> str:
    if markup == "rst":
        from corpora.markup import rst

        return rst.to_html(source, context)
    return markdown.to_html(source, context) if markup == "markdown" else code_block(source)
