import json

import pytest

from corpora.errors import InputError
from corpora.masking import masked
from corpora.read import read_questions, read_types
from corpora.survey import survey

# Joined here, so that no scanner takes this file for a leak.
TOKEN = "ghp" + "_" + "a1B2" * 9
KEY_LINES = ["-----BEGIN RSA PRIVATE" + " KEY-----", "MIIE" * 16, "b3+/" * 16, "Zm9v=="]
KEY = "\n".join([*KEY_LINES, "-----END RSA PRIVATE KEY-----"])


@pytest.mark.parametrize(
    "secret",
    [
        TOKEN,
        KEY,
        KEY.replace("\n", "\\n"),
        KEY.replace("\n", " "),
        "\n".join(KEY_LINES[:3]),
        "AKIA" + "ABCD2345" * 2,
        "xoxb" + "-1234567890-abcdefABCDEF",
        "sk" + "-proj-" + "aB3_" * 10,
        "glpat" + "-" + "aB3-" * 5,
        "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0." + "sig_" * 8,
    ],
    ids=lambda secret: secret[:4],
)
def test_a_credential_is_masked(secret):
    assert masked(f"Use ({secret}) here.") == "Use ([secret]) here."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write to user1@example.com.", "Write to [email]."),
        ("<first.o'last+x@mail.example.org>", "<[email]>"),
        ("ask...'user1@example.com'", "ask...'[email]'"),
        ("mailto:user1@example.com", "mailto:[email]"),
        ("a@example.com,b@example.com/c@example.com", "[email],[email]/[email]"),
        ("https://example.com/?to=user1@example.com", "https://example.com/?to=[email]"),
        ("user1@example.com: it is broken", "[email]: it is broken"),
        ("ssh fails for user1@example.com", "ssh fails for [email]"),
        ("AWS_SECRET_ACCESS_KEY=" + "aB3/" * 10, "AWS_SECRET_ACCESS_KEY=[secret]"),
    ],
)
def test_what_is_masked(text, expected):
    assert masked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "git@example.com:team/app.git",
        "deploy@example.com:team/app.git",
        "https://user1@example.com/app postgres://app:password@db.example.com:5432",
        "ssh -p 22 -v deploy@host.example.com",
        "scp a.txt deploy@host.example.com:",
        "Message-ID: <12.34@example.com>",
        "logo@2x.png left-pad@1.0.0-beta.rc getty@tty1.service @user1@example.social x@w.sum()",
        "a task-" + "a1" * 20,
        "It starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.",
    ],
)
def test_what_only_looks_so_stays(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("name", "mask", "expected"),
    [
        ("a.csv", None, "[email] [secret]"),
        ("a.md", None, "user1@example.com [secret]"),
        ("a.md", "all", "[email] [secret]"),
        ("a.csv", "credentials", "user1@example.com [secret]"),
        ("a.csv", "none", f"user1@example.com {TOKEN}"),
    ],
)
def test_pages_keep_their_addresses_and_an_input_can_choose(write, posts, name, mask, expected):
    header = "text\n" * (name == "a.csv")
    [post] = posts(write(name, f"{header}user1@example.com {TOKEN}\n", mask=mask))
    assert post.text == expected


def test_no_field_of_a_page_keeps_a_secret(write, posts):
    page = f"# Use {TOKEN}\n\nIt is {TOKEN} now.\n\n## For {TOKEN}\n\n```\nlogin {TOKEN}\n```\n"
    [post] = posts(write("a.md", page))
    assert "a1b2" not in repr(post).lower()
    code = [post.text[start:end] for start, end, kind in post.blocks if kind == "code"]
    assert (post.title, code) == ("Use [secret]", ["login [secret]"])


def test_spans_move_and_a_masked_one_names_no_entity(write, posts):
    row = {"text": "user1@example.com met Acme.", "label": [[0, 17, "MAIL"], [22, 26, "ORG"]]}
    source = write("a.jsonl", json.dumps(row))
    [post] = posts(source)
    assert [(post.text[a:b], name) for a, b, name in post.mentions] == [("Acme", "acme")]
    assert [pair[:2] for pair in read_types(source)] == [("acme", "org")]


def test_a_key_in_plain_text_is_masked_line_by_line(write, posts):
    texts = [post.text for post in posts(write("a.txt", f"Before\n{KEY}\nAfter\n"))]
    assert texts == ["Before", KEY_LINES[0], *["[secret]"] * 4, "After"]


def test_questions_are_masked(write):
    row = {"question": f"Who has {TOKEN}, user1@example.com?", "answers": []}
    [question] = read_questions(write("a.jsonl", json.dumps(row)))
    assert question.text == "Who has [secret], [email]?"


def test_no_message_quotes_a_secret_or_a_part_of_one(write, posts):
    rows = [{"text": "It is fine."}, {"text": [f"{'long ' * 5}{TOKEN}", 1]}]
    _, reject = posts(write("a.jsonl", "\n".join(map(json.dumps, rows))))
    assert "[secret]" in reject.reason
    source = write("user2@example.com/b.csv", f"1,key={TOKEN},user1@example.com,2,3\n2,3,4,5,6\n")
    for read in (posts, lambda source: survey([source])):
        with pytest.raises(InputError, match=r"user2@example.com/b.csv.*key=\[secret\], \[email\]"):
            read(source)
