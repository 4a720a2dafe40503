"""What a source marks as private, and one ticket in two exports."""

import json

import pytest

from corpora.records import Post, Reject


def outcome(records):
    """The posts' ids, and how many records are private."""
    private = [record for record in records if getattr(record, "fault", "") == "private"]
    assert not any("Hush" in reject.reason for reject in private)
    return [record.id for record in records if isinstance(record, Post)], len(private)


MARKS = [
    ("private", False, True),
    ("Is Internal", "no", "Yes"),
    ("public", "TRUE", "FALSE"),
    ("draft", 0, 1),
    ("isMinimized", False, True),
    ("DeletionDate", "", "2024-03-05"),
    ("Security Level", "", "Staff"),
    ("status", "open", "deleted"),
    ("visibility", "public", "internal"),
    ("post_type", 1, 4),
    ("topic_archetype", "regular", "private_message"),
]


@pytest.mark.parametrize(("name", "public", "private"), MARKS)
def test_a_mark_holds_for_rows_and_for_comments(write, posts, name, public, private):
    rows = [
        {"id": 1, "text": "It jams.", name: public},
        {"id": 2, "text": "Hush up.", name: private},
    ]
    table = f"id,text,{name}\n1,It jams.,{public}\n2,Hush up.,{private}\n"
    assert outcome(posts(write("a.csv", table))) == (["1"], 1)
    assert outcome(posts(write("a.json", json.dumps(rows)))) == (["1"], 1)
    assert outcome(posts(write("b.csv", table, include_private=True))) == (["1", "2"], 0)
    ticket = json.dumps([{"id": 9, "text": "Help me.", "comments": rows}])
    assert outcome(posts(write("b.json", ticket))) == (["9", "1"], 1)
    assert outcome(posts(write("c.json", ticket, include_private=True))) == (["9", "1", "2"], 0)


def test_a_mark_counts_where_only_a_late_row_has_it(write, posts):
    issues = [{"key": f"A-{n}", "fields": {"summary": "It jams a lot"}} for n in range(1100)]
    issues[-1]["fields"] |= {"security": {"id": "1", "name": "Staff"}}
    ids, private = outcome(posts(write("a.json", json.dumps({"issues": issues}))))
    assert (len(ids), private) == (1099, 1)


def test_a_mark_of_something_else_is_none(write, posts):
    row = {"id": 1, "text": "It jams.", "repository": {"private": True}, "security": 1}
    assert outcome(posts(write("a.json", json.dumps([row])))) == (["1"], 0)


@pytest.mark.parametrize("site", [None, "shop"])
def test_the_replies_of_a_private_thread_are_private(write, posts, site):
    table = (
        "id,parent_id,text,deleted\n2,1,Hush a,\n1,,Hush b,true\n3,1,Hush c,\n4,,Fine,\n5,4,Yes,\n"
    )
    records = posts(write("a.csv", table, site=site))
    assert outcome(records) == (["4", "5"], 3)
    assert records[1].thread == ("shop:1" if site else "")


def test_only_a_threads_first_row_makes_it_private(write, posts):
    table = "id,thread,text,tags,private\n1,a,Fine,t,\n2,a,Hush,t,1\n3,b,Hush,t,1\n4,b,Hush,t,\n"
    records = posts(write("a.csv", table))
    assert outcome(records) == (["1"], 3)
    assert [record.thread for record in records[1:3]] == ["", "b"]


def test_the_answers_to_a_deleted_question_are_private(write, posts):
    write("Questions.csv", "Id,Body,DeletionDate\n1,Hush now,2024-03-05\n2,Why so?,\n")
    answers = write("Answers.csv", "Id,ParentId,Body\n3,1,Hush too\n4,2,Because.\n")
    assert outcome(posts(answers)) == (["4"], 1)


