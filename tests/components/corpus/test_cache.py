"""What is taken over from an earlier table is what would have been made."""

import random

import numpy as np
import pyarrow as pa
import pytest

from components.corpus.cache import Cache, read_table, rows_for, write_table
from components.corpus.records import Record, as_shard
from components.corpus.shard import Shard
from components.example_gen.parts import store
from components.passages.cutting import cut
from corpora.markup.cell import from_cell
from corpora.markup.spans import with_title
from corpora.records import Post


def test_only_the_new_keys_are_made_and_each_may_have_any_number_of_rows():
    asked = []

    def table(keys, earlier=None):
        def make(is_new):
            asked.append(new := [key for key, own in zip(keys, is_new, strict=True) if own])
            rows = [(row, f"{key}.{n}") for row, key in enumerate(new) for n in range(key % 3)]
            schema = pa.schema({"row": pa.int64(), "name": pa.string()})
            return pa.Table.from_pylist([{"row": r, "name": n} for r, n in rows], schema)

        return rows_for(np.array(keys), earlier, make)

    found = table([8, 2, 3, 1, 2], table([2, 2, 3, 4, 1]))
    assert found["name"].to_pylist() == ["8.0", "8.1", "2.0", "2.1", "1.0", "2.0", "2.1"]
    assert found["row"].to_pylist() == [0, 0, 1, 1, 3, 4, 4]
    assert table([1], found)["name"].to_pylist() == ["1.0"]
    assert asked[1:] == [[8, 3], []]  # Nothing shows that a key has no rows.


def made_up(chance):
    def words():
        some = ["sbt", "Node.js", "well-known", "It's", "größer", "(x).", f"w{chance.random()}"]
        return " ".join(chance.choices(some, k=chance.choice([1, 5, 120])))

    shapes = [
        "<p>{}:</p>",
        "<h2>{}</h2>",
        "<pre> {}\n  end</pre>",
        "<ul><li>{}</li></ul>",
        "<table><tr><th>{}</th></tr></table>",
        "<table><tr><td>{}</td></tr></table>",
        '<p>See <a href="/questions/tagged/sbt">{}</a>. Or not.</p>',
    ]
    html = "".join(chance.choice(shapes).format(words()) for _ in range(chance.randint(1, 3)))
    return with_title(chance.choice(["", "A title"]), from_cell(html))


@pytest.mark.parametrize("seed", range(4))
def test_a_shard_and_its_passages_are_the_same_whatever_came_before(seed, tmp_path):
    def stored(table):
        write_table(path := str(tmp_path / "table"), table)
        return read_table(path)

    def made(posts, tokens=None, cuts=None):
        shard = Shard(stored(as_shard(list(map(Record, posts)), tokens).table))
        return shard.table, stored(
            rows_for(shard["made_from"], cuts, lambda new: cut(shard.where(new)))
        )

    chance = random.Random(seed)
    old = [made_up(chance) for _ in range(40)]
    added = [made_up(chance) for _ in range(3 * seed)]
    new = chance.choices(old, k=30) + added
    chance.shuffle(new)
    for updated, cold in zip(made(new, *made(old)), made(new), strict=True):
        assert updated.to_pylist() == cold.to_pylist()


def test_an_edit_tokenises_one_post_and_leaves_none_of_the_old_words(tmp_path, monkeypatch):
    def run(*texts):
        return cache.path(store([Record(Post(text)) for text in texts], cache, ""))

    cache, read, tokenised = Cache(str(tmp_path)), [], Shard._tokenised
    run("Opening.", "A secret.", "Last.")
    monkeypatch.setattr(Shard, "_tokenised", lambda own: read.append(own.text) or tokenised(own))
    tokens = read_table(run("Opening.", "A rumour.", "Last."))["tokens"].combine_chunks()
    assert read == ["A rumour.\n"]
    assert sorted(tokens.values.dictionary.to_pylist()) == [".", "a", "last", "opening", "rumour"]
