"""The step as a task names it in its `steps`."""

from collections.abc import Mapping
from typing import Any

from components.passages.component import Passages


def passages(config: Any, artifacts: Mapping[str, Any], fingerprints: Any) -> Passages:
    pinned = {own.section: fingerprints.pretrained(own).model_dump() for own in config.pretrained}
    settings = {
        "encoder": pinned.get("encoder"),
        "reranker": pinned.get("reranker"),
        "language": config.qa.language,
        "code": fingerprints.code(),
        "cold": config.cold,
    }
    return Passages(artifacts["corpus"], settings)
