"""The choice of a reader, for files whose names say only that they are text."""

import pytest

from corpora.errors import InputError
from corpora.formats import LINES, PAGE, reader_of
from corpora.source import Source
from corpora.survey import survey

RST = "Booking\n=======\n\nHold a seat.\n\n.. note::\n\n   It lasts ten minutes.\n"
MARKDOWN = "# Booking\n\nHold a seat.\n\n## Paying\n\nPay on board.\n"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("rst", RST),
        ("rst", "=======\nBooking\n=======\n\nHold a seat.\n"),
        ("markdown", MARKDOWN),
        ("asciidoc", "= Booking\n:toc:\n\nHold a seat.\n\n== Paying\n\nPay on board.\n"),
        ("html", "<!DOCTYPE html>\n<p>Hold a seat.</p>\n"),
    ],
)
def test_a_document_is_a_page(write, markup, text):
    source = write("a.txt", text)
    reader, settled = reader_of(source)
    assert (reader, settled.format, survey([source])[0].kind) == (PAGE, markup, "posts")


@pytest.mark.parametrize(
    "text",
    [
        "One line.\nAnother line.\n",
        " = Booking = \n\nHold a seat .\n\n = = Paying = = \n\nPay on board .\n",
        "# a comment\nOne line.\n",
        "Title\n-----\n" + "A line of a long corpus.\n" * 300,
    ],
    ids=["plain", "headings of a corpus", "comment", "one underline"],
)
def test_a_plain_corpus_is_a_post_a_line(write, text):
    assert reader_of(write("a.txt", text))[0] is LINES


def test_a_manuals_page_with_no_markup_is_a_page_too(write, posts, tmp_path):
    for name in "abc":
        write(f"{name}.txt", MARKDOWN)
    write("d.txt", "One line.\nAnother line.\n")
    assert [post.id for post in posts(Source(path=str(tmp_path)))] == [f"{n}.txt" for n in "abcd"]


def test_the_key_settles_what_is_unclear(write, posts):
    text = "\\section{Booking}\nHold a seat.\n"
    with pytest.raises(InputError, match=r'with "lines" as a post a line.*format = "text"'):
        posts(write("a.tex", text))
    assert len(posts(write("a.tex", text, format="lines"))) == 2
    assert len(posts(write("a.tex", text, format="text"))) == 1
    assert len(posts(write("a.csv", "text\nOne\n", format="lines"))) == 2
    assert len(posts(write("a.dat", "text\nOne\n", format="table"))) == 1


def test_init_says_that_it_guesses(write, posts, monkeypatch, caplog):
    monkeypatch.setattr("corpora.text_files._MAX_PAGE", 20)
    source = write("a.txt", MARKDOWN)
    with pytest.raises(InputError, match="very long for one page"):
        posts(source)
    [found] = survey([source])
    assert (found.source.format, "a guess" in caplog.text) == ("markdown", True)
