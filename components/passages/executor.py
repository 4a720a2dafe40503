"""Runs two Beam stages: one cuts and indexes the posts, and one encodes the passages."""

import functools
import itertools
import json
import logging
import os
from collections.abc import Iterable, Iterator
from typing import Any

import apache_beam as beam
from tfx.types import Artifact

from components import progress
from components.corpus.cache import Cache, name_of, read_table, rows_for, write_table
from components.corpus.corpus import Corpus, Entry
from components.passages import vectors
from components.passages.cutting import cut, with_heading
from components.passages.encoder import pinned
from components.passages.mentions import Mentions, best_uses, own_uses
from components.passages.stored import StoredPassages, use_texts
from components.step import BeamExecutor, counted
from keras_models.encoder.settings import EncoderSettings, RerankerSettings
from keras_models.retrieval.languages import Language
from keras_models.retrieval.records import Use

_LOG = logging.getLogger("clozeflow")


class Executor(BeamExecutor):
    def Do(
        self,
        input_dict: dict[str, list[Artifact]],
        output_dict: dict[str, list[Artifact]],
        exec_properties: dict[str, Any],
    ) -> None:
        settings = json.loads(exec_properties["settings_json"])
        encoder = settings["encoder"] and pinned(EncoderSettings(**settings["encoder"]))
        self._stored = stored = StoredPassages(output_dict["passages"][0].uri)
        corpus, reuse = Corpus(input_dict["corpus"][0].uri), not settings["cold"]
        reranker = settings["reranker"] and pinned(RerankerSettings(**settings["reranker"]))
        stored.write_models(encoder, reranker)
        self._language, recipe = settings["language"], [settings["code"], settings["language"]]
        cuts = {e: _name_of_cuts(corpus, e, recipe) for e in corpus.entries if e.kind == "posts"}
        corpus.cache.lend(stored.uri, cuts.values())
        stored.write_uses(uses := own_uses(corpus.catalogue, self._cut(corpus, cuts, reuse)))
        if encoder:
            recipe = [encoder.model_dump() | {"fine_tune": False}]  # It moves no vector.
            texts, folder = use_texts(corpus.catalogue, uses), f"vectors/{name_of(recipe)}"
            encoded = self._encode(corpus.cache, [*cuts.values()], texts, folder, reuse)
            corpus.cache.lend(stored.uri, [*cuts.values(), *encoded])

    def _cut(self, corpus: Corpus, cuts: dict[Entry, str], reuse: bool) -> list[Use]:
        progress.start(len(cuts), "parts")
        stage = (
            beam.Create(list(cuts.items()))
            | "Cut"
            >> beam.Map(counted, _cut_shard, corpus, self._stored.uri, self._language, reuse)
            | "BestUses" >> beam.CombineGlobally(best_uses)
        )
        return list(map(Use._make, self.result(self._stored.uri, lambda start: start | stage)))

    def _encode(
        self, cache: Cache, cuts: list[str], uses: list[str], folder: str, reuse: bool
    ) -> list[str]:
        count = len(self._stored.table(["place"]))
        _LOG.info(f"Encoding what is new of {count:,} passages and {len(uses):,} uses of entities.")
        progress.start(count + len(uses), "texts")

        def stage(pipeline: beam.Pipeline) -> beam.PCollection:
            tables = pipeline | "Tables" >> beam.Create(list(map(cache.path, cuts)))
            return (
                (
                    tables | "Passages" >> beam.FlatMap(_passage_texts),
                    pipeline | "Uses" >> beam.Create(list(_by_file(uses))),
                )
                | "Texts" >> beam.Flatten()
                | "ByLength" >> beam.GroupByKey()
                | "Encode" >> beam.Map(_encode_file, self._stored.uri, cache, folder, reuse)
                | "Names" >> beam.combiners.ToList()
            )

        names = self.result(self._stored.uri, stage)
        _encoder.cache_clear()
        return names


@functools.lru_cache(maxsize=1)
def _encoder(uri: str) -> Any:
    """A worker loads it once, and only if it needs it."""
    return StoredPassages(uri).encoder()


def _name_of_cuts(corpus: Corpus, entry: Entry, recipe: list[str]) -> str:
    folder = name_of(os.path.dirname(entry.name), recipe)
    return f"passages/{folder}/{name_of(entry.name, corpus.joins(entry).dropped)}.parquet"


def _cut_shard(
    todo: tuple[Entry, str], corpus: Corpus, uri: str, language: Language, reuse: bool
) -> list[Use]:
    """Writes the shard's tables, and returns each entity's best uses in it."""
    entry, name = todo
    shard, cached = corpus.shard(entry), corpus.cache.path(name)
    if reuse and corpus.cache.has(name):
        cuts = read_table(cached)
    else:
        earlier = corpus.cache.before(name) if reuse else None
        cuts = rows_for(shard["made_from"], earlier, lambda new: cut(shard.where(new), language))
        write_table(cached, cuts)
    mentions = Mentions(shard, cuts, corpus.catalogue)
    write_table(StoredPassages(uri).beside(entry.number, name), mentions.table())
    return mentions.uses()


def _passage_texts(path: str) -> Iterator[tuple[str, list[str]]]:
    table = read_table(path, ["heading", "text"]).to_pydict()
    return _by_file(map(with_heading, table["heading"], table["text"]))


def _by_file(texts: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """In groups, since Beam spends its time by the element."""
    groups = itertools.groupby(sorted(texts, key=len), vectors.file_of)
    return ((name, list(group)) for name, group in groups)


def _encode_file(
    todo: tuple[str, Iterable[list[str]]], uri: str, cache: Cache, folder: str, reuse: bool
) -> str:
    file, groups = todo
    texts, encoder = itertools.chain.from_iterable(groups), functools.partial(_encoder, uri)
    return vectors.encode(f"{folder}/{file}", texts, encoder, cache, reuse)
