"""Splits the posts into shards, and reads each with the reader for its format."""

from collections.abc import Iterator

from corpora import folders, lines, post_tables, storage
from corpora.pages import mediawiki
from corpora.pages.files import holds_page, is_page
from corpora.pages.page import read_page
from corpora.records import Post, Reject, ThreadTags
from corpora.source import Shard, Source
from corpora.tables import fasttext, json_rows, xml_index, xml_rows
from corpora.tables.rows import table_format
from corpora.threads import digest

SHARD_BYTES = 32 * 2**20
MAX_PLAIN_LINE = 256 * 2**20  # Some corpora, such as text8, are a single line.


def shards(source: Source) -> list[Shard]:
    """Parts that can be read apart: files, and ranges of big uncompressed files of lines."""
    root = folders.root(source)
    stats = {file: storage.stat(file.path) for file in folders.files(source)}
    listing = digest(*(f"{file.path} {stat}" for file, stat in stats.items()))
    found: list[Shard] = []
    for file, (size, _) in stats.items():
        whole = Shard(file, root=root)
        if is_page(file.path) or (not table_format(file) and holds_page(file)):
            found.append(whole._replace(site=source.path, listing=listing))
            continue
        found += _split(whole) if size > SHARD_BYTES else [whole]
        if post_tables.tags_table(file) and table_format(file):
            found.append(whole._replace(is_tags=True))
    return found


def read_posts(shard: Shard) -> Iterator[Post | ThreadTags | Reject]:
    """The shard's posts. Plain text gives one a line."""
    source = shard.source
    if shard.is_tags and (path := post_tables.tags_table(source)):
        return post_tables.read_tags(source, path)
    if is_page(source.path):
        return read_page(shard)
    if mediawiki.is_export(source.path):
        return mediawiki.read_pages(shard)
    if table_format(source):
        return post_tables.read_table(shard)
    if holds_page(source):
        return read_page(shard)
    name, numbered = shard.name, lines.shard_lines(shard, MAX_PLAIN_LINE)
    return (Post(text, id=f"{name}:{at}") for at, line in numbered if (text := line.strip()))


def _split(whole: Shard) -> list[Shard]:
    source = whole.source
    table = table_format(source)
    if table is json_rows.rows:
        has_lines = json_rows.is_line_by_line(source)
    else:
        has_lines = table in (None, fasttext.rows, xml_rows.rows)
    if not has_lines or mediawiki.is_export(source.path):
        return [whole]
    if table is not xml_rows.rows:
        return lines.split(whole, SHARD_BYTES)
    return lines.split(whole, SHARD_BYTES, b"/>") if xml_index.has_a_row_a_line(source) else [whole]
