import itertools

import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from components.corpus.cache import read_table, write_table
from components.corpus.documents import Documents
from components.corpus.records import Record, as_shard, question_records, questions_in
from components.corpus.shard import Shard
from corpora.records import Block, Mention, Post, Question
from keras_models.catalogue import Catalogue, Entity
from keras_models.text.names import NameFinder
from keras_models.text.reading import read_tokens
from keras_models.text.sentences import split_sentences

NAMES = Catalogue(["visual studio", "c#", "x", "y", "acme"], ["m.1", "m.2", "m.3"])
PIECES = [*"aB +#.-'s\n\t\xa0é\u0301ﬁ¨…_\x02", "Visual", " studio", "C#", ". ", "e.g. "]


def shown(shard, catalogue=NAMES):
    """The first post's sentences, with each link in brackets, and those links' entities."""
    documents = Documents(shard, catalogue)
    words = documents.text(0, documents.rows[1])
    for first, last, _ in zip(*documents.links, strict=True):
        words[first] = "<" + words[first]
        words[last - 1] += ">"
    lines = " ".join(words).removesuffix(" @end").split(" @end ")
    return lines, [documents.names[entity] for entity in documents.links.entity]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), min_size=1))
def test_the_tokens_and_names_are_those_of_the_saved_models_ops(texts):
    documents = Documents(Shard.of(list(map(Post, texts))), NAMES)
    plain = tf.strings.regex_replace(texts, "\x02", " ")
    expected = read_tokens(split_sentences(plain), NameFinder(NAMES.spellings))
    rows = zip(expected.words.to_list(), expected.entities.to_list(), strict=True)
    for (first, last), row in zip(itertools.pairwise(documents.rows), rows, strict=True):
        pairs = [(word.decode(), name.decode()) for word, name in zip(*row, strict=True)]
        closed = zip(pairs, [("@end", ""), *pairs], strict=False)
        sentences = [pair for pair, before in closed if (pair[0], before[0]) != ("@end", "@end")]
        named = [[*documents.names, ""][entity] for entity in documents.entities[first:last]]
        assert list(zip(documents.text(first, last), named, strict=True)) == sentences


def test_each_token_knows_where_it_is_written():
    shard = Shard.of([Post("x"), Post("(Cafe\u0301, ﬁle) it’s\xa0日本 C++.")])
    tokens = shard.tokens
    assert [shard.text[start] for start in tokens.starts] == [*"x(C,ﬁ)i’日C."]


def test_abbreviations_and_links_do_not_end_a_sentence():
    text = "Use e.g. Sbt. It is by Acme Ltd! Tools! ok? J. Doe\n\nsays so."
    assert shown(Shard.of([Post(text, mentions=(Mention(23, 38, "acme"),))])) == (
        ["use e.g . sbt .", "it is by <acme ltd ! tools> ! ok ?", "j . doe", "says so ."],
        ["acme"],
    )


def test_a_link_that_overlaps_another_or_has_no_entity_is_plain_text():
    links = (Mention(0, 1, "unlisted"), Mention(5, 8, "x"), Mention(7, 8, "y"))
    assert shown(Shard.of([Post("a\x02b\x03 c d", mentions=links)])) == (["a b <c d>"], ["x"])


def test_code_has_tokens_but_is_no_sentence_for_words_or_blanks():
    text = "Run acme like so now:\n  acme up. Then acme down\n\n  done\nThat is all."
    code = Block(text.index("  acme"), text.index("\nThat"), "code")
    shard = Shard.of([Post(text, blocks=(code,))])
    assert np.diff(shard.sentences).tolist() == [6, 6, 1, 4]
    assert shown(shard)[0] == ["run acme like so now :", "that is all ."]
    documents = Documents(shard, NAMES)
    assert [q.text for q in documents.questions(documents.blanks)] == ["run _blank_ like so now :"]


def test_a_page_that_is_named_by_a_common_word_is_mentioned_only_by_links():
    post = Post("See if here, if you like.", mentions=(Mention(4, 6, "if"),))
    documents = Documents(Shard.of([post]), Catalogue([Entity("if", is_common_word=True)]))
    assert documents.mentions.first.tolist() == [1]


def test_a_question_holds_its_answer_as_a_link():
    run = [Question("_blank_ is\nfine", ("a",), "x"), Question("x is _blank_", ("a",), "y")]
    shard = as_shard(list(question_records(run)))
    assert shown(shard) == (["<x> is", "fine", "x is <y>"], ["x", "y"])
    assert (shard.posts()[0].tags, questions_in(shard)) == (("a",), run)


def test_entities_in_the_sentence_become_links_instead_of_context():
    mentions = (Mention(0, 2, "m.1"), Mention(21, 24, "m.3"))
    question = Question("DC hosts _blank_ and AAA", ("m.1", "m.3"), "m.2", mentions, "The Union")
    shard = as_shard(list(question_records([question])))
    assert shown(shard) == (["<dc> hosts <the union> and <aaa>"], ["m.1", "m.2", "m.3"])
    assert shard.posts()[0].tags == ()


def test_consecutive_questions_with_one_context_share_a_row():
    contexts = [("a",), ("a",), ("b",), (), (), ("a",)]
    rows = question_records(Question("_blank_", context, "x") for context in contexts)
    assert [len(row.questions) for row in rows] == [2, 1, 1, 1, 1]


@pytest.mark.parametrize("wanted", [[True, True], [False, True], [False, False]])
def test_a_stored_shard_gives_its_posts_back_and_no_word_of_those_left_out(tmp_path, wanted):
    posts = [
        Post("Secret words", thread="s"),
        Post("é\ud800\n", ("a",), (Mention(0, 1, "e"),), "t"),
    ]
    write_table(path := str(tmp_path / "shard"), as_shard(list(map(Record, posts))).table)
    shard = Shard(read_table(path)).where(np.array(wanted))
    posts[1] = posts[1]._replace(text="é?\n")
    assert shard.posts() == list(itertools.compress(posts, wanted))
    assert shard.tokens.words == ["secret", "words"] * wanted[0] + ["é", "?"] * wanted[1]
    assert Documents(shard, NAMES).rows[-1] == 3 * sum(wanted)
