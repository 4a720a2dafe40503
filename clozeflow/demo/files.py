"""Writing the demo's input files and config, which are like any user's."""

import itertools
import json
import logging
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from clozeflow.demo.docstrings import read_package
from clozeflow.output_file import ChangedFile, replacing
from keras_models.encoder.settings import GRANITE, RERANKER, SMALL

PACKAGES = ("sklearn", "keras.src", "pandas.core")
QUESTIONS = Path(__file__).with_name("questions.jsonl")
"""Model-labelled questions in a newcomer's words, some of which the docstrings cannot answer."""

# StandardScaler and LSTM, but not Series or Optional, which are ordinary words in lower case.
_NOT_A_WORD = re.compile(r"[A-Z]\w*[a-z][A-Z0-9]\w*|(?!OPTICS)[A-Z]{2}\w+")
# These are words as well, but they are what a newcomer asks about first.
_WELL_KNOWN = {"Adam", "Dense", "Dropout", "Flatten", "Lasso", "Pipeline", "Ridge", "Sequential"}
_CLASS_PARAGRAPHS, _FUNCTION_PARAGRAPHS = 4, 2  # So that the demo does not take long to encode.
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


def config_text(encoder: str | None, reranker: str | None) -> str:
    models = {"encoder": encoder, "reranker": reranker}.items()
    return CONFIG + "".join(f'\n[{name}]\nmodel = "{model}"\n' for name, model in models if model)


def is_demo_config(content: bytes) -> bool:
    """Whether a demo wrote this config, and nobody has changed it."""
    choices = itertools.product([None, GRANITE, SMALL], [None, RERANKER])
    written = (config_text(*models).encode() for models in choices)
    return content in written or zlib.crc32(content) == _FORMAT_1_CONFIG


def write_demo(
    folder: Path,
    packages: Iterable[str] = PACKAGES,
    encoder: str | None = None,
    reranker: str | None = None,
) -> Path:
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
    classes = (d.name for d in docstrings if d.name == d.owner)
    names = (name for name in classes if name in _WELL_KNOWN or _NOT_A_WORD.fullmatch(name))
    relatives = (" ".join([d.name, *d.see_also]) for d in docstrings if d.see_also)
    folder.mkdir(parents=True, exist_ok=True)
    (config := folder / "clozeflow.toml").write_text(
        config_text(encoder, reranker), encoding="utf-8"
    )
    _write(folder / "data/posts.jsonl", (json.dumps({"id": i} | p) for i, p in posts.items()))
    _write(folder / "data/eval.jsonl", QUESTIONS.read_text(encoding="utf-8").splitlines())
    _write(folder / "data/entities.txt", dict.fromkeys(names))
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
