"""Spans of a text that name entities, as doccano, Prodigy, spaCy and Label Studio write them."""

from typing import Any, NamedTuple

from corpora.records import Mention, entity_name
from corpora.rejects import Malformed
from corpora.tables.cells import as_text, number, shown, structure, word
from corpora.tables.columns import Cells
from corpora.tags import parse_tags

MAX_NAME = 200  # Characters. A longer span marks a passage, and names nothing.
_DRIFT = 100  # Browsers count an emoji as two characters and a Windows line break as one.
_STARTS, _ENDS = ("start", "start_offset", "startOffset"), ("end", "end_offset", "endOffset")


class Labels(NamedTuple):
    """What a cell says about its row's text.

    Attributes:
        types: Each entity with a label of its span, such as `org`.
        tags: The labels of the text as a whole.
        passages: How many spans were too long to be names.
    """

    mentions: tuple[Mention, ...]
    types: tuple[tuple[str, str], ...] = ()
    tags: tuple[str, ...] = ()
    passages: int = 0


def holds_spans(cell: Any) -> bool:
    """Whether the cell is a list of spans, or of the annotations that hold them."""
    match structure(cell):
        case [[int(), int(), *_], *_] | [{"result": list()}, *_]:
            return True
        case [dict(first), *_]:
            return any(key in first for key in _STARTS) and any(key in first for key in _ENDS)
    return False


def labels_of(cells: Cells, is_labelled: bool) -> Labels | None:
    """What a row's spans say, or None if it has no list of them.

    Args:
        is_labelled: Whether the table's "spans" column is known to hold spans.
    """
    cell = cells.get("mentions")
    if cell in (None, "") and is_labelled:
        cell = cells.get("spans") or []
    elif cell in (None, ""):  # The table's first rows may have had no spans to show for it.
        others = (cells[role] for role in ("spans", "tags", "tag") if role in cells)
        cell = next(filter(holds_spans, others), None)
    if cell is None:
        return None
    text = as_text(cells.get("text"), "text")
    return _read(structure(cell), text) if text.strip() else Labels(())


def _read(items: Any, text: str) -> Labels:
    """A span stands for its `entity` if it has one, and else for its own words."""
    if not isinstance(items, list):
        raise Malformed("the mentions are not a list of {start, end, entity}")
    types: dict[tuple[str, str], None] = {}
    tags: list[str] = []
    mentions, passages = set(), 0
    for item in _results(items):
        if isinstance(item, list | tuple):
            item = dict(zip(("start", "end", "label"), item, strict=False))
        if not isinstance(item, dict):
            raise Malformed("the mentions are not a list of {start, end, entity}")
        if "choices" in item or "taxonomy" in item:
            tags += parse_tags(item.get("choices") or item.get("taxonomy"))
            continue
        start, end = _place(item, text)
        label = item.get("label", item.get("labels", item.get("type")))
        if "entity" in item or label is None:
            mentions.add(Mention(start, end, word(item, "entity")))
        elif end - start > MAX_NAME:
            passages += 1
        elif name := entity_name(words := text[start:end]):
            start += len(words) - len(words.lstrip())
            mentions.add(Mention(start, start + len(words.strip()), name))
            types |= dict.fromkeys((name, kind) for kind in parse_tags(label, "\n"))
    return Labels(tuple(sorted(mentions)), tuple(types), tuple(tags), passages)


def _results(items: list[Any]) -> list[Any]:
    """The items, or of Label Studio's annotations, the results of the one that counts."""
    if not all(isinstance(item, dict) and isinstance(item.get("result"), list) for item in items):
        return items
    done = [item for item in items if not (item.get("was_cancelled") or item.get("skipped"))]
    if not done:
        return []
    best = max(reversed(done), key=lambda item: bool(item.get("ground_truth")))
    values = (result.get("value") for result in best["result"] if isinstance(result, dict))
    # A rating, a relation or a typed note is neither a span nor a tag.
    used = {"labels", "choices", "taxonomy"}
    return [value for value in values if isinstance(value, dict) and used & value.keys()]


def _place(span: dict[str, Any], text: str) -> tuple[int, int]:
    start, end = (
        number({keys[0]: next((span[key] for key in keys if key in span), None)}, keys[0])
        for keys in (_STARTS, _ENDS)
    )
    is_whole = 0 <= start < end < 2**31 and start.is_integer() and end.is_integer()
    said = as_text(span.get("text"), "span's text").strip()
    if is_whole and said and said != text[int(start) : int(end)].strip():
        at, reach = int(start), int(start) + len(said)
        near = text.rfind(said, max(at - _DRIFT, 0), reach), text.find(said, at, reach + _DRIFT)
        if max(near) >= 0:
            at = min((place for place in near if place >= 0), key=lambda place: abs(place - start))
            return at, at + len(said)
        if "entity" not in span and "\\n" not in said:  # Label Studio writes a line break so.
            raise Malformed(f"the text has no {shown(said)} from {start:g} to {end:g}")
    if not (is_whole and end <= len(text)):
        raise Malformed(f"the mention from {start:g} to {end:g} is not a span of the text")
    return int(start), int(end)
