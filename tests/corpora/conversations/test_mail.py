import base64
import gzip
from pathlib import Path

import pytest

from corpora.conversations import mail, mbox
from corpora.records import Post
from corpora.source import Shard, Source

CASES = Path(__file__).parents[2] / "cases"
SEPARATOR = "From ann@example.com Mon Mar  4 09:00:00 2024\n"


def read(source):
    assert mail.is_mail(source)
    return list(mail.read_mail(Shard(source)))


def message(body, own="a", subject="Pump", **fields):
    header = {
        "From": "Ann Low <ann@example.com>",
        "Subject": subject,
        "Message-ID": f"<{own}>",
        **fields,
    }
    lines = (f"{name.replace('_', '-')}: {value}\n" for name, value in header.items())
    return f"{''.join(lines)}\n{body}\n"


def mailbox(*messages):
    return "".join(f"{SEPARATOR}{each}\n" for each in messages)


@pytest.fixture
def reply(write):
    """The post of a reply with this body."""
    return lambda body, **fields: read(write("a.eml", message(body, In_Reply_To="<q>", **fields)))[
        0
    ]


def test_a_mailbox_gives_each_messages_own_words():
    first, second, third = read(Source(path=str(CASES / "crew.mbox")))
    assert [post.id for post in (first, second, third)] == [f"m{n}@example.com" for n in (1, 2, 3)]
    assert first.text == (
        "Café freezer\nThe café freezer trips the fuse whenever the engine starts.\n"
        "From now on we unplug it at the quay."
    )
    assert (second.title, second.text) == ("Café freezer", "Move it to the aft socket.")
    assert third.text == "Spare key\nThe spare key hangs in the wheelhouse."
    assert first.thread == second.thread != third.thread
    assert (first.is_reply, second.is_reply, third.is_reply) == (False, True, False)


@pytest.mark.parametrize(
    ("name", "saved", "encoding"),
    [
        ("2024-March.txt", str.encode, "utf-8"),
        ("2024-March.txt.gz", lambda text: gzip.compress(text.encode()), "utf-8"),
        ("windows", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), "utf-8"),
        ("mac", lambda text: text.replace("\n", "\r").encode(), "utf-8"),
        ("wide.txt", lambda text: text.encode("utf-16"), "utf-16"),
    ],
)
def test_a_pipermail_archive_however_it_is_saved(write, name, saved, encoding):
    text = (CASES / "2024-March.txt").read_text()
    first, second = read(write(name, saved(text), encoding=encoding))
    assert (first.id, second.id, second.thread) == (
        "p1@example.com",
        "p2@example.com",
        first.thread,
    )
    assert first.text == (
        "Fog horn\nThe fog horn sticks when the air is cold, and then it sounds for a whole minute."
    )
    assert second.text == "Drain the valve every morning.\nFrom what I saw, there is ice in it."


