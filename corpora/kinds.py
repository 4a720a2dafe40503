"""Tells what a file holds from its columns, its shape and its name."""

import re
from collections import Counter
from itertools import islice

from corpora import (
    archives,
    entities,
    folders,
    judgements,
    lexicons,
    ppdb,
    questions,
    spades,
    word_tests,
    wordnet,
)
from corpora.conversations import slack
from corpora.formats import named_format
from corpora.lines import head
from corpora.pages.files import is_page
from corpora.post_rows.columns import post_columns
from corpora.post_rows.layout import layout_of
from corpora.records import BLANK, Question, Reject
from corpora.source import Shard, Source
from corpora.storage import plain_name
from corpora.tables import delimited, workbook
from corpora.tables.columns import Columns, MissingColumn
from corpora.tables.rows import FORMATS, rows, table_format
from corpora.text_files import markup_of
from corpora.vector_files import vector_length

_BY_COLUMNS = {
    "analogy": word_tests.ANALOGIES,
    "similarity": word_tests.SIMILARITY,
    "facts": entities.FACTS,
    "synonyms": lexicons.SYNONYMS,
    "lexicon": lexicons.PAIRS,
    "types": entities.TYPES,
    "entities": entities.ENTITIES,
}
_BY_NAME = {
    "lexicon": "ppdb|lexicon|paraphrase|thesaurus|wordnet|framenet|synonym",
    "types": "(?<![a-z])types?(?![a-z])",
    "entities": "entities|candidates",
}
_FUNCTION_WORDS = {"the", "a", "of", "is", "and", "to", "in"}
_SPOKEN = {"yes", "you", "your", "we", "our", "is", "are", "can", "will", "not", "please"}
_UNSPACED = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]++")
_SAMPLE_LINES = 300


def kind_of(source: Source) -> str:
    """What the source's first file holds.

    Returns:
        "posts", "questions", "lexicon", "synonyms", "entities", "types", "facts", "similarity",
        "analogy" or "vectors". A file that is none of the others is taken for posts.
    """
    source = folders.files(source)[0]
    if wordnet.is_wordnet(source.path):
        return "lexicon"
    if not is_page(source.path) and not slack.is_export(source) and _holds_vectors(source):
        return "vectors"
    named = named_format(source)
    # A list's comments look like Markdown's headings.
    if named not in (None, "table") or (not named and markup_of(source) not in (None, "markdown")):
        return "posts"
    if not table_format(source) and spades.is_fact_file(head(source)):
        return "facts"
    if _holds_rules(source):
        return "lexicon"
    if table := table_format(source):
        by_columns = _by_columns(source)
        if by_columns or table not in (delimited.rows, workbook.rows):
            return by_columns or "posts"
        return _by_shape(source, "\t,;")
    return "lexicon" if ppdb.is_ppdb(head(source)) else _by_shape(source, "\t ")


def _holds_vectors(source: Source) -> bool:
    return archives.suffix(source.path) not in FORMATS and bool(vector_length(source))


def has_columns(source: Source, columns: Columns) -> bool:
    """Whether the table's header names the required columns."""
    try:
        first = islice(rows(Shard(source), columns._replace(by_position=False)), 20)
        return any(not isinstance(row, Reject) for row in first)
    except MissingColumn:
        return False


def _by_columns(source: Source) -> str | None:
    if has_columns(source, judgements.REQUESTS) or _holds_questions(source):
        return "questions"
    layout = layout_of(source)
    is_nested = any("." in layout.roles.get(role, "") for role in ("text", "title"))
    roles = layout.roles.keys()
    is_tickets = "replies" in roles or ("title" in roles and bool(roles & {"text", "tags"}))
    if is_nested or is_tickets or layout.is_labelled:
        return (
            "posts" if layout.roles.keys() & {"text", "title"} or layout.guess else _listed(source)
        )
    return "posts" if has_columns(source, post_columns(source)) else _listed(source)


def _listed(source: Source) -> str | None:
    return next((kind for kind, known in _BY_COLUMNS.items() if has_columns(source, known)), None)


