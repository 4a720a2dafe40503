"""Lists of entities, and tables about them: types, facts and co-occurrence counts."""

import contextlib
from collections.abc import Iterator

from corpora import spades
from corpora.lexicons import read_pairs
from corpora.lines import filled_lines, head
from corpora.post_rows.layout import layout_of
from corpora.post_tables import read_span_types
from corpora.records import Fact, Reject, WordPair, entity_name
from corpora.rejects import Malformed, parse_each
from corpora.source import Shard, Source
from corpora.tables.cells import number, word
from corpora.tables.columns import Cells, Columns
from corpora.tables.rows import rows, table_format
from corpora.tables.sample import first_rows, header_of
from corpora.tags import parse_tags

_ENTITY = "entity entities tagname tag tags name"
ENTITIES = Columns({"entity": _ENTITY}, ("entity",), by_position=True)
_SPELLINGS = Columns({"entity": _ENTITY, "spellings": "spellings"}, ("entity", "spellings"))
TYPES = Columns(
    {"entity": f"{_ENTITY} id", "type": "type types category class kind subject"},
    ("entity", "type"),
    by_position=True,
)
FACTS = Columns(
    {
        "subject": "subject head source entity1 s h",
        "relation": "relation predicate property rel p r",
        "object": "object tail target entity2 value o t",
    },
    ("subject", "relation", "object"),
    by_position=True,
)
ENTITY_PAIRS = Columns(
    {
        "context": "context entity1 tag1 first source",
        "answer": "answer entity2 tag2 second target",
        "count": "count weight frequency n",
    },
    ("context", "answer"),
    by_position=True,
)


def read_entities(source: Source) -> Iterator[str | Reject]:
    """One file's names: one a line, or a table's column, as in `Tags.xml`."""
    if not table_format(source):
        return (
            entity_name(line)
            for _, line in filled_lines(source)
            if not line.startswith(("# ", "```"))
        )
    columns = ENTITIES._replace(configured={"entity": next(iter(source.text_columns), None)})
    return parse_each(source.path, rows(Shard(source), columns), _entity)


def read_spellings(source: Source) -> Iterator[WordPair]:
    """Each other spelling and its entity, if a table of entities has a `spellings` column."""
    if not _SPELLINGS.fits(header_of(first_rows(source, ENTITIES))):
        return
    for row in rows(Shard(source), _SPELLINGS):
        with contextlib.suppress(Malformed):  # It is reported where the entities are read.
            if not isinstance(row, Reject) and (named := _entity(row[1])):
                others = parse_tags(row[1].get("spellings"), ",")
                yield from (WordPair(other, named[0]) for other in others)


def read_types(source: Source) -> Iterator[WordPair | Reject]:
    """One file's pairs of an entity and one of its types. Labelled text has them in its spans."""
    if table_format(source) and layout_of(source).is_labelled:
        return read_span_types(source)
    return read_pairs(source, TYPES)


def read_facts(source: Source) -> Iterator[Fact | Reject]:
    """One file's facts."""
    if not table_format(source) and spades.is_fact_file(head(source)):
        return parse_each(source.path, filled_lines(source), spades.fact)
    return parse_each(source.path, rows(Shard(source), FACTS), _fact)


def read_entity_pairs(source: Source) -> Iterator[WordPair | Reject]:
    """One file's counts of an answer with a context entity; 1 where a row gives none."""
    return parse_each(source.path, rows(Shard(source), ENTITY_PAIRS), _counted_pair)


def _entity(cells: Cells) -> list[str]:
    """A row that is commented out has none."""
    return [] if str(cells.get("entity")).startswith("# ") else [word(cells, "entity")]


def _fact(cells: Cells) -> Iterator[Fact]:
    yield Fact(*(word(cells, role) for role in FACTS.required))


def _counted_pair(cells: Cells) -> Iterator[WordPair]:
    count = 1.0 if cells.get("count") in (None, "") else number(cells, "count")
    if count < 0:
        raise Malformed(f"the count {count:g} is negative")
    yield WordPair(word(cells, "context"), word(cells, "answer"), count)