def test_a_description_that_is_a_private_comment_is_private(write, posts):
    comments = [{"body": "Hush up.", "public": False}, {"body": "Hush too.", "public": True}]
    ticket = {"id": 1, "subject": "Call", "description": "Hush up.", "comments": comments}
    assert outcome(posts(write("a.json", json.dumps({"tickets": [ticket]})))) == ([], 2)


def test_jiras_internal_comments(write, posts):
    stamp = "02/Mar/24 10:30 AM;user1;"
    table = f"Issue key,Summary,Comment,Comment\nA-1,It jams,{stamp}Hush;true,{stamp}Done;false\n"
    records = posts(write("a.csv", table))
    assert (outcome(records), records[-1].text) == ((["A-1", "A-1#2"], 1), "Done")
    mark = [{"key": "sd.public.comment", "value": {"internal": True}}]
    issue = {"id": 1, "text": "It jams.", "comments": [{"body": "Hush up.", "properties": mark}]}
    assert outcome(posts(write("a.json", json.dumps([issue])))) == (["1"], 1)


def test_servicenows_journals_are_split_and_read_once(write, posts):
    first = "2024-03-04 09:00:00 - User One (Additional comments)\nIt came back.\n\n"
    second = "2024-03-05 09:00:00 - User Two (Additional comments)\nTry again.\n\n"
    note = "2024-03-04 10:00:00 - User Two (Work notes)\nHush up.\n\n"
    row = {"number": "INC0010001", "short_description": "It jams", "comments": second + first}
    row |= {"work_notes": note, "comments_and_work_notes": second + note + first}
    shown = {name: {"display_value": text, "value": ""} for name, text in row.items()}
    for form in (row, shown):
        records = posts(write("a.json", json.dumps({"result": [form]})))
        assert outcome(records)[1] == 1
        texts = [record.text for record in records if isinstance(record, Post)]
        assert texts == ["It jams", "It came back.", "Try again."]


def test_no_warning_advises_reading_private_notes(write, posts):
    table = "text,Internal notes\nIt jams.,Hush about this one since it was our own fault\n"
    assert [record.text for record in posts(write("a.csv", table, replies=""))] == ["It jams."]


NINE = 1709542800  # 2024-03-04 09:00 UTC.


@pytest.mark.parametrize(
    ("own", "times", "site", "expected"),
    [
        ("FER-3", ["04/Mar/24 9:00 AM"], None, ("FER-3", NINE)),
        ("FER-3", ["2024-03-04T10:00:00.000+0100"], None, ("FER-3", NINE)),
        ("INC0010001", ["04/03/2024 09:00", "13/03/2024 09:00"], None, ("INC0010001", NINE)),
        ("FER-3", ["3/4/24 9:00", "3/13/24 9:00"], None, ("FER-3", NINE)),
        ("FER-3", [""], None, ("", 0)),
        ("1", ["2024-03-04 09:00"], None, ("", 0)),
        ("1", [""], "shop", ("shop:/1", 0)),
    ],
)
def test_a_ticket_is_known_by_its_site_or_by_a_key_with_a_time(
    write, posts, own, times, site, expected
):
    rows = "".join(f"{own}{'0' * n},It jams.,Mine too.,{time}\n" for n, time in enumerate(times))
    ticket, reply, *_ = posts(write("a.csv", "id,text,comments,Updated\n" + rows, site=site))
    assert (ticket.ticket, ticket.updated) == (reply.ticket, reply.updated) == expected


def test_an_ambiguous_time_is_not_guessed(write, posts):
    post, note = posts(write("a.csv", "id,text,Updated\nFER-3,It jams.,04/03/2024 09:00\n"))
    assert (post.ticket, note.fault, "ambiguous" in note.reason) == ("", "noted", True)


def test_a_ticket_that_turned_private_is_still_a_copy_of_it(write, posts):
    table = "Issue key,Summary,Security Level,Updated\nFER-3,Hush,Staff,04/Mar/24 9:00 AM\n"
    [reject] = posts(write("a.csv", table))
    assert (type(reject), reject.ticket, reject.updated) == (Reject, "FER-3", NINE)
