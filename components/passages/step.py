"""The step as a task names it in its `steps`."""

from collections.abc import Mapping
from typing import Any

from components.passages.component import Passages


def passages(config: Any, artifacts: Mapping[str, Any], fingerprints: Any) -> Passages:
    encoder = config.encoder and fingerprints.encoder(config.encoder)
    settings = {
        "encoder": encoder and encoder.model_dump(),
        "code": fingerprints.code(),
        "cold": config.cold,
        "seed": config.seed if encoder and encoder.fine_tune else 0,
    }
    return Passages(artifacts["corpus"], settings)
