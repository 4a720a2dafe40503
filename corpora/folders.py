"""Which files a path in the config stands for."""

import contextlib
import functools
import logging
import os
import re
from collections import Counter, defaultdict

from corpora import full_texts, storage, text_files
from corpora.conversations import mail, slack
from corpora.errors import InputError
from corpora.lines import first_bytes
from corpora.pages.files import is_page, without_site_files
from corpora.post_rows.layout import layout_of
from corpora.source import Source
from corpora.tables.rows import table_format
from corpora.vocabulary import is_vocabulary
from corpora.wordnet import is_wordnet

_READABLE = re.compile(
    r"[^.]*|(?!~\$).*\.(txt|text|rst|csv|tsv|tab|json|jsonl|ndjson|parquet|arrow|feather|xls[xmb]?|ods"
    r"|conllu?|iob2?|bio|train|valid|dev|test[ab]?)"
)
_VECTORS = re.compile(r".*\.(vec|bin)")
_DATASET_FILES = ("dataset_info.json", "state.json")  # Hugging Face's, beside the rows.
_MANUAL, _SAMPLE_FILES = 4, 20  # Text files.


def files(source: Source, with_vectors: bool = False) -> list[Source]:
    """One source for each file to read. Of a dump's folder, that is its `Posts.xml`."""
    if storage.is_file(source.path):
        return [source]
    folders = defaultdict(list)
    for path in storage.find(source.path):
        folders[os.path.dirname(path)].append(path)
    paths = [path for found in folders.values() for path in _main_files(found)]
    subjects = {path: full_texts.subject_files(path) for path in paths}
    paths = _without_subjects(source, paths, subjects)
    if not paths:
        cause = "the folder is empty" if os.path.isdir(source.path) else "no such file or folder"
        raise InputError(f"{source.path}: {cause}.\nCheck the path.")
    # A wiki's folder holds pictures and empty notes too. With nothing else in it, they are
    # read all the same, so that the user learns what is wrong with them.
    readable = [path for path in paths if _is_readable(path, with_vectors)] or paths
    readable = without_site_files(readable, root(source))
    if len(readable) < len(paths):
        _warn_once(source.path, len(paths) - len(readable), min(set(paths) - set(readable)))
    return _with_formats([source.at(path) for path in readable], subjects)


def root(source: Source) -> str:
    """The folder that the source names: a file's own, or the part of a glob before its pattern."""
    path = source.path
    if storage.is_file(path):
        return os.path.dirname(path)
    pattern = None if os.path.isdir(path) else re.search(r"[*?[]", path)
    return (os.path.dirname(path[: pattern.start()])) if pattern else path


def _main_files(paths: list[str]) -> list[str]:
    """One folder's files, without those that only serve another."""
    names = {path: storage.plain_name(path) for path in paths}
    dumps = [path for path in paths if names[path] == "posts.xml"]
    if main := dumps[:1] or [path for path in paths if is_wordnet(path)]:
        return main
    serving = {name.replace("questions", "tags") for name in names.values() if "questions" in name}
    serving.add("tags.xml")
    if any(name.endswith(".arrow") for name in names.values()):
        serving |= {*_DATASET_FILES, *(n for n in names.values() if n.startswith("cache-"))}
    main = [path for path in paths if names[path] not in serving] or paths
    return [path for path in main if not _describes_dataset(path) and not slack.is_listing(path)]


def _describes_dataset(path: str) -> bool:
    """Whether it is Hugging Face's list of a dataset's parts, or the dataset's card."""
    name = os.path.basename(path)
    is_card = name == "README.md" and re.match(
        rb"(?s)---.{0,9000}?\ndataset_info:", first_bytes(path)
    )
    return bool(is_card) or name == "dataset_dict.json"


def _without_subjects(
    source: Source, paths: list[str], subjects: dict[str, list[str]]
) -> list[str]:
    """Leaves out the files in which Annif lists subjects, if its documents are there too."""
    listing = {path for found in subjects.values() for path in found}
    paths = [path for path in paths if path not in listing]
    others = [path for path in paths if not is_vocabulary(path)]
    if len(others) < len(paths) and any(has_subjects(source.at(path)) for path in others):
        return others
    return paths


def has_subjects(file: Source) -> bool:
    """Whether the file holds Annif's documents."""
    if full_texts.subject_files(file.path):
        return True
    with contextlib.suppress(InputError):  # It is reported where the file is read.
        return not is_page(file.path) and bool(table_format(file)) and layout_of(file).has_subjects
    return False


def _with_formats(found: list[Source], subjects: dict[str, list[str]]) -> list[Source]:
    """A text file that shows no format has that of the others, such as a manual's shortest page."""
    texts = [file for file in found if file.path.endswith(".txt") and not file.format]
    annif = {os.path.dirname(file.path) for file in texts if subjects[file.path]}
    formats: dict[str, str] = {
        f.path: "full-text" for f in texts if os.path.dirname(f.path) in annif
    }
    others = [file for file in texts if file.path not in formats]
    sample = others[:: len(others) // _SAMPLE_FILES + 1] if len(others) >= _MANUAL else []
    for markup, count in Counter(map(_markup_of, sample)).most_common(1):
        if markup and count >= 0.75 * len(sample):
            formats |= {file.path: markup for file in others}
    return [
        file.model_copy(update={"format": formats[file.path]}) if file.path in formats else file
        for file in found
    ]


def _markup_of(file: Source) -> str | None:
    with contextlib.suppress(InputError):
        return None if mail.is_mail(file) else text_files.markup_of(file)
    return None


def _is_readable(path: str, with_vectors: bool) -> bool:
    name = storage.plain_name(path)
    has_suffix = _READABLE.fullmatch(name) or (with_vectors and _VECTORS.fullmatch(name))
    is_known = bool(has_suffix) or name == "posts.xml" or is_wordnet(path) or is_page(path)
    is_known = is_known or mail.is_mail_name(path)
    if not (is_known or ".xml" in name) or not storage.is_file(path) or not storage.stat(path)[0]:
        return False
    return is_known or b"<mediawiki" in first_bytes(path)[:500]


@functools.cache
def _warn_once(path: str, count: int, example: str) -> None:
    logging.getLogger("clozeflow").warning(
        f"{path}: left out {count} files that are empty, of an unknown kind, or no content, "
        f"such as {example}."
    )
