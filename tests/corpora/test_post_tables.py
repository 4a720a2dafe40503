import json

import pandas as pd
import pytest

from corpora.errors import InputError
from corpora.read import stamp
from corpora.records import Mention, Reject, ThreadTags
from corpora.source import Source

FRAME = pd.DataFrame(
    {
        "Id": [1, 2],
        "Title": ["Builds", None],
        "Body": ['Use "sbt", or; not.\nIt is fast.', "Café & pip."],
        "Tags": [["scala", "build tool"], []],
    }
)
EXPECTED = [
    ('Builds\nUse "sbt", or; not.\nIt is fast.', ("scala", "build-tool")),
    ("Café & pip.", ()),
]


def brief(records):
    return [(post.text, post.tags) for post in records]


@pytest.mark.parametrize(
    ("name", "method", "options"),
    [
        ("a.csv", "to_csv", {}),
        ("a.csv", "to_csv", {"sep": ";", "index": False, "lineterminator": "\r\n"}),
        ("a.tsv", "to_csv", {"sep": "\t"}),
        ("a.CSV.gz", "to_csv", {}),
        ("a.csv.bz2", "to_csv", {}),
        ("a.csv.xz", "to_csv", {}),
        ("a.csv.zip", "to_csv", {}),
        ("a.parquet", "to_parquet", {}),
        ("a.jsonl", "to_json", {"orient": "records", "lines": True}),
        ("a.json", "to_json", {"orient": "records", "lines": True}),
        ("a.txt", "to_json", {"orient": "records", "lines": True}),
        ("a.json", "to_json", {"orient": "records"}),
        ("a.json", "to_json", {"orient": "records", "indent": 2}),
        ("a.json", "to_json", {"orient": "columns"}),
        ("a.json", "to_json", {"orient": "index"}),
        ("a.json", "to_json", {"orient": "split"}),
        ("a.json", "to_json", {"orient": "table"}),
        ("a.xml", "to_xml", {}),
    ],
)
def test_what_pandas_writes(posts, tmp_path, name, method, options):
    frame = FRAME.astype({"Tags": str}) if method == "to_xml" else FRAME
    getattr(frame, method)(tmp_path / name, **options)
    assert brief(posts(Source(path=str(tmp_path / name)))) == EXPECTED


@pytest.mark.parametrize(
    "above",
    ["", "Export of all posts\n\n", "Posts;;\n;;\n", "sep=;\n", "Text\n", "Made on;May 5;\n"],
)
def test_a_title_and_empty_rows_are_no_posts(write, posts, above):
    table = above + "ID; Text ;TAGS\n1;One, two;a\n;;\n\n2;;\n3;Three;\n"
    one, empty, three = posts(write("a.csv", table))
    assert brief([one, three]) == [("One, two", ("a",)), ("Three", ())]
    assert (empty.reason, empty.fault) == ("the text is empty", "skipped")


def test_columns_named_in_the_config(write, posts):
    table = "Nr,Kopf,Frage,Schlagworte\n7,Größe,Wie groß?,a/b c\n".encode("cp1252")
    keys = {"text": "frage", "tags": "Schlagworte", "title": "Kopf", "id": "Nr", "site": "de"}
    [post] = posts(write("a.csv", table, encoding="cp1252", tag_separator="/", **keys))
    assert (post.text, post.tags, post.thread) == ("Größe\nWie groß?", ("a", "b-c"), "de:7")


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_a_missing_column_is_named_with_the_way_out(posts, tmp_path, name):
    frame = pd.DataFrame({"id": [1], "Frage": ["Wie?"], "Schlagworte": ["a"]})
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "a.parquet")
    path = str(tmp_path / name)
    message = 'line 1: no text column among id, Frage, Schlagworte.\n.*text = "Frage"'
    with pytest.raises(InputError, match=message):
        posts(Source(path=path))
    with pytest.raises(InputError, match='no column "Labels" among'):
        posts(Source(path=path, text="Frage", tags="Labels"))


