"""A post's blocks in each markup, and how its spans move with its text."""

import pytest

from corpora.markup.html import from_html, is_html
from corpora.markup.spans import joined, replaced, with_title
from corpora.records import Post

PAGES = {
    "a.md": "# Oil\nCheck it.\n\n- Daily\n\n|Part|Litres|\n|-|-|\n|Pump|2|\n\n"
    "```sh\nif low:\n\n    add <b>\n```\nDone ~~soon~~ now.",
    "a.html": "<h1>Oil</h1>Check it.<ul><li><p>Daily</ul><table><tr><th>Part<th>Litres"
    "<tr><td>Pump<td>2</table><pre>\n<b>if</b> low:<br><br>    add &lt;b&gt;\n</pre>"
    'Done <del>soon</del><span style="text-decoration: line-through;">later</span> now.',
    "a.wiki": "= Oil =\nCheck it.\n* Daily\n{|\n!Part!!Litres\n|-\n|Pump||2\n|}\n"
    "<syntaxhighlight lang=sh>\nif low:\n\n    add <b>\n</syntaxhighlight>\nDone <s>soon</s> now.",
}


def blocks(post):
    return [(kind, post.text[start:end]) for start, end, kind in post.blocks]


@pytest.mark.parametrize("name", PAGES)
def test_every_markup_gives_the_same_blocks(write, posts, name):
    [post] = posts(write(name, PAGES[name]))
    assert blocks(post) == [
        ("heading", "Oil"),
        ("prose", "Check it."),
        ("item", "Daily"),
        ("header", "Part | Litres"),
        ("row", "Pump | 2"),
        ("code", "if low:\n\n    add <b>"),
        ("prose", "Done now."),
    ]
    assert (post.marked, post.description) == ((), "")


def test_confluence_keeps_code_in_a_macro():
    post = from_html(
        '<ac:structured-macro><ac:parameter ac:name="language">sh</ac:parameter>'
        "<ac:plain-text-body><![CDATA[a < b\n  c]]></ac:plain-text-body></ac:structured-macro>"
    )
    assert blocks(post) == [("code", "a < b\n  c")]


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("a.html", "<style>.c1{color:red;text-decoration:line-through}</style>A <span class=c1>b"),
        ("a.md", "A\n\n<del>\n\nb\n\n- c\n\n</del>"),
        ("a.wiki", "A <span style='text-decoration:line-through'>b</span>"),
    ],
)
def test_other_ways_to_strike_words_out(write, posts, name, page):
    assert [post.text for post in posts(write(name, page))] == ["A"]


def test_a_space_starts_code_in_wikitext(write, posts):
    [post] = posts(write("a.wiki", "Run:\n if low:\n   prime\nDone."))
    assert blocks(post) == [("prose", "Run:"), ("code", "if low:\n  prime"), ("prose", "Done.")]


def test_a_tag_that_is_only_talked_about_strikes_nothing(write, posts):
    [post] = posts(write("a.md", "The <s> token starts it."))
    assert post.text == "The <s> token starts it."
    assert not is_html("<s> a sentence </s>")


def test_blocks_move_under_a_title_and_behind_another_text():
    post = with_title("T", joined([Post("plain"), from_html("<li>a</li><pre> b</pre>")]))
    assert blocks(post) == [("heading", "T"), ("item", "a"), ("code", " b")]


def test_spans_move_with_a_replacement():
    post = from_html(
        "<p>Ask <b>bob</b> or <b>the bob desk</b><h2>Key</h2><p>a one<p>two b<p>"
        '<a href="/questions/tagged/oil">oil</a>'
    )
    assert post.text == "Ask bob or the bob desk\nKey\na one\ntwo b\noil"
    post = replaced(post, [(4, 7, "[name]"), (15, 18, "[name]"), (30, 37, "*")])
    assert blocks(post) == [
        ("prose", "Ask [name] or the [name] desk"),
        ("heading", "Key"),
        ("prose", "a * b"),
        ("prose", "oil"),
    ]
    spans = [post.text[start:end] for start, end, _ in post.marked + post.mentions]
    assert spans == ["the [name] desk", "oil"]
    assert post.text[post.sections[0].start :].startswith("Key")


@pytest.mark.parametrize(
    ("name", "matter"),
    [
        ("a.md", "+++\ndraft = true\n+++"),
        ("a.md", "---\npublished: false\n---"),
        ("a.md", "---\nPublish: No\n---"),
        ("a.md", "---\nunlisted: true\n---"),
        ("a.md", "+++\npublishDate = 2999-01-01\n+++"),
        ("a.md", "---\nexpiryDate: 2001-01-01T10:00:00+01:00\n---"),
        ("a.md", '{\n  "draft": true\n}'),
        ("a.rst", ":status: draft\n"),
        ("a.adoc", ":page-draft: true\n"),
        ("_drafts/a.md", ""),
    ],
)
def test_a_draft_is_private_unless_asked_for(write, posts, name, matter):
    [reject] = posts(write(name, f"{matter}\nA secret."))
    assert reject.fault == "private"
    [post] = posts(write(name, f"{matter}\nA secret.", include_private=True))
    assert post.text == "A secret."
