"""FAQs, Jira's rich text, doccano, Hugging Face's datasets and Annif, beyond tests/cases."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from corpora.kinds import kind_of
from corpora.read import stamp
from corpora.records import Post
from corpora.source import Source
from corpora.survey import survey

ASKED, ANSWER = "Can I bring a dog?", "Dogs travel free on deck"
PAIR = {"question": ASKED, "answer": ANSWER + "."}
FAQS = {
    "short.csv": f"Q,A\n{ASKED},{ANSWER}.\n",
    "plural.csv": f"Question_ID,Questions,Answers\n1,{ASKED},{ANSWER}.\n",
    "german.csv": f"Frage;Antwort\n{ASKED};{ANSWER}.\n",
    "content.csv": f"question,content\n{ASKED},{ANSWER}.\n",
    "joined.csv": f"question,answer,text\n{ASKED},{ANSWER}.,Q: {ASKED} A: {ANSWER}.\n",
    "chat.jsonl": json.dumps({"instruction": ASKED, "response": ANSWER + "."}),
    "groups.json": json.dumps({"categories": [{"name": "Pets", "questions": [PAIR]}]}),
    "listed.json": json.dumps([{"category": "Pets", "faqs": [PAIR]}]),
    "paragraphs.json": json.dumps([{"question": ASKED, "answer": [ANSWER + "."]}]),
    "page.json": json.dumps(
        {"mainEntity": [{"name": ASKED, "acceptedAnswer": {"text": f"<p>{ANSWER}.</p>"}}]}
    ),
}


@pytest.mark.parametrize("name", FAQS)
def test_an_faq_has_the_question_as_its_title(write, posts, name):
    [found] = survey([write(name, FAQS[name])])
    [post] = posts(found.source)
    assert (found.kind, found.is_guess) == ("posts", False)
    assert (post.title, post.text) == (ASKED, f"{ASKED}\n{ANSWER}.")


@pytest.mark.parametrize("holder", [None, "faq"])
def test_an_faq_with_a_list_for_each_category_is_read_whole(write, posts, holder):
    lists = {"title": "Help", "pets": [PAIR], "tickets": [PAIR, PAIR]}
    assert len(posts(write("a.json", json.dumps({holder: lists} if holder else lists)))) == 3


def test_an_faq_needs_no_header(write, posts):
    [found] = survey([write("a.csv", f"{ASKED},{ANSWER}.\nIs it far?,It is not.\n")])
    assert [post.title for post in posts(found.source)] == [ASKED, "Is it far?"]


def test_a_question_under_a_title_is_text(write, posts):
    [post] = posts(write("a.csv", f"title,question,answer\nPets,{ASKED},{ANSWER}.\n"))
    assert post.text == f"Pets\n{ASKED}\n{ANSWER}."


@pytest.mark.parametrize(
    ("answers", "kind", "is_doubted"),
    [
        (["Timely", "Visual Studio Code"], "questions", False),
        (["Yes you can", "It is at the kiosk"], "posts", False),
        (["Timely", "Ask at the kiosk."], "posts", True),
    ],
)
def test_questions_that_names_answer_are_no_faq(write, caplog, answers, kind, is_doubted):
    source = write("a.csv", "question,answer\n" + "".join(f"Which one?,{a}\n" for a in answers))
    survey([source, write("a.md", "Use Timely.")])
    assert (kind_of(source), "[data.questions]" in caplog.text) == (kind, is_doubted)


def test_short_answers_with_no_posts_beside_them_may_be_an_faq(write, caplog):
    survey([write("cloze.csv", "question,answer\nUse _blank_.,Timely\n")])
    assert not caplog.text
    survey([write("a.csv", "question,answer\nHow late?,Until five\n")])
    assert "An FAQ belongs under `posts`" in caplog.text


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("It takes -ninety- forty.", "It takes forty."),
        ("It takes {-}nine{-}ten, -a well-known- step.", "It takes ten, step."),
        ("Run ls -l -a or {{a -b- c}}", "Run ls -l -a or a -b- c"),
        (
            "Pass --dry-run to re-run it - twice - at -5.",
            "Pass --dry-run to re-run it - twice - at -5.",
        ),
        ("Run:\n{code:sh}\nif a < b:\n  go -x-\n{code}", "Run:\nif a < b:\n  go -x-"),
    ],
)
def test_jiras_struck_text_and_code(write, posts, written, text):
    [post] = posts(write("a.csv", f'Issue key,Summary,Description\nA-1,Gate,"{written}"\n'))
    assert post.text == f"Gate\n{text}"


def test_dashes_strike_nothing_outside_jira(write, posts):
    assert posts(write("a.csv", "text\nIt is -really- so.\n"))[0].text == "It is -really- so."


def test_jiras_lists_tables_and_code_are_blocks(write, posts):
    written = "h2. Steps\n# Open it\n||Key||Use||\n|a|b|\n{noformat}x  y{noformat}"
    [post] = posts(write("a.jsonl", json.dumps({"text": written})))
    assert [(kind, post.text[start:end]) for start, end, kind in post.blocks] == [
        ("heading", "Steps"),
        ("item", "Open it"),
        ("header", "Key | Use"),
        ("row", "a | b"),
        ("code", "x  y"),
    ]


@pytest.mark.parametrize(
    ("table", "tags"),
    [
        ("id,text,label,Comments\n1,It jams.,c##web forms,\n", ("c#", "web-forms")),
        ("id,data,label,Comments\n1,It jams.,bug#urgent,\n", ("bug", "urgent")),
        ("text,label\nIt jams.,bug#urgent\n", ("bug", "urgent")),
        ("text,label\nIt jams.,C#\n", ("c#",)),
    ],
)
def test_doccanos_joined_labels(write, posts, table, tags):
    assert [post.tags for post in posts(write("a.csv", table))] == [tags]


def dataset(columns, features):
    about = json.dumps({"info": {"features": features}})
    content = io.BytesIO()
    pq.write_table(pa.table(columns, metadata={"huggingface": about}), content)
    return content.getvalue()


CLASSES = {"_type": "ClassLabel", "names": ["Lost, found", "refund"]}


@pytest.mark.parametrize(
    ("name", "value", "feature", "tags"),
    [
        ("intent", 0, CLASSES, ("lost,-found",)),
        ("labels", [1, 0], {"_type": "List", "feature": CLASSES}, ("refund", "lost,-found")),
        ("labels", [1], [CLASSES], ("refund",)),
    ],
)
def test_a_datasets_classes_are_tags_by_name(write, posts, name, value, feature, tags):
    content = dataset({"text": ["It jams."], name: [value]}, {name: feature})
    assert [post.tags for post in posts(write("a.parquet", content))] == [tags]


def test_a_datasets_card_and_lists_are_no_posts(write, posts, tmp_path, caplog):
    write("README.md", "---\ndataset_info:\n  size: 1\n---\n# Card\n")
    write("dataset_dict.json", '{"splits": ["train"]}')
    write("data/train.parquet", dataset({"text": ["It jams."]}, {}))
    assert [post.text for post in posts(Source(path=str(tmp_path)))] == ["It jams."]
    assert not caplog.text


def test_a_datasets_tagged_tokens_are_spans(write, posts):
    tags = {"_type": "Sequence", "feature": {"_type": "ClassLabel", "names": ["O", "B-ORG"]}}
    content = dataset({"tokens": [["Ask", "Acme"]], "ner_tags": [[0, 1]]}, {"ner_tags": tags})
    [post] = posts(write("a.parquet", content))
    assert (post.text, post.mentions, post.tags) == ("Ask Acme", ((4, 8, "acme"),), ())


URI = "http://example.com/vocab/S1"
VOCABULARIES = {
    "subjects.tsv": f"<{URI}>\ttide tables\t42\n",
    "subjects.csv": f"uri,notation,label_fi,label_en\n{URI},,vuorovesi,tide tables\n",
}
DOCUMENTS = {
    "a.tsv": f'"Low" water\t<{URI}>\n',
    "a.csv": f'document_id,text,subject_uris\n1,"""Low"" water",{URI}\n',
    "a.jsonl": json.dumps({"text": '"Low" water', "subjects": [{"uri": URI}]}),
}


