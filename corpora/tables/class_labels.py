"""Hugging Face's `datasets` stores a class as a number, and the classes' names beside the rows."""

import json
from typing import Any

from corpora import storage
from corpora.lines import whole
from corpora.source import Source


class ClassName(str):
    """One tag, whatever spaces and commas it has."""


def features_of(path: str, metadata: dict[bytes, bytes] | None) -> dict[str, Any]:
    """The description of each column that holds classes."""
    try:
        if stored := (metadata or {}).get(b"huggingface"):
            features = json.loads(stored)["info"]["features"]
        elif info := storage.beside(path, "dataset_info.json"):
            features = json.loads(whole(Source(path=info)))["features"]
        else:
            return {}
        return {name: kind for name, kind in features.items() if "ClassLabel" in json.dumps(kind)}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}  # Another program's file of that name.


def named(value: Any, feature: Any) -> Any:
    """The value with a name for each class's number. -1 stands for no class."""
    match feature, value:
        case {"_type": "ClassLabel", "names": list(names)}, int():
            name = names[value] if 0 <= value < len(names) else value
            return None if value < 0 else ClassName(name)
        case (([inner] | {"feature": inner}), list()):
            return [named(item, inner) for item in value]
        case {"feature": dict(inner)}, dict():  # A sequence of records is stored by column.
            return {key: named(items, [inner.get(key)]) for key, items in value.items()}
        case dict(), dict():
            return {key: named(part, feature.get(key)) for key, part in value.items()}
    return value
