import gzip

import pytest

from corpora.errors import InputError
from corpora.read import files, shards, stamp
from corpora.records import Reject
from corpora.source import Source

ROWS = """<posts>
  <row Id="2" PostTypeId="2" ParentId="1" Body="&lt;p&gt;Try Mill.&lt;/p&gt;&#xA;" />
  <row Id="1" PostTypeId="1" Title="Café builds?" Tags="&lt;scala&gt;&lt;sbt&gt;"
       Body="&lt;p&gt;It is&#xA;slow.&lt;/p&gt;&lt;pre&gt;sbt run&lt;/pre&gt;" />
  <row Id="3" PostTypeId="4" Body="A build tool for Scala." />
  <row Id="4" PostTypeId="5" Body="&lt;p&gt;More on it.&lt;/p&gt;" />
</posts>"""
TAGS = '<tags><row TagName="sbt" ExcerptPostId="3" WikiPostId="4"/><row TagName="scala"/></tags>'
EXPECTED = [
    ("Try Mill.", (), True, ""),
    ("Café builds?\nIt is slow.\nsbt run", ("scala", "sbt"), False, ""),
    ("A build tool for Scala.", ("sbt",), False, "sbt"),
    ("More on it.", ("sbt",), False, ""),
]


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n{ROWS}'


def brief(records):
    return [(post.text, post.tags, post.is_reply, post.defines) for post in records]


@pytest.mark.parametrize(
    "content",
    [
        declared("utf-8").replace("\n", "\r\n").encode("utf-8-sig"),
        declared("utf-16").encode("utf-16"),
        declared("utf-16").encode("utf-16-le"),
        declared("utf-16").encode(),
        declared("ISO-8859-1").encode("latin-1"),
        ('<!-- licence\n<row Id="9" Body="no"/> -->\n' + ROWS).encode(),
        ROWS.replace("&lt;scala&gt;&lt;sbt&gt;", "|scala|sbt|").encode(),
        ROWS.replace("Try Mill", "Try&#x0E;Mill").encode(),
        ROWS.replace("\n", "").encode(),
    ],
    ids=["bom", "utf16", "utf16le", "false16", "latin1", "comment", "bars", "control", "one-line"],
)
def test_dumps_of_any_year_give_the_same_posts(write, posts, content):
    write("Tags.xml", TAGS)
    records = posts(write("Posts.xml", content))
    assert brief(records) == EXPECTED
    answer, question, excerpt, wiki = (post.thread for post in records)
    assert answer == question != excerpt == wiki


def test_a_folder_that_holds_a_dump_is_that_dump(write, posts, tmp_path):
    dump = write("site/Posts.xml.gz", gzip.compress(ROWS.encode()))
    tags = write("site/Tags.xml", TAGS)
    write("site/Users.xml", '<users><row Id="1"/></users>')
    write("site/readme.txt", "About this dump.")
    folder = Source(path=str(tmp_path / "site"))
    assert files(folder) == [dump]
    assert brief(posts(folder)) == EXPECTED
    assert [path for path, _, _ in stamp(folder)] == [dump.path, tags.path]


def test_a_thread_is_known_by_its_first_post(write, posts):
    def threads(name, rows):
        table = "id,parent_id,body\n" + "".join(f"{row}\n" for row in rows)
        return {post.text: post.thread for post in posts(write(name, table))}

    rows = ["1,,Which tool?", "2,1,Mill.", "3,2,Thanks.", "4,,Which editor?"]
    before = threads("a.csv", rows)
    assert before["Which tool?"] == before["Mill."] == before["Thanks."] != before["Which editor?"]
    newest_first = threads("b.csv", ["5,,Which shell?", *reversed(rows)])
    assert before.items() < newest_first.items()
    assert threads("c.csv", ["9,,Which  tool?"])["Which  tool?"] == before["Which tool?"]
    assert threads("d.csv", ["1,,Which day?"])["Which day?"] != before["Which tool?"]


def test_an_escaped_table_of_posts_finds_its_tags_xml(write, posts):
    write("Tags.xml", TAGS)
    table = """id,post_type_id,parent_id,title,tags,body
2,2,1.0,,,&lt;p&gt;Try Mill.&lt;/p&gt;&#xA;
1,1,,Caf&#233; builds?,&lt;scala&gt;&lt;sbt&gt;,&lt;p&gt;It is&#xA;slow.&lt;/p&gt;&lt;pre&gt;sbt run
3,4,,,,A build tool for Scala.
4,5,,,,&lt;p&gt;More on it.&lt;/p&gt;
"""
    records = posts(write("posts.csv", table))
    assert brief(records) == EXPECTED
    assert records[0].thread == records[1].thread


def test_a_malformed_row_costs_only_itself(write, posts):
    records = posts(write("Posts.xml", ROWS.replace("A build tool", "A &secret; tool")))
    assert len(records) == 4
    assert [(r.line, "secret" in r.reason) for r in records if isinstance(r, Reject)] == [(5, True)]


def test_rows_that_straddle_blocks_are_whole(write, posts):
    rows = "".join(f'<row Id="{i}" Body="{"word " * 400}{i}"/>\n' for i in range(1200))
    records = posts(write("Posts.xml", f"<posts>\n{rows}<row Id=/></posts>"))
    assert [post.text.split()[-1] for post in records[:-1]] == [str(i) for i in range(1200)]
    assert records[-1].line == 1202


def test_entities_are_never_expanded(write, posts):
    secret = write("secret.txt", "hidden")
    doctype = f'<!DOCTYPE posts [<!ENTITY x SYSTEM "file://{secret.path}">]>'
    with pytest.raises(InputError, match="DOCTYPE"):
        posts(write("Posts.xml", doctype + '<posts><row Body="&x;"/></posts>'))


@pytest.mark.parametrize(
    ("content", "message"),
    [(ROWS[:200], r"line 3: .*truncated"), ("<feed><entry/></feed>", "no <row> elements")],
)
def test_other_xml_is_refused_with_the_cause(write, posts, content, message):
    with pytest.raises(InputError, match=message):
        posts(write("Posts.xml", content))


def test_a_dump_in_parts_gives_the_same_posts(write, posts, monkeypatch):
    answers = [f'  <row Id="{i + 50}" ParentId="{i}" Body="Answer {i}." />' for i in range(1, 30)]
    questions = [f'  <row Id="{i}" Tags="|t{i}|" Body="Question {i}?" />' for i in range(1, 30)]
    rows = ["<posts>", *answers[:9], *questions, *answers[9:], "</posts>"]
    source = write("Posts.xml", "\r\n".join(rows).encode("utf-8-sig"))
    whole = posts(source)
    monkeypatch.setattr("corpora.posts.SHARD_BYTES", 300)
    assert len(shards(source)) > 5
    assert posts(source) == whole
    assert len({post.thread for post in whole}) == 29
