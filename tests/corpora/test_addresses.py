import json

import pytest

from corpora import read
from corpora.records import Question, Reject
from corpora.source import Source

BASE = "https://docs.test/v1"
PAGE = "# Guide\n\nHi.\n\n## Set-up & use of `uv.lock`\n\nA.\n\n## Notes\n\nB.\n\n## Notes\n\nC.\n"


def posts(folder, files, base_url=BASE):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    shards = read.shards(Source(path=str(folder / "docs"), base_url=base_url))
    return [post for shard in shards for post in read.read_posts(shard)]


@pytest.mark.parametrize(
    ("files", "anchors"),
    [
        ({"docs/a.md": PAGE}, ["set-up--use-of-uvlock", "notes", "notes-1"]),
        ({"docs/a.md": PAGE, "mkdocs.yml": "a: b"}, ["set-up-use-of-uvlock", "notes", "notes_1"]),
        ({"docs/a.md": "# A\n\nB.\n\n## Long name {#short}\n\nC."}, ["short"]),
        ({"docs/a.rst": "A\n===\n\nB.\n\n2. Use uv.lock\n--------------\n\nC.\n"}, ["use-uv-lock"]),
        ({"docs/a.adoc": "= A\n\nB.\n\n== Use uv.lock\n\nC.\n"}, ["_use_uv_lock"]),
        ({"docs/a.html": '<h1>A</h1><section id="s"><h2>B</h2><h3>C</h3>D</section>'}, ["s", ""]),
    ],
)
def test_a_heading_gets_the_anchor_that_its_site_would_give_it(tmp_path, files, anchors):
    [post] = posts(tmp_path, files)
    assert [section.anchor for section in post.sections if section.start] == anchors


def test_base_url_gives_each_post_its_address(tmp_path):
    rows = [{"id": "OPS-1", "text": "Hi."}, {"id": "2", "text": "Ho.", "url": "https://own.test/2"}]
    files = dict.fromkeys(["docs/a b.md", "docs/x/index.md", "docs/y.rst"], "Some text.")
    files["docs/z.jsonl"] = "\n".join(map(json.dumps, rows))
    ends = ["a%20b/", "x/", "y.html", "OPS-1"]
    urls = {post.url for post in posts(tmp_path, files)}
    assert urls == {*(f"{BASE}/{end}" for end in ends), "https://own.test/2"}
    assert posts(tmp_path, {}, "https://git.test/blob/main/")[0].url.endswith("main/a%20b.md")


def test_questions_name_their_sources_or_phrases(tmp_path):
    rows = [
        {"question": "A?", "sources": ["a.md", 7], "holds": ["--x, y"]},
        {"question": "B?", "holds": []},
        {"question": "C?", "time": 1, "version": 1},
        {"question": "D?", "time": 1, "version": 1, "sources": ["d.md"]},
        {"question": "E?"},
    ]
    (path := tmp_path / "asked.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = list(read.read_questions(Source(path=str(path))))
    assert [(q.text, q.sources, q.holds) for q in found if isinstance(q, Question)] == [
        ("A?", ("a.md", "7"), ("--x, y",)),
        ("B?", None, ()),
        ("D?", ("d.md",), None),
    ]
    assert [(r.line, r.fault) for r in found if isinstance(r, Reject)] == [
        (3, "skipped"),
        (5, "malformed"),
    ]
