import json
import shutil
import zipfile
from pathlib import Path

import pytest

from corpora.conversations import slack
from corpora.conversations.slack_text import from_mrkdwn
from corpora.errors import InputError
from corpora.records import Post
from corpora.source import Shard, Source

EXPORT = Path(__file__).parents[2] / "cases/slack"
TEXTS = [
    "@user2 which oil goes in the port engine? The oil chart is torn & faded.",
    "The bilge pump is mended, as I said in #engine-room.",
    "Use the blue drum, then log it:\nferryctl oil add\nferryctl oil show",
]


def read(path, **keys):
    """The posts, and the faults of the other records."""
    files = sorted(map(str, path.rglob("*.json"))) if path.is_dir() else [str(path)]
    sources = [Source(path=file, **keys) for file in files if not slack.is_listing(file)]
    assert all(map(slack.is_export, sources))
    records = [record for source in sources for record in slack.read_export(Shard(source))]
    posts = [record for record in records if isinstance(record, Post)]
    return posts, sorted(record.fault for record in records if record not in posts)


def day(folder, *messages):
    folder.mkdir(parents=True, exist_ok=True)
    whole = [{"type": "message", "ts": f"1.{n}", **each} for n, each in enumerate(messages)]
    (folder / "2024-03-04.json").write_text(json.dumps(whole))
    return folder


@pytest.mark.parametrize("form", ["folder", "zip", "zipped folder"])
def test_an_export_gives_the_public_channels_threads(tmp_path, form):
    path = EXPORT
    if form != "folder":
        inside = (EXPORT, ".") if form == "zip" else (EXPORT.parent, "slack")
        path = Path(shutil.make_archive(tmp_path / "export", "zip", *inside))
    posts, faults = read(path)
    assert [post.text for post in posts] == TEXTS
    assert faults == ["private", "private", "skipped"]
    question, remark, answer = posts
    assert (question.id, answer.id) == ("1709542860.000200", "1709629200.000100")
    assert question.thread == answer.thread != remark.thread
    assert [(post.is_reply, post.tags) for post in posts] == [
        (is_reply, ("engine-room",)) for is_reply in (False, False, True)
    ]
    assert [block.kind for block in answer.blocks] == ["prose", "code"]
    assert len(read(path, include_private=True)[0]) == 5


def test_one_channel_alone(tmp_path):
    assert [post.text for post in read(EXPORT / "engine-room")[0]] == TEXTS
    assert read(EXPORT / "managers") == ([], ["private"])
    for name in ("engine-room", "D00000001"):
        shutil.copytree(EXPORT / name, tmp_path / name)
    assert read(tmp_path / "engine-room")[0][0].text.startswith("@someone which oil")
    assert read(tmp_path / "D00000001") == ([], ["private"])


def test_a_channel_that_is_not_listed_as_public_is_private(tmp_path):
    listed = [{"id": "C1", "name": "café"}, {"id": "C2", "name": "pay", "is_private": True}]
    (tmp_path / "channels.json").write_text(json.dumps(listed))
    for name in ("cafe\u0301", "pay", "unlisted"):
        day(tmp_path / name, {"type": None, "text": "See <#C2> and <#C1|>."})
    [post], faults = read(tmp_path)
    assert (post.text, post.tags, faults) == ("See #channel and #café.", ("café",), ["private"] * 2)


def test_only_what_someone_said_is_a_post(tmp_path):
    shared = [{"is_share": True, "from_url": "https://example.com", "text": "A private word."}]
    folder = day(
        tmp_path / "deck",
        {"text": "Look <@U1>", "user": "U1", "user_profile": {"name": "bo"}, "attachments": shared},
        {"subtype": "thread_broadcast", "text": "Seen.", "thread_ts": "1.0"},
        {"subtype": "bot_message", "bot_id": "B1", "text": "", "attachments": [{"text": "Gale."}]},
        {"subtype": "tombstone", "text": "This message was deleted."},
        {"subtype": "message_changed", "text": "Old words."},
        {"subtype": "channel_topic", "text": "set the topic"},
        {"text": ":+1::skin-tone-2:"},
        {"text": "No time.", "ts": None},
    )
    posts, faults = read(folder)
    assert [post.text for post in posts] == ["Look @bo", "Seen.", "Gale."]
    assert faults == ["malformed", "private", "skipped", "skipped", "skipped"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("*a _b_* ~c <https://example.com/~d|e>~ f :tada:", "a b f"),
        ("2*3*4, a_b_c, __init__, ~5 to ~10, ~/a ~/b, 10:30:45, a::b::c, <b>", None),
        ("`*a* &lt;b&gt;` &amp;amp; &lt;i&gt;", "*a* <b> &amp; <i>"),
        ("<!here> <!subteam^S1|@deck> <!date^1^{date}|4 March>", "@here @deck 4 March"),
        (
            "<mailto:bo@example.com|bo@example.com> <http://a.example>",
            "bo@example.com http://a.example",
        ),
        ("&gt; said\n• one", "said\none"),
        (
            "```\nget <http://a.example|a.example>\n  :x: *y*\n``` ok",
            "get a.example\n  :x: *y*\nok",
        ),
        ("```never closed \ud83d", "never closed ?"),
    ],
)
def test_markup_becomes_text(markup, text):
    assert from_mrkdwn(markup, {}).text == (text or markup)


def test_damaged_files_are_named(tmp_path):
    file = day(tmp_path / "deck", {"text": "Hello."}) / "2024-03-04.json"
    (tmp_path / "channels.json").write_text('[{"name":\n')
    with pytest.raises(InputError, match=r"channels\.json, line 1: not valid JSON"):
        read(file)
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("deck/2024-03-04.json", file.read_bytes() + b" " * 40_000_000)
    with pytest.raises(InputError, match="limit"):
        read(tmp_path / "big.zip")


def test_other_json_is_no_export(write):
    assert not slack.is_export(write("2024-03-04.json", '[{"text": "Hi", "type": "ticket"}]'))
    assert not slack.is_listing(write("users.json", "[]").path)
