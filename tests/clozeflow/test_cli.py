import json
import logging
import os
import subprocess
import sys
import tomllib

import pytest
from typer.testing import CliRunner

from clozeflow.cli import app, main
from tfx_pipeline.config_file import load_config

COMMANDS = [[c.name or c.callback.__name__] for c in app.registered_commands]


@pytest.mark.parametrize("words", [*COMMANDS, ["vectors", "export"]], ids=" ".join)
def test_each_command_has_an_example(words):
    text = " ".join(CliRunner().invoke(app, [*words, "--help"]).output.split())
    assert f"clozeflow {' '.join(words)}" in text.partition("Example")[2]


def test_help_and_the_config_import_nothing_heavy():
    code = "import sys, clozeflow.cli, clozeflow.running; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"tensorflow", "keras", "tfx", "apache_beam", "numba"}.isdisjoint(loaded)


@pytest.mark.parametrize("name", ["run", "check"])
def test_bad_input_exits_with_2_and_no_traceback(command, tmp_path, name):
    (tmp_path / "c.toml").write_text('output = "out"\n[data]\nposts = ["gone.jsonl"]\n')
    process = command(name, tmp_path / "c.toml")
    assert (process.returncode, process.stdout) == (2, "")
    assert process.stderr.startswith(f"{tmp_path}/gone.jsonl: ")
    assert "Traceback" not in process.stderr


def test_no_control_code_from_a_file_reaches_the_terminal(tmp_path, monkeypatch, capsys):
    name = "a\x1b]0;x\x07\x9b\r\u202e"
    (tmp_path / f"{name}.txt").write_text("It is a long walk to the quay, and a wet one. Yes.\n")
    (tmp_path / "c.toml").write_text(f'output = "out"\n{json.dumps(name)} = 1\n')
    monkeypatch.chdir(tmp_path)
    for stream in ("stdout", "stderr"):
        monkeypatch.setattr(sys, stream, getattr(sys, stream))
    for setting, value in (("handlers", []), ("propagate", True), ("level", 0)):
        monkeypatch.setattr(logging.getLogger("clozeflow"), setting, value)
    for words in (["init", "--no-encoder", f"{name}.txt"], ["check", "c.toml"]):
        monkeypatch.setattr(sys, "argv", ["clozeflow", *words])
        with pytest.raises(SystemExit):
            main()
    logging.getLogger("clozeflow").warning("Did you mean %s?", name)
    printed, said = capsys.readouterr()
    assert (printed + said).replace("\n", "").isprintable()
    assert tomllib.loads(printed)["data"]["posts"] == [f"{name}.txt"]
    shown = "a\\u001b]0;x\\u0007\\u009b\\u000d\\u202e"
    assert f"unknown key `{shown}`" in said and f"Did you mean {shown}?" in said


def test_init_writes_a_config_that_works_where_it_lies_and_replaces_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "posts.csv").write_text("text,tags\nThe pump leaks.,pump\n")
    (tmp_path / "configs").mkdir()
    words = ["init", "posts.csv", "--no-encoder", "--output", "configs/c.toml"]
    assert CliRunner().invoke(app, words).exit_code == 0
    config = tmp_path / "configs/c.toml"
    assert load_config(config).data.posts[0].path == str(tmp_path / "posts.csv")
    config.write_text(edited := config.read_text() + "# Mine.\n")
    assert "left as it is" in str(CliRunner().invoke(app, words).exception)
    assert (config.read_text(), os.listdir("configs")) == (edited, ["c.toml"])


def test_a_run_overwrites_no_report_of_the_users(tmp_path):
    (tmp_path / "report.html").write_text("Mine.")
    (tmp_path / "c.toml").write_text('output = "."\n[data]\nposts = ["posts.jsonl"]\n')
    assert "would overwrite" in str(
        CliRunner().invoke(app, ["run", f"{tmp_path}/c.toml"]).exception
    )


def test_an_answer_comes_with_none_of_tensorflows_notices(command, finished_run):
    environment = {key: value for key, value in os.environ.items() if "TF_CPP" not in key}
    process = command("ask", finished_run.output, "What builds scala?", env=environment)
    assert (process.returncode, process.stderr) == (0, "")
