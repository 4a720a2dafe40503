import pytest

from corpora.markup.html import from_html, is_html
from corpora.records import Reject
from corpora.source import Source


def links(post):
    return [(post.text[start:end], entity) for start, end, entity in post.mentions]


def test_html_becomes_a_line_a_block():
    post = from_html(
        "<h1>Maps</h1><p>A <em>very</em>\nlong&nbsp;<code>Map&lt;K&gt;</code>s<br>end<!--no--></p>"
        "<pre><code>x = 1</code></pre>after<script>f()</script><ul><li>a</li><li>b</li></ul>"
    )
    assert post.text == "Maps\nA very long Map<K>s\nend\nx = 1\nafter\na\nb"


def test_a_link_to_a_tag_is_a_mention():
    post = from_html('<p>See <a href="/questions/tagged/c%23">C#</a>, <a href="/q/1">this</a></p>')
    assert (post.text, links(post)) == ("See C#, this", [("C#", "c#")])


def test_prose_about_markup_is_not_html():
    assert not is_html("Use List<T> if a < b, and the <p> element.")
    assert is_html("Use <code>List</code>.")


def test_markdown(write, posts):
    page = """---
Title: Build tools
tags: [Scala, build tool, 3.10, no]
---
Use [[sbt]] or
[[tools/Apache Maven#Goals|Maven]], not `[[this]]`. ![[logo.png]]

```sh
sbt run
```

- R&D at [[AT&T]]
"""
    [post] = posts(write("page.md", page))
    assert post.text == "Build tools\nUse sbt or Maven, not [[this]].\nsbt run\nR&D at AT&T"
    assert post.tags == ("scala", "build-tool", "3.10", "no")
    assert links(post) == [("sbt", "sbt"), ("Maven", "apache-maven"), ("AT&T", "at&t")]


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("a.md", '+++\ntitle = "T"\ntags = ["a", "b"]\n+++\n# T\nSee [[x]].'),
        ("a.txt", "---\r\ntitle: T\r\ntags:\r\n  - a\r\n  - '#b'\r\n---\r\nSee [[x]].\r\n"),
        (
            "a.html",
            '<title>T</title><meta name="Keywords" content="a, b"><nav>Home</nav>See [[x]].',
        ),
    ],
)
def test_titles_and_tags_of_other_pages(write, posts, name, page):
    [post] = posts(write(name, page))
    assert (post.text, post.tags, links(post)) == ("T\nSee x.", ("a", "b"), [("x", "x")])


def test_a_folder_is_read_at_any_depth_and_says_what_it_leaves_out(write, posts, tmp_path, caplog):
    write("a.md", "One.")
    write("deep/b.txt", "Two.\nThree.")
    write("deep/logo.png", b"\x89PNG\0")
    write("empty.md", "")
    write(".git/HEAD", "ref")
    assert [post.text for post in posts(Source(path=str(tmp_path)))] == ["One.", "Two.", "Three."]
    assert "left out 2 files that are empty" in caplog.text


@pytest.mark.parametrize(
    ("name", "page", "reason"),
    [
        ("a.md", "---\ntags: [a\n---\nText.", "front matter"),
        ("a.md", ">" * 200 + " deep", "nested more than 100 deep"),
        ("a.html", "<div>" * 5000 + "deep", "nested more than 1000 deep"),
    ],
    ids=["yaml", "markdown", "html"],
)
def test_a_malformed_page_is_rejected(write, posts, name, page, reason):
    [reject] = posts(write(name, page))
    assert isinstance(reject, Reject)
    assert reason in reject.reason


def test_nesting_within_the_limit_loses_nothing():
    assert from_html("<div>" * 900 + "deep" + "</div>" * 900 + "end").text == "deep\nend"


@pytest.mark.parametrize(
    ("target", "entity"),
    [
        ("C#", "c#"),
        ("languages/F##Syntax", "f#"),
        ("C# generics", "c#-generics"),
        ("TCP/IP", "tcp/ip"),
        ("tools/SBT.md#Use", "sbt"),
    ],
)
def test_a_wiki_link_names_its_page(write, posts, target, entity):
    [post] = posts(write("page.md", f"See [[{target}]]."))
    assert [mention.entity for mention in post.mentions] == [entity]


def test_a_link_finds_a_file_whose_accent_macos_stored_apart(write, posts, tmp_path):
    write("w/cafe\u0301.md", "It is open.")
    write("w/a.md", "See [it](caf%C3%A9.md) and [[Caf\u00e9]].")
    linking, linked = posts(Source(path=str(tmp_path / "w")))
    assert [link.entity for link in linking.mentions] == [linked.defines] * 2 == ["caf\u00e9"] * 2
