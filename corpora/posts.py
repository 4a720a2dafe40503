"""Splits the posts into shards, and reads each with the reader for its format."""

from collections.abc import Iterator

from corpora import folders, lines, post_tables, storage
from corpora.formats import LINES, PAGE, TABLE, reader_of
from corpora.masking import masked_errors, masked_records
from corpora.pages.addresses import address
from corpora.records import Post, Reject, ThreadTags
from corpora.source import Shard, Source
from corpora.tables import annif, fasttext, json_rows, xml_index, xml_rows
from corpora.tables.rows import table_format
from corpora.threads import digest

SHARD_BYTES = 32 * 2**20


def shards(source: Source) -> list[Shard]:
    """Parts that can be read apart: files, and ranges of big uncompressed files of lines."""
    root = folders.root(source)
    stats = {file: storage.stat(file.path) for file in folders.files(source)}
    listing = digest(*(f"{file.path} {stat}" for file, stat in stats.items()))
    found: list[Shard] = []
    for file, (size, _) in stats.items():
        reader, file = reader_of(file)
        whole = Shard(file, root=root)
        if reader is PAGE:
            whole = whole._replace(site=source.path, listing=listing)
        found += _split(whole) if size > SHARD_BYTES and reader in (TABLE, LINES) else [whole]
        if reader is TABLE and post_tables.tags_table(file):
            found.append(whole._replace(is_tags=True))
    return found


def read_posts(shard: Shard) -> Iterator[Post | ThreadTags | Reject]:
    """The shard's posts. Every post leaves the readers here, and is masked."""
    with masked_errors(shard.source.path):
        reader, source = reader_of(shard.source)
        if shard.is_tags and (path := post_tables.tags_table(source)):
            records: Iterator[Post | ThreadTags | Reject] = post_tables.read_tags(source, path)
        else:
            records = reader.read(shard._replace(source=source))
    masked = masked_records(records, source.path, source.mask or reader.mask)
    return (_addressed(base, record) for record in masked) if (base := source.base_url) else masked


def _addressed(base_url: str, record: Post | ThreadTags | Reject) -> Post | ThreadTags | Reject:
    if isinstance(record, Post) and record.id and not record.url:
        return record._replace(url=address(base_url, record))
    return record


def _split(whole: Shard) -> list[Shard]:
    source = whole.source
    table = table_format(source)
    if table is json_rows.rows:
        has_lines = json_rows.is_line_by_line(source)
    else:
        has_lines = table in (None, annif.rows, fasttext.rows, xml_rows.rows)
    if not has_lines:
        return [whole]
    if table is not xml_rows.rows:
        return lines.split(whole, SHARD_BYTES)
    return lines.split(whole, SHARD_BYTES, b"/>") if xml_index.has_a_row_a_line(source) else [whole]