@pytest.mark.parametrize(
    "body",
    [
        "Ann wrote:\n> It leaks.\n\nUse tape.",
        "On 4 March 2024 at 09:00, Ann wrote:\n| It leaks.\n| Badly.\n\nUse tape.",
        "Use tape.\n\nOn Mon, Mar 4, 2024 at 9:00 AM Ann Low <\nann@example.com>\nwrote:\n\n> Leak",
        "Use tape.\nAm 04.03.24 um 09:00 schrieb Ann:\n> It leaks.",
        "Le 04/03/2024 09:00, Ann a ?crit :\n> It leaks.\nUse tape.",
        "2024/3/4 Ann <ann at example.com>\n\n> It leaks.\n\nUse tape.",
        "* Ann <ann@example.com> [2024-03-04 09:00]:\n> It leaks.\n\nUse tape.",
        '>>>>> "Ann" == Ann Low writes:\n\n    Ann> It leaks.\n\nUse tape.',
        f"> {'It leaks and ' * 5}the\nfloor\n> is wet.\n\nUse tape.",
        "Use tape.\n\nOn Mon, 4 Mar 2024 at 09:00, Ann wrote:\nIt leaks.",
        "Use tape.\n\n-----Original Message-----\nFrom: Ann\nSent: Monday\n\nIt leaks.",
        f"Use tape.\n\n{'_' * 32}\nVon: Ann\nGesendet: Montag\nAn: Bo\nBetreff: Pump\n\nIt leaks.",
        "-----Original Message-----\nFrom: Ann\nSent: Monday\n\n> It leaks.\n\nUse tape.",
        "Use tape.\n\n--\nBo\nEngineer",
        "Use tape.\n\nKind regards,\n\nBo Reed\nChief engineer, Harbour Ferries\n555 0100",
        "Use tape.\n\nCheers, Bo\n\n> It leaks.",
        "Use tape.\n\n~Ann~",
        "Use tape.\n\nAnn Low\nPurser | Harbour Ferries",
        "Use tape.\n\nSent from my iPhone",
        f"Use tape.\n{'_' * 47}\nCrew mailing list\ncrew@example.com",
        "Use tape.\n\n\t[[alternative HTML version deleted]]",
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\nUse tape.\n"
        "-----BEGIN PGP SIGNATURE-----\nabc",
    ],
)
def test_quotations_attributions_and_signatures_go(reply, body):
    assert reply(body).text == "Use tape."


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("The manual says:\n> Never tape it.\nSo solder.", "The manual says:\nSo solder."),
        ("It works.\nThanks!\nNow the fan is broken too.", None),
        ("Use tape.\nThanks,\nBo\nPS: the blue one", "Use tape.\nPS: the blue one"),
        ("Use tape [1].\nSaludos,\n\tAnn.\n[1] Deck shop", "Use tape [1].\n[1] Deck shop"),
        ("Who has tape?\nAnn has.", None),
        ("On Monday at 9:00 we sail.\nBring tape.", None),
        ("From: the quay\nTo the island it is an hour.", None),
    ],
)
def test_what_only_looks_like_them_stays(reply, body, text):
    assert reply(body).text == (text or body)


def test_lists_and_code_keep_their_form(reply):
    post = reply(
        "Two steps:\n * Close the valve that is behind the second tank from\n   the door.\n"
        " * Wait.\n\nThen run:\n    pump --stop\n      --now\n\n$ pump log\nok\n\n"
        "    I indent all that I write, as some people do.\n\n>>> pump.state\n'off'\n\nOr:\n\n"
        "| tank | level |\n| aft | 3 |"
    )
    assert [(kind, post.text[start:end]) for start, end, kind in post.blocks] == [
        ("prose", "Two steps:"),
        ("item", "Close the valve that is behind the second tank from the door."),
        ("item", "Wait."),
        ("prose", "Then run:"),
        ("code", "    pump --stop\n      --now\n\n$ pump log\nok"),
        ("prose", "I indent all that I write, as some people do."),
        ("code", ">>> pump.state\n'off'"),
        ("prose", "Or:"),
        ("code", "| tank | level |\n| aft | 3 |"),
    ]


def test_flowed_lines_are_joined(reply):
    flowed = "text/plain; format=flowed; delsp=yes"
    assert reply("Use ta \npe.  \nNow.\n-- \nBo", Content_Type=flowed).text == "Use tape. Now."


def test_html_alone_is_read_by_the_same_rules(reply):
    post = reply(
        "<div>Use <s>glue</s> tape:</div><pre>wrap\n  twice</pre><ul><li>blue</li></ul>"
        '<div class="gmail_signature">Bo, engineer</div><div>On Mon, Mar 4, 2024 at 9:00 AM Ann '
        "&lt;ann@example.com&gt; wrote:<br></div><blockquote>It leaks.</blockquote>",
        Content_Type="text/html",
    )
    assert post.text == "Use tape:\nwrap\n  twice\nblue"
    assert [block.kind for block in post.blocks] == ["prose", "code", "item"]


def test_a_forwarded_message_stays_without_its_header(write):
    body = "See this.\n\n-----Original Message-----\nFrom: Bo\nSent: Monday\nTo: Ann\n\nIt leaks."
    [post] = read(write("a.eml", message(body, subject="[crew] FW: Pump")))
    assert post.text == "Pump\nSee this.\nIt leaks."


def test_a_thread_is_the_same_in_any_order_and_across_files(write):
    messages = [
        message("It leaks.", "a"),
        message("Tape?", "b", "Re: Pump", In_Reply_To="<a> (Ann's message)"),
        message("Yes.", "c", "RE: AW: Pump", In_Reply_To="<b>"),
        message("No.", "d", "Re: Pump"),
    ]
    posts = read(write("a.mbox", mailbox(*reversed(messages))))
    posts += read(write("b.mbox", mailbox(message("Done.", "e", References="<a>\n <c>"))))
    assert len(posts) == 5
    assert len({(post.thread, post.title) for post in posts}) == 1


