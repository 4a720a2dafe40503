"""A wiki's aliases and redirects, as synonyms."""

from collections.abc import Iterator

from corpora import folders, storage
from corpora.pages import mediawiki
from corpora.pages.files import is_page
from corpora.pages.site import Site
from corpora.records import WordPair
from corpora.source import Source


def is_wiki(source: Source) -> bool:
    """Whether the source is a folder of pages, or a MediaWiki export."""
    paths = [file.path for file in folders.files(source)]
    has_pages = not storage.is_file(source.path) and sum(map(is_page, paths)) * 2 > len(paths)
    return has_pages or mediawiki.is_export(paths[0])


def read_aliases(source: Source) -> Iterator[WordPair]:
    """Each other name of a page, and the page's entity."""
    site = Site(source)
    for file in folders.files(source):
        if is_page(file.path) and not site.is_private(file.path):
            entity = site.entity(file.path)
            yield from (
                WordPair(name, entity)
                for name in site.aliases(file.path)
                if entity not in ("", name)
            )
        elif mediawiki.is_export(file.path):
            yield from mediawiki.read_redirects(file)
