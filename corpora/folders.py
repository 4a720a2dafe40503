"""Which files a path in the config stands for."""

import functools
import logging
import os
import re
from collections import defaultdict

from corpora import storage
from corpora.errors import InputError
from corpora.lines import first_bytes
from corpora.pages.files import is_page, without_site_files
from corpora.source import Source
from corpora.wordnet import is_wordnet

_READABLE = re.compile(
    r"[^.]*|(?!~\$).*\.(txt|text|rst|csv|tsv|tab|json|jsonl|ndjson|parquet|xls[xmb]?|ods"
    r"|conllu?|iob2?|bio|train|valid|dev|test[ab]?)"
)
_VECTORS = re.compile(r".*\.(vec|bin)")


def files(source: Source, with_vectors: bool = False) -> list[Source]:
    """One source for each file to read. Of a dump's folder, that is its `Posts.xml`."""
    if storage.is_file(source.path):
        return [source]
    folders = defaultdict(list)
    for path in storage.find(source.path):
        folders[os.path.dirname(path)].append(path)
    paths = [path for found in folders.values() for path in _main_files(found)]
    if not paths:
        cause = "the folder is empty" if os.path.isdir(source.path) else "no such file or folder"
        raise InputError(f"{source.path}: {cause}.\nCheck the path.")
    # A wiki's folder holds pictures and empty notes too. With nothing else in it, they are
    # read all the same, so that the user learns what is wrong with them.
    readable = [path for path in paths if _is_readable(path, with_vectors)] or paths
    readable = without_site_files(readable, root(source))
    if len(readable) < len(paths):
        _warn_once(source.path, len(paths) - len(readable), min(set(paths) - set(readable)))
    return [source.at(path) for path in readable]


def root(source: Source) -> str:
    """The folder that the source names: a file's own, or the part of a glob before its pattern."""
    path = source.path
    if storage.is_file(path):
        return os.path.dirname(path)
    pattern = None if os.path.isdir(path) else re.search(r"[*?[]", path)
    return (os.path.dirname(path[: pattern.start()])) if pattern else path


def tag_names_beside(path: str) -> str | None:
    """The `Tags.xml` that says which tag each excerpt in this file defines."""
    return storage.beside(path, "tags.xml")


def tags_beside(path: str) -> str | None:
    """`Tags.csv`, for `Questions.csv`: Kaggle's Stack Overflow sets keep the tags apart."""
    return _renamed_beside(path, "questions", "tags")


def questions_beside(path: str) -> str | None:
    """`Questions.csv`, for `Answers.csv`, whose parent ids refer to it."""
    return _renamed_beside(path, "answers", "questions")


def _renamed_beside(path: str, old: str, new: str) -> str | None:
    name = storage.plain_name(path)
    return storage.beside(path, name.replace(old, new)) if old in name else None


def _main_files(paths: list[str]) -> list[str]:
    """One folder's files, without those that only serve another."""
    names = {path: storage.plain_name(path) for path in paths}
    dumps = [path for path in paths if names[path] == "posts.xml"]
    if main := dumps[:1] or [path for path in paths if is_wordnet(path)]:
        return main
    serving = {name.replace("questions", "tags") for name in names.values() if "questions" in name}
    return [path for path in paths if names[path] not in {"tags.xml", *serving}] or paths


def _is_readable(path: str, with_vectors: bool) -> bool:
    name = storage.plain_name(path)
    has_suffix = _READABLE.fullmatch(name) or (with_vectors and _VECTORS.fullmatch(name))
    is_known = bool(has_suffix) or name == "posts.xml" or is_wordnet(path) or is_page(path)
    if not (is_known or ".xml" in name) or not storage.is_file(path) or not storage.stat(path)[0]:
        return False
    return is_known or b"<mediawiki" in first_bytes(path)[:500]


@functools.cache
def _warn_once(path: str, count: int, example: str) -> None:
    logging.getLogger("clozeflow").warning(
        "%s: left out %d empty or unknown files, such as %s.", path, count, example
    )
