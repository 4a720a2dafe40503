"""Each input in tests/cases, through the config that `init` prints, with no key set by hand."""

from pathlib import Path
from typing import NamedTuple

import pytest

from tests.clozeflow.test_exports import Export

FOLDER = Path(__file__).parents[1] / "cases"


class Case(NamedTuple):
    """The posts' ids, each with its tags after `=`; words that occur once, and words that don't."""

    posts: str
    has: list[str] = []
    lacks: list[str] = []
    private: int = 0
    skipped: int = 0
    title: str = ""


FAQ = Case("1=pets 2=tickets 3=tickets", ["Dogs travel free"], title="Can I bring a dog?")
SERVICENOW = Case(
    "INC0010001=hardware INC0010001#1 INC0010002=network INC0010002#1 INC0010003=hardware",
    ["Cleaned the reader glass"],
    ["rude", "lapsed", "User Two"],
    private=2,
    title="Turnstile rejects passes",
)
DOCCANO = Case("1=safety 2=billing,urgent 3=safety", [], ["not sure", "first one"])
DATASET = "{0}:1=book_seat {0}:2=lost_property {0}:3=refund {0}:4"
NOTION = "Suppliers 222222220123456789abcdef01234567"
CASES = {
    "faq/faq.json": FAQ,
    "faq/query-response.csv": FAQ,
    "faq/html-twin.csv": FAQ,
    "servicenow/incident.csv": SERVICENOW,
    "servicenow/incident-labels.csv": SERVICENOW,
    "annif-short": Case(
        "documents.tsv:1=ferries,tide-tables documents.tsv:2=lighthouses documents.tsv:3=ferries",
        ["Planning crossings"],
        ["http"],
    ),
    "annif-full": Case("101.txt=ferries,tide-tables 102.txt=lighthouses", ["whale oil"]),
    "hf-train-00000-of-00001.parquet": Case(DATASET.format("hf-train-00000-of-00001.parquet")),
    "hf-arrow": Case(DATASET.format("data-00000-of-00001.arrow")),
    "jira-adf.json": Case(
        "FER-1=gate",
        ["Ask @user1 to fix it by 2024-03-15.", "FER-7", "delay is forty", "reset\nferryctl gate"],
        ["ninety"],
    ),
    "doccano-comments.jsonl": DOCCANO,
    "doccano-labels.csv": DOCCANO,
    "private/zendesk.json": Case("501=passes 3", ["Write to [email]"], ["cheated", "@"], private=1),
    "private/jira.json": Case("FER-2=kiosk 23", ["New firmware"], ["discount", "fault"], private=2),
    "private/discourse.json": Case(
        "70=bicycles 905", ["at the stern"], ["Staff should", "watches", "fool"], private=3
    ),
    "private/struck.jsonl": Case(
        "1 2 3",
        [
            "The last boat leaves at ten.",
            "Parking costs two crowns, in Quay Street.",
            "A crossing takes ~20 minutes, or ~30 in fog.",
        ],
    ),
    # Which copy of a ticket stays is decided after reading: see the last test.
    "private/exports": Case("FER-3=cabin FER-5=galley FER-3=cabin FER-4=deck", ["level two"]),
    "crew.mbox": Case(
        "m1@example.com m2@example.com m3@example.com", ["aft socket"], ["@", ">", "purser"]
    ),
    "2024-March.txt": Case("p1@example.com p2@example.com", ["From what I saw"], ["wrote:"]),
    "slack": Case(
        " ".join(
            f"{time}=engine-room"
            for time in ("1709542860.000200", "1709546400.000300", "1709629200.000100")
        ),
        ["@user2 which oil"],
        ["bonus", "another job", "Deckhand"],
        private=2,
        skipped=1,
    ),
    "docusaurus": Case("docs/refunds.md docs/timetable.mdx", ["every Thursday"], ["TabItem"]),
    "hugo": Case(
        "content/fares.md=money content/kiosk.md=hardware", ["roll sits"], ["midnight"], private=1
    ),
    "jekyll": Case(
        "_posts/2024-03-04-new-ramp.md=harbour,access", ["gate shut"], ["catamaran"], private=2
    ),
    "sphinx": Case("booking.rst ledger.rst", ["Call reserve to hold"], [":func:", "maxdepth"]),
    "asciidoc": Case("mooring.adoc radio.adoc=safety,bridge", ["on channel 12"], [":toc:"]),
    "passenger-counts.ipynb": Case("passenger-counts.ipynb", ["Friday is"], ["iVBOR"]),
    "office": Case("fire-drill.pdf leave-policy.docx welcome.md", ["Form B"], ["one month"]),
    "notion": Case(
        "Harbour wiki 111111110123456789abcdef01234567.md "
        f"{NOTION}/Oil Depot 444444440123456789abcdef01234567.md=engine "
        f"{NOTION}/Ropeworks 333333330123456789abcdef01234567.md=deck,safety",
        ["Sends mooring lines"],
        ["Tags:"],
    ),
    "bracket": Case("[.md ferryctl.md", title="["),
}


def test_every_input_has_a_case():
    assert {path.name for path in FOLDER.glob("[!.]*")} == {name.split("/")[0] for name in CASES}


@pytest.mark.parametrize("name", CASES)
def test_init_writes_a_config_that_reads_it(tmp_path, name):
    case, result = CASES[name], Export(tmp_path, [FOLDER / name])
    posts = (f"{post.id}={','.join(post.tags)}".rstrip("=") for post in result.posts)
    assert " ".join(posts) == case.posts
    assert [result.text.count(words) for words in case.has] == [1] * len(case.has)
    assert [words for words in case.lacks if words in result.text] == []
    assert (result.faults["private"], result.faults["skipped"]) == (case.private, case.skipped)
    assert result.faults["noted"] == (name == "docusaurus")  # Its partial page.
    assert case.title in ("", result.posts[0].title)
    assert result.pairs() == []


@pytest.mark.slow
def test_the_newer_export_of_a_ticket_wins(tmp_path):
    counts = Export(tmp_path, [FOLDER / "private/exports"]).check()
    assert (counts["posts"], counts["skipped"]) == (3, 1)
