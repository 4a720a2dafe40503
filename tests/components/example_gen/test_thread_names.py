from tests.tickets import tickets


def test_an_edited_post_keeps_its_side_and_so_does_one_with_a_new_id(take):
    def held_out(rows):
        posts = take(tasks=["tags"], posts=rows).held_out
        return {post.id.removeprefix("new "): post.thread for post in posts}

    rows = [row | {"body": f"{row['body']} {row['id']}"} for row in tickets(200)]
    rows += [{"id": f"re {row['id']}", "parent_id": row["id"], "body": "Thanks."} for row in rows]
    first = held_out(rows)
    assert 2 * len(set(first.values())) == len(first) > 10
    for footer in ("Sent from my phone.", "Sent from my desk."):
        edited = [row | {"body": f"{row['body']} {footer}"} for row in rows]
        assert held_out(edited) == first
    ids = ({key: f"new {row[key]}" for key in {"id", "parent_id"} & row.keys()} for row in edited)
    assert held_out([row | new for row, new in zip(edited, ids, strict=True)]) == first
