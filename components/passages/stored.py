"""The `passages` artifact: tables of passages, the entities' uses, and the vectors of both."""

import os
from functools import cached_property

import pyarrow as pa

from components.corpus.cache import Cache, read_table, used_by
from components.passages.vectors import Vectors
from corpora import storage
from keras_models.catalogue import Catalogue
from keras_models.encoder.model import SentenceEncoder
from keras_models.encoder.settings import EncoderSettings, RerankerSettings
from keras_models.retrieval.records import PASSAGES, Use


class StoredPassages:
    """Reads and writes the folder.

    A shard's passages are in two tables. That which depends on its text alone is in the cache, as
    the vectors are. That of its entities and its split is here, and is named for the other.
    """

    def __init__(self, uri: str) -> None:
        self.uri, self._tables = uri, os.path.join(uri, "tables")
        self._uses, self._about = os.path.join(uri, "uses.json"), os.path.join(uri, "about.json")

    def beside(self, number: int, cuts: str) -> str:
        """Where the second table of a shard goes, whose first has this name in the cache."""
        return os.path.join(self._tables, f"{number:06}-{cuts.replace('/', '-')}")

    def table(self, columns: list[str] | None = None) -> pa.Table:
        """All the passages, in the order of their posts."""
        columns, cache, parts = columns or PASSAGES.names, Cache.of(self.uri), []
        for path in storage.listed(self._tables):
            cuts = cache.path("/".join(os.path.basename(path).split("-")[1:]))
            parts.append(
                side_by_side(read_table(cuts, columns), read_table(path, columns), columns)
            )
        return pa.concat_tables(parts or [PASSAGES.empty_table().select(columns)])

    def write_uses(self, uses: list[Use]) -> None:
        storage.write_json(self._uses, uses)

    def uses(self) -> list[Use]:
        return list(map(Use._make, storage.read_json(self._uses)))

    def write_models(
        self, encoder: EncoderSettings | None, reranker: RerankerSettings | None
    ) -> None:
        models = {"encoder": encoder, "reranker": reranker}
        storage.write_json(self._about, {n: own and own.model_dump() for n, own in models.items()})

    @cached_property
    def reranker_settings(self) -> RerankerSettings | None:
        settings = storage.read_json(self._about)["reranker"]
        return settings and RerankerSettings(**settings)

    @cached_property
    def encoder_settings(self) -> EncoderSettings | None:
        """With the exact revision that was used."""
        settings = storage.read_json(self._about)["encoder"]
        return settings and EncoderSettings(**settings)

    def encoder(self) -> SentenceEncoder | None:
        """The one that made the vectors."""
        settings = self.encoder_settings
        return SentenceEncoder.from_pretrained(settings) if settings else None

    def vectors(self) -> Vectors:
        cache = Cache.of(self.uri)
        return Vectors(
            [cache.path(name) for name in used_by(self.uri) if name.startswith("vectors/")]
        )


def use_texts(catalogue: Catalogue, uses: list[Use]) -> list[str]:
    """The uses as the encoder reads them."""
    return [use.with_name(catalogue.entities[use.entity].phrase) for use in uses]


def side_by_side(
    cuts: pa.Table, mentions: pa.Table, columns: list[str] = PASSAGES.names
) -> pa.Table:
    """A shard's two tables as one."""
    own = {name: (cuts if name in cuts.column_names else mentions)[name] for name in columns}
    return pa.table(own, pa.schema(map(PASSAGES.field, columns)))