@pytest.mark.parametrize(
    "mark",
    [
        {"X_Gmail_Labels": "Opened,Trash"},
        {"X_Gmail_Labels": "Drafts"},
        {"X_Mozilla_Status": "0009"},
        {"X_Status": "AD"},
        {"Sensitivity": "Company-Confidential"},
        {"X_No_Archive": "Yes"},
    ],
)
def test_private_mail_is_left_out_unless_asked_for(write, mark):
    plain = {"X_Gmail_Labels": "Inbox,Trash talk", "X_Mozilla_Status": "0001", "X_Status": "A"}
    content = mailbox(message("Open.", "a", **plain), message("Secret.", "b", **mark))
    kept, left = read(write("a.mbox", content))
    assert (kept.id, left.fault, left.line) == ("a", "private", 11)
    assert read(write("a.mbox", content, include_private=True))[1].text == "Pump\nSecret."


def test_a_maildir_marks_deleted_mail_in_the_name(write):
    assert read(write("cur/1709542800.M1P2.host:2,S", message("Open.")))[0].text == "Pump\nOpen."
    assert read(write("cur/1709542800.M1P3.host:2,ST", message("Gone.")))[0].fault == "private"


def test_copies_and_automatic_replies_are_counted(write):
    away = message("I am away.", "b", Auto_Submitted="auto-replied")
    empty = message("> It leaks.", "c", In_Reply_To="<a>")
    _, *others = read(write("a.mbox", mailbox(message("Hi."), message("Hi."), away, empty)))
    assert [other.fault for other in others] == ["skipped"] * 3
    posts = read(write("a.mbox", mailbox(message("Hi."), message("Another, with the same id."))))
    assert [Path(post.id).name for post in posts] == ["a", "a.mbox:8"]


def test_each_message_has_its_own_charset_and_a_wrong_one_is_named(write):
    latin = message("Café", "a", Content_Type="text/plain; charset=iso-8859-1")
    content = mailbox(latin, message("Crème", "b", "Thé")).encode("latin-1")
    first, second, note = read(write("a.mbox", content))
    assert (first.text, second.text) == ("Pump\nCafé", "Th�\nCr�me")
    assert (note.fault, note.line, "`encoding`" in note.reason) == ("noted", 9, True)
    assert read(write("a.mbox", content, encoding="cp1252"))[1].text == "Thé\nCrème"


def test_obscured_addresses_are_put_back_for_the_mask(reply):
    post = reply(
        "Ask bo at example.com, <cy at example.com> or di.low at example.com. Look at example.com.",
        From="bo at example.com (Bo)",
    )
    assert (
        post.text
        == "Ask bo@example.com, <cy@example.com> or di.low@example.com. Look at example.com."
    )


def test_a_big_attachment_is_passed_over_and_a_big_text_refused(write, monkeypatch):
    monkeypatch.setattr(mbox, "MAX_BYTES", 2000)
    monkeypatch.setattr(mbox, "_BLOCK", 100)
    picture = base64.encodebytes(bytes(3000)).decode()
    parts = f"--b\n\nSee it.\n--b\nContent-Type: image/png\n\n{picture}--b--"
    mixed = message(parts, "a", Content_Type="multipart/mixed; boundary=b")
    short = (message(f"Pump {n}. {'x' * n}", n) for n in range(60))
    first, second, *rest = read(
        write("a.mbox", mailbox(mixed, message("A b.\n" * 500, "b"), *short))
    )
    assert (first.text, second.fault) == ("Pump\nSee it.", "malformed")
    assert [post.id for post in rest] == list(map(str, range(60)))


@pytest.mark.parametrize("kind", ["multipart/mixed; boundary=b{0}\n\n--b{0}", "message/rfc822\n"])
def test_deep_nesting_is_one_bad_message(write, kind):
    nested = "".join(f"Content-Type: {kind.format(n)}\n" for n in range(2000))
    bad, good = read(write("a.mbox", mailbox(f"Subject: x\n{nested}", message("Hi."))))
    assert (bad.fault, type(good)) == ("malformed", Post)


@pytest.mark.parametrize(
    "text",
    ["From the quay on Mon Mar 4 we sail.\nIt is far.", "Subject: verbs\nFrom: a book\n\nGo."],
)
def test_prose_is_no_mail(write, text):
    assert not mail.is_mail(write("a.txt", text))