@pytest.mark.parametrize("vocabulary", VOCABULARIES)
@pytest.mark.parametrize("name", DOCUMENTS)
def test_annifs_subjects_get_their_labels(write, posts, tmp_path, name, vocabulary):
    documents = write(f"train/{name}", DOCUMENTS[name])
    labels = write(vocabulary, VOCABULARIES[vocabulary])
    for sources in ([Source(path=str(tmp_path))], [labels, documents]):
        [found] = survey(sources)
        [post] = posts(found.source)
        assert (post.text, post.tags) == ('"Low" water', ("tide-tables",))
        assert labels.path in [path for path, *_ in stamp(found.source)]


def test_a_subject_with_no_label_is_pointed_out(write, posts):
    post, note = posts(write("a.tsv", DOCUMENTS["a.tsv"]))
    assert (post.tags, "vocabulary_path" in note.reason) == (("s1",), True)


def test_a_full_text_with_no_subjects_is_one_post_too(write, posts, tmp_path):
    write("1.txt", "One.\n\nTwo.\n"), write("1.key", "tide tables\n"), write("2.txt", "A.\nB.\n")
    [found] = survey([Source(path=str(tmp_path))])
    assert found.source == Source(path=str(tmp_path))
    assert [(post.text, post.tags) for post in posts(found.source) if isinstance(post, Post)] == [
        ("One.\nTwo.", ("tide-tables",)),
        ("A.\nB.", ()),
    ]
