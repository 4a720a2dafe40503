import tomllib
from pathlib import Path

import pytest

from clozeflow.commands.init import init
from corpora.errors import InputError
from corpora.read import read_posts, shards
from keras_models.encoder.settings import GRANITE, MULTILINGUAL, RERANKER, SMALL
from tfx_pipeline.config_file import load_config

NAMES = "We log hours in Timely Sheets.\nAsk for leave in Timely Sheets too.\n" * 2
QUESTION = '{"question": "_blank_ builds.", "context": ["scala"], "answer": "sbt"}\n'


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Writes the files, and returns the config that `init` prints, once it has been validated."""
    monkeypatch.chdir(tmp_path)

    def run(files, *paths, encoding="utf-8", no_encoder=True, encoder=None):
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text, encoding=encoding)
        init(list(paths or files), encoding, no_encoder, encoder)
        text = capsys.readouterr().out
        Path("clozeflow.toml").write_text(text, encoding="utf-8")
        load_config("clozeflow.toml")
        return tomllib.loads(text)

    return run


def read_back():
    sources = load_config("clozeflow.toml").data.posts
    return [post for source in sources for shard in shards(source) for post in read_posts(shard)]


def test_each_file_in_a_folder_goes_under_its_key(run):
    files = {
        "tools/posts.jsonl": '{"text": "Use sbt.", "tags": ["scala"]}\n',
        "tools/train.jsonl": QUESTION,
        "tools/dev.jsonl": QUESTION,
        "tools/test.jsonl": QUESTION,
        "tools/entities.txt": "sbt\nant\n",
        "tools/types.tsv": "sbt\ttool\n",
        "tools/triples.tsv": "sbt\tbuilds\tscala\n",
        "tools/aliases.csv": "SourceTagName,TargetTagName\njs,javascript\n",
        "tools/ratings.txt": "sun star 7.5\n",
    }
    config = run(files, "tools")
    assert (config["name"], config["output"]) == ("tools", "runs/tools")
    assert config["qa"]["quote"] is True
    assert config["embeddings"]["similarity"] == ["tools/ratings.txt"]
    assert config["data"] == {
        "posts": ["tools/posts.jsonl"],
        "entities": ["tools/entities.txt"],
        "synonyms": ["tools/aliases.csv"],
        "lexicons": ["tools/aliases.csv"],
        "types": ["tools/types.tsv"],
        "facts": ["tools/triples.tsv"],
        "questions": {"train": ["tools/train.jsonl"], "eval": ["tools/dev.jsonl"]},
    }


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["dev.json"], {"train": ["dev.json"]}),
        (["dev.json", "test.json"], {"train": ["test.json"], "eval": ["dev.json"]}),
        (["test.json", "train.json"], {"train": ["train.json"], "eval": ["test.json"]}),
    ],
)
def test_questions_alone_leave_something_to_train_on(run, names, expected):
    assert run(dict.fromkeys(names, QUESTION))["data"]["questions"] == expected


def test_a_dump_needs_no_entry_for_its_tags(run):
    files = {"Posts.xml": '<p><row Body="Hi."/></p>', "Tags.xml": '<t><row TagName="a"/></t>'}
    assert run(files)["data"]["posts"] == ["Posts.xml"]


def test_a_folder_of_pages_stays_one_entry(run):
    assert run({"wiki/a.md": "A.", "wiki/b.html": "B."}, "wiki")["data"]["posts"] == ["wiki"]


def test_an_unknown_text_column_is_guessed(run):
    table = 'Nr;"Größe\nseed = 1";Frage\n1;x;Wie groß ist das?\n'
    config = run({'a "b".csv': table}, encoding="cp1252")
    assert config["data"]["posts"] == [{"path": 'a "b".csv', "encoding": "cp1252", "text": "Frage"}]
    assert [post.text for post in read_back()] == ["Wie groß ist das?"]


def test_tables_of_answers_and_tags_are_tied_to_the_questions(run):
    run(
        {
            "asked.csv": "id,body\n1,Which?\n",
            "replies.csv": "id,parent_id,body\n2,1,This.\n",
            "labels.csv": "id,tag\n1,scala\n",
        }
    )
    question, tags, answer = read_back()
    assert (tags.tags, answer.text) == (("scala",), "This.")
    assert question.thread == tags.thread == answer.thread


def test_files_with_nothing_to_train_on_get_a_warning(tmp_path, capsys, caplog):
    (tmp_path / "ratings.txt").write_text("sun star 7.5\n")
    init([str(tmp_path / "ratings.txt")])
    assert "similarity" in tomllib.loads(capsys.readouterr().out)["embeddings"]
    assert "None of these files holds posts" in caplog.text


def test_bad_input_prints_no_config(tmp_path, capsys):
    (tmp_path / "a.csv").write_bytes("text\nGröße".encode("cp1252"))
    with pytest.raises(InputError, match="--encoding"):
        init([str(tmp_path / "a.csv")])
    with pytest.raises(InputError, match="unknown"):
        init([str(tmp_path / "a.csv")], "utf-9")
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(("tags", "noted"), [("Active Directory", True), ("a b|c", False)])
def test_tags_that_only_spaces_part_are_pointed_out(run, tags, noted):
    run({"t.csv": f"Description,Tags\nMy account is locked,{tags}\n"})
    assert ("tag_separator" in Path("clozeflow.toml").read_text()) == noted


def test_one_encoding_for_several_inputs_gets_a_warning(run, caplog):
    files = {"t.csv": "Text,Tags\nPay at the café,till\n", "entities.txt": "till\n"}
    run(files)
    run(files, "t.csv", encoding="cp1252")
    assert not caplog.text
    run(files, encoding="cp1252")
    assert "All 2 inputs are given the encoding cp1252" in caplog.text


@pytest.fixture
def hub(monkeypatch):
    """The models that can be reached."""
    reachable = {SMALL, GRANITE, MULTILINGUAL, RERANKER}

    def problem_with(model):
        name = getattr(model, "model", model)
        return None if name in reachable else f"The model {name}: out of reach.\nRetry."

    monkeypatch.setattr("keras_models.encoder.pretrained.problem_with", problem_with)
    return reachable


ENGLISH = "Ask for your leave in the portal, and your manager will approve it within a week.\n\n"
GERMAN = "Der Urlaub wird im Portal beantragt, und die Chefin genehmigt ihn binnen einer Woche.\n\n"
SPANISH = "Las vacaciones se piden en el portal, y tu jefa las aprueba dentro de una semana.\n\n"
FRENCH = "Les congés se demandent sur le portail, et votre chef les approuve en une semaine.\n\n"
TRACE = "NullPointerException at org.pump.core.Valve.open(Valve.java:12)\n\n"


@pytest.mark.parametrize(
    ("text", "language", "said"),
    [
        (ENGLISH * 40 + GERMAN * 4, None, ""),
        (TRACE * 20, None, ""),
        (GERMAN * 4 + f"```\n{ENGLISH * 20}```", "german", "The text is German"),
        (SPANISH * 4, "spanish", "The text is Spanish"),
        (FRENCH * 4, "other", '"fr"'),
        (ENGLISH * 24 + GERMAN * 16, "english", "% English"),
    ],
    ids=range(6),
)
def test_the_models_suit_the_language(run, hub, caplog, text, language, said):
    config = run({"a.md": text}, no_encoder=False)
    assert config["qa"].get("language") == language
    assert config["encoder"] == {"model": MULTILINGUAL if language else GRANITE}
    assert config.get("reranker") == (None if language else {"model": RERANKER})
    assert said in caplog.text and bool(said) == bool(caplog.text)
    assert config["data"].get("propose_entities", False) == (language != "german")


def test_a_named_encoder_is_written_or_refused(run, hub):
    files = {"a.md": "Some text."}
    assert run(files, no_encoder=False, encoder=SMALL)["encoder"] == {"model": SMALL}
    with pytest.raises(InputError, match="team/other: out of reach"):
        run(files, no_encoder=False, encoder="team/other")
    with pytest.raises(InputError, match="contradict"):
        run(files, encoder=SMALL)


def test_an_encoder_out_of_reach_is_left_out(run, hub, caplog):
    files = {"a.md": "Some text."}
    assert {"encoder", "reranker"}.isdisjoint(run(files))
    hub.remove(GRANITE)
    assert run(files, no_encoder=False)["encoder"] == {"model": SMALL}
    assert not caplog.text
    hub.clear()
    assert {"encoder", "reranker"}.isdisjoint(run(files, no_encoder=False))
    assert "out of reach.\n[encoder] is left out" in caplog.text


@pytest.mark.parametrize(
    ("files", "is_proposed"),
    [
        ({"a.csv": "text\n" + NAMES}, True),
        ({"a.md": "---\ntags: [scala]\n---\nUse sbt."}, True),
        ({"a.csv": "text,tags\nUse sbt.,scala\n"}, False),
        ({"a.md": "Use sbt.", "entities.txt": "sbt\n"}, False),
    ],
)
def test_entities_are_proposed_for_pages_and_untagged_text_with_no_list(run, files, is_proposed):
    assert run(files)["data"].get("propose_entities", False) == is_proposed


def test_text_with_no_names_gets_a_qa_model_too(run):
    assert run({"a.txt": NAMES.lower() * 2})["models"] == ["embeddings", "qa"]


def test_the_paths_in_nested_records_are_printed(run):
    found = '{"total": 1, "issues": [{"fields": {"summary": "A b", "description": "It is c."}}]}'
    [posts] = run({"a.json": found})["data"]["posts"]
    assert posts == {"path": "a.json", "records": "issues", "text": "fields.description"}
    assert "title from fields.summary" in Path("clozeflow.toml").read_text()


def test_pages_stay_one_entry_beside_a_list(run):
    files = {"w/a.md": "See [it](b.md).", "w/b.md": "It is b.", "w/entities.txt": "b\n"}
    data = run(files, "w")["data"]
    assert (data["posts"], data["entities"]) == (["w/**/*.md"], ["w/entities.txt"])
    assert [(post.id, len(post.mentions)) for post in read_back()] == [("a.md", 1), ("b.md", 0)]


def test_a_wikis_other_files_are_not_taken_for_lists(run, caplog):
    pages = {f"w/{name}.md": "It is a page." for name in "abc"}
    data = run(pages | {"w/spelling.txt": "sbt\nant\n", "w/sizes.json": "[1, 2"}, "w")["data"]
    assert data == {"posts": ["w/**/*.md"], "propose_entities": True, "questions": {}}
    assert "left out 2 files among the pages, such as w/sizes.json" in caplog.text


def test_text_without_spaces_is_no_list_of_entities(run, caplog):
    config = run({"a.txt": "今天的天气很好。\n我们去公园散步吧。\n"})
    assert config["data"]["posts"] == ["a.txt"]
    assert "written without spaces" in caplog.text


@pytest.mark.parametrize(("tagged", "models"), [(4, 3), (3, 2)])
def test_a_tagger_is_trained_if_a_fifth_of_the_posts_have_tags(run, tagged, models):
    rows = "".join(f"Post number {n} is here,{'a' if n < tagged else ''}\n" for n in range(20))
    assert run({"a.csv": "text,tags\n" + rows})["models"] == ["embeddings", "qa", "tags"][:models]


def test_githubs_comments_are_tied_to_their_issues_by_number(run):
    issues = '[{"id": 901, "number": 7, "title": "It jams", "body": "A lot.", "labels": ["bug"]}]'
    comments = '[{"id": 5, "issue_url": "https://example.org/a/issues/7", "body": "Mine too."}]'
    run({"issues.json": issues, "comments.json": comments})
    issue, comment = read_back()
    assert (comment.thread, comment.is_reply) == (issue.thread, True)


def test_a_page_that_gives_no_post_is_named(run, caplog):
    run({"w/a.md": "It is a page.", "w/b.md": "<!-- nothing -->"}, "w")
    assert "w/b.md, line 1: the text is empty" in caplog.text
    with pytest.raises(InputError, match=r"the text is empty\.\nw/b\.md gives no post"):
        run({}, "w/b.md")
