"""A team's tickets through damage, a bad training and `--forget`. The tests run in order."""

import json
import subprocess
import sys

import pytest

import clozeflow
from serving.store import Store
from tests.files import holding
from tests.tickets import TOPICS, tickets
from tests.tiny_encoder import write_encoder

pytestmark = pytest.mark.slow

TASKS = ("embeddings", "tags")
CONFIG = """\
output = "out"
publish = "copy"
models = ["embeddings", "tags"]
keep = 2
data.posts = ["tickets.jsonl"]
encoder.model = "encoder"
embeddings.dim = 16
"""
# One process runs every command, to import TFX once.
COMMANDS = """
import json, sys
from clozeflow.cli import app
for line in sys.stdin:
    print("status", app(json.loads(line), standalone_mode=False) or 0, flush=True)
"""
SECRET = "zanzibar"
TICKETS = list(tickets(500))
DELETED = [
    {"id": f"S-{n}", "title": f"{SECRET} {n}", "body": f"{SECRET} toner " * 5, "tags": [SECRET]}
    for n in range(20)
]
EDITED = [row | {"body": f"{row['body']} Sent from my phone."} for row in TICKETS]


class Team:
    def __init__(self, folder, process):
        self.folder, self.output, self._process = folder, folder / "out", process

    def command(self, *words):
        print(json.dumps(words), file=self._process.stdin, flush=True)
        printed = ""
        for line in self._process.stdout:
            if line.startswith("status "):
                return int(line.split()[1]), printed
            printed += line
        raise AssertionError(printed)

    def run(self, rows, *options):
        (self.folder / "tickets.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        status, self.printed = self.command("run", "team.toml", *options)
        self.metrics = json.loads((self.output / "metrics.json").read_text())
        return status, *((self.metrics[t]["verdict"], self.metrics[t]["version"]) for t in TASKS)


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    folder = tmp_path_factory.mktemp("updates")
    write_encoder(folder / "encoder", " ".join(TOPICS.values()).split())
    (folder / "team.toml").write_text(CONFIG)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        [sys.executable, "-c", COMMANDS], cwd=folder, text=True, **pipes
    ) as child:
        yield Team(folder, child)


def test_the_first_models_are_pushed(team):
    assert team.run(TICKETS + DELETED) == (0, ("pushed", 1), ("pushed", 1)), team.printed
    tagger = team.metrics["tags"]
    assert (tagger["score"] > 0.95, tagger["warnings"]) == (True, [])
    assert tagger["metrics"]["count"] + tagger["posts"] == 520
    assert "Recall at 5" in (team.output / "report.html").read_text()
    assert all(list(team.output.glob(f"logs/{task}/version-1/events.*")) for task in TASKS)
    with clozeflow.load(team.output) as model:
        assert model.tag("The paper tray is jammed")[0].name == "printer"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (TICKETS[:260], f"260 of the 520 posts are gone, such as '{TICKETS[260]['id']}'"),
        ([row | {"tags": []} for row in TICKETS], "tags are gone, such as '"),
    ],
)
def test_a_damaged_export_is_refused_before_any_training(team, rows, message):
    assert team.run(rows) == (3, ("refused", 1), ("refused", 1)), team.printed
    assert message in team.printed and "Trainer" not in team.printed
    assert "The export looks damaged" in (team.output / "report.html").read_text()
    assert "such as" not in (team.folder / "copy/metrics.json").read_text()


def test_new_text_goes_out_with_the_served_weights_if_training_fails(team):
    bad = ["--set", "embeddings.learning_rate=1e30"]
    assert team.run(EDITED, *bad) == (0, ("refreshed", 2), ("pushed", 2)), team.printed
    assert "the new text, with the weights of version 1" in team.printed
    assert team.command("versions", "out")[1].count("refreshed: new text, weights of 1") == 1
    assert team.metrics["tags"]["changes"]["counts"]["lost"] == 1
    for task in TASKS:
        store = Store(team.output, task)
        notes = store.notes(team.metrics[task]["model_hash"])
        assert holding(team.folder / store.path(1), SECRET)
        for path in (store.path(2), notes, "out/metrics.json", "out/report.html"):
            assert holding(team.folder / path, SECRET) == []
    with clozeflow.load(team.output) as model:
        assert model.vectors("phone").any()


def test_forget_leaves_no_word_of_a_deleted_post_in_any_file(team):
    assert len(holding(team.output, SECRET)) > 5 and holding(team.folder / "copy", SECRET)
    assert team.run(EDITED, "--forget") == (0, ("pushed", 3), ("pushed", 3)), team.printed
    assert holding(team.folder, SECRET) == []
    for output in (team.output, team.folder / "copy"):
        assert [Store(output, task).versions() for task in TASKS] == [[3], [3]]
