import csv
import json
import shutil

import pytest
from typer.testing import CliRunner

from clozeflow.cli import app
from corpora import read
from corpora.errors import InputError
from corpora.source import Source

PAGES = {
    "time-off.md": "# Time off\n\nWe log leave in Timely Sheets. See [hosting](hosting.md) too.\n",
    "hosting.md": "# Hosting\n\nWe rent from Amazon Web Services (AWS) each month.\n\n"
    '=cmd is "kept" on GitHub, not on Git Hub.\n',
}


def invoke(folder, *words, data=""):
    (folder / "c.toml").write_text(f'output = "out"\n[data]\nposts = "pages"\n{data}\n')
    result = CliRunner().invoke(app, [words[0], str(folder / "c.toml"), *words[1:]])
    assert result.exit_code == 0, result.exception
    return result.stdout


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wiki")
    (folder / "pages").mkdir()
    for name, text in PAGES.items():
        (folder / "pages" / name).write_text(text)
    (folder / "entities.tsv").write_text(invoke(folder, "entities", data='entities = "gone.tsv"'))
    return folder


def test_the_table_has_pages_then_proposals_with_counts_and_examples(wiki):
    with (wiki / "entities.tsv").open() as file:
        rows = {row["entity"]: row for row in csv.DictReader(file, delimiter="\t")}
    assert [(name, row["found_as"]) for name, row in rows.items()][:2] == [
        ("hosting", "page"),
        ("time-off", "page"),
    ]
    assert set(list(rows)[2:]) == {"timely-sheets", "amazon-web-services", "aws", "github"}
    assert rows["aws"]["duplicate_of"] == "amazon-web-services"
    github = rows["github"]
    assert (github["mentions"], github["posts"], github["spellings"]) == ("2", "1", "git-hub")
    assert github["example"] == ' =cmd is "kept" on GitHub, not on Git Hub.'  # No formula.
    assert not (wiki / "out").exists()


def test_the_table_named_in_the_config_gives_what_the_proposals_give(wiki):
    proposed = json.loads(invoke(wiki, "check", "--json", data="propose_entities = true"))
    listed = json.loads(invoke(wiki, "check", "--json", data='entities = "entities.tsv"'))
    assert (proposed["entities"], proposed["proposed"]) == (1, 1 + 4)  # One page has no link.
    assert (listed["entities"], listed["proposed"], listed["skipped"]) == (6, 0, 0)
    assert listed["commonest_entities"] == proposed["commonest_entities"]
    assert listed["commonest_entities"]["github"] == 2


@pytest.mark.parametrize(
    ("name", "delimiter", "encoding"),
    [("e.csv", ",", "utf-8-sig"), ("e.csv", ";", "utf-8"), ("e.txt", "\t", "utf-8-sig")],
)
def test_the_table_can_be_saved_by_a_spreadsheet(wiki, tmp_path, name, delimiter, encoding):
    with (wiki / "entities.tsv").open() as file:
        rows = list(csv.reader(file, delimiter="\t"))
    added = ["Café Ops", "", "", "", "co, The Café"]
    with (tmp_path / name).open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=delimiter).writerows([*rows, [""] * 7, [*added, "", ""]])
    source = Source(path=str(tmp_path / name))
    assert list(read.read_entities(source)) == [row[0] for row in rows[1:]] + ["café-ops"]
    assert {pair.first: pair.second for pair in read.read_spellings(source)} == {
        "git-hub": "github",
        "co": "café-ops",
        "the-café": "café-ops",
    }


def test_output_adds_a_new_page_to_the_configs_own_list(wiki, tmp_path):
    shutil.copytree(wiki / "pages", tmp_path / "pages")
    file = tmp_path / "entities.tsv"

    def propose():
        invoke(tmp_path, "entities", "--output", str(file), data='entities = "entities.tsv"')
        return file.read_text()

    assert propose() == (wiki / "entities.tsv").read_text()
    lines = file.read_text().splitlines(keepends=True)
    file.write_text(edited := "".join(line for line in lines if not line.startswith("aws")))
    (tmp_path / "pages/parking.md").write_text("# Parking\n\nIt is free.\n")
    [added] = propose().removeprefix(edited).splitlines()
    assert added.startswith("parking\t")


@pytest.mark.parametrize("name", ["pages/hosting.md", "c.toml", "list.xlsx", "list.tsv.gz"])
def test_output_is_never_an_input_or_a_file_that_takes_no_lines(wiki, name):
    words = ["entities", str(wiki / "c.toml"), "--output", str(wiki / name)]
    assert isinstance(CliRunner().invoke(app, words).exception, InputError)
