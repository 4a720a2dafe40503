"""The hidden note that a command leaves beside a file, which says what it has put into that."""

import json
from pathlib import Path
from typing import Any

from corpora.errors import InputError


def note_of(file: Path) -> Path:
    file = file.resolve()
    return file.with_name(f".{file.name}.clozeflow")


def read_note(file: Path) -> dict[str, Any]:
    if not (note := note_of(file)).is_file():
        return {}
    try:
        return dict(json.loads(note.read_bytes()))
    except (ValueError, TypeError):
        raise InputError(f"{note}: this file is damaged.\nMend it, or delete it.") from None