def test_a_lone_tag_of_two_words_follows_its_column(write, posts):
    records = posts(write("a.csv", 'text,tags\nx,machine learning\ny,"python, deep learning"\n'))
    assert [post.tags for post in records] == [("machine-learning",), ("python", "deep-learning")]


def test_a_cell_may_exceed_128_kb(write, posts):
    [post] = posts(write("a.csv", 'id,text\n1,"' + "word\n" * 40_000 + 'end"\n'))
    assert len(post.text) == 200_003


def test_quotes_are_text_in_a_raw_tsv(write, posts):
    records = posts(write("a.tsv", 'text\ttags\n"Hi" he said\ta\n"Open\tb\nShut\tc\n'))
    assert [post.text for post in records] == ['"Hi" he said', '"Open', "Shut"]


def test_malformed_csv_rows_are_rejected_with_their_lines(write, posts):
    table = 'id,text,tags\n1,"two\nlines",a\n2,one, comma,b\n3\n4,"a"b",c\n5,fine,d\n'
    records = posts(write("a.csv", table))
    assert [r.line for r in records if isinstance(r, Reject)] == [4, 5, 6]
    assert records[1].reason == "expected 3 cells, found 4"
    assert records[-1].text == "fine"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"text": "cut', "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"id": 3}', "text is missing"),
        ('{"text": ["a"]}', "not text"),
        ('{"text": "\\ud83d"}', "surrogate"),
        ('{"text": "ab", "mentions": [{"start": 1, "end": 3, "entity": "x"}]}', "not a span"),
        ('{"text": "ab", "mentions": [{"start": 0, "end": 1}]}', "entity is missing"),
        ('{"text": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_malformed_json_lines_are_rejected(write, posts, line, reason):
    source = write("a.jsonl", f'{{"text": "one"}}\n\n{line}\n{{"text": "two"}}\n')
    first, reject, last = posts(source)
    assert (first.text, reject.path, reject.line, last.text) == ("one", source.path, 3, "two")
    assert reason in reject.reason


def test_json_lines_give_mentions_definitions_and_threads(write, posts):
    link = {"start": 5, "end": 10, "entity": "Apache Ant"}
    rows = [
        {"title": "T", "text": " <b> &amp;</b>", "mentions": [link], "thread": "t", "tags": ["x"]},
        {"text": "A reply.", "thread": "t"},
        {"text": "A build tool.", "defines": "Apache Ant"},
    ]
    linked, reply, definition = posts(write("a.jsonl", "\n".join(map(json.dumps, rows))))
    assert linked.text == "T\n <b> &amp;</b>"
    assert linked.mentions == (Mention(7, 12, "apache-ant"),)  # Moved along by "T\n".
    assert (reply.thread, reply.is_reply, linked.is_reply) == ("t", True, False)
    assert definition.defines == "apache-ant"


def test_an_array_is_read_across_blocks(write, posts):
    rows = [{"text": f"{'word ' * 400}{i}"} for i in range(1200)]
    records = posts(write("a.json", json.dumps([*rows, {"id": 1}], indent=1)))
    assert [post.text for post in records[:-1]] == [row["text"] for row in rows]
    assert records[-1].line == 2 + 3 * 1200


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", '[{"text": "a"},\n{"text": "b', "line 2: not valid JSON"),
        ("a.json", '[{"text": "a"}] and so on', "not valid JSON"),
        ("a.json", "[]", "empty"),
        ("a.csv", "id,text\n", "empty"),
        ("a.csv", 'id,text\n1,a\n2,"cut\nshort', "line 3: the file ends inside a quoted cell"),
        ("a.parquet", "PAR1 cut short", "not a Parquet file"),
    ],
)
def test_broken_tables_fail_with_the_cause(write, posts, name, content, message):
    with pytest.raises(InputError, match=message):
        posts(write(name, content))


