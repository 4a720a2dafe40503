from hypothesis import given, settings
from hypothesis import strategies as st

from components.corpus.shard import Shard
from components.passages.cutting import PASSAGE_WORDS, cut, with_heading
from corpora.records import Block, Post

PIECES = st.sampled_from(
    ["Word", "word", "ends.", "?", "\n", " ", "  ", "x" * 70, "é", "a b " * 30]
)


def texts(text, **fields):
    return cut(Shard.of([Post("Another post."), Post(text, **fields)]))["text"].to_pylist()[1:]


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(PIECES, max_size=60).map(" ".join))
def test_passages_hold_all_of_the_text_once_and_are_short(text):
    passages = texts(text)
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(0 < len(passage.split()) <= 1.5 * PASSAGE_WORDS for passage in passages)


def test_a_long_section_is_cut_between_sentences():
    text = "This sentence has exactly seven words here. " * 30
    passages = texts(text)
    assert [len(passage.split()) for passage in passages] == [70, 70, 70]


def test_a_heading_with_nothing_under_it_is_still_a_passage():
    assert texts("Leave", title="Leave") == ["Leave"]


def test_the_encoder_reads_the_title_and_the_nearest_heading():
    assert with_heading("Leave > Kinds > Sick", "Rest.") == "Leave > Sick: Rest."
    assert with_heading("", "Rest.") == "Rest."


def test_code_stays_as_it_is_and_with_the_sentence_before_it():
    prose, code = "This sentence has exactly seven words here. " * 7, "  make all\n\n  make test"
    text = f"{prose}Run this:\n{code}\n{prose}"
    block = Block(at := text.index(code), at + len(code), "code")
    assert sum(f"Run this:\n{code}" in passage for passage in texts(text, blocks=(block,))) == 1
    assert texts(code, blocks=(Block(0, len(code), "code"),)) == [code]
