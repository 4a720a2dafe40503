"""Mail and chat through the readers' front door."""

from pathlib import Path

import pytest

from corpora.kinds import kind_of
from corpora.records import Post
from corpora.source import Source
from tests.corpora.test_linear_time import is_linear

CASES = Path(__file__).parents[2] / "cases"
MAIL = "From ann Mon Mar  4 09:00:00 2024\nFrom: ann at example.com (Ann)\nSubject: Pump\n\n{}\n"
DAY = '[{{"type": "message", "ts": "1.0", "text": "{}"}}]'


@pytest.mark.parametrize(
    ("name", "count", "skipped"), [("crew.mbox", 3, 0), ("2024-March.txt", 2, 0), ("slack", 3, 3)]
)
def test_each_is_known_with_no_key_set(posts, name, count, skipped):
    source = Source(path=str(CASES / name))
    are_posts = [isinstance(record, Post) for record in posts(source)]
    assert (kind_of(source), sum(are_posts), len(are_posts)) == ("posts", count, count + skipped)


def test_addresses_are_masked_however_they_are_written(write, posts):
    [mail] = posts(write("a.txt", MAIL.format("Ask ann at example.com or bo@example.com.")))
    [chat] = posts(
        write("a/2024-03-04.json", DAY.format("Ask <mailto:bo@example.com|bo@example.com>."))
    )
    assert (mail.text, chat.text) == ("Pump\nAsk [email] or [email].", "Ask [email].")


@pytest.mark.parametrize(
    ("name", "form", "unit"),
    [
        *(("a.mbox", MAIL, unit) for unit in ("a b\n", "> a\nb\n", "--\n", "From: a\n", "  a\n\n")),
        *(("a.mbox", MAIL, unit) for unit in (" ", "a at ", ">From a\n", MAIL)),
        *(("2024-03-04.json", DAY, unit) for unit in ("*a ", "_*a* ", "<a ", "```a", ":a")),
    ],
    ids=lambda value: value[:10],
)
def test_reading_is_linear(write, posts, name, form, unit):
    def work(size):
        posts(write(name, form.format(unit * (size // len(unit)))))

    assert is_linear(work, 3000, noise=0.05)
