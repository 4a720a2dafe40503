"""A few megabytes of posts, with their sentences and tokens: one Parquet file of the corpus."""

import json
import typing
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import TypeAdapter

from components.corpus.cache import key_of, rows_for
from components.corpus.tokens import Tokens, coded, covered, owners, splits_of
from corpora.records import Post
from keras_models.text.sentences import sentence_starts

_SCALARS = {int: pa.int32(), bool: pa.bool_(), float: pa.float64()}
_POSTS = TypeAdapter(list[Post])


class Spans(NamedTuple):
    """Characters `start[i]` up to `end[i]` of a shard's `text`, each with its entity or kind."""

    start: np.ndarray
    end: np.ndarray
    label: np.ndarray


class Shard:
    """A table with a row for each post. Every place is counted over the whole shard.

    It has a column for each field of `Post`, and these: `tokens`; `offsets`, the character at which
    each token starts; and `sentences`, the token at which each starts. A line of code counts as a
    sentence. None of them depends on the entities. `rows_for` and `records.py` add more columns.
    """

    def __init__(self, table: pa.Table) -> None:
        self.table = table

    @classmethod
    def of(
        cls, posts: Sequence[Post], earlier: pa.Table | None = None, **columns: pa.Array
    ) -> Self:
        """Tokenises the posts, but for those that an `earlier` shard's table has."""
        fields = typing.get_type_hints(Post)
        values = list(zip(*posts, strict=True)) or [()] * len(fields)
        own = {
            name: array(column, _arrow_type(kind))
            for (name, kind), column in zip(fields.items(), values, strict=True)
        }
        read, keys = cls(pa.table(own)), np.fromiter(map(_key, posts), np.int64, len(posts))
        added = rows_for(keys, earlier, lambda is_new: read.where(is_new)._tokenised())
        own |= columns | {name: added[name] for name in added.column_names}
        if earlier:  # Its dictionary has the words of posts that are gone.
            shard = cls(pa.table(own))
            own["tokens"] = _token_lists(shard.tokens, shard.rows)
        return cls(pa.table(own))

    def _tokenised(self) -> pa.Table:
        links, code = self.spans("mentions"), self.code
        tokens = Tokens.of(self.text, np.append(links.start, links.end))
        breaks = np.array(sentence_starts(self.text, zip(code.start, code.end, strict=True)), int)
        breaks = breaks[~covered(links.start + 1, links.end, len(self.text) + 1)[breaks]]
        rows = tokens.at(self.starts)
        sentences = np.setdiff1d(np.append(tokens.at(breaks), rows), rows[-1])
        offsets = tokens.starts - np.repeat(self.starts[:-1], np.diff(rows))
        columns = {
            "tokens": _token_lists(tokens, rows),
            "offsets": pa.ListArray.from_arrays(rows, offsets.astype(np.int32)),
            "sentences": pa.ListArray.from_arrays(
                np.searchsorted(sentences, rows),
                (sentences - rows[owners(rows, sentences)]).astype(np.int32),
            ),
        }
        return pa.table(columns)

    @classmethod
    def joined(cls, shards: Iterable[Self]) -> Self:
        tables = [shard.table for shard in shards]
        return cls(pa.concat_tables(tables)) if tables else cls.of([])

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.table[column].to_numpy()

    def where(self, wanted: np.ndarray) -> Self:
        return self if wanted.all() else type(self)(self.table.filter(wanted))

    def posts(self) -> list[Post]:
        return _POSTS.validate_python(self.table.select(Post._fields).to_pylist())

    @cached_property
    def is_definition(self) -> np.ndarray:
        return (self["defines"] != "") & ~self["is_page"]

    @cached_property
    def text(self) -> str:
        """The posts' texts, each with a line break after it."""
        return "\n".join([*self.table["text"].to_pylist(), ""])

    @cached_property
    def starts(self) -> np.ndarray:
        """The character at which each post starts, and at which the last one ends."""
        return splits_of(pc.utf8_length(self.table["text"]).to_numpy() + 1)

    @cached_property
    def tokens(self) -> Tokens:
        lists, offsets = self.lists("tokens")[0], self.lists("offsets")[0].to_numpy()
        # The rows that `where` has left out must leave no word behind.
        used = np.bincount(ids := lists.indices.to_numpy(), minlength=len(lists.dictionary)) > 0
        words, renumbered = coded(lists.dictionary.filter(used))
        starts = offsets + np.repeat(self.starts[:-1], np.diff(self.rows))
        return Tokens(words, renumbered[(np.cumsum(used) - 1)[ids]], starts)

    @cached_property
    def rows(self) -> np.ndarray:
        """The token at which each post starts, and at which the last one ends."""
        return self.lists("offsets")[1]

    @cached_property
    def sentences(self) -> np.ndarray:
        """The token at which each sentence starts, and at which the last one ends."""
        firsts, splits = self.lists("sentences")
        starts = firsts.to_numpy() + np.repeat(self.rows[:-1], np.diff(splits))
        return np.append(starts, self.rows[-1])

    @cached_property
    def code(self) -> Spans:
        blocks = self.spans("blocks")
        return Spans._make(column[blocks.label == "code"] for column in blocks)

    def is_prose(self, tokens: Tokens) -> np.ndarray:
        """Which tokens of the text are outside its code blocks."""
        return ~covered(tokens.at(self.code.start), tokens.at(self.code.end), len(tokens.ids))

    def spans(self, column: str) -> Spans:
        """The `mentions`, `marked` or `blocks` of all the posts."""
        values, splits = self.lists(column)
        start, end, label = (field.to_numpy(zero_copy_only=False) for field in values.flatten())
        shift = np.repeat(self.starts[:-1], np.diff(splits))
        return Spans(start + shift, end + shift, label)

    def lists(self, column: str) -> tuple[pa.Array, np.ndarray]:
        """A column of lists as all their values, and where each list starts."""
        lists = self.table[column].combine_chunks()
        return lists.flatten(), splits_of(lists.value_lengths().to_numpy())


def _key(post: Post) -> int:
    """Of all that its tokens and its passages depend on."""
    return key_of(json.dumps([post.text, post.title, post.mentions, post.sections, post.blocks]))


def _token_lists(tokens: Tokens, rows: np.ndarray) -> pa.Array:
    words = pa.DictionaryArray.from_arrays(tokens.ids, pa.array(tokens.words, pa.string()))
    return pa.ListArray.from_arrays(rows, words)


def array(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:  # JSON can spell half of a surrogate pair, and UTF-8 cannot.
        return pa.array(_encodable(values), kind)


def _encodable(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    return tuple(map(_encodable, value)) if isinstance(value, tuple | list) else value


def _arrow_type(kind: Any) -> pa.DataType:
    if typing.get_origin(kind) is tuple:
        return pa.list_(_arrow_type(typing.get_args(kind)[0]))
    if hasattr(kind, "_fields"):
        fields = typing.get_type_hints(kind).items()
        return pa.struct([(name, _arrow_type(inner)) for name, inner in fields])
    return _SCALARS.get(kind, pa.string())