def test_tags_in_a_second_table(write, posts):
    tags = write("labels.csv", "post_id,tag\n1,scala\n1,build tool\n")
    source = write("a.csv", "id,body\n1,Use sbt.\n", tags_path=tags.path)
    post, *given = posts(source)
    assert not post.is_reply
    assert given == [ThreadTags(post.thread, ("scala",)), ThreadTags(post.thread, ("build-tool",))]
    assert tags.path in [path for path, _, _ in stamp(source)]


def test_questions_answers_and_tags_in_one_folder_share_threads(write, posts, tmp_path):
    write("Questions.csv", "Id,Title,Body\n1,Which?,Tell me.\n")
    write("Answers.csv", "Id,ParentId,Body\n2,1,This one.\n")
    write("Tags.csv", "Id,Tag\n1,scala\n")
    answer, question, tags = posts(Source(path=str(tmp_path)))
    assert (answer.text, question.text, tags.tags) == ("This one.", "Which?\nTell me.", ("scala",))
    assert answer.thread == question.thread == tags.thread


def test_a_list_of_tags_beside_tagged_questions_is_not_joined(write, posts):
    write("tags.csv", "Id,TagName,Count\n1,java,5\n")
    assert brief(posts(write("questions.csv", "id,body,tags\n1,Hi.,scala\n"))) == [
        ("Hi.", ("scala",))
    ]


def test_titles_stand_in_for_the_text_only_if_no_column_is_wordier(write, posts):
    assert brief(posts(write("a.csv", "id,title,tags\n1,Why so?,a b c\n"))) == [
        ("Why so?", ("a", "b", "c"))
    ]
    with pytest.raises(InputError, match='text = "Frage"'):
        posts(write("a.csv", "Nr,title,Frage\n1,Warum so?,Das weiß ich leider nicht.\n"))


def test_fenced_code_in_a_cell_is_kept(write, posts):
    texts = ["It fails:\r\n```html\r\n<p>x</p>\r\n```\r\nWhy?", "Open\n```\nrest"]
    records = posts(write("a.json", json.dumps(texts)))
    assert [post.text for post in records] == ["It fails:\n<p>x</p>\nWhy?", "Open\nrest"]


def test_a_stray_nul_is_a_space(write, posts):
    [post] = posts(write("a.csv", "id,text\n1,one\0two" + " more" * 20))
    assert post.text.startswith("one two more")


@pytest.mark.parametrize("suffix", ["", ".1"])
def test_repeated_columns_of_tags_or_text_are_joined(write, posts, suffix):
    table = f"""Id,Labels,Labels{suffix},Comment,Comment{suffix},Id{suffix}
1,ci,build agent,It is red.,It is green.,7
2,,db,It is slow.,,8
3,a|b,c,Twice.,Twice.,9
"""
    found = posts(write("jira.csv", table))
    assert brief(found) == [
        ("It is red.\nIt is green.", ("ci", "build-agent")),
        ("It is slow.", ("db",)),
        ("Twice.", ("a", "b", "c")),
    ]
    assert [post.id for post in found] == ["1", "2", "3"]


def test_a_spreadsheet_saved_as_text_is_a_table(write, posts):
    table = "Subject\tDescription\tTags\r\nRed\tThe agent is off\tci\r\n"
    for encoding in ("utf-8", "utf-16"):
        source = write("export.txt", table.encode(encoding), encoding=encoding)
        assert brief(posts(source)) == [("Red\nThe agent is off", ("ci",))]
    assert brief(posts(write("prose.txt", "text\tand more\n"))) == [("text\tand more", ())]


def test_a_misspelt_column_gets_the_nearest_name(write, posts):
    with pytest.raises(InputError, match='tags = "Tags"'):
        posts(write("t.csv", "Ticket,Text,Tags\n1,Some words,a\n", tags="Tag"))
