"""A task that no other file knows of is trained, gated, pushed, reported and served."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import clozeflow
from components.task import tasks
from tests.serving.conftest import Server

# As if the module lay in components/tasks/. One process runs every command, to import TFX once.
COMMANDS = """
import json, sys
import components.tasks
components.tasks.__path__.append(sys.argv[1])
from clozeflow.cli import app
for words in json.loads(sys.argv[2]):
    print("status", app(words, standalone_mode=False) or 0, flush=True)
"""
SECTIONS = """
[usual]
words = ["sbt", "maven", "msbuild", "webpack"]

[gate]
min_hits = 0.3
"""


@pytest.mark.slow
def test_a_task_in_one_module_goes_the_whole_way(new_project, tmp_path):
    config, output = new_project(tmp_path), tmp_path / "out"
    config.write_text('models = ["usual"]\n' + config.read_text() + SECTIONS)
    commands = [
        ["run", config.name],
        ["evaluate", "out", "eval.jsonl"],
        ["run", config.name, "--set", 'usual.words=["night"]'],
        ["versions", "out"],
    ]
    folder = Path(__file__).with_name("toy_tasks")
    script = [sys.executable, "-c", COMMANDS, folder, json.dumps(commands)]
    done = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True)
    assert re.findall(r"^status (\d)$", done.stdout, re.M) == ["0", "0", "3", "0"], done.stderr
    first, evaluated, worse, listed, _ = re.split(r"(?m)^status \d$", done.stdout)

    # Each language has three tools, and the model always says its builder.
    assert "accuracy 33.3% on 24 examples" in first and "pushed as version 1" in first
    assert evaluated.split() == ["questions", "count", "hits", "eval.jsonl", "24", "0.3333"]
    assert "below gate.min_hits = 0.3" in worse and "against 33.3% for version 1" in worse
    assert re.search(r"usual +1 .* 33.3% share of hits .* served", listed)
    result = json.loads((output / "metrics.json").read_text())["usual"]
    assert (result["verdict"], result["version"], result["tags"]) == ("refused", 1, 4)
    report = (output / "report.html").read_text()
    assert '<section id="usual">' in report and "Usual words, against version 1" in report

    with Server(output, tmp_path / "log") as server:
        reply = server.http("/v1/models/usual:predict", {"instances": ["java", "scala"]})
        assert reply == (200, {"predictions": ["maven", "sbt"]})


def test_the_shared_steps_the_store_and_the_server_name_no_task():
    root = Path(clozeflow.__file__).parents[1]
    steps = [f"components/{name}" for name in ("trainer", "evaluator", "pusher", "report")]
    steps += ["components/transform"]
    commands = ["run", "versions", "diff", "evaluate", "serve", "clean"]
    files = [
        *(f for d in (*steps, "serving/store", "serving/server") for f in (root / d).glob("*.py")),
        *(root / f"tfx_pipeline/{name}.py" for name in ("pipeline", "preparation", "inputs")),
        *(root / f"clozeflow/commands/{name}.py" for name in commands),
    ]
    names = "|".join(tasks())
    naming = re.compile(rf"""["']({names})["']|\b(config|tasks)\.({names})\b""")
    assert [str(file) for file in files if naming.search(file.read_text())] == []
