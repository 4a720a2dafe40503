"""Looks at a user's files, and works out what each holds and how to read it."""

import contextlib
import glob
import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from corpora import companions, folders, post_tables, questions, storage
from corpora.errors import InputError
from corpora.formats import TABLE, named_format, reader_of
from corpora.kinds import has_columns, kind_of, named_kind, share_of_names
from corpora.masking import masked, masked_errors, shortened
from corpora.pages import aliases
from corpora.pages.files import is_page
from corpora.post_rows.layout import Layout, layout_of
from corpora.records import BLANK
from corpora.rejects import Malformed
from corpora.source import Shard, Source
from corpora.storage import plain_name
from corpora.tables.columns import name_key
from corpora.tables.rows import rows
from corpora.tables.sample import first_rows
from corpora.tags import parse_tags
from corpora.text_files import UnclearFormat
from corpora.vocabulary import is_vocabulary

_MAX_LISTED = 12
_FAQ_OR_QUESTIONS = (
    "An FAQ belongs under `posts`, and questions that entities answer under [data.questions]."
)


class Finding(NamedTuple):
    """An input, and what the user should know or check about it.

    Attributes:
        kind: As `kind_of` names it, but questions are "train", "eval" or "test".
        is_guess: Whether its text column has none of the usual names.
    """

    kind: str
    source: Source
    note: str = ""
    is_guess: bool = False


def survey(sources: list[Source]) -> list[Finding]:
    """What to put in a config for these files, folders and globs."""
    findings = []
    for source in _with_vocabulary(list(dict.fromkeys(sources))):
        with masked_errors(source.path):
            findings += _look(source)
    if not any(found.kind == "posts" for found in findings):
        for found in (found for found in findings if found.kind == "questions" and not found.note):
            if BLANK not in str(next(questions.read(found.source))):
                _warn(f"{found.source.path}: no posts answer these questions. {_FAQ_OR_QUESTIONS}")
    findings = _with_splits(findings)
    tables = [found for found in findings if found.kind == "posts" and _is_table(found.source)]
    # These are opened along with the posts, so they need no entry of their own.
    served = {post_tables.tags_table(table.source) for table in tables}
    findings = [
        found
        for found in findings
        if found.source.path not in served
        and not (tables and plain_name(found.source.path) == "tags.xml")
    ]
    return _joined(findings, tables) + [more for found in findings for more in _other_uses(found)]


def _with_vocabulary(sources: list[Source]) -> list[Source]:
    """Annif's vocabulary is no input of its own, if its documents are given too."""
    lists = [one for one in sources if storage.is_file(one.path) and is_vocabulary(one.path)]
    others = [source for source in sources if source not in lists]
    documents = [
        one for one in others if lists and any(map(folders.has_subjects, folders.files(one)))
    ]
    if not documents:
        return sources
    key = {"vocabulary_path": lists[0].path}
    return [source.model_copy(update=key) if source in documents else source for source in others]


def _look(source: Source) -> list[Finding]:
    """One finding for a folder whose files are alike, and else one for each of its files."""
    files = folders.files(source, with_vectors=True)
    others = [file for file in files if not is_page(file.path)]
    if len(others) * 2 < len(files) and os.path.isdir(source.path):
        return _look_at_wiki(source, files, others)
    findings = list(map(_look_at_file, files))
    first = findings[0]
    # Some files of questions are to train on, and some to evaluate.
    if first.kind in ("questions", "vectors"):
        return findings
    if not first.is_guess:  # A format that the folder gave to its files needs no key.
        first = first._replace(source=first.source.model_copy(update={"format": None}))
    if len({found._replace(source=found.source.at("")) for found in findings}) == 1:
        return [first._replace(source=first.source.at(source.path))]
    are_alike = all(found.kind == first.kind and not found.is_guess for found in findings)
    return [Finding(first.kind, source)] if are_alike else findings


def _look_at_wiki(source: Source, files: list[Source], others: list[Source]) -> list[Finding]:
    """The pages link to each other, so they stay one entry, whatever lies among them."""
    findings = []
    for file in others:
        with contextlib.suppress(InputError):
            found = _look_at_file(file)
            # A spelling checker's list of words has the shape of a list of entities.
            if found.kind in ("posts", "questions", "vectors") or named_kind(file):
                findings.append(found)
    kept = {found.source.path for found in findings}
    if left := [file.path for file in others if file.path not in kept]:
        _warn(
            f"{source.path}: left out {len(left)} files among the pages, such as {left[0]}. "
            "To have one read, give it to init by name."
        )
    elif all(found.kind == "posts" and not found.is_guess for found in findings):
        return [Finding("posts", source)]
    suffixes = sorted({os.path.splitext(file.path)[1] for file in {*files} - {*others}})
    globs = [os.path.join(glob.escape(source.path), "**", f"*{suffix}") for suffix in suffixes]
    return [*(Finding("posts", source.at(pattern)) for pattern in globs), *findings]


def _look_at_file(source: Source) -> Finding:
    kind = kind_of(source)
    if kind == "questions":
        return Finding(kind, source, _doubt_about_answers(source))
    try:
        if kind != "posts" or reader_of(source)[0] is not TABLE:
            return Finding(kind, source)
    except UnclearFormat as error:
        if not error.likely:
            raise
        _warn(f'{error}\nThe config says format = "{error.likely}", which is a guess.')
        source = source.model_copy(update={"format": error.likely})
        return Finding(kind, source, "The format is a guess.", is_guess=True)
    if guess := layout_of(source).guess:
        source = source.model_copy(update={"text": guess})
    layout = layout_of(source)
    next(rows(Shard(layout.source), layout.columns))  # Raises if there is no text to read.
    text = layout.roles.get("text", "")
    paths = {"records": layout.source.records, "text": text if "." in text else None}
    source = source.model_copy(update={key: path for key, path in paths.items() if path})
    notes = [_columns_read(layout), *["The text column is a guess."] * bool(guess), *_hints(layout)]
    notes.append(_doubt_about_answers(source))
    return Finding(kind, source, masked(" ".join(notes).strip()), bool(guess))


