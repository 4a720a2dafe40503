"""Writing the demo's input files and config, which are like any user's."""

import json
import logging
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from clozeflow.demo.docstrings import read_package
from clozeflow.output_file import ChangedFile, replacing
from keras_models.encoder.settings import SMALL

PACKAGES = ("sklearn", "keras.src", "pandas.core")
QUESTIONS = Path(__file__).with_name("questions.jsonl")
"""Model-labelled questions in a newcomer's words, some of which the docstrings cannot answer."""

# StandardScaler and LSTM, but not Series or Optional, which are ordinary words in lower case.
_NOT_A_WORD = re.compile(r"[A-Z]\w*[a-z][A-Z0-9]\w*|(?!OPTICS)[A-Z]{2}\w+")
_CLASS_PARAGRAPHS, _FUNCTION_PARAGRAPHS = 4, 2  # So that the demo encodes them in half a minute.
_FORMAT_1_CONFIG = 0xD810EB8D  # Its CRC-32.

CONFIG = """\
# Paths are relative to this file. To try your own data, copy it and change them.
name = "demo"
output = "."
models = ["embeddings", "qa", "tags"]

[data]
posts = ["data/posts.jsonl"]       # docstrings, each tagged with its module
entities = "data/entities.txt"     # the classes, which are the possible answers
lexicons = ["data/see-also.txt"]   # a name and its relatives on each line

[data.questions]
eval = ["data/eval.jsonl"]         # only to measure by: nothing is learned from them

[embeddings]
dim = 100
min_count = 2

[qa]
quote = true
"""
_ENCODER = f'\n[encoder]\nmodel = "{SMALL}"\n'


def config_text(has_encoder: bool) -> str:
    return CONFIG + _ENCODER * has_encoder


def is_demo_config(content: bytes) -> bool:
    """Whether a demo wrote this config, and nobody has changed it."""
    written = (config_text(has_encoder).encode() for has_encoder in (False, True))
    return content in written or zlib.crc32(content) == _FORMAT_1_CONFIG


def write_demo(folder: Path, packages: Iterable[str] = PACKAGES, has_encoder: bool = False) -> Path:
    """Writes `data/` and `clozeflow.toml` into the folder, and returns the config's path."""
    docstrings = [d for package in packages for d in read_package(package) if d.paragraphs]
    posts = {
        f"{d.module}.{d.name}": {
            "title": d.name,
            "text": "\n".join(
                d.paragraphs[: _CLASS_PARAGRAPHS if d.owner else _FUNCTION_PARAGRAPHS]
            ),
            "tags": [d.module],
        }
        for d in docstrings
        if d.owner in ("", d.name)  # Not the methods, which say much the same in every class.
    }
    classes = (d.name for d in docstrings if d.name == d.owner and _NOT_A_WORD.fullmatch(d.name))
    relatives = (" ".join([d.name, *d.see_also]) for d in docstrings if d.see_also)
    folder.mkdir(parents=True, exist_ok=True)
    (config := folder / "clozeflow.toml").write_text(config_text(has_encoder), encoding="utf-8")
    _write(folder / "data/posts.jsonl", (json.dumps({"id": i} | p) for i, p in posts.items()))
    _write(folder / "data/eval.jsonl", QUESTIONS.read_text(encoding="utf-8").splitlines())
    _write(folder / "data/entities.txt", dict.fromkeys(classes))
    _write(folder / "data/see-also.txt", relatives)
    return config


def _write(path: Path, lines: Iterable[str]) -> None:
    """Leaves an unchanged file alone, so that a second demo comes from the cache."""
    content = "".join(f"{line}\n" for line in lines).encode()
    if path.exists() and path.read_bytes() == content:
        return
    path.parent.mkdir(exist_ok=True)
    try:
        with replacing(path) as new:
            new.write_bytes(content)
    except ChangedFile:
        logging.getLogger("clozeflow").warning(f"Using {path} as it is. Delete it for the demo's.")