def _holds_rules(source: Source) -> bool:
    """Whether it is a Solr synonym file. A list of names, or short prose, has commas too."""
    rules = lexicons.solr_rules(source)
    if any("=>" in rule for rule in rules) or named_kind(source) == "lexicon":
        return bool(rules)
    is_listed = _most(["," in rule and rule[-1] not in ".?!" for rule in rules])
    words = {word for rule in rules for word in rule.lower().split()}
    return is_listed and not named_kind(source) and not words & {"the", "is", "a"}


def named_kind(source: Source) -> str | None:
    """The kind of list that the file's name suggests, if any."""
    name = plain_name(source.path)
    return next((kind for kind, hint in _BY_NAME.items() if re.search(hint, name)), None)


def lacks_spaces(text: str) -> bool:
    """Whether the text is sentences in a script, such as Chinese or Thai, that parts no words."""
    runs = [len(run) for run in _UNSPACED.findall(text)]
    is_prose = any(mark in text for mark in "。！？") or sum(runs) > 10 * len(runs)
    return is_prose and sum(runs) * 2 > len("".join(text.split()))


def _holds_questions(source: Source) -> bool:
    share = share_of_names(source)
    return share is not None and share > 0.8


def share_of_names(source: Source) -> float | None:
    """How many of a table's answers are names, or None if it has no questions with answers.

    Questions that names answer are to train on. With whole answers they are an FAQ, and so posts.
    """
    if not has_columns(source, questions.question_columns(source)):
        return None
    asked = [row for row in islice(questions.read(source), 100) if isinstance(row, Question)]
    if any(BLANK in q.text or (not q.answer and (q.sources or q.holds)) for q in asked):
        return 1.0
    named = Columns({"text": "question query", "answer": "answer answers"}, ("text", "answer"))
    if not asked or not has_columns(source, named):
        return None
    are_names = [_is_name(question.answer) for question in asked if question.answer]
    return sum(are_names) / len(are_names) if are_names else 1.0


def _is_name(answer: str) -> bool:
    words = answer.replace(",", "").split("-")
    is_sentence = answer[-1] in ".!?>" or (len(words) > 1 and not _SPOKEN.isdisjoint(words))
    return len(answer) < 60 and len(words) <= 6 and not is_sentence


def _by_shape(source: Source, delimiters: str) -> str:
    """The kind of a file with no header that we know."""
    start = workbook.as_text(source) if table_format(source) is workbook.rows else head(source)
    lines = [line.strip() for line in start.split("\n")]
    lines = [line for line in lines if line and not line.startswith(("# ", "```"))][:_SAMPLE_LINES]
    body = [line for line in lines if not line.startswith(": ")]
    delimiter = next((mark for mark in delimiters if _most([mark in line for line in body])), None)
    table = [line.split(delimiter) if delimiter else [line] for line in body]
    name, named = plain_name(source.path), named_kind(source)
    if _most([len(row) == 4 for row in table]) and (len(body) < len(lines) or "analog" in name):
        return "analogy"
    if _most([len(row) == 3 and bool(re.fullmatch(r"-?[\d.,]+", row[2])) for row in table]):
        return "similarity"
    if _most([len(line.split()) > 7 and bool(re.search(r"[.?!,] ", line)) for line in body]):
        return "posts"
    if named or lacks_spaces(start):
        return named or "posts"
    if delimiter == " ":
        return "lexicon" if _is_word_list(table) else "posts"
    if not _most(
        [all(len(cell.split()) <= 4 and len(cell) < 200 for cell in row) for row in table]
    ):
        return "posts"
    if _most([len(row) == 2 for row in table]):
        # Types are few, and each is shared by many entities.
        return "types" if len({row[-1] for row in table}) * 3 < len(table) else "lexicon"
    if _most([len(row) == 3 for row in table]):
        return "facts"
    return "entities" if delimiter is None else "posts"


def _is_word_list(table: list[list[str]]) -> bool:
    """In prose, whatever its language, some words come up in line after line."""
    lines_with = Counter(word for row in table for word in set(row))
    commonest = lines_with.most_common(1)[0][1]
    prose = sum(bool(_FUNCTION_WORDS & set(row)) or row[-1][-1] in ".?!" for row in table)
    return len(table) >= 20 and max(commonest, prose) * 10 <= len(table)


def _most(checks: list[bool]) -> bool:
    return sum(checks) > 0.8 * len(checks)
