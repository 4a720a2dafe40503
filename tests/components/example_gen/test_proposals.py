"""Entities proposed from the text."""

import time

import pytest

from components.corpus.shard import Shard
from components.entities import choosing, proposing
from components.entities.duplicates import likely_duplicates, merge
from components.entities.proposing import Proposal
from corpora.records import Marked, Post


def rank(posts, **options):
    return proposing.rank(Shard.of(list(posts)), **options)


def names(*texts):
    return {proposal.name for proposal in rank(Post(t) if isinstance(t, str) else t for t in texts)}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("We log our hours in Timely Sheets each day.", {"timely-sheets"}),
        ("we keep it on GitHub and ec2, and ec2 is cheap", {"github", "ec2"}),
        ("Log in with single sign-on (SSO) first.", {"single-sign-on", "sso"}),
        ("Sites must meet Section 508 at launch.", {"section-508"}),
        ("Quillsoft is what we write in.", {"quillsoft"}),
        ("However, we meet on Monday in May. Thanks.", set()),
        ("it is at https://example.com/GitHub/Thing or Logo.png", set()),
    ],
)
def test_a_name_is_known_by_how_it_is_written(text, found):
    assert names(text) == found


def test_a_code_span_is_a_name_unless_it_is_an_expression():
    spans = (Marked(4, 11, "code"), Marked(20, 25, "code"))
    post = Post("run shopctl and set x = y", marked=spans)
    assert names(*[post] * 3) == {"shopctl"}


def test_a_word_that_is_mostly_written_plainly_is_no_name():
    text = "Send the Budget to us."
    assert names(text) == {"budget"}
    assert names(text, "a budget is set and budgets grow, so each budget counts") == set()


def test_a_word_that_addresses_start_with_is_no_name():
    text = "We serve it over HTTPS here."
    assert names(text) == {"https"}
    assert names(text, "see https://example.com " * 20) == set()


def test_the_name_with_more_signs_ranks_first():
    posts = [Post("We ask Fernworks and Quillsoft."), Post("We pay Quillsoft.")]
    assert [proposal.name for proposal in rank(posts)] == ["quillsoft", "fernworks"]


def test_last_weeks_proposal_needs_half_the_evidence():
    posts = [Post("Lando builds it.")]  # An opening word scores 0.6, and 1 is enough.
    assert rank(posts) == []
    assert [proposal.name for proposal in rank(posts, earlier={"lando"})] == ["lando"]


def test_spaces_and_plurals_are_merged_but_other_marks_are_not():
    written = ["GitHub", "Git Hub", "PR", "PRs", "C++", "C#", "HTTP", "HTTPS", "Dry Dock"]
    ranked = [Proposal(w.lower().replace(" ", "-"), w, 1.0, ()) for w in written]
    merged = {p.name: p.spellings for p in merge(ranked, known={"drydock": "drydock"})}
    assert merged == {
        "github": ("git-hub",),
        "pr": ("prs",),
        "drydock": ("dry-dock",),
    } | dict.fromkeys(["c++", "c#", "http", "https"], ())


def test_short_forms_are_flagged():
    mentions = {"aws": 9, "amazon-web-services": 5, "k8s": 1, "kubernetes": 7, "pt": 4}
    flagged = likely_duplicates(mentions | {"pink-tea": 1})
    assert flagged == {"aws": "amazon-web-services", "k8s": "kubernetes"}


@pytest.mark.parametrize("piece", [".", "A ", "a-", "(", '"', "Ab of ", "a.", "1-", "'"])
def test_ten_times_a_long_line_takes_about_ten_times_as_long(piece):
    def seconds(count):
        start = time.thread_time()
        rank([Post(piece * count)])
        return time.thread_time() - start

    assert seconds(10_000) < 40 * max(seconds(1_000), 0.002)  # A square would be 100.


def tickets(count):
    return [{"text": f"On day {i} we said that we need Tool{i % 9} today."} for i in range(count)]


def test_text_with_no_tags_gets_answers_and_an_exam_and_says_so(take):
    run = take(posts=tickets(90), propose_entities=True)
    assert run.catalogue.answers == [f"tool{i}" for i in range(9)]
    assert (run.summary["entities"], run.summary["proposed"]) == (0, 9)
    assert len(run.questions) == len(run.held_out) >= 5
    assert "9 names proposed" in run.summary["warnings"][0]


def test_nothing_is_proposed_without_the_key_or_with_a_list(take):
    rows = [row | {"tags": ["ticket"]} for row in tickets(30)]
    assert take(posts=rows).catalogue.answers == ["ticket"]
    listed = take(posts=rows, entities=["tool1"], propose_entities=True)
    assert (listed.catalogue.answers, listed.summary["proposed"]) == (["tool1"], 0)


def test_a_large_corpus_is_sampled_and_its_proposals_are_capped(take, monkeypatch):
    for name, value in (("_SAMPLE_WORDS", 400), ("MAX_ANSWERS", 4), ("_MIN_ROOM", 1)):
        monkeypatch.setattr(choosing, name, value)
    assert take(posts=tickets(200), propose_entities=True).summary["proposed"] == 4


def test_a_name_with_more_signs_stands_higher_and_a_given_one_is_not_doubted(take):
    rows = [*tickets(90), {"text": "We once tried RareTool there.", "tags": ["ticket"]}]
    catalogue = take(posts=rows, propose_entities=True).catalogue
    assert catalogue["raretool"].termhood < min(catalogue[n].termhood for n in ("tool1", "ticket"))
    assert {entity.termhood for entity in take(posts=rows).catalogue.entities} == {0}