def _doubt_about_answers(source: Source) -> str:
    """Says so where a table is neither clearly an FAQ, nor clearly questions to train on."""
    share = share_of_names(source)
    if share is None or not 0.4 < share < 0.95:
        return ""
    doubt = f"Some of its answers are names and some are sentences. {_FAQ_OR_QUESTIONS}"
    _warn(f"{source.path}: {doubt}")
    return doubt


def _warn(message: str) -> None:
    logging.getLogger("clozeflow").warning(message)


def _columns_read(layout: Layout) -> str:
    by_role = defaultdict(list)
    left_out = () if layout.source.include_private else layout.private_notes
    for role, name in layout.roles.items():
        if role not in left_out:
            by_role[role.split()[0]].append(name)
    read = (
        role if list(map(name_key, names)) == [role] else f"{role} from {' and '.join(names)}"
        for role, names in by_role.items()
    )
    private = "".join(f" {layout.roles[role]} is private." for role in sorted(left_out))
    return f"Read: {', '.join(read)}.{private}"


def _hints(layout: Layout) -> Iterator[str]:
    """What the user may want to set."""
    roles = layout.roles
    yield from (f"{note[0].upper()}{note[1:]}." for note in post_tables.left_out(layout))
    others = [name for name in layout.header if name and name not in roles.values()]
    has_tags = roles.keys() & {"tags", "tag", "parent", "spans"} or post_tables.tags_table(
        layout.source
    )
    if 0 < len(others) <= _MAX_LISTED and not has_tags:
        yield f'If one of the others ({", ".join(others)}) holds tags, add: tags = "its name"'
    elif others and not has_tags:
        yield 'If another column holds tags, add: tags = "its name"'
    cells = [row.get(roles.get("tags", "")) for row in first_rows(layout.source, layout.columns)]
    if not layout.separators["tags"] and (spaced := _split_at_spaces(cells)):
        cell = shortened(spaced, 60)
        yield f'"{cell}" is read as several tags. If it is one, add: tag_separator = ","'


def _other_uses(found: Finding) -> Iterator[Finding]:
    """A wiki holds synonyms too, and labelled text holds types."""
    source = found.source
    if found.kind != "posts":
        return
    if named_format(folders.files(source)[0]) == "slack":
        return
    if aliases.is_wiki(source):
        if next(aliases.read_aliases(source), None):
            yield Finding("synonyms", source, "The pages' aliases and redirects.")
    elif all(_is_table(file) and layout_of(file).is_labelled for file in folders.files(source)):
        yield Finding("types", source, "The labels of the spans.")


def _split_at_spaces(cells: list[object]) -> str | None:
    """A cell of tags that only spaces part, and that could as well be one name."""
    with contextlib.suppress(Malformed):
        for cell in cells:
            if isinstance(cell, str) and parse_tags(cell) != parse_tags(cell, ","):
                return cell
    return None


def _with_splits(findings: list[Finding]) -> list[Finding]:
    """Gives files of questions their use, by their names, leaving something to train on."""
    splits = {found: _split_named(found.source) for found in findings if found.kind == "questions"}
    has_posts = any(found.kind == "posts" for found in findings)
    for wanted, stand_in in (("train", "test"), ("train", "eval"), ("eval", "test")):
        if wanted not in splits.values() and not (wanted == "train" and has_posts):
            splits = {key: wanted if split == stand_in else split for key, split in splits.items()}
    return [found._replace(kind=splits.get(found, found.kind)) for found in findings]


def _split_named(source: Source) -> str:
    words = set(re.findall("[a-z]+", plain_name(source.path)))
    if words & {"dev", "eval", "evaluation", "val", "valid", "validation"}:
        return "eval"
    return "test" if "test" in words else "train"


def _joined(findings: list[Finding], tables: list[Finding]) -> list[Finding]:
    """Ties a table of tags, and tables of answers, to the one table of questions."""
    role = {table: layout_of(folders.files(table.source)[0]).roles.keys() for table in tables}
    answers = [table for table in tables if "parent" in role[table] and "tags" not in role[table]]
    asking = [table for table in tables if table not in answers]
    if len(asking) != 1:
        return findings
    [main] = asking
    changes: dict[Finding, dict[str, str]] = {found: {} for found in findings}
    if any(not companions.questions_beside(table.source.path) for table in answers):
        for table in tables:
            changes[table]["site"] = re.sub(r"\..*", "", plain_name(main.source.path)) or "site"
    # GitHub's comments know their issue by its number.
    header = layout_of(folders.files(main.source)[0]).header
    if "number" in header and "site" in changes[main]:
        changes[main]["id"] = "number"
    if "id" in role[main] and not role[main] & {"tags", "tag"}:
        others = (found for found in findings if found.kind == "entities")
        if tags := next((found for found in others if _is_tags_table(found.source)), None):
            changes[main]["tags_path"] = tags.source.path
            del changes[tags]
    return [
        found._replace(source=found.source.model_copy(update=change), note="") if change else found
        for found, change in changes.items()
    ]


def _is_table(source: Source) -> bool:
    return named_format(folders.files(source)[0]) == "table"


def _is_tags_table(source: Source) -> bool:
    return _is_table(source) and has_columns(folders.files(source)[0], post_tables.TAG_TABLE)
